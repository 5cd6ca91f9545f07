//! Values that both the JSON and the text output derive from a result.

use std::collections::BTreeSet;

use crapgate_app::gate::verify::Verification;
use crapgate_app::triage::worklist::Worklist;
use crapgate_core::ratchet::plan::MarkAction;
use crapgate_core::score::{ScoreTotals, ScoredFile, ScoredFunction};
use crapgate_engine::ratchet::RatchetEdit;
use crapgate_project::config::Config;
use crapgate_store::Run;

pub fn sum_totals(files: &[ScoredFile]) -> ScoreTotals {
    files.iter().flat_map(ScoredFile::score_all_functions).collect()
}

pub fn list_rows_worst_first(files: &[ScoredFile]) -> Vec<ScoredFunction<'_>> {
    let mut rows: Vec<ScoredFunction> =
        files.iter().flat_map(ScoredFile::score_all_functions).collect();
    rows.sort_unstable_by(ScoredFunction::cmp_worst_first);
    rows
}

pub fn count_steps(edit: &RatchetEdit, action: MarkAction) -> usize {
    edit.mark_edits.iter().filter(|step| step.action == action).count()
}

/// Lists the name and ceiling of each scope whose ceiling differs from the project's `target`.
pub fn list_custom_ceilings(config: &Config) -> impl Iterator<Item = (&str, u32)> {
    let ceilings =
        config.scopes.iter().map(|scope| (scope.name.as_str(), config.get_ceiling(scope)));
    ceilings.filter(|&(_, ceiling)| ceiling != config.settings.target.get())
}

pub fn list_lane_names(run: &Run) -> Vec<String> {
    run.lanes.keys().cloned().collect()
}

/// Lists the files of the functions in `batch`, which holds indices into `worklist.active`.
pub fn list_batch_files<'a>(worklist: &Worklist<'a>, batch: &[usize]) -> BTreeSet<&'a str> {
    batch.iter().map(|&index| worklist.active[index].entry.score.file.path.as_str()).collect()
}

/// Lists the ids of the newly failing tests that are in uncommitted files.
pub fn list_dirty_failures(verification: &Verification) -> Vec<&str> {
    let failures = verification.verdict.tests.new_failures.iter().map(String::as_str);
    failures.filter(|id| verification.is_dirty_test(id)).collect()
}

/// Counts the findings that are in uncommitted files.
pub fn count_dirty_findings(verification: &Verification) -> usize {
    let paths = verification.verdict.list_finding_paths();
    paths.filter(|path| verification.is_uncommitted(path)).count()
        + list_dirty_failures(verification).len()
}
