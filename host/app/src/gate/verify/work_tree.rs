//! `verify` on the user's work tree: runs the lanes, evaluates the change, stores the run and updates
//! the ratchet file.

use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::Override;
use crapgate_core::ratchet::plan::RatchetPlan;
use crapgate_core::run::{RunKind, TreeStatus};
use crapgate_core::verdict::{TestVerdict, Verdict};
use crapgate_engine::change::base::{self, BaseSpec};
use crapgate_engine::change::change_set::ChangeSet;
use crapgate_engine::change::scan::report_untracked_sources;
use crapgate_engine::claims;
use crapgate_engine::claims::ClosePolicy;
use crapgate_engine::coverage::measurement::{Measurement, warn_if_fewer_tests_ran};
use crapgate_engine::ratchet::overrides;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::format_count;
use crapgate_store::NewRun;

use super::base_context::BaseContext;
use super::evaluate::VerdictInputs;
use super::flakes;
use super::ratchet_update::{RatchetUpdate, grant_override, plan_tightening};
use super::request::VerifyRequest;
use super::stored_scores::StoredScores;
use super::verification::{Verification, VerificationMode, WorkTreeRun, format_sha256};

/// Runs every lane and evaluates the change. A change that fails the gate is not an `Err`: its
/// findings are in [`Verification::verdict`]. `docs/architecture.md` lists the steps.
pub fn verify_work_tree(
    project: &LocalProject,
    request: &VerifyRequest,
    observer: &dyn Observer,
) -> Result<Verification> {
    let override_terms = request
        .override_reason
        .map(|reason| overrides::create_override(project, reason, request.until))
        .transpose()?;
    let context = BaseContext::load(project, request.base_spec, observer)?;
    let BaseContext { state, base, ratchets, .. } = &context;

    let mut measurement = Measurement::measure_all_lanes(
        project,
        state,
        request.reuse,
        request.output_paths,
        observer,
    )?;
    let test_verdict = flakes::evaluate_with_retry(
        project,
        state,
        &mut measurement,
        base,
        request.reuse,
        observer,
    )?;
    let Measurement { sources: source_set, work_tree, lanes, .. } = &measurement;

    let sources = SourceReader { project, store: Some(&state.store), observer };
    let changes = &ChangeSet::since(
        project,
        &sources.create_analyzer(),
        source_set,
        work_tree,
        &base.commit,
    )?;
    if matches!(request.base_spec, BaseSpec::Default) && changes.paths.is_empty() {
        base::require_history(&project.repository, base)?;
    }
    let diff = &FunctionDiff::new(&source_set.files, &changes.files);
    let rows = ratchets.select_all_rows();
    let mut marks = rows.build_effective_marks(project, diff)?;
    marks.apply_historical_marks(diff, &context.removed_marks);

    let digests = &source_set.list_content_digests();
    let inputs = VerdictInputs {
        sources,
        base,
        head_commit: &source_set.commit,
        lanes,
        changes,
        digests,
        diff,
        marks: &marks,
    };
    let mut verdict = evaluate_with_base_scores(&inputs, &context, test_verdict)?;
    let run = apply_verdict(
        &inputs,
        &context,
        &measurement,
        request,
        override_terms.as_ref(),
        &mut verdict,
    )?;
    Ok(Verification {
        verdict,
        change: inputs.summarize(&marks)?,
        loosened: context.loosened.clone(),
        base_ratchet_sha256: ratchets.base_bytes().map(format_sha256),
        files: measurement.sources.files,
        unreadable_names: measurement.sources.unreadable_names,
        mode: VerificationMode::WorkTree(run),
    })
}

/// The base's scores are known only if a stored run measured the base commit itself.
fn evaluate_with_base_scores(
    inputs: &VerdictInputs,
    context: &BaseContext,
    test_verdict: TestVerdict,
) -> Result<Verdict> {
    let base_files = inputs.changes.files.iter().filter_map(|change| change.base.as_ref());
    let base_paths: Vec<&str> = base_files.map(|file| file.path.as_str()).collect();
    let base_run = context.base.run.as_ref().filter(|run| run.commit == context.base.commit);
    let scores = StoredScores::load(&context.state, base_run, &base_paths)?;
    inputs.evaluate(test_verdict, &|function| scores.get_score(&function.base?.1))
}

/// Grants the override or tightens the marks, and stores the run before it writes the ratchet file.
/// The findings that the override accepts are removed from `verdict`.
fn apply_verdict(
    inputs: &VerdictInputs,
    context: &BaseContext,
    measurement: &Measurement,
    request: &VerifyRequest,
    override_terms: Option<&Override>,
    verdict: &mut Verdict,
) -> Result<WorkTreeRun> {
    let SourceReader { project, observer, .. } = inputs.sources;
    let has_debt = !(verdict.gate_violations.is_empty()
        && verdict.regressions.is_empty()
        && verdict.unauthorized_marks.is_empty());
    let RatchetUpdate { overridden, plan } = match override_terms {
        Some(terms) if has_debt => {
            grant_override(inputs, context, measurement, terms, request.is_dry_run, verdict)?
        }
        _ if request.may_tighten && verdict.get_failure_kind().is_none() => RatchetUpdate {
            overridden: Vec::new(),
            plan: plan_tightening(inputs, context, measurement)?,
        },
        _ => RatchetUpdate::default(),
    };
    let mut run_id = None;
    if !request.is_dry_run {
        run_id = Some(store_run(project, context, measurement, verdict, plan.as_ref())?);
    }
    let ratchet_file = &context.ratchets.work_tree;
    let ratchet_edit =
        plan.map(|plan| ratchet_file.apply_plan(project, plan, request.is_dry_run)).transpose()?;
    if !request.is_dry_run {
        claims::update_claims_after_run(
            project,
            inputs.diff.files,
            ClosePolicy::RemovedOrFinished,
            observer,
        );
    }
    warn_of_unevaluated(inputs, verdict, overridden.len());
    warn_if_fewer_tests_ran(&context.base.results, measurement, observer);
    Ok(WorkTreeRun {
        run_id,
        overridden,
        ratchet_edit,
        ratchet_sha256: ratchet_file.bytes.as_deref().map(format_sha256),
        uncommitted_paths: measurement.work_tree.list_uncommitted_paths().cloned().collect(),
        untracked_in_scope: report_untracked_sources(
            project,
            measurement.work_tree.list_untracked_paths(),
            observer,
        )?,
        has_measured_head: measurement.get_tree_status() <= TreeStatus::Stray,
    })
}

/// Returns the run's id.
fn store_run(
    project: &Project,
    context: &BaseContext,
    measurement: &Measurement,
    verdict: &Verdict,
    plan: Option<&RatchetPlan>,
) -> Result<i64> {
    let granted_marks = plan.map_or_default(overrides::list_granted_marks);
    let passes = verdict.get_failure_kind().is_none();
    // An override that is not committed yet must not make its commit the baseline.
    let is_clean = granted_marks.is_empty() && measurement.get_tree_status() == TreeStatus::Clean;
    let run = NewRun {
        is_baseline: passes
            && is_clean
            && base::can_advance_baseline(project, &context.runs, &context.base)?,
        verdict: Some((passes, verdict.count_findings())),
        overrides: &granted_marks,
        ..measurement.to_new_run(project, RunKind::Verify)
    };
    context.state.add_measured_run(&run, &project.repository)
}

/// Tells the user what the verdict could not compare with the base.
fn warn_of_unevaluated(inputs: &VerdictInputs, verdict: &Verdict, overridden_count: usize) {
    let observer = inputs.sources.observer;
    observer.warn_with_list(
        "the base has no test results for these lanes, so every failure counts as new",
        &verdict.tests.lanes_without_baseline,
    );
    if inputs.changes.paths.is_empty() && inputs.base.commit == inputs.head_commit {
        observer.note("the base is HEAD and nothing differs from it, so only marks and tests are evaluated; pass --base REF to compare with an earlier commit");
    }
    let unmarked_count = verdict
        .unmarked_over_ceiling_count
        .saturating_sub(verdict.gate_violations.len() + overridden_count);
    if unmarked_count > 0 {
        let functions = format_count(unmarked_count, "function");
        observer.warn(&format!(
            "no mark exists for {functions} over the ceiling; run `crapgate ratchet seed` to mark existing debt"
        ));
    }
}
