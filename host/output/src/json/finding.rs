//! Findings about functions, and the result of the quick checks that run no tests.

use crapgate_core::verdict::{CoverageRequirement, FindingTrend, FunctionFinding, GatePreview};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{UnreadFileJson, convert_all};
use super::enums::{CoverageFlagJson, RemedyJson};
use crate::next_step::describe_fix;

#[derive(Serialize, JsonSchema)]
pub(super) struct FindingJson<'a> {
    /// The file, relative to the project root.
    path: &'a str,
    /// The qualified name, with the parameters. In `ratchet_regressions` it equals `key_name`.
    pub(super) long_name: &'a str,
    /// The name in the ratchet file, which adds `#2` and so on to a repeated name.
    key_name: &'a str,
    /// The function's first line, from 1.
    start: u32,
    /// The function's last line.
    end: u32,
    /// The cyclomatic complexity that the score uses.
    ccn: u32,
    /// The coverage, from 0 to 1. It is 0 unless `flag` is `measured`.
    cov: f64,
    /// How the coverage was determined.
    flag: CoverageFlagJson,
    /// The score.
    crap: f64,
    /// The function's ceiling.
    ceiling: u32,
    /// The mark that applies to the function, if there is one.
    mark: Option<f64>,
    /// What would bring the score down to the ceiling.
    remedy: RemedyJson,
    /// How the function compares with the base.
    status: FindingStatusJson,
    /// How to resolve the finding, as a sentence.
    pub(super) action: String,
    /// The first and last line of each range that tests miss.
    uncovered_lines: &'a [(u32, u32)],
}

impl<'a> From<&'a FunctionFinding> for FindingJson<'a> {
    fn from(finding: &'a FunctionFinding) -> Self {
        Self {
            path: &finding.path,
            long_name: &finding.long_name,
            key_name: &finding.key,
            start: finding.start_line,
            end: finding.end_line,
            ccn: finding.ccn,
            cov: finding.coverage,
            flag: finding.flag.into(),
            crap: finding.crap,
            ceiling: finding.ceiling,
            mark: finding.mark,
            remedy: finding.remedy.into(),
            status: finding.trend.into(),
            action: describe_fix(finding),
            uncovered_lines: &finding.uncovered_ranges,
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum FindingStatusJson {
    New,
    Worsened,
    Unchanged,
}

impl From<FindingTrend> for FindingStatusJson {
    fn from(trend: FindingTrend) -> Self {
        match trend {
            FindingTrend::New => Self::New,
            FindingTrend::Worsened => Self::Worsened,
            FindingTrend::Unchanged => Self::Unchanged,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct GatePreviewJson<'a> {
    /// Whether `breaches` and `unread_files` are empty.
    ok: bool,
    /// The number of functions that were evaluated.
    #[serde(rename = "judged")]
    evaluated_count: usize,
    /// The functions that are too complex to pass at any coverage.
    breaches: Vec<ComplexityViolationJson<'a>>,
    /// The functions that pass only with sufficient coverage.
    needs_coverage: Vec<CoverageRequirementJson<'a>>,
    /// The changed files that could not be analyzed.
    unread_files: Vec<UnreadFileJson<'a>>,
}

impl<'a> From<&'a GatePreview> for GatePreviewJson<'a> {
    fn from(preview: &'a GatePreview) -> Self {
        Self {
            ok: preview.is_passing(),
            evaluated_count: preview.touched_count,
            breaches: convert_all(&preview.violations),
            needs_coverage: convert_all(&preview.coverage_requirements),
            unread_files: convert_all(&preview.unreadable_files),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ComplexityViolationJson<'a> {
    #[serde(flatten)]
    finding: FindingJson<'a>,
    /// The same as `long_name`.
    function: &'a str,
}

impl<'a> From<&'a FunctionFinding> for ComplexityViolationJson<'a> {
    fn from(finding: &'a FunctionFinding) -> Self {
        Self { finding: finding.into(), function: &finding.long_name }
    }
}

#[derive(Serialize, JsonSchema)]
struct CoverageRequirementJson<'a> {
    /// The file, relative to the project root.
    path: &'a str,
    /// The qualified name, with the parameters.
    function: &'a str,
    /// The function's first line, from 1.
    start: u32,
    /// The cyclomatic complexity that the score uses.
    ccn: u32,
    /// The coverage that it needs, from 0 to 1.
    cov: f64,
}

impl<'a> From<&'a CoverageRequirement> for CoverageRequirementJson<'a> {
    fn from(CoverageRequirement { finding, min_coverage }: &'a CoverageRequirement) -> Self {
        Self {
            path: &finding.path,
            function: &finding.long_name,
            start: finding.start_line,
            ccn: finding.ccn,
            cov: *min_coverage,
        }
    }
}
