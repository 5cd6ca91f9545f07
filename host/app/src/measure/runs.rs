//! `runs`: lists the stored runs, and prunes them.

use std::collections::BTreeSet;

use crapgate_engine::storage::runs::{find_baseline_run, has_files, is_trusted};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::root::ConfigRoot;
use crapgate_store::Run;

pub struct RunList {
    /// Oldest first.
    pub runs: Vec<Run>,
    /// The id of the run that `verify` compares with on the default branch.
    pub baseline: Option<i64>,
}

pub struct PruneSummary {
    pub pruned_runs: usize,
    pub kept_runs: usize,
    pub freed_bytes: u64,
}

pub fn list_runs(root: &ConfigRoot, observer: &dyn Observer) -> Result<RunList> {
    let repository = Repository::open(&root.directory)?;
    let runs = StateDirectory::open_required(root, &repository, observer)?.store.list_runs()?;
    let baseline = find_baseline_run(&runs, &repository)?.map(|run| run.id);
    Ok(RunList { runs, baseline })
}

/// Removes every run that [`select_runs_to_keep`] omits and that no override refers to.
pub fn prune_runs(
    root: &ConfigRoot,
    keep_count: usize,
    observer: &dyn Observer,
) -> Result<PruneSummary> {
    let repository = Repository::open(&root.directory)?;
    let state = StateDirectory::open_required(root, &repository, observer)?;
    let _lock = state.lock()?;
    let runs = state.store.list_runs()?;
    let mut kept_ids =
        select_runs_to_keep(&runs, keep_count, find_baseline_run(&runs, &repository)?);
    kept_ids.extend(state.store.list_overrides()?.iter().filter_map(|granted| granted.run_id));
    let pruned_ids: Vec<i64> =
        runs.iter().map(|run| run.id).filter(|id| !kept_ids.contains(id)).collect();
    let get_store_size = || state.store_path.metadata().map_or(0, |metadata| metadata.len());
    let size_before = get_store_size();
    state.store.remove_runs(&pruned_ids)?;
    Ok(PruneSummary {
        pruned_runs: pruned_ids.len(),
        kept_runs: kept_ids.len(),
        freed_bytes: size_before.saturating_sub(get_store_size()),
    })
}

/// Returns the ids of the newest `keep_count` trusted runs, and of those that a later verdict may
/// depend on. `runs` is ordered oldest first.
fn select_runs_to_keep(runs: &[Run], keep_count: usize, baseline: Option<&Run>) -> BTreeSet<i64> {
    let trusted_ids = runs.iter().filter(|run| is_trusted(run)).map(|run| run.id);
    let mut ids: BTreeSet<i64> = trusted_ids.clone().rev().take(keep_count).collect();
    // The oldest trusted run is the baseline until a `verify` passes.
    ids.extend(trusted_ids.take(1));
    ids.extend(baseline.map(|run| run.id));
    ids.extend(runs.iter().rfind(|run| has_files(run)).map(|run| run.id));
    for run in runs {
        let is_after_baseline = baseline.is_some_and(|baseline| run.id > baseline.id);
        let has_needed_verdict = run.verdict_ok.is_some_and(|passed| passed || is_after_baseline);
        if has_needed_verdict || run.is_baseline {
            ids.insert(run.id);
        }
    }
    ids
}
