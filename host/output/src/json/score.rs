//! The output of `score`.

use crapgate_app::measure::score::ScoredSources;
use crapgate_core::score::{ScoreTotals, ScoredFunction};
use crapgate_engine::coverage::reports::ReportSummary;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{UnreadFileJson, convert_all, list_unread_files};
use super::enums::{CoverageFlagJson, GradeJson, RemedyJson};
use super::function::FunctionBasicsJson;
use crate::derived::list_rows_worst_first;

#[derive(Serialize, JsonSchema)]
pub struct ScoreOutput<'a> {
    /// The ceiling.
    target: u32,
    /// The number of scored files.
    files: usize,
    /// The number of functions over the ceiling.
    over_target: usize,
    /// The sum of the scores.
    crap_load: f64,
    /// Null if no function was scored.
    grade: Option<GradeJson>,
    /// The coverage reports that were read.
    reports: Vec<CoverageReportJson<'a>>,
    /// The files that could not be analyzed completely.
    unread_files: Vec<UnreadFileJson<'a>>,
    /// Every function, worst first.
    functions: Vec<ScoredFunctionJson<'a>>,
}

impl<'a> ScoreOutput<'a> {
    pub fn new(scores: &'a ScoredSources, ceiling: u32) -> Self {
        let rows = list_rows_worst_first(&scores.files);
        let totals: ScoreTotals = rows.iter().copied().collect();
        Self {
            target: ceiling,
            files: scores.files.len(),
            over_target: totals.over_ceiling_count,
            crap_load: totals.compute_crap_load(),
            grade: GradeJson::from_totals(&totals),
            reports: convert_all(&scores.reports),
            unread_files: list_unread_files(&scores.files),
            functions: convert_all(rows),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct CoverageReportJson<'a> {
    /// The report, as `--coverage` named it.
    path: &'a str,
    /// Its format.
    format: &'a str,
    /// The number of files that it lists.
    files: usize,
    /// How many of those are scored files.
    matched: usize,
}

impl<'a> From<&'a ReportSummary> for CoverageReportJson<'a> {
    fn from(report: &'a ReportSummary) -> Self {
        Self {
            path: &report.path,
            format: &report.format,
            files: report.file_count,
            matched: report.matched_count,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ScoredFunctionJson<'a> {
    /// The file.
    path: &'a str,
    /// The function's name.
    name: &'a str,
    /// The name, with those of the enclosing types and functions.
    qualified_name: &'a str,
    /// The qualified name, with the parameters.
    long_name: String,
    #[serde(flatten)]
    basics: FunctionBasicsJson,
    /// The cyclomatic complexity, counting each case of a switch.
    ccn_std: u32,
    /// The cyclomatic complexity, counting a switch once.
    ccn_mod: u32,
    /// The cognitive complexity.
    cognitive: u32,
    /// The maximum nesting depth.
    nesting: u32,
    /// The number of lines of code.
    nloc: u32,
    /// The number of parameters.
    params: u32,
    /// The coverage, from 0 to 1. Null if it does not count towards the score.
    cov: Option<f64>,
    /// How the coverage was determined.
    flag: CoverageFlagJson,
    /// The score.
    crap: f64,
    /// What would bring the score down to the ceiling.
    remedy: RemedyJson,
}

impl<'a> From<ScoredFunction<'a>> for ScoredFunctionJson<'a> {
    fn from(row: ScoredFunction<'a>) -> Self {
        let function = row.function;
        Self {
            path: &row.file.path,
            name: &function.name,
            qualified_name: &function.qualified_name,
            long_name: function.long_name(),
            basics: function.into(),
            ccn_std: function.metrics.ccn_std,
            ccn_mod: function.metrics.ccn_mod,
            cognitive: function.metrics.cognitive,
            nesting: function.metrics.nesting,
            nloc: function.metrics.nloc,
            params: function.metrics.params,
            cov: row.flag.counts_coverage().then_some(row.coverage),
            flag: row.flag.into(),
            crap: row.crap,
            remedy: row.remedy.into(),
        }
    }
}
