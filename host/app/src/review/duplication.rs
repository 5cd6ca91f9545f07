//! `duplication`: finds functions that are copies of each other.

use crapgate_analytics::review::duplicates::{
    DuplicateThresholds, FingerprintedFunctions, find_new_duplicates,
};
use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::review::{DuplicatePair, UnmeasuredFile};
use crapgate_engine::change::source_set::SourceSet;
use crapgate_engine::storage::runs;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{Result, require_fraction};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

use super::change::ReviewedChange;

pub struct Duplication {
    /// The newest trusted run at or before HEAD. The search reads the work tree, not this run.
    pub run_id: Option<i64>,
    pub base_commit: Option<String>,
    /// Ordered by descending similarity.
    pub pairs: Vec<DuplicatePair>,
    /// With a base, this lists only changed files.
    pub unmeasured: Vec<UnmeasuredFile>,
}

impl Duplication {
    pub fn passes(&self) -> bool {
        self.pairs.is_empty() && self.unmeasured.is_empty()
    }
}

/// With `base_ref`, returns only the pairs that the change since the merge base creates.
pub fn find_duplication(
    project: &LocalProject,
    thresholds: DuplicateThresholds,
    base_ref: Option<&str>,
    observer: &dyn Observer,
) -> Result<Duplication> {
    require_fraction("similarity", thresholds.min_similarity)?;
    match base_ref {
        Some(base_ref) => find_in_change(project, thresholds, base_ref, observer),
        None => find_in_work_tree(project, thresholds, observer),
    }
}

fn find_in_change(
    project: &LocalProject,
    thresholds: DuplicateThresholds,
    base_ref: &str,
    observer: &dyn Observer,
) -> Result<Duplication> {
    let change = ReviewedChange::load(project, base_ref, observer)?;
    let diff = change.diff_functions();
    let digests = change.source_set.list_content_digests();
    let reader = change.create_source_reader(project, observer);
    let (pairs, unmeasured) = find_new_duplicates(&reader, &diff, &digests, thresholds)?;
    Ok(Duplication {
        unmeasured: change.add_unmeasured_files(&diff, unmeasured),
        run_id: find_newest_run_id(project, &change.state)?,
        base_commit: Some(change.base_commit.clone()),
        pairs,
    })
}

fn find_in_work_tree(
    project: &LocalProject,
    thresholds: DuplicateThresholds,
    observer: &dyn Observer,
) -> Result<Duplication> {
    let state = StateDirectory::open(project, None, observer)?;
    let source_set = SourceSet::scan(project, &state, observer)?;
    let reader = SourceReader { project, store: Some(&state.store), observer };
    let functions = FingerprintedFunctions::read(
        &reader,
        &source_set.files,
        &source_set.list_content_digests(),
        thresholds,
    )?;
    let pairs = functions.find_pairs(project, |_| true, |_, _| true);
    let run_id = find_newest_run_id(project, &state)?;
    Ok(Duplication { run_id, base_commit: None, pairs, unmeasured: functions.unmeasured })
}

fn find_newest_run_id(project: &Project, state: &StateDirectory) -> Result<Option<i64>> {
    Ok(runs::find_newest_trusted_run(&state.store, &project.repository)?.map(|run| run.id))
}
