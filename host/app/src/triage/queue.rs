//! Builds and filters the queue of functions to repair, for `next-item` and `brief`.

use std::collections::HashSet;

use crapgate_analytics::query::run_view::RunView;
use crapgate_analytics::ranking::{RankedFunction, RepairQueue, WorklistFilter};
use crapgate_core::score::ScoredFunction;
use crapgate_engine::claims::ClaimStore;
use crapgate_project::error::Result;

/// Queues the functions of `scopes`, or of all scopes if it is empty. A function is omitted if its
/// path or long name contains an element of `excluded_substrings`.
pub fn build_queue<'a>(
    run_view: &'a RunView,
    scopes: &[String],
    excluded_substrings: &[String],
) -> Result<RepairQueue<'a>> {
    let filter = WorklistFilter {
        churn: &run_view.build_churn_index()?,
        min_ccn: run_view.project.config.settings.worklist_floor.get(),
        has_coverage: true,
    };
    let files = run_view.select_files_in_scopes(scopes)?.map(|(_, file)| file);
    Ok(RepairQueue::new(&filter, files, |score: &ScoredFunction| {
        excluded_substrings.iter().any(|substring| {
            score.file.path.contains(substring.replace('\\', "/").trim_start_matches("./"))
                || score.function.long_name().contains(substring)
        })
    }))
}

/// Removes the entries that have an open claim, and returns their number.
pub fn remove_claimed_entries(
    run_view: &RunView,
    claim_store: &ClaimStore,
    entries: &mut Vec<RankedFunction>,
) -> Result<usize> {
    let claimed = claim_store.find_claimed_functions(run_view.project, run_view.load_files()?);
    Ok(entries
        .extract_if(.., |entry| claimed.contains(&(&entry.score.file.path, entry.function_index)))
        .count())
}

/// Removes the entries whose file was moved or deleted since the run, and returns their number.
pub fn remove_missing_entries(run_view: &RunView, entries: &mut Vec<RankedFunction>) -> usize {
    let mut missing_paths = HashSet::new();
    for ((path, _), &is_changed) in run_view.stored_files.iter().zip(&run_view.is_changed) {
        if is_changed && !run_view.project.root.join(path).exists() {
            missing_paths.insert(path);
        }
    }
    entries.extract_if(.., |entry| missing_paths.contains(&entry.score.file.path)).count()
}
