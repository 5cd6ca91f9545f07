//! The output of `coverage`.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_app::measure::coverage::CoverageRun;
use crapgate_core::run::{LaneResult, ReuseDecision};
use crapgate_core::score::CoverageFlag;
use crapgate_project::config::Config;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::ScoreTotalsJson;
use super::enums::{GradeJson, RunKindJson};
use super::inventory::InventoryOutput;
use crate::derived::{list_custom_ceilings, sum_totals};

#[derive(Serialize, JsonSchema)]
pub struct CoverageOutput<'a> {
    #[serde(flatten)]
    inventory: InventoryOutput<'a>,
    /// `coverage` if every lane succeeded, otherwise `partial`.
    kind: RunKindJson,
    /// The number of functions over their ceiling, outside `unmeasured_scopes`.
    over_target: usize,
    /// The sum of the scores, outside `unmeasured_scopes`.
    crap_load: f64,
    /// The grade, outside `unmeasured_scopes`. Null if no function was scored.
    grade: Option<GradeJson>,
    /// The number of functions with the flag `measured`.
    measured: usize,
    /// The number of functions with the flag `untested`.
    untested: usize,
    /// The number of functions with the flag `excluded`.
    excluded: usize,
    /// The number of functions with the flag `no-lane`.
    no_lane: usize,
    /// The number of functions with the flag `cc-only`.
    cc_only: usize,
    /// The totals of each scope that has functions.
    by_scope: BTreeMap<&'a str, ScoreTotalsJson>,
    /// The project's ceiling under `default`, and each scope's if it differs.
    ceilings: BTreeMap<&'a str, u32>,
    /// The scopes whose lanes all failed or were not selected.
    unmeasured_scopes: &'a [String],
    /// The result of each lane that succeeded.
    lanes: BTreeMap<&'a str, LaneSummaryJson<'a>>,
    /// The error message of each lane that failed.
    lane_failures: &'a BTreeMap<String, String>,
}

impl<'a> CoverageOutput<'a> {
    pub fn new(coverage: &'a CoverageRun, config: &'a Config) -> Self {
        let all = sum_totals(coverage.files());
        let graded = coverage.compute_evaluated_totals();
        let by_scope = config
            .scopes
            .iter()
            .map(|scope| {
                (
                    scope.name.as_str(),
                    ScoreTotalsJson::from(&coverage.compute_scope_totals(&scope.name)),
                )
            })
            .filter(|(_, totals)| totals.functions > 0);
        let mut ceilings: BTreeMap<&str, u32> = list_custom_ceilings(config).collect();
        ceilings.insert("default", config.settings.target.get());
        Self {
            inventory: InventoryOutput::from(&coverage.inventory),
            kind: coverage.kind.into(),
            over_target: graded.over_ceiling_count,
            crap_load: graded.compute_crap_load(),
            grade: GradeJson::from_totals(&graded),
            measured: all.get_flag_count(CoverageFlag::Measured),
            untested: all.get_flag_count(CoverageFlag::Untested),
            excluded: all.get_flag_count(CoverageFlag::Excluded),
            no_lane: all.get_flag_count(CoverageFlag::NoLane),
            cc_only: all.get_flag_count(CoverageFlag::ComplexityOnly),
            by_scope: by_scope.collect(),
            ceilings,
            unmeasured_scopes: &coverage.unmeasured_scopes,
            lanes: coverage.lanes.iter().map(|(name, lane)| (name.as_str(), lane.into())).collect(),
            lane_failures: &coverage.lane_failures,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct LaneSummaryJson<'a> {
    /// The digest of the coverage reports.
    artifact_sha256: &'a str,
    /// The command's exit code. Null if the reports were reused.
    exit_code: Option<i32>,
    /// The format of the reports.
    parser: &'a str,
    /// The scopes that the lane measures.
    scopes: &'a [String],
    /// The number of files that the reports list.
    report_files: usize,
    /// How many of those are scored files.
    matched_files: usize,
    /// With test results: the ids of the failed tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    failures: Option<&'a BTreeSet<String>>,
    /// With test results: the number of tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests_total: Option<usize>,
    /// With test results: the number of skipped tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests_skipped: Option<usize>,
    /// The tests that failed and then passed a retry. Absent if there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    retried_passes: Option<&'a BTreeSet<String>>,
    /// With test results: their digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    results_artifact_sha256: Option<&'a str>,
    /// With `--reuse-unchanged`: why the lane ran, or empty if it was reused.
    #[serde(skip_serializing_if = "Option::is_none")]
    rerun_reason: Option<&'a str>,
}

impl<'a> From<&'a LaneResult> for LaneSummaryJson<'a> {
    fn from(lane: &'a LaneResult) -> Self {
        let tests = lane.tests.as_ref();
        Self {
            artifact_sha256: &lane.artifact_sha256,
            exit_code: lane.exit_code,
            parser: &lane.parser,
            scopes: &lane.scopes,
            report_files: lane.report_files,
            matched_files: lane.matched_files,
            failures: tests.map(|tests| &tests.failures),
            tests_total: tests.map(|tests| tests.tests_total),
            tests_skipped: tests.map(|tests| tests.tests_skipped),
            retried_passes: tests.map(|tests| &tests.retried_passes).filter(|ids| !ids.is_empty()),
            results_artifact_sha256: lane.results_artifact_sha256.as_deref(),
            rerun_reason: lane.reuse_decision.as_ref().map(|decision| match decision {
                ReuseDecision::Reused => "",
                ReuseDecision::Rerun { reason } => reason,
            }),
        }
    }
}
