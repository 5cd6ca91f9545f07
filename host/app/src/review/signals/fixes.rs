//! Finds the changed sources that earlier bug-fix commits also modified.

use std::collections::BTreeMap;

use crapgate_analytics::history;
use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::project::Project;

use super::signal::{Signal, SignalEvidence};
use crate::review::change::ReviewedChange;

const MAX_LISTED_COMMITS: usize = 3;

/// Considers the commits of the churn window that precede `change`.
pub fn count_previously_fixed_files(
    project: &Project,
    change: &ReviewedChange,
) -> Result<OrUnavailable<Signal>> {
    if project.repository.is_shallow() {
        return Ok(Err("this clone is shallow".into()));
    }
    let mut log = history::load_churn_log(project, Some(&change.state.store))?;
    history::drop_commits_since(project, &mut log, &change.base_commit)?;
    let mut commits_by_path: BTreeMap<&String, Vec<String>> = BTreeMap::new();
    for commit in log.commits.iter().filter(|commit| commit.is_fix) {
        for &path_index in &commit.path_indices {
            let path = &log.paths[path_index as usize];
            if change.changes.paths.contains(path) && project.detect_language(path).is_some() {
                let short_id = format!("{:.7}", hex::encode(&commit.id));
                commits_by_path.entry(path).or_default().push(short_id);
            }
        }
    }
    let evidence = commits_by_path.into_iter().map(|(path, commits)| {
        let newest_commits = commits[..commits.len().min(MAX_LISTED_COMMITS)].join(", ");
        SignalEvidence::new(path, format!("{}, last in {newest_commits}", commits.len()))
    });
    Ok(Ok(Signal::from_evidence(evidence)))
}
