//! `trend` and `digest`: compare the scores of the trusted runs at or before HEAD.

use std::collections::BTreeMap;

use crapgate_core::score::{ScoreTotals, ScoredFile};
use crapgate_engine::alert;
use crapgate_engine::storage::runs::{is_trusted, select_ancestor_runs};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::format_truncated_list;
use crapgate_store::{Run, Store};

pub struct TrendPoint {
    pub run: Run,
    pub totals: ScoreTotals,
    pub by_scope: BTreeMap<String, ScoreTotals>,
}

/// Two runs that have the same lanes, each with its files.
pub struct RunComparison {
    pub before: (Run, Vec<ScoredFile>),
    pub after: (Run, Vec<ScoredFile>),
    state: StateDirectory,
}

/// Returns one point for each run, oldest first. The current ceilings apply to every run.
pub fn load_trend(project: &LocalProject, observer: &dyn Observer) -> Result<Vec<TrendPoint>> {
    let state = StateDirectory::open_required(&project.config_root, &project.repository, observer)?;
    compute_trend(project, &state.store)
}

fn list_trusted_ancestor_runs(project: &Project, store: &Store) -> Result<Vec<Run>> {
    let runs = store.list_runs()?;
    let ancestor_runs =
        select_ancestor_runs(runs.iter().filter(|run| is_trusted(run)), &project.repository)?;
    Ok(ancestor_runs.into_iter().cloned().collect())
}

/// Scores each stored file once, since runs share most of their files.
pub(super) fn compute_trend(project: &Project, store: &Store) -> Result<Vec<TrendPoint>> {
    let mut points: Vec<TrendPoint> = list_trusted_ancestor_runs(project, store)?
        .into_iter()
        .map(|run| TrendPoint { run, totals: ScoreTotals::default(), by_scope: BTreeMap::new() })
        .collect();
    store.visit_files(|mut file, file_ref| {
        project.config.apply_ceiling(&mut file);
        let totals: ScoreTotals = file.score_all_functions().collect();
        if totals.function_count == 0 {
            return;
        }
        for point in points.iter_mut().filter(|point| point.run.contains_file(&file_ref)) {
            point.totals.add(&totals);
            point.by_scope.entry(file.scope.clone()).or_default().add(&totals);
        }
    })?;
    Ok(points)
}

/// Loads the newest pair of runs that have the same lanes, or returns `None` if there is no such pair.
/// If `requires_alert` is true, the config must have an `alert_command`.
pub fn compare_runs(
    project: &LocalProject,
    requires_alert: bool,
    observer: &dyn Observer,
) -> Result<Option<RunComparison>> {
    if requires_alert && !project.config.settings.has_alert() {
        return Err(Error::config("--alert needs `alert_command` in the config; set it"));
    }
    let state = StateDirectory::open_required(&project.config_root, &project.repository, observer)?;
    let runs = list_trusted_ancestor_runs(project, &state.store)?;
    let lanes_by_run: Vec<Vec<&String>> =
        runs.iter().map(|run| run.lanes.keys().collect()).collect();
    let Some((older_index, newer_index)) = find_last_equal_pair(&lanes_by_run) else {
        return Ok(None);
    };
    let skipped_ids: Vec<String> = (older_index + 1..runs.len())
        .filter(|&index| index != newer_index)
        .map(|index| runs[index].id.to_string())
        .collect();
    if !skipped_ids.is_empty() {
        let ids = format_truncated_list(skipped_ids);
        observer.note(&format!("skipped for having other lanes: run {ids}"));
    }
    Ok(Some(RunComparison {
        before: load_run_with_files(project, &state.store, &runs[older_index])?,
        after: load_run_with_files(project, &state.store, &runs[newer_index])?,
        state,
    }))
}

/// Finds the last item that equals an earlier one. Returns the index of the nearest such earlier item,
/// and the item's own index.
fn find_last_equal_pair<T: PartialEq>(items: &[T]) -> Option<(usize, usize)> {
    (0..items.len()).rev().find_map(|later_index| {
        let earlier_index =
            items[..later_index].iter().rposition(|item| *item == items[later_index])?;
        Some((earlier_index, later_index))
    })
}

fn load_run_with_files(
    project: &Project,
    store: &Store,
    run: &Run,
) -> Result<(Run, Vec<ScoredFile>)> {
    let mut files = store.load_run_files(run, None)?;
    for file in &mut files {
        project.config.apply_ceiling(file);
    }
    Ok((run.clone(), files))
}

impl RunComparison {
    /// Sends `digest` to `alert_command`.
    pub fn send_digest(&self, project: &Project, digest: &str) -> Result<()> {
        let text = format!(
            "crapgate digest (runs {} -> {}):\n{digest}",
            self.before.0.id, self.after.0.id
        );
        alert::send_alert(project, &self.state, &text, "the digest was not sent")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_the_last_repeated_item_with_its_nearest_equal() {
        assert_eq!(find_last_equal_pair(&["a", "a", "b", "a", "c"]), Some((1, 3)));
        assert_eq!(find_last_equal_pair(&["a", "b", "b", "a"]), Some((0, 3)));
    }

    #[test]
    fn distinct_items_have_no_pair() {
        assert_eq!(find_last_equal_pair(&["a", "b"]), None);
    }
}
