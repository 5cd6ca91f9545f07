//! Plans the edit that a verdict makes to the ratchet file: an override, or tighter marks.

use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::change::TracedFunction;
use crapgate_core::ratchet::Override;
use crapgate_core::ratchet::plan::{self, RatchetPlan};
use crapgate_core::run::{RunKind, TreeStatus};
use crapgate_core::verdict::{FunctionFinding, OverrideBlocker, Verdict};
use crapgate_engine::coverage::measurement::Measurement;
use crapgate_engine::ratchet::{self, overrides};
use crapgate_engine::storage::runs::{has_committed_sources, is_trusted};
use crapgate_project::error::Result;
use crapgate_project::util::text::format_count;

use super::base_context::BaseContext;
use super::evaluate::VerdictInputs;
use super::stored_scores::StoredScores;

#[derive(Default)]
pub struct RatchetUpdate {
    pub overridden: Vec<FunctionFinding>,
    pub plan: Option<RatchetPlan>,
}

/// Moves the findings that an override may accept out of `verdict`, and plans their marks. If
/// `verdict` has any other finding, it warns and grants nothing.
pub fn grant_override(
    inputs: &VerdictInputs,
    context: &BaseContext,
    measurement: &Measurement,
    terms: &Override,
    is_dry_run: bool,
    verdict: &mut Verdict,
) -> Result<RatchetUpdate> {
    let SourceReader { project, observer, .. } = inputs.sources;
    let ratchet_file = &context.ratchets.work_tree;
    let blockers = verdict.list_override_blockers().into_iter();
    let blockers: Vec<_> =
        blockers.map(|blocker| describe_override_blocker(blocker, &ratchet_file.path)).collect();
    if !blockers.is_empty() {
        observer.warn(&format!("the override is refused: {}", blockers.join("; ")));
        return Ok(RatchetUpdate::default());
    }
    let overridden = verdict.take_overridable_findings();
    if !is_dry_run
        && let Err(error) =
            overrides::send_override_alert(project, &context.state, &terms.reason, &overridden)
    {
        context.state.store.add_run(&measurement.to_new_run(project, RunKind::Verify))?;
        return Err(error);
    }
    let mut plan = overrides::plan_override(
        &ratchet_file.ratchet,
        inputs.diff,
        inputs.marks,
        &overridden,
        terms,
    );
    ratchet::update_stamps(project, &mut plan.ratchet);
    Ok(RatchetUpdate { overridden, plan: Some(plan) })
}

fn describe_override_blocker(blocker: OverrideBlocker, ratchet_path: &str) -> String {
    match blocker {
        OverrideBlocker::UnreadableFile => {
            "a changed file is unreadable (fix or exclude it)".into()
        }
        OverrideBlocker::ReviewFinding => {
            "the change adds a copy or a dead function (remove it)".into()
        }
        OverrideBlocker::Regression => format!(
            "a mark is exceeded (undo the regression, or raise its row in {ratchet_path} and override again)"
        ),
        OverrideBlocker::TestFailure => "tests fail (fix them)".into(),
    }
}

/// Lowers or moves the marks of functions that improved or moved. `None` if no mark changes.
pub fn plan_tightening(
    inputs: &VerdictInputs,
    context: &BaseContext,
    measurement: &Measurement,
) -> Result<Option<RatchetPlan>> {
    let VerdictInputs { diff, marks, .. } = *inputs;
    let ratchet = &context.ratchets.work_tree.ratchet;
    let candidate_edits = plan::tighten_marks(ratchet, diff, marks, |_| false).edits;
    if candidate_edits.is_empty() {
        return Ok(None);
    }
    if let Some(reason) = find_tightening_blocker(context, measurement) {
        let count = format_count(candidate_edits.len(), "mark");
        inputs.sources.observer.note(&format!("{count} would be tightened or moved, but {reason}"));
        return Ok(None);
    }
    let paths: Vec<&str> = candidate_edits.iter().map(|edit| edit.path.as_str()).collect();
    let previous_run = context.runs.iter().rfind(|run| {
        is_trusted(run) && has_committed_sources(run) && run.commit == inputs.head_commit
    });
    let previous_scores = StoredScores::load(&context.state, previous_run, &paths)?;
    let plan = plan::tighten_marks(ratchet, diff, marks, |function| {
        is_score_unstable(inputs, function, &previous_scores)
    });
    Ok(if plan.edits.is_empty() { None } else { Some(plan) })
}

/// A score that depends on uncommitted tests or a looser config would not be reproduced by the next run.
fn find_tightening_blocker(context: &BaseContext, measurement: &Measurement) -> Option<String> {
    if measurement.work_tree.status > TreeStatus::Marks
        && let Some(path) = &measurement.work_tree.dirtiest_path
    {
        Some(format!("{path} is not committed"))
    } else if measurement.get_tree_status() > TreeStatus::Marks {
        Some("the reused reports were measured on uncommitted files".into())
    } else if !context.loosened.is_empty() {
        Some("the change loosens the config".into())
    } else {
        None
    }
}

/// Whether two runs of one commit scored `function` more than a factor of `tighten_max_jump` apart.
/// Its coverage is then flaky, and a mark at the lower score would fail later runs. Warns if so.
fn is_score_unstable(
    inputs: &VerdictInputs,
    function: &TracedFunction,
    previous_scores: &StoredScores,
) -> bool {
    let SourceReader { project, observer, .. } = inputs.sources;
    let current = inputs.diff.score_function(function).crap;
    let Some(previous) = previous_scores.get_score(&function.identity) else { return false };
    let is_unstable =
        current.max(previous) > current.min(previous) * project.config.settings.tighten_max_jump;
    if is_unstable {
        observer.warn(&format!(
            "NO TIGHTEN  {}  {}: this commit scored {previous:.1}, then {current:.1}",
            function.identity.path,
            function.identity.to_key()
        ));
    }
    is_unstable
}
