//! Decides which lanes to run, runs them, reads every lane's outputs and updates the run records.

use std::collections::BTreeMap;

use crapgate_core::run::ReuseDecision;
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

use super::context::LaneContext;
use super::execute::{LaneExecution, ScheduledLane, run_lanes};
use super::fingerprint::InputFingerprint;
use super::outputs::LaneOutputs;
use super::reader::{LaneReader, MeasuredLane};
use super::record::{CompletedRun, LaneRunRecord};
use super::reuse::reuse_outputs;
use crate::change::source_set::SourceSet;
use crate::change::work_tree::WorkTreeStatus;
use crate::coverage::reports::LocalFileSystem;
use crate::storage::state_directory::StateDirectory;

/// When a lane's existing reports are used instead of running its command.
#[derive(Clone, Copy, PartialEq)]
pub enum ReusePolicy {
    Never,
    /// Only if the lane's inputs and outputs are unchanged since its last run.
    Unchanged,
    /// No command runs, and a lane without reports fails.
    Always,
}

#[derive(Default)]
pub struct LaneResults {
    /// The lanes that succeeded, by name.
    pub measured: BTreeMap<String, MeasuredLane>,
    /// The lanes that failed, in the requested order.
    pub failures: Vec<LaneFailure>,
}

pub struct LaneFailure {
    pub lane_name: String,
    pub error: Error,
}

struct LanePlan<'a> {
    lane: &'a Lane,
    record: LaneRunRecord,
    should_run: bool,
    /// `Some` only under [`ReusePolicy::Unchanged`].
    reuse_decision: Option<ReuseDecision>,
    /// The lane's current inputs, which are recorded if it runs successfully. `None` under
    /// [`ReusePolicy::Always`].
    fingerprint: Option<InputFingerprint>,
}

/// Measures each of `lanes`. A lane that fails is listed in [`LaneResults::failures`]; `Err` is for
/// a failure that affects all lanes, such as one of the store or git.
pub fn measure_lanes(
    project: &Project,
    state: &StateDirectory,
    sources: &SourceSet,
    work_tree: &WorkTreeStatus,
    lanes: &[&Lane],
    policy: ReusePolicy,
    observer: &dyn Observer,
) -> Result<LaneResults> {
    if lanes.is_empty() {
        return Ok(LaneResults::default());
    }
    let reader = LaneReader::new(project, &LocalFileSystem, &sources.files, observer);
    let context = LaneContext { project, state, sources, work_tree, reader, observer };

    // A backup exists at this point only if an earlier process crashed.
    for lane in lanes {
        LaneOutputs::new(project, lane).restore_backup(state).map_err(|error| {
            Error::state(format!("cannot restore the outputs of lane {}: {error}", lane.name))
        })?;
    }

    let plans: Vec<LanePlan> =
        lanes.iter().map(|lane| plan_lane(&context, lane, policy)).collect::<Result<_>>()?;
    let scheduled_lanes: Vec<_> = plans
        .iter()
        .filter(|plan| plan.should_run)
        .map(|plan| ScheduledLane {
            lane: plan.lane,
            previous_duration_seconds: plan.record.duration_seconds,
        })
        .collect();
    let executions = run_lanes(project, state, &scheduled_lanes, observer);
    if !scheduled_lanes.is_empty() {
        work_tree.record_generated_files(project, state)?;
    }
    collect_results(&context, plans, executions)
}

fn plan_lane<'a>(
    context: &LaneContext,
    lane: &'a Lane,
    policy: ReusePolicy,
) -> Result<LanePlan<'a>> {
    let record = LaneRunRecord::load(&context.state.store, lane)?.unwrap_or_default();
    if policy == ReusePolicy::Always {
        return Ok(LanePlan {
            lane,
            record,
            should_run: false,
            reuse_decision: None,
            fingerprint: None,
        });
    }
    let fingerprint = InputFingerprint::new(context.project, lane, context.work_tree)?;
    let reuse_decision = (policy == ReusePolicy::Unchanged)
        .then(|| decide_reuse(context, lane, &record, &fingerprint));
    let should_run = reuse_decision != Some(ReuseDecision::Reused);
    Ok(LanePlan { lane, record, should_run, reuse_decision, fingerprint: Some(fingerprint) })
}

/// Compares the lane's inputs and outputs with `record`, and reports the decision to the observer.
fn decide_reuse(
    context: &LaneContext,
    lane: &Lane,
    record: &LaneRunRecord,
    fingerprint: &InputFingerprint,
) -> ReuseDecision {
    let outputs = LaneOutputs::new(context.project, lane);
    let name = &lane.name;
    let reason = match fingerprint.find_rerun_reason(record.fingerprint.as_ref()) {
        Some(reason) => reason,
        None if outputs.hash_outputs().is_ok_and(|digests| digests == record.output_digests) => {
            context
                .observer
                .note(&format!("lane {name} is reused: nothing it depends on has changed"));
            return ReuseDecision::Reused;
        }
        None => "its outputs changed or are gone".into(),
    };
    context.observer.note(&format!("lane {name} runs: {reason}"));
    ReuseDecision::Rerun { reason }
}

/// Reads the outputs of each lane, and saves the record of each lane that ran. `executions` is in
/// the order of the `plans` that have `should_run`.
fn collect_results<'a>(
    context: &LaneContext<'a>,
    plans: Vec<LanePlan<'a>>,
    executions: Vec<LaneExecution>,
) -> Result<LaneResults> {
    let mut executions = executions.into_iter();
    let mut results = LaneResults::default();
    for LanePlan { lane, mut record, should_run, reuse_decision, fingerprint } in plans {
        let execution = if should_run { executions.next() } else { None };
        let result = match execution {
            Some(execution) => {
                let result = read_execution(context, lane, execution, &mut record);
                record.fingerprint = if result.is_ok() { fingerprint } else { None };
                record.save(&context.state.store, lane)?;
                result
            }
            None => reuse_outputs(context, lane, &record, reuse_decision.is_some()),
        };
        match result {
            Ok(mut measured) => {
                measured.result.reuse_decision = reuse_decision;
                results.measured.insert(lane.name.clone(), measured);
            }
            Err(error) => {
                results.failures.push(LaneFailure { lane_name: lane.name.clone(), error });
            }
        }
    }
    Ok(results)
}

/// Reads the outputs of `execution`. `record` is updated even if the result is `Err`.
fn read_execution<'a>(
    context: &LaneContext<'a>,
    lane: &'a Lane,
    execution: LaneExecution,
    record: &mut LaneRunRecord,
) -> Result<MeasuredLane> {
    record.duration_seconds = execution.duration_seconds;
    record.restored_outputs = execution.restored_outputs;
    let result = execution
        .exit_code
        .and_then(|exit_code| read_new_outputs(context, lane, exit_code, record));
    match (result, execution.log) {
        (Err(error), Some(log)) => Err(log.attach_to(error)),
        (result, _) => result,
    }
}

/// Describes the outputs that the lane's command just wrote in `record`, and then parses them.
fn read_new_outputs<'a>(
    context: &LaneContext<'a>,
    lane: &'a Lane,
    exit_code: i32,
    record: &mut LaneRunRecord,
) -> Result<MeasuredLane> {
    let outputs = LaneOutputs::new(context.project, lane);
    let run = CompletedRun { exit_code, tree_status: context.work_tree.status };
    record.output_digests = outputs.hash_outputs()?;
    record.source_digests = context.collect_source_digests(lane);
    record.completed_run = Some(run);
    record.commit = context.sources.commit.clone();
    record.oldest_report_time = outputs.get_oldest_report_time();

    // Test results are read first, because an aborted test run explains an invalid coverage report.
    let tests = outputs.read_test_summary()?;
    let mut measured = context.reader.read_reports(lane, &record.output_digests, tests)?;
    measured.result.exit_code = Some(exit_code);
    measured.recorded_run = Some(run.into());
    measured.changed_sources = context.list_sources_edited_since_scan(lane);
    Ok(measured)
}
