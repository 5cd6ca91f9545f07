//! The results of a test run, as a plugin parses them and as a summary.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
}

#[derive(Clone, Debug)]
pub struct TestCase {
    pub group: String,
    pub name: String,
    pub status: TestStatus,
}

#[derive(Clone, Debug)]
pub struct TestRun {
    pub cases: Vec<TestCase>,
    /// If the results show that the run did not finish, the reason.
    pub unfinished: Option<String>,
}

/// The store and the portable baseline hold this type as JSON, so its field names must not change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestSummary {
    /// The ids of the failed tests.
    pub failures: BTreeSet<String>,
    pub tests_total: usize,
    pub tests_skipped: usize,
    /// The ids of the tests that failed and then passed a retry. They are not in `failures`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub retried_passes: BTreeSet<String>,
}

impl TestCase {
    /// Returns `group::name`, which identifies the test across runs.
    pub fn format_id(&self) -> String {
        format!("{}::{}", self.group, self.name)
    }
}

impl TestRun {
    pub fn to_summary(&self) -> TestSummary {
        let filter_cases = |status| self.cases.iter().filter(move |case| case.status == status);
        TestSummary {
            failures: filter_cases(TestStatus::Failed).map(TestCase::format_id).collect(),
            tests_total: self.cases.len(),
            tests_skipped: filter_cases(TestStatus::Skipped).count(),
            retried_passes: BTreeSet::new(),
        }
    }
}
