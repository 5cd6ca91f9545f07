//! Reads a lane's existing outputs without running it, and determines how stale they are.

use std::time::SystemTime;

use crapgate_core::run::TreeStatus;
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_runner::CommandLog;

use super::context::LaneContext;
use super::digest::Digests;
use super::execute::get_log_path;
use super::outputs::LaneOutputs;
use super::reader::MeasuredLane;
use super::record::LaneRunRecord;
use crate::change::work_tree::classify_edit;

/// Reads the existing outputs of `lane`. `has_unchanged_inputs` is true if the lane's current input
/// fingerprint matches the one in `record`.
pub fn reuse_outputs<'a>(
    context: &LaneContext<'a>,
    lane: &'a Lane,
    record: &LaneRunRecord,
    has_unchanged_inputs: bool,
) -> Result<MeasuredLane> {
    let outputs = LaneOutputs::new(context.project, lane);
    outputs.require_reports()?;
    let digests = outputs.hash_outputs()?;
    let report_time = outputs.get_oldest_report_time();
    reject_outputs_of_failed_run(context, lane, record, &digests, report_time)?;

    let (tests, results_error) = match outputs.read_test_summary() {
        Ok(tests) => (tests, None),
        Err(error) => (None, Some(error)),
    };
    let mut measured = context.reader.read_reports(lane, &digests, tests)?;
    measured.results_error = results_error;

    let changed_since_record = context.list_changed_sources(lane, &record.source_digests);
    let has_recorded_reports = outputs
        .list_reports()
        .iter()
        .all(|path| record.output_digests.get(path) == digests.get(path));
    // A manual test run can write an identical report for edited sources.
    let was_rerun_manually = report_time > record.oldest_report_time
        && (record.output_digests != digests || !changed_since_record.is_empty());
    if has_recorded_reports && !was_rerun_manually {
        measured.changed_sources = changed_since_record;
        if let Some(mut run) = record.completed_run {
            if !has_unchanged_inputs {
                let status = classify_changes_since(context, &record.commit);
                run.tree_status = run.tree_status.max(status);
            }
            measured.recorded_run = Some(run.into());
        }
    } else {
        // `record` does not describe these reports, so its source digests do not apply.
        measured.changed_sources = context.list_sources_newer_than(lane, report_time);
        measured.changed_sources.extend(measured.coverage.stale_paths.iter().cloned());
        measured.changed_sources.sort();
        measured.changed_sources.dedup();
    }
    Ok(measured)
}

/// Fails if the outputs with `digests` were, or may have been, left by a failed run.
fn reject_outputs_of_failed_run(
    context: &LaneContext,
    lane: &Lane,
    record: &LaneRunRecord,
    digests: &Digests,
    report_time: Option<SystemTime>,
) -> Result<()> {
    if let Some(path) = record.find_restored_output(digests) {
        return Err(Error::tool(format!(
            "{path} is left from before the lane's last run, which failed to write it; run the lane again"
        )));
    }
    // The log is written after the reports, and still exists if the store is recreated. Reports
    // that are not newer than the log therefore come from a run whose record may be lost.
    if record.completed_run.is_none()
        && let Some(log_time) = CommandLog::read_completion_time(&get_log_path(context.state, lane))
        && report_time <= Some(log_time)
    {
        return Err(Error::tool(
            "the store has no record of how the run that left its reports ended; run the lane again",
        ));
    }
    Ok(())
}

/// Returns the highest [`TreeStatus`] of the paths that differ between `commit` and the scanned
/// commit. This detects changed tests, which the digests of scored sources do not cover.
fn classify_changes_since(context: &LaneContext, commit: &str) -> TreeStatus {
    let LaneContext { project, sources, .. } = context;
    if commit == sources.commit {
        return TreeStatus::Clean;
    }
    let Ok(changes) = project.repository.diff_commits(Some(commit), &sources.commit) else {
        return TreeStatus::Changed;
    };
    changes
        .iter()
        .map(|change| classify_edit(project, &change.path))
        .fold(TreeStatus::Clean, TreeStatus::max)
}
