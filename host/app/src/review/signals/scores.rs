//! Finds the highest score and the lowest coverage among the functions that a change touches.

use std::collections::BTreeMap;

use crapgate_analytics::query::stored_coverage::CoverageLookup;
use crapgate_core::change::FunctionDiff;
use crapgate_core::run::RunKind;
use crapgate_core::score::{CoverageState, ScoredFile, ScoredFunction};
use crapgate_engine::storage::runs::find_first_ancestor_run;
use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::project::Project;

use super::signal::{Signal, SignalEvidence, SignalValue};
use crate::review::change::ReviewedChange;

pub struct ScoreSignals {
    pub highest_crap: OrUnavailable<Signal>,
    pub lowest_coverage: OrUnavailable<Signal>,
}

pub fn measure_touched_functions(
    project: &Project,
    change: &ReviewedChange,
    diff: &FunctionDiff,
) -> Result<ScoreSignals> {
    let files = match load_touched_files(project, change, diff)? {
        Ok(files) => files,
        Err(reason) => {
            return Ok(ScoreSignals {
                highest_crap: Err(reason.clone()),
                lowest_coverage: Err(reason),
            });
        }
    };
    let scores: Vec<ScoredFunction> = diff
        .functions
        .iter()
        .filter(|function| function.is_touched)
        .map(|function| files[&function.file_index].score_function(function.function_index))
        .collect();
    let highest_crap = scores
        .iter()
        .min_by(|left, right| left.cmp_worst_first(right))
        .map(|score| build_signal(score, score.round_crap()))
        .ok_or_else(|| "the change touches no function".into());
    let lowest_coverage = scores
        .iter()
        .filter(|score| score.flag.counts_coverage())
        .min_by(|left, right| left.coverage.total_cmp(&right.coverage))
        .map(|score| build_signal(score, score.coverage))
        .ok_or_else(|| "the change touches no function whose coverage counts".into());
    Ok(ScoreSignals { highest_crap, lowest_coverage })
}

fn build_signal(score: &ScoredFunction, value: f64) -> Signal {
    let evidence = SignalEvidence::new(&score.file.path, score.function.long_name())
        .with_line(score.function.start_line);
    Signal { value: SignalValue::Score(value), evidence: vec![evidence] }
}

/// Returns each file that has a touched function, by index into `diff.files`, with the last run's
/// coverage. The result is unavailable unless that run measured the current content of each file that
/// requires coverage.
fn load_touched_files(
    project: &Project,
    change: &ReviewedChange,
    diff: &FunctionDiff,
) -> Result<OrUnavailable<BTreeMap<usize, ScoredFile>>> {
    if let Some((path, reason)) = diff.list_unreadable_files().next() {
        return Ok(Err(format!("{path}: {reason}")));
    }
    let store = &change.state.store;
    let digests = change.source_set.list_content_digests();
    let runs = store.list_runs()?;
    // A `verify` run has complete coverage even if its verdict is a failure.
    let complete_runs =
        runs.iter().rev().filter(|run| matches!(run.kind, RunKind::Coverage | RunKind::Verify));
    let run =
        find_first_ancestor_run(complete_runs, &change.source_set.commit, &project.repository)?;
    let mut lookup = CoverageLookup::new(project, run.map(|run| (store, run)));
    let mut files = BTreeMap::new();
    for (index, file) in diff.files.iter().enumerate() {
        if !diff.get_file_functions(index).iter().any(|function| function.is_touched) {
            continue;
        }
        let mut file = file.clone();
        let stored = lookup.apply_stored_coverage(&mut file, digests[index], None)?;
        let is_measured = stored.is_same_content
            && stored.file.is_some_and(|stored_file| stored_file.coverage != CoverageState::NoLane);
        if file.coverage == CoverageState::NoLane
            || (file.coverage != CoverageState::ComplexityOnly && !is_measured)
        {
            return Ok(Err(format!(
                "no run has measured {} as it is now; run `crapgate coverage`",
                file.path
            )));
        }
        files.insert(index, file);
    }
    Ok(Ok(files))
}
