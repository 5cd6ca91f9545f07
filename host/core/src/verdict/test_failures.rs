//! Determines which test failures the change introduced.
//!
//! A failure is new unless the same test id failed in the base. A lane also fails the change if its
//! test failures do not explain its nonzero exit code, because a crash or a build error can keep
//! failing tests out of the results.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::test_results::TestSummary;

/// The exit codes with which a runner reports failed tests. Other nonzero codes indicate a signal,
/// a crash or a command that could not be executed.
const TEST_FAILURE_EXIT_CODES: Range<i32> = 1..126;

/// The test results of one lane in the current run.
pub struct LaneTests<'a> {
    pub name: &'a str,
    /// `None` if the lane's reports were produced outside crapgate.
    pub exit_code: Option<i32>,
    /// `None` if the lane has no test results.
    pub tests: Option<&'a TestSummary>,
}

/// Only `new_failures` and `unexplained_exits` fail a change. The other fields are for output.
#[derive(Debug, Default)]
pub struct TestVerdict {
    /// The ids of the tests that fail and did not fail in the base. An id that is a new failure in
    /// any lane is in neither of the next two sets.
    pub new_failures: BTreeSet<String>,
    /// The ids of the tests that fail and also failed in the base.
    pub preexisting_failures: BTreeSet<String>,
    /// The ids of the tests that failed and then passed a retry.
    pub retried_passes: BTreeSet<String>,
    /// The name and the nonzero exit code of each lane whose test failures do not explain that
    /// code.
    pub unexplained_exits: Vec<(String, i32)>,
    pub lanes_without_results: Vec<String>,
    /// The lanes that have new failures and no results in the base, so those failures may be old.
    pub lanes_without_baseline: Vec<String>,
}

impl TestVerdict {
    pub(super) fn count_findings(&self) -> usize {
        self.new_failures.len() + self.unexplained_exits.len()
    }
}

/// Compares `lanes` with `base_results`, which holds the base's results by lane name.
pub fn evaluate_tests(
    lanes: &[LaneTests],
    base_results: &BTreeMap<String, TestSummary>,
) -> TestVerdict {
    let mut verdict = TestVerdict::default();
    for &LaneTests { name, exit_code, tests } in lanes {
        if let Some(exit_code) = exit_code
            && exit_code != 0
            && !is_explained_by_failures(exit_code, tests)
        {
            verdict.unexplained_exits.push((name.into(), exit_code));
        }
        let Some(tests) = tests else {
            verdict.lanes_without_results.push(name.into());
            continue;
        };
        let (preexisting_failures, new_failures): (BTreeSet<_>, BTreeSet<_>) = (tests.failures)
            .iter()
            .cloned()
            .partition(|test_id| has_failed_in_base(test_id, name, base_results));
        if !new_failures.is_empty() && !base_results.contains_key(name) {
            verdict.lanes_without_baseline.push(name.into());
        }
        verdict.new_failures.extend(new_failures);
        verdict.preexisting_failures.extend(preexisting_failures);
        verdict.retried_passes.extend(tests.retried_passes.iter().cloned());
    }
    verdict.retried_passes.retain(|test_id| !verdict.new_failures.contains(test_id));
    verdict.preexisting_failures.retain(|test_id| !verdict.new_failures.contains(test_id));
    verdict
}

/// Several lanes can run the same test id, so a lane is compared with its own base results. Only a
/// lane that has none, because it is new or renamed, is compared with those of every lane.
fn has_failed_in_base(
    test_id: &str,
    lane_name: &str,
    base_results: &BTreeMap<String, TestSummary>,
) -> bool {
    match base_results.get(lane_name) {
        Some(summary) => summary.failures.contains(test_id),
        None => base_results.values().any(|summary| summary.failures.contains(test_id)),
    }
}

fn is_explained_by_failures(exit_code: i32, tests: Option<&TestSummary>) -> bool {
    let failure_count = tests.map_or(0, |tests| tests.failures.len() + tests.retried_passes.len());
    // Mocha exits with its number of failures, which can be outside the usual range.
    let may_be_failure_count = usize::try_from(exit_code).is_ok_and(|code| code <= failure_count);
    failure_count > 0 && (TEST_FAILURE_EXIT_CODES.contains(&exit_code) || may_be_failure_count)
}
