//! Computes the least additional coverage that brings a function within its ceiling.

use crapgate_core::join::FunctionCoverage;
use crapgate_core::score::{ScoredFile, compute_crap, compute_required_coverage, exceeds_ceiling};
use crapgate_core::uncovered::UncoveredLines;
use serde::Serialize;

use super::function_outline::FunctionOutline;

#[derive(Debug, PartialEq, Serialize)]
pub struct TestsToAdd {
    /// From 0 to 1.
    pub coverage_needed: f64,
    /// How many more of `unit` must be covered. Both are `None` if no report has the function.
    pub count: Option<u64>,
    pub unit: Option<CoverageUnit>,
    /// Sorted lines that contain at least `count` uncovered units between them, where the report
    /// locates that many. Branches on lines that tests already execute are preferred.
    pub lines: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CoverageUnit {
    Branches,
    Statements,
}

pub(super) fn plan_tests(
    file: &ScoredFile,
    function_index: usize,
    outline: &FunctionOutline,
    uncovered_lines: Option<&UncoveredLines>,
) -> TestsToAdd {
    let ccn = file.analysis.functions[function_index].ccn();
    let coverage_needed = compute_required_coverage(ccn, file.ceiling.into());
    let (FunctionCoverage::Ratio { covered, total }, Some(uncovered_lines)) =
        (file.get_function_coverage(function_index), uncovered_lines)
    else {
        return TestsToAdd { coverage_needed, count: None, unit: None, lines: Vec::new() };
    };
    let lower_bound = (coverage_needed * total as f64) as u64;
    let required_count = (lower_bound..total)
        .find(|&count| {
            !exceeds_ceiling(compute_crap(ccn, count as f64 / total as f64), file.ceiling)
        })
        .unwrap_or(total);
    let missing_count = required_count.saturating_sub(covered);

    let (unit, candidates) = list_uncovered_units(file, function_index, outline, uncovered_lines);
    let mut lines = Vec::new();
    let mut selected_count = 0;
    for (line, unit_count) in candidates {
        if selected_count >= missing_count {
            break;
        }
        lines.push(line);
        selected_count += unit_count;
    }
    lines.sort_unstable();
    lines.dedup();
    TestsToAdd { coverage_needed, count: Some(missing_count), unit: Some(unit), lines }
}

/// Returns the unit in which the function's coverage is measured, and `(line, uncovered units)`
/// pairs in order of preference.
fn list_uncovered_units(
    file: &ScoredFile,
    function_index: usize,
    outline: &FunctionOutline,
    uncovered_lines: &UncoveredLines,
) -> (CoverageUnit, Vec<(u32, u64)>) {
    let function = &file.analysis.functions[function_index];
    let mut branches: Vec<_> = (uncovered_lines.branches)
        .range(function.start_line..=function.end.line)
        .filter(|&(&line, _)| {
            outline.decisions.iter().any(|decision| outline.lines.get_line(decision.at) == line)
                || file.analysis.find_innermost_function(line) == Some(function_index)
        })
        .collect();
    if branches.is_empty() {
        let statements = (outline.statements.iter())
            .map(|statement| outline.lines.get_line(statement.span.start))
            .filter(|line| uncovered_lines.unexecuted.contains(line))
            .map(|line| (line, 1));
        return (CoverageUnit::Statements, statements.collect());
    }
    branches.retain(|(_, tally)| tally.covered < tally.total);
    branches.sort_by_key(|&(line, _)| uncovered_lines.unexecuted.contains(line));
    let untaken = branches.into_iter().map(|(&line, tally)| (line, tally.total - tally.covered));
    (CoverageUnit::Branches, untaken.collect())
}
