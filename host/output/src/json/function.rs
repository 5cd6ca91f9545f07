//! The groups of fields that describe a function. Outputs flatten them into their rows.

use crapgate_analytics::churn::FileChurn;
use crapgate_analytics::ranking::{estimate_splits, estimate_uncovered_paths};
use crapgate_core::analysis::Function;
use crapgate_core::score::{CoverageFlag, ScoredFunction};
use crapgate_project::error::OrUnavailable;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::get_note;
use super::enums::{CoverageFlagJson, RemedyJson};

// The fields that every function row has.
#[derive(Serialize, JsonSchema)]
pub(super) struct FunctionBasicsJson {
    /// The function's first line, from 1.
    start: u32,
    /// The function's last line.
    end: u32,
    /// Its rank, from 1, among the functions that start on the same line.
    occurrence: u32,
    /// The cyclomatic complexity that the score uses.
    ccn: u32,
}

impl From<&Function> for FunctionBasicsJson {
    fn from(function: &Function) -> Self {
        Self {
            start: function.start_line,
            end: function.end.line,
            occurrence: function.occurrence,
            ccn: function.ccn(),
        }
    }
}

// A function's file, position and size.
#[derive(Serialize, JsonSchema)]
pub(super) struct FunctionSummaryJson<'a> {
    /// The scope that contains the file.
    scope: &'a str,
    /// The file, relative to the project root.
    path: &'a str,
    #[serde(flatten)]
    basics: FunctionBasicsJson,
    /// The cyclomatic complexity, counting each case of a switch.
    ccn_std: u32,
    /// The number of lines of code.
    nloc: u32,
}

impl<'a> From<&ScoredFunction<'a>> for FunctionSummaryJson<'a> {
    fn from(row: &ScoredFunction<'a>) -> Self {
        Self {
            scope: &row.file.scope,
            path: &row.file.path,
            basics: row.function.into(),
            ccn_std: row.function.metrics.ccn_std,
            nloc: row.function.metrics.nloc,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FunctionScoreJson {
    /// The coverage, from 0 to 1. It is 0 unless `flag` is `measured`.
    cov: f64,
    /// How the coverage was determined.
    flag: CoverageFlagJson,
    /// The score.
    crap: f64,
    /// What would bring the score down to the ceiling.
    remedy: RemedyJson,
}

impl From<&ScoredFunction<'_>> for FunctionScoreJson {
    fn from(row: &ScoredFunction) -> Self {
        Self { cov: row.coverage, flag: row.flag.into(), crap: row.crap, remedy: row.remedy.into() }
    }
}

// The work that would bring a function down to its ceiling.
#[derive(Serialize, JsonSchema)]
pub(super) struct FunctionTaskJson<'a> {
    /// The qualified name, with the parameters.
    function: String,
    /// A name that selects this function in a command's arguments.
    handle: &'a str,
    /// The function's ceiling.
    target: u32,
    /// Whether `flag` is `no-lane` or `cc-only`.
    unmeasured: bool,
    /// An estimate of how many functions it must be split into. 0 if its ccn is within the ceiling.
    est_splits: u32,
    /// An estimate of how many of its paths no test runs.
    est_uncovered_paths: u32,
    /// The lines that never ran.
    uncovered_lines: Option<Vec<u32>>,
    /// Why `uncovered_lines` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    uncovered_lines_note: Option<String>,
}

impl<'a> FunctionTaskJson<'a> {
    pub(super) fn new(
        row: &ScoredFunction,
        handle: &'a str,
        uncovered_lines: OrUnavailable<Vec<u32>>,
    ) -> Self {
        Self {
            function: row.function.long_name(),
            handle,
            target: row.file.ceiling,
            unmeasured: is_unmeasured(row.flag),
            est_splits: estimate_splits(row),
            est_uncovered_paths: estimate_uncovered_paths(row),
            uncovered_lines_note: get_note(&uncovered_lines).map(String::from),
            uncovered_lines: uncovered_lines.ok(),
        }
    }
}

pub(super) fn is_unmeasured(flag: CoverageFlag) -> bool {
    matches!(flag, CoverageFlag::NoLane | CoverageFlag::ComplexityOnly)
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ChurnJson {
    /// The number of commits in the churn window that changed the file.
    commits: u32,
    /// The number of authors of those commits.
    authors: u32,
    /// Those commits, weighted so that recent ones count more.
    weight: f64,
}

impl From<FileChurn> for ChurnJson {
    fn from(churn: FileChurn) -> Self {
        Self { commits: churn.commits, authors: churn.authors, weight: churn.weight }
    }
}
