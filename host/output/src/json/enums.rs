//! The enumerations that several outputs contain.

use crapgate_core::run::RunKind;
use crapgate_core::score::{CoverageFlag, Remedy, ScoreTotals};
use crapgate_store::Run;
use schemars::JsonSchema;
use serde::Serialize;

/// How a function's coverage was determined.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CoverageFlagJson {
    /// A report has the function.
    Measured,
    /// No report has the function, so its coverage is 0.
    Untested,
    /// An ignore comment excludes it from coverage.
    Excluded,
    /// Its scope requires coverage, and no lane measured the scope.
    NoLane,
    /// It is scored by complexity alone.
    #[serde(rename = "cc-only")]
    ComplexityOnly,
}

impl From<CoverageFlag> for CoverageFlagJson {
    fn from(flag: CoverageFlag) -> Self {
        match flag {
            CoverageFlag::Measured => Self::Measured,
            CoverageFlag::Untested => Self::Untested,
            CoverageFlag::Excluded => Self::Excluded,
            CoverageFlag::NoLane => Self::NoLane,
            CoverageFlag::ComplexityOnly => Self::ComplexityOnly,
        }
    }
}

/// What would bring a function's score down to its ceiling.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RemedyJson {
    /// Nothing: it is not over the ceiling.
    Ok,
    /// Splitting it, since no coverage is sufficient for its complexity.
    Decompose,
    /// Moving its body to separate lines, so that a line-based report can measure it.
    SplitLines,
    /// More coverage.
    AddTests,
}

impl From<Remedy> for RemedyJson {
    fn from(remedy: Remedy) -> Self {
        match remedy {
            Remedy::Ok => Self::Ok,
            Remedy::Decompose => Self::Decompose,
            Remedy::SplitLines => Self::SplitLines,
            Remedy::AddTests => Self::AddTests,
        }
    }
}

/// A grade for the percentage of functions over the ceiling: none, below 2, 5, 10 or 20, or more.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub enum GradeJson {
    #[serde(rename = "A+")]
    APlus,
    A,
    B,
    C,
    D,
    F,
}

impl GradeJson {
    /// Returns `None` if `totals` has no functions.
    pub(crate) fn from_totals(totals: &ScoreTotals) -> Option<Self> {
        Some(match totals.compute_grade()? {
            "A+" => Self::APlus,
            "A" => Self::A,
            "B" => Self::B,
            "C" => Self::C,
            "D" => Self::D,
            _ => Self::F,
        })
    }
}

/// What created a stored run.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RunKindJson {
    /// `inventory`, which measures complexity only.
    Inventory,
    /// `coverage`, with every lane.
    Coverage,
    /// `coverage`, with a lane that failed or was not selected.
    Partial,
    /// `verify`.
    Verify,
    /// An override that the commit hook granted.
    Hook,
    /// The baseline commit of an earlier store. It has no functions.
    Carried,
}

impl From<RunKind> for RunKindJson {
    fn from(kind: RunKind) -> Self {
        match kind {
            RunKind::Inventory => Self::Inventory,
            RunKind::Coverage => Self::Coverage,
            RunKind::Partial => Self::Partial,
            RunKind::Verify => Self::Verify,
            RunKind::Hook => Self::Hook,
            RunKind::Carried => Self::Carried,
        }
    }
}

impl From<&Run> for RunKindJson {
    fn from(run: &Run) -> Self {
        run.kind.into()
    }
}
