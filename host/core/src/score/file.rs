//! Scores the functions of one file from its analysis and its coverage.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::formula::{compute_crap, exceeds_ceiling, round_to_decimals};
use crate::analysis::{Analysis, Function};
use crate::join::FunctionCoverage;

/// Where a function's coverage value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoverageFlag {
    /// A report has data for the function.
    Measured,
    /// A lane measures the file, but no report has usable data for the function. Coverage is 0.
    Untested,
    /// The coverage tool was told to ignore the function. The score is the complexity.
    Excluded,
    /// Coverage is required, but no lane measured the file's scope. Coverage is 0.
    NoLane,
    /// Coverage is not required. The score is the complexity.
    ComplexityOnly,
}

/// What would bring a function within its ceiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The function is within its ceiling.
    Ok,
    /// The complexity alone exceeds the ceiling, so no coverage is enough.
    Decompose,
    /// The function needs lines of its own, so that a line-based report can measure it.
    SplitLines,
    AddTests,
}

/// What is known about a file's coverage. The store serializes this type with postcard, so the
/// order of the variants must not change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CoverageState {
    /// Coverage is not required, so the file is scored by complexity alone. The output calls this
    /// `cc-only`.
    ComplexityOnly,
    /// Coverage is required, but no lane measured the file's scope.
    NoLane,
    /// By function index. Empty if no report lists the file.
    #[serde(rename = "Measures")]
    Measured(Vec<FunctionCoverage>),
}

/// A source file with everything that its scores are computed from.
#[derive(Clone, Debug)]
pub struct ScoredFile {
    pub path: String,
    pub scope: String,
    /// The highest score that the scope allows.
    pub ceiling: u32,
    pub analysis: Analysis,
    pub coverage: CoverageState,
}

/// The score of one function. It is computed on demand, and never stored.
#[derive(Clone, Copy, Debug)]
pub struct ScoredFunction<'a> {
    pub file: &'a ScoredFile,
    pub function: &'a Function,
    /// From 0 to 1. It is 0 unless `flag` is `Measured`.
    pub coverage: f64,
    pub flag: CoverageFlag,
    pub crap: f64,
    pub remedy: Remedy,
}

impl ScoredFile {
    /// Scores each function that is not a test, in source order.
    pub fn score_all_functions(&self) -> impl Iterator<Item = ScoredFunction<'_>> {
        self.analysis.list_scored_functions().map(|(index, _)| self.score_function(index))
    }

    pub fn get_function_coverage(&self, function_index: usize) -> FunctionCoverage {
        let CoverageState::Measured(coverages) = &self.coverage else {
            return FunctionCoverage::Missing;
        };
        match coverages.get(function_index) {
            Some(&coverage) => coverage,
            None => FunctionCoverage::without_data(&self.analysis.functions[function_index]),
        }
    }

    pub fn score_function(&self, function_index: usize) -> ScoredFunction<'_> {
        let function = &self.analysis.functions[function_index];
        let function_coverage = self.get_function_coverage(function_index);
        let (flag, coverage) = match (&self.coverage, function_coverage) {
            (CoverageState::ComplexityOnly, _) => (CoverageFlag::ComplexityOnly, 0.0),
            (CoverageState::NoLane, _) => (CoverageFlag::NoLane, 0.0),
            (_, FunctionCoverage::Ratio { covered, total }) => {
                (CoverageFlag::Measured, covered as f64 / total as f64)
            }
            (_, FunctionCoverage::Excluded) => (CoverageFlag::Excluded, 0.0),
            (_, FunctionCoverage::Missing | FunctionCoverage::SharesLines) => {
                (CoverageFlag::Untested, 0.0)
            }
        };
        let ccn = function.ccn();
        let crap = if flag.counts_coverage() { compute_crap(ccn, coverage) } else { ccn.into() };
        let remedy = if ccn > self.ceiling {
            Remedy::Decompose
        } else if !exceeds_ceiling(crap, self.ceiling) {
            Remedy::Ok
        } else if function_coverage == FunctionCoverage::SharesLines {
            Remedy::SplitLines
        } else {
            Remedy::AddTests
        };
        ScoredFunction { file: self, function, coverage, flag, crap, remedy }
    }
}

impl ScoredFunction<'_> {
    pub fn is_over_ceiling(&self) -> bool {
        self.remedy != Remedy::Ok
    }

    /// Returns the score rounded to four decimals, which is the precision of a mark.
    pub fn round_crap(&self) -> f64 {
        // Fast path: rounding formats and parses the number.
        if self.crap.fract() == 0.0 { self.crap } else { round_to_decimals(self.crap, 4) }
    }

    /// Orders by descending score, then by path and position in the file.
    pub fn cmp_worst_first(&self, other: &Self) -> Ordering {
        other.crap.total_cmp(&self.crap).then_with(|| self.location().cmp(&other.location()))
    }

    fn location(&self) -> (&str, u32, u32) {
        (&self.file.path, self.function.start_line, self.function.occurrence)
    }
}

impl CoverageFlag {
    pub const ALL: [Self; 5] =
        [Self::Measured, Self::Untested, Self::Excluded, Self::NoLane, Self::ComplexityOnly];

    /// Returns false if the score is the complexity alone.
    pub fn counts_coverage(self) -> bool {
        !matches!(self, Self::Excluded | Self::ComplexityOnly)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Measured => "measured",
            Self::Untested => "untested",
            Self::Excluded => "excluded",
            Self::NoLane => "no-lane",
            Self::ComplexityOnly => "cc-only",
        }
    }
}

impl Remedy {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Decompose => "decompose",
            Self::SplitLines => "split-lines",
            Self::AddTests => "add-tests",
        }
    }
}
