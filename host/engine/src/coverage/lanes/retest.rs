//! Runs a lane's newly failed tests a second time, to distinguish flaky tests from broken ones.

use std::collections::BTreeSet;

use crapgate_core::paths::relative_to;
use crapgate_core::test_results::TestStatus;
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::{Observer, Progress};
use crapgate_project::project::Project;
use crapgate_project::util::shell::QuotedPlaceholder;
use crapgate_runner::{CommandLog, InterruptGuard, Termination};
use crapgate_test_runners::test_selection::{expand_test_command, find_test_id_converter};

use super::execute::{create_job, create_spawn_error};
use super::outputs::LaneOutputs;
use crate::storage::state_directory::StateDirectory;

/// Runs the `retest_command` of `lane`, and returns those of `failed_ids` that passed. The reports of
/// the lane's first run are restored afterwards.
pub fn retest_failures(
    project: &Project,
    state: &StateDirectory,
    lane: &Lane,
    failed_ids: &BTreeSet<String>,
    observer: &dyn Observer,
) -> Result<BTreeSet<String>> {
    let Some(template) = &lane.retest_command else { return Ok(BTreeSet::new()) };
    let command = build_command(project, lane, template, failed_ids)?;
    let working_directory = project.root.join(&lane.cwd);
    let outputs = LaneOutputs::new(project, lane);
    let log_name = format!("retest-{}.log", lane.name);
    let mut log =
        CommandLog::create(&state.path.join(&log_name), project.config.settings.get_log_limit())
            .map_err(create_spawn_error)?;
    let interrupts = InterruptGuard::defer_signals();
    observer.report_progress(Progress::LaneStarted(&lane.name));
    outputs.back_up(state).map_err(create_spawn_error)?;
    let termination = crapgate_runner::run_job(
        &create_job(lane, &command, &working_directory),
        &mut log,
        &interrupts,
    );
    let results = outputs.read_test_cases();
    outputs.discard_new().map_err(create_spawn_error)?;
    outputs.restore_backup(state).map_err(create_spawn_error)?;
    observer.report_progress(Progress::LaneEnded(&lane.name));
    let (Termination::Exited(0 | 1), Ok(Some(results))) =
        (termination.map_err(create_spawn_error)?, results)
    else {
        observer.warn(&format!(
            "lane {}: retest_command gave no test results, so no failure is cleared; see {log_name}",
            lane.name
        ));
        return Ok(BTreeSet::new());
    };
    // Several test cases can have the same id, and one failure among them keeps it failed.
    let still_failing = results.to_summary().failures;
    let passed_cases = results.cases.iter().filter(|case| case.status == TestStatus::Passed);
    Ok(passed_cases
        .map(|case| case.format_id())
        .filter(|id| failed_ids.contains(id) && !still_failing.contains(id))
        .collect())
}

fn build_command(
    project: &Project,
    lane: &Lane,
    template: &str,
    failed_ids: &BTreeSet<String>,
) -> Result<String> {
    let mut test_ids: Vec<String> = failed_ids.iter().cloned().collect();
    if let Some(runner) = find_test_id_converter(template) {
        let tracked = project.repository.list_tracked_paths()?;
        let tracked_files: Vec<&str> = tracked
            .iter()
            .filter_map(|entry| relative_to(str::from_utf8(&entry.path).ok()?, &lane.cwd))
            .collect();
        test_ids = runner.convert_test_ids(&test_ids, &tracked_files);
    }
    expand_test_command(template, &test_ids).map_err(|QuotedPlaceholder { placeholder }| {
        Error::config(format!(
            "lane {}: retest_command has {placeholder} inside a quoted string, where the shell would run a test id as code; make it a separate argument",
            lane.name
        ))
    })
}
