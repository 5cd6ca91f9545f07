//! Detects a report that was measured on another version of a source file. Its data would be
//! assigned to the wrong functions.

use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::coverage::FileCoverage;

/// One moved name can be a false positive: a constructor's record can start at a field's
/// initializer.
const MIN_MOVED_NAMES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StaleReason {
    /// The report has data for lines after the end of the file.
    LinesPastTheEnd,
    /// Most function records are outside the functions that have their names.
    FunctionsMoved,
}

/// Returns `None` if `coverage` is consistent with `analysis`, or if the file has no function.
pub fn find_stale_reason(analysis: &Analysis, coverage: &FileCoverage) -> Option<StaleReason> {
    if analysis.functions.is_empty() {
        return None;
    }
    // Some producers count the empty line after the last line break.
    if coverage.last_line() > analysis.line_count + 1 {
        return Some(StaleReason::LinesPastTheEnd);
    }
    have_most_functions_moved(analysis, coverage).then_some(StaleReason::FunctionsMoved)
}

/// Considers only the names that are in both `analysis` and `coverage`. A name has moved if no
/// record with that name lies within a function with that name.
fn have_most_functions_moved(analysis: &Analysis, coverage: &FileCoverage) -> bool {
    let mut record_lines_by_name: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
    for record in &coverage.functions {
        let lines = record_lines_by_name.entry(&record.name).or_default();
        lines.push(record.start.line);
        if let Some(body) = record.body {
            lines.push(body.line);
        }
    }
    for lines in record_lines_by_name.values_mut() {
        lines.sort_unstable();
    }
    let mut is_located_by_name: FxHashMap<&str, bool> = FxHashMap::default();
    for function in &analysis.functions {
        if let Some(lines) = record_lines_by_name.get(function.name.as_str()) {
            let first_index = lines.partition_point(|&line| line < function.declaration.line);
            *is_located_by_name.entry(&function.name).or_default() |=
                lines.get(first_index).is_some_and(|&line| line <= function.end.line);
        }
    }
    let moved_count = is_located_by_name.values().filter(|&&is_located| !is_located).count();
    moved_count >= MIN_MOVED_NAMES && moved_count * 2 > is_located_by_name.len()
}
