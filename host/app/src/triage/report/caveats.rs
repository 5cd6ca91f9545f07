//! Lists the reasons that a run may not describe the current code.

use std::collections::BTreeSet;

use crapgate_analytics::query::run_view::RunView;
use crapgate_core::run::RunKind;
use crapgate_core::score::{CoverageState, ScoredFile};

use super::scoring::has_scores;

/// Each list of names is sorted, and has no duplicates.
pub enum Caveat {
    /// The run is an `inventory`.
    NoCoverage,
    /// The run is a `verify` that did not pass.
    FailedVerdict,
    /// Scopes whose lanes failed or were skipped. They have no scores.
    Unmeasured(Vec<String>),
    /// Scopes that require coverage and have no lane. They count as untested.
    NoLane(Vec<String>),
    /// Lanes whose reports were read without a check that they were up to date.
    Reused(Vec<String>),
    HeadMoved,
    /// Files that were modified or deleted since the run.
    Changed(Vec<String>),
    /// Files with parse errors, in which a function may be missing.
    Unparsed(Vec<String>),
    Shallow,
}

pub(super) fn list_caveats(run_view: &RunView, files: &[ScoredFile]) -> Vec<Caveat> {
    let RunView { run, freshness, is_changed, .. } = run_view;
    let (no_lane_files, unmeasured_files): (Vec<&ScoredFile>, Vec<&ScoredFile>) = files
        .iter()
        .filter(|file| run_view.is_scored() && file.coverage == CoverageState::NoLane)
        .partition(|file| has_scores(run_view, file));
    let reused_lanes = run
        .lanes
        .iter()
        .filter(|(_, result)| result.exit_code.is_none() && result.reuse_decision.is_none());
    let changed_files = files.iter().zip(is_changed).filter(|(_, is_changed)| **is_changed);
    let unparsed_files = files.iter().filter(|file| !file.analysis.lost_spans.is_empty());

    let mut caveats = Vec::new();
    if run.kind == RunKind::Inventory {
        caveats.push(Caveat::NoCoverage);
    }
    if run.verdict_ok == Some(false) {
        caveats.push(Caveat::FailedVerdict);
    }
    if let Some(scopes) = collect_names(unmeasured_files.iter().map(|file| &file.scope)) {
        caveats.push(Caveat::Unmeasured(scopes));
    }
    if let Some(scopes) = collect_names(no_lane_files.iter().map(|file| &file.scope)) {
        caveats.push(Caveat::NoLane(scopes));
    }
    if let Some(lanes) = collect_names(reused_lanes.map(|(name, _)| name)) {
        caveats.push(Caveat::Reused(lanes));
    }
    if freshness.is_stale {
        caveats.push(Caveat::HeadMoved);
    }
    if let Some(paths) = collect_names(changed_files.map(|(file, _)| &file.path)) {
        caveats.push(Caveat::Changed(paths));
    }
    if let Some(paths) = collect_names(unparsed_files.map(|file| &file.path)) {
        caveats.push(Caveat::Unparsed(paths));
    }
    if freshness.is_shallow {
        caveats.push(Caveat::Shallow);
    }
    caveats
}

/// Returns `names` sorted and without duplicates, or `None` if there are none.
fn collect_names<'a>(names: impl Iterator<Item = &'a String>) -> Option<Vec<String>> {
    let names = BTreeSet::from_iter(names);
    (!names.is_empty()).then(|| names.into_iter().cloned().collect())
}
