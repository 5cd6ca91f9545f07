//! Queries on the stored runs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crapgate_core::run::{RunKind, TreeStatus};
use crapgate_core::test_results::TestSummary;
use crapgate_git::Repository;
use crapgate_project::error::{Error, Result};
use crapgate_store::{Run, Store};

/// Returns whether `run` is a `coverage` run in which every lane succeeded, or a `verify` that passed.
pub fn is_trusted(run: &Run) -> bool {
    run.kind == RunKind::Coverage || (run.kind == RunKind::Verify && run.verdict_ok == Some(true))
}

/// Returns whether runs of this kind store scored files.
pub fn has_files(run: &Run) -> bool {
    !matches!(run.kind, RunKind::Hook | RunKind::Carried)
}

/// Returns whether `run` measured the sources and tests of its commit, with no uncommitted change.
pub fn has_committed_sources(run: &Run) -> bool {
    run.tree_status <= TreeStatus::Setup
}

/// Returns the test results of each lane that has any, by lane name.
pub fn get_test_results(run: &Run) -> BTreeMap<String, TestSummary> {
    run.lanes.iter().filter_map(|(name, lane)| Some((name.clone(), lane.tests.clone()?))).collect()
}

/// Returns the trusted run with `id`. If `id` is `None`, returns the newest trusted run whose commit
/// is HEAD or an ancestor of it.
pub fn require_trusted_run<'r>(
    runs: &'r [Run],
    id: Option<i64>,
    repository: &Repository,
) -> Result<&'r Run> {
    if let Some(id) = id {
        return runs.iter().find(|run| run.id == id && is_trusted(run)).ok_or_else(|| {
            Error::state(format!(
                "run {id} is neither a complete `coverage` run nor a `verify` that passed; `crapgate runs` lists them"
            ))
        });
    }
    let trusted_runs = runs.iter().rev().filter(|run| is_trusted(run));
    let head = repository.get_head_commit()?;
    find_first_ancestor_run(trusted_runs, &head, repository)?.ok_or_else(|| {
        Error::state(
            "no complete run is stored for HEAD or an ancestor of it; run `crapgate coverage` first",
        )
    })
}

/// Returns the newest trusted run at HEAD or an ancestor of it. A git error gives `None`, because
/// the callers can proceed without a run.
pub fn find_newest_trusted_run(store: &Store, repository: &Repository) -> Result<Option<Run>> {
    Ok(require_trusted_run(&store.list_runs()?, None, repository).ok().cloned())
}

/// Returns those of `runs` whose commit is HEAD or an ancestor of it. Both are ordered oldest first.
pub fn select_ancestor_runs<'r>(
    runs: impl DoubleEndedIterator<Item = &'r Run>,
    repository: &Repository,
) -> Result<Vec<&'r Run>> {
    let head = repository.get_head_commit()?;
    let mut is_ancestor_by_commit = HashMap::new();
    let mut last_selected_commit = &head;
    let mut selected_runs = Vec::new();
    for run in runs.rev() {
        if !is_ancestor_by_commit.contains_key(&run.commit) {
            // A run's commit is usually a close ancestor of the next run's, so a search from there is
            // shorter than one from HEAD.
            let is_ancestor = repository.is_ancestor(&run.commit, last_selected_commit)?
                || (*last_selected_commit != head && repository.is_ancestor(&run.commit, &head)?);
            is_ancestor_by_commit.insert(&run.commit, is_ancestor);
        }
        if is_ancestor_by_commit[&run.commit] {
            last_selected_commit = &run.commit;
            selected_runs.push(run);
        }
    }
    selected_runs.reverse();
    Ok(selected_runs)
}

/// Among the runs at HEAD or an ancestor of it, returns the newest that passed `verify` on a clean
/// tree, or else the oldest `coverage` run.
pub fn find_baseline_run<'r>(runs: &'r [Run], repository: &Repository) -> Result<Option<&'r Run>> {
    let baseline_runs = runs.iter().rev().filter(|run| run.is_baseline);
    let coverage_runs = runs.iter().filter(|run| run.kind == RunKind::Coverage);
    let head = repository.get_head_commit()?;
    find_first_ancestor_run(baseline_runs.chain(coverage_runs), &head, repository)
}

/// Returns the first of `runs` whose commit is `tip` or an ancestor of it.
pub fn find_first_ancestor_run<'r>(
    runs: impl Iterator<Item = &'r Run>,
    tip: &str,
    repository: &Repository,
) -> Result<Option<&'r Run>> {
    let mut checked_commits = BTreeSet::new();
    for run in runs {
        if checked_commits.insert(&run.commit) && repository.is_ancestor(&run.commit, tip)? {
            return Ok(Some(run));
        }
    }
    Ok(None)
}
