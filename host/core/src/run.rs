//! What the store records about a run, apart from its files. The serialized names of these types
//! are part of the store's format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::test_results::TestSummary;

/// The command that stored a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunKind {
    /// `inventory`: complexity, and no coverage.
    Inventory,
    /// `coverage`, with every lane successful.
    Coverage,
    /// `coverage`, with a lane that failed or was not selected.
    Partial,
    Verify,
    /// An override that the pre-commit hook granted. It has no files.
    Hook,
    /// A baseline commit restored after the store was recreated. It has no files.
    Carried,
}

impl RunKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Inventory => "inventory",
            Self::Coverage => "coverage",
            Self::Partial => "partial",
            Self::Verify => "verify",
            Self::Hook => "hook",
            Self::Carried => "carried",
        }
    }
}

/// How the work tree differs from HEAD. Variants are ordered from clean to modified, and each
/// allows the differences of the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TreeStatus {
    Clean,
    /// The ratchet file differs.
    Marks,
    /// The config, `.gitignore` or `.gitattributes` differs, as it does after `init`.
    Setup,
    /// There are untracked files, but none in a language that could hold a test.
    Stray,
    /// There are untracked source files.
    Untracked,
    /// Some other tracked file differs.
    Changed,
    /// The command did not compare the work tree with HEAD.
    Unknown,
}

impl TreeStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Marks => "marks",
            Self::Setup => "setup",
            Self::Stray => "stray",
            Self::Untracked => "untracked",
            Self::Changed => "changed",
            Self::Unknown => "unknown",
        }
    }
}

/// The versions that determine a run's scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolVersions {
    pub crapgate: String,
    /// The version of the counting rules, by language.
    pub languages: BTreeMap<String, String>,
}

/// What one lane produced in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredLaneResult")]
pub struct LaneResult {
    pub artifact_sha256: String,
    /// `None` if the reports were reused.
    pub exit_code: Option<i32>,
    /// The format of the lane's first report.
    pub parser: String,
    pub scopes: Vec<String>,
    /// How many files the reports list.
    pub report_files: usize,
    /// How many of `report_files` are scored.
    pub matched_files: usize,
    /// `None` if the lane has no readable `results_artifact`.
    #[serde(flatten)]
    pub tests: Option<TestSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub results_artifact_sha256: Option<String>,
    /// `None` unless the command ran with `--reuse-unchanged`.
    #[serde(rename = "rerun_reason", skip_serializing_if = "Option::is_none")]
    pub reuse_decision: Option<ReuseDecision>,
}

/// What `--reuse-unchanged` decided for a lane. It is serialized as the reason for the rerun, which
/// is empty if there was none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum ReuseDecision {
    Reused,
    Rerun { reason: String },
}

impl From<String> for ReuseDecision {
    fn from(reason: String) -> Self {
        if reason.is_empty() { Self::Reused } else { Self::Rerun { reason } }
    }
}

impl From<ReuseDecision> for String {
    fn from(decision: ReuseDecision) -> Self {
        match decision {
            ReuseDecision::Reused => Self::new(),
            ReuseDecision::Rerun { reason } => reason,
        }
    }
}

/// The serialized fields of [`LaneResult`]. serde decodes a flattened `Option` as `None` on any
/// error, which would read damaged test results as a lane that reports no tests.
#[derive(Deserialize)]
struct StoredLaneResult {
    artifact_sha256: String,
    /// May be null, but not missing.
    #[serde(deserialize_with = "Option::deserialize")]
    exit_code: Option<i32>,
    parser: String,
    scopes: Vec<String>,
    report_files: usize,
    matched_files: usize,
    failures: Option<BTreeSet<String>>,
    tests_total: Option<usize>,
    tests_skipped: Option<usize>,
    #[serde(default)]
    retried_passes: BTreeSet<String>,
    results_artifact_sha256: Option<String>,
    rerun_reason: Option<ReuseDecision>,
}

impl TryFrom<StoredLaneResult> for LaneResult {
    type Error = &'static str;

    fn try_from(stored: StoredLaneResult) -> Result<Self, Self::Error> {
        let tests = match (stored.failures, stored.tests_total, stored.tests_skipped) {
            (Some(failures), Some(tests_total), Some(tests_skipped)) => Some(TestSummary {
                failures,
                tests_total,
                tests_skipped,
                retried_passes: stored.retried_passes,
            }),
            (None, None, None) if stored.results_artifact_sha256.is_none() => None,
            _ => return Err("a lane's test results lack failures, tests_total or tests_skipped"),
        };
        Ok(Self {
            artifact_sha256: stored.artifact_sha256,
            exit_code: stored.exit_code,
            parser: stored.parser,
            scopes: stored.scopes,
            report_files: stored.report_files,
            matched_files: stored.matched_files,
            tests,
            results_artifact_sha256: stored.results_artifact_sha256,
            reuse_decision: stored.rerun_reason,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LANE: &str = r#"{"artifact_sha256":"a","exit_code":1,"parser":"lcov","scopes":["app"],"report_files":2,"matched_files":1,"failures":["t::a"],"tests_total":3,"tests_skipped":0,"results_artifact_sha256":"b","rerun_reason":""}"#;

    #[test]
    fn a_lane_result_round_trips_in_its_stored_form() {
        let lane: LaneResult = serde_json::from_str(LANE).unwrap();
        assert_eq!(lane.tests.as_ref().unwrap().failures, ["t::a".to_owned()].into());
        assert_eq!(lane.reuse_decision, Some(ReuseDecision::Reused));
        assert_eq!(serde_json::to_string(&lane).unwrap(), LANE);
    }

    #[test]
    fn a_lane_result_with_a_damaged_field_does_not_decode() {
        for (intact, damaged) in [
            ("failures", "failurez"),
            ("tests_total", "tests_totam"),
            ("exit_code", "exit_codd"),
            (r#"["t::a"]"#, "7"),
        ] {
            let text = LANE.replace(intact, damaged);
            assert!(serde_json::from_str::<LaneResult>(&text).is_err(), "{text}");
        }
    }

    #[test]
    fn displayed_names_equal_stored_names() {
        use RunKind::*;
        use TreeStatus::*;
        for kind in [Inventory, Coverage, Partial, Verify, Hook, Carried] {
            assert_eq!(serde_json::to_value(kind).unwrap(), kind.name());
        }
        for status in [Clean, Marks, Setup, Stray, Untracked, Changed, Unknown] {
            assert_eq!(serde_json::to_value(status).unwrap(), status.name());
        }
    }
}
