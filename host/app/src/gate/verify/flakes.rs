//! Evaluates the lanes' test results, and reruns new failures once to detect flaky tests.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::test_results::TestSummary;
use crapgate_core::verdict::{LaneTests, TestVerdict, evaluate_tests};
use crapgate_engine::change::base::Base;
use crapgate_engine::coverage::lanes::{MeasuredLane, ReusePolicy, retest_failures};
use crapgate_engine::coverage::measurement::Measurement;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

/// Updates `measurement`: a test that passes when it is rerun moves from `failures` to
/// `retried_passes`. With `ReusePolicy::Always`, no test is rerun.
pub fn evaluate_with_retry(
    project: &Project,
    state: &StateDirectory,
    measurement: &mut Measurement,
    base: &Base,
    reuse: ReusePolicy,
    observer: &dyn Observer,
) -> Result<TestVerdict> {
    let initial_verdict = evaluate_lane_tests(&measurement.lanes, &base.results);
    if reuse == ReusePolicy::Always || initial_verdict.new_failures.is_empty() {
        return Ok(initial_verdict);
    }
    for lane in &project.config.lanes {
        let Some(measured) = measurement.lanes.get_mut(&lane.name) else { continue };
        let Some(tests) = &mut measured.result.tests else { continue };
        let new_failures: BTreeSet<String> = &tests.failures & &initial_verdict.new_failures;
        if !new_failures.is_empty() {
            tests.retried_passes = retest_failures(project, state, lane, &new_failures, observer)?;
            tests.failures = &tests.failures - &tests.retried_passes;
        }
    }
    Ok(evaluate_lane_tests(&measurement.lanes, &base.results))
}

/// Both maps are keyed by lane name.
pub fn evaluate_lane_tests(
    lanes: &BTreeMap<String, MeasuredLane>,
    base_results: &BTreeMap<String, TestSummary>,
) -> TestVerdict {
    let lanes = lanes.iter().map(|(name, lane)| LaneTests {
        name,
        exit_code: lane.recorded_run.map(|(exit_code, _)| exit_code),
        tests: lane.result.tests.as_ref(),
    });
    evaluate_tests(&lanes.collect::<Vec<_>>(), base_results)
}
