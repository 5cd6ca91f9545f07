//! The lines and branches of a file that tests do not cover.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::analysis::Function;
use crate::coverage::{FileCoverage, StatementRecord, Tally};
use crate::score::{CoverageFlag, ScoredFile};

/// It bounds the work that a statement with an invalid end position can cause.
const MAX_STATEMENT_LINES: u32 = 1000;

/// Lines are 1-based. The store serializes this type with postcard, so the order of its fields must
/// not change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UncoveredLines {
    /// The lines that were never executed.
    #[serde(rename = "missed")]
    pub unexecuted: BTreeSet<u32>,
    /// For each line with a decision, how many of its branches were taken, even if all were.
    pub branches: BTreeMap<u32, Tally>,
}

impl UncoveredLines {
    /// Combines the `reports` on one file. A line is unexecuted only if it is in every report, and
    /// each line gets the tally with the fewest untaken branches. Returns `None` if there is no
    /// report.
    pub fn from_reports(reports: &[&FileCoverage]) -> Option<Self> {
        let (first_report, other_reports) = reports.split_first()?;
        let mut combined = Self::from_report(first_report);
        for report in other_reports {
            let Self { unexecuted, branches } = Self::from_report(report);
            combined.unexecuted.retain(|line| unexecuted.contains(line));
            for (line, tally) in branches {
                let best = combined.branches.entry(line).or_insert(tally);
                *best = std::cmp::min_by_key(*best, tally, |tally| tally.total - tally.covered);
            }
        }
        Some(combined)
    }

    /// For a `file` that no report lists: every line of each untested top-level function.
    pub fn from_unreported_file(file: &ScoredFile) -> Self {
        let unexecuted = file
            .score_all_functions()
            .filter(|score| score.flag == CoverageFlag::Untested && score.function.parent.is_none())
            .flat_map(|score| score.function.start_line..=score.function.end.line)
            .collect();
        Self { unexecuted, branches: BTreeMap::new() }
    }

    fn from_report(report: &FileCoverage) -> Self {
        let mut unexecuted = list_unexecuted_lines(&report.statements);
        let mut branches: BTreeMap<u32, Tally> = BTreeMap::new();
        for outcome in &report.outcomes {
            branches
                .entry(outcome.decision.line)
                .or_default()
                .add(Tally::from_item(outcome.taken, 1));
        }
        for &(line, tally) in &report.line_tallies {
            branches.entry(line).or_default().add(tally);
        }
        for line in &report.excluded_lines {
            unexecuted.remove(line);
            branches.remove(line);
        }
        Self { unexecuted, branches }
    }

    /// Returns the entries within `function`, shifted as if it started on `new_start_line`.
    pub fn extract_function_lines(&self, function: &Function, new_start_line: u32) -> Self {
        let lines = function.start_line..=function.end.line;
        let shift_line = |line: u32| line - function.start_line + new_start_line;
        Self {
            unexecuted: self
                .unexecuted
                .range(lines.clone())
                .map(|&line| shift_line(line))
                .collect(),
            branches: (self.branches.range(lines))
                .map(|(&line, &tally)| (shift_line(line), tally))
                .collect(),
        }
    }

    /// Returns the lines in `first_line..=last_line` that are unexecuted or have an untaken branch,
    /// as inclusive ranges.
    pub fn list_ranges(&self, first_line: u32, last_line: u32) -> Vec<(u32, u32)> {
        let unexecuted_lines = self.unexecuted.range(first_line..=last_line);
        let partial_lines = (self.branches.range(first_line..=last_line))
            .filter(|(_, tally)| tally.covered < tally.total)
            .map(|(line, _)| line);
        group_into_ranges(unexecuted_lines.chain(partial_lines).copied())
    }
}

/// Groups consecutive lines into sorted, inclusive ranges. `lines` may be in any order and may
/// repeat.
pub fn group_into_ranges(lines: impl IntoIterator<Item = u32>) -> Vec<(u32, u32)> {
    let mut lines: Vec<u32> = lines.into_iter().collect();
    lines.sort_unstable();
    lines.dedup();
    lines
        .chunk_by(|line, next_line| line + 1 == *next_line)
        .map(|chunk| (chunk[0], chunk[chunk.len() - 1]))
        .collect()
}

/// Returns the lines of the unexecuted statements, except those on which an executed one starts or
/// ends. `statements` must be sorted by position.
fn list_unexecuted_lines(statements: &[StatementRecord]) -> BTreeSet<u32> {
    let mut lines = Vec::new();
    for (index, statement) in statements.iter().enumerate() {
        if statement.executed || statement.weight == 0 {
            continue;
        }
        // A statement that contains the next one counts only for its first line. Any other, such as
        // a block in a Go profile, counts for all of its lines.
        let first_line = statement.start.line;
        let last_line = match statement.end {
            Some(end) if statements.get(index + 1).is_none_or(|next| next.start >= end) => end.line,
            _ => first_line,
        };
        lines.extend(first_line..=last_line.min(first_line.saturating_add(MAX_STATEMENT_LINES)));
    }
    let mut lines = BTreeSet::from_iter(lines);
    for statement in statements.iter().filter(|statement| statement.executed) {
        lines.remove(&statement.start.line);
        if let Some(end) = statement.end {
            lines.remove(&end.line);
        }
    }
    lines
}
