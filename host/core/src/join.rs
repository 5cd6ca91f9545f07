//! Joins a report's data for one file with the file's functions, to get each function's coverage.
//!
//! Each statement and branch counts for at most one function, so a function's coverage excludes its
//! nested functions. Coverage is the ratio of taken branches. For a function with no branch it is
//! the ratio of executed statements, and with no statement it is whether the function was called.

mod owners;
mod records;
mod staleness;

use owners::OwnerIndex;
use serde::{Deserialize, Serialize};
pub use staleness::{StaleReason, find_stale_reason};

use crate::analysis::{Analysis, Function};
use crate::coverage::{ColumnUnit, FileCoverage, ReportPosition, Tally};

/// The coverage of one function. The store serializes this type with postcard, so the order of the
/// variants must not change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FunctionCoverage {
    /// No report has data for the function.
    Missing,
    /// The report is line-based, and cannot distinguish the function from other code on its lines.
    SharesLines,
    /// The coverage tool was told to ignore the function.
    Excluded,
    /// `total` is never 0.
    Ratio { covered: u64, total: u64 },
}

impl FunctionCoverage {
    /// Returns the coverage of a `function` for which no report has data.
    pub fn without_data(function: &Function) -> Self {
        if function.has_body_on_eager_line() { Self::SharesLines } else { Self::Missing }
    }

    /// Selects between the results of two reports whose items cannot be merged, because they come
    /// from different producers. The higher ratio wins; otherwise, the later variant does.
    pub fn select_best(self, other: Self) -> Self {
        if other.rank() > self.rank() { other } else { self }
    }

    fn rank(self) -> f64 {
        match self {
            Self::Missing => -3.0,
            Self::SharesLines => -2.0,
            Self::Excluded => -1.0,
            Self::Ratio { covered, total } => covered as f64 / total as f64,
        }
    }
}

/// A report's data for one function, excluding its nested functions.
#[derive(Clone, Copy, Default)]
struct FunctionCounts {
    /// The sums over the individual branches and statements in the function.
    outcomes: Tally,
    statements: Tally,
    /// The sums of the counters in function records.
    record_outcomes: Option<Tally>,
    record_statements: Option<Tally>,
    has_record: bool,
    was_called: Option<bool>,
    /// `None` if the function has no statement. Statements of weight 0 count too, since such a
    /// statement shows whether an empty function was executed.
    has_executed_statement: Option<bool>,
    has_excluded_lines: bool,
}

/// Returns the coverage of each function of `analysis`, by function index. `coverage` must come
/// from [`CoverageMerger::finish`](crate::coverage::CoverageMerger::finish), which sorts its items.
pub fn join_coverage(
    analysis: &Analysis,
    coverage: &FileCoverage,
    column_unit: ColumnUnit,
) -> Vec<FunctionCoverage> {
    let owners = OwnerIndex::new(&analysis.functions, column_unit);
    let mut counts = vec![FunctionCounts::default(); analysis.functions.len()];
    count_statements(&mut counts, &owners, coverage);
    count_outcomes(&mut counts, &owners, coverage);
    count_records(&mut counts, &owners, coverage);
    let has_only_lines = coverage.functions.is_empty()
        && coverage.statements.iter().all(|statement| statement.start.column.is_none());

    let mut results = Vec::with_capacity(counts.len());
    for (index, (function, counts)) in analysis.functions.iter().zip(&counts).enumerate() {
        let is_unlisted = coverage.lists_all_functions && !counts.has_record;
        let ratio = if is_unlisted { None } else { counts.compute_ratio() };
        let result = if is_function_excluded(function, counts, ratio, coverage) {
            FunctionCoverage::Excluded
        } else if function.has_body_on_eager_line() {
            FunctionCoverage::SharesLines
        } else if let Some(Tally { covered, total }) = ratio {
            FunctionCoverage::Ratio { covered, total }
        } else if has_only_lines && owners.shares_all_lines(index) {
            FunctionCoverage::SharesLines
        } else {
            FunctionCoverage::Missing
        };
        results.push(result);
    }
    results
}

/// Returns true if the report's producer was told not to measure `function`.
fn is_function_excluded(
    function: &Function,
    counts: &FunctionCounts,
    ratio: Option<Tally>,
    coverage: &FileCoverage,
) -> bool {
    if function.has_body_on_eager_line()
        && (function.coverage_ignored || is_line_excluded(coverage, function.start_line))
    {
        return true;
    }
    match ratio {
        None => counts.has_excluded_lines || function.coverage_ignored,
        // Converters of V8 coverage report ignored code as executed. A ratio below 1 shows that the
        // function was measured despite its ignore comment.
        Some(tally) => function.coverage_ignored && tally.covered == tally.total,
    }
}

fn is_line_excluded(coverage: &FileCoverage, line: u32) -> bool {
    coverage.excluded_lines.binary_search(&line).is_ok()
}

fn count_statements(counts: &mut [FunctionCounts], owners: &OwnerIndex, coverage: &FileCoverage) {
    for statement in &coverage.statements {
        let owner = if coverage.measures_headers && statement.start.column.is_some() {
            owners.list_functions_at(statement.start).next()
        } else {
            owners.find_statement_owner(statement.start)
        };
        if let Some(index) = owner
            && !is_line_excluded(coverage, statement.start.line)
        {
            let counts = &mut counts[index];
            counts.statements.add(Tally::from_item(statement.executed, statement.weight));
            counts.has_executed_statement =
                counts.has_executed_statement.max(Some(statement.executed));
        }
    }
    for &line in &coverage.excluded_lines {
        if let Some(index) = owners.find_statement_owner(ReportPosition::from_line(line)) {
            counts[index].has_excluded_lines = true;
        }
    }
}

fn count_outcomes(counts: &mut [FunctionCounts], owners: &OwnerIndex, coverage: &FileCoverage) {
    let mut add_tally = |decision: ReportPosition, block_end_line: Option<u32>, tally: Tally| {
        if let Some(index) = owners.find_outcome_owner(decision, block_end_line)
            && !is_line_excluded(coverage, decision.line)
        {
            counts[index].outcomes.add(tally);
        }
    };
    for outcome in &coverage.outcomes {
        add_tally(outcome.decision, outcome.block_end_line, Tally::from_item(outcome.taken, 1));
    }
    for &(line, tally) in &coverage.line_tallies {
        add_tally(ReportPosition::from_line(line), None, tally);
    }
}

fn count_records(counts: &mut [FunctionCounts], owners: &OwnerIndex, coverage: &FileCoverage) {
    let matches = records::match_records(owners, &coverage.functions);
    for (record, matched_index) in coverage.functions.iter().zip(matches) {
        if let Some(index) = matched_index {
            counts[index].has_record = true;
            counts[index].was_called = counts[index].was_called.max(record.called);
        }
        // An unmatched record, such as that of a lambda whose complexity counts for the enclosing
        // function, adds its counters to that function.
        let owner =
            matched_index.or_else(|| owners.list_functions_on_line(record.start.line).next());
        let Some(index) = owner else { continue };
        if let Some(tally) = record.outcomes {
            counts[index].record_outcomes.get_or_insert_default().add(tally);
        }
        if let Some(tally) = record.statements {
            counts[index].record_statements.get_or_insert_default().add(tally);
        }
    }
}

impl FunctionCounts {
    /// Returns the first of these that has data: branches, statements, or whether the function was
    /// called. A function whose record says that it was never called has nothing covered.
    fn compute_ratio(&self) -> Option<Tally> {
        let tallies = if self.has_record && self.record_statements.is_some() {
            [
                self.record_outcomes.map(|counter| reconcile_tallies(counter, self.outcomes)),
                self.record_statements.map(|counter| reconcile_tallies(counter, self.statements)),
            ]
        } else {
            [Some(self.outcomes), Some(self.statements)]
        };
        match tallies.into_iter().flatten().find(|tally| tally.total > 0) {
            Some(tally) if self.was_called == Some(false) => Some(Tally { covered: 0, ..tally }),
            Some(tally) => Some(tally),
            None => Some(Tally::from_item(self.was_called.or(self.has_executed_statement)?, 1)),
        }
    }
}

/// Merging several reports keeps only the highest of a record's counters, but takes the union of
/// the individual items. So `item_sum` may be more accurate, provided that it counts the same items
/// as `record_counter`, which equal totals indicate.
fn reconcile_tallies(record_counter: Tally, item_sum: Tally) -> Tally {
    if item_sum.total == record_counter.total {
        record_counter.max(item_sum)
    } else {
        record_counter
    }
}
