//! The host's form of the `coverage-types` interface. `wit/lane.wit` documents the fields.

use serde::{Deserialize, Serialize};

use crate::position::Position;

/// A position as a report gives it. The column is in the report's [`ColumnUnit`], and is `None` in
/// a line-based report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReportPosition {
    pub line: u32,
    pub column: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct StatementRecord {
    pub start: ReportPosition,
    pub end: Option<ReportPosition>,
    pub weight: u32,
    pub key: u32,
    pub executed: bool,
}

/// One branch of a decision.
#[derive(Clone, Copy, Debug)]
pub struct BranchOutcome {
    pub decision: ReportPosition,
    pub block_end_line: Option<u32>,
    pub key: u64,
    pub taken: bool,
}

/// A count of covered items out of a total. Ordered by `covered` first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tally {
    pub covered: u64,
    pub total: u64,
}

/// A function as a report lists it.
#[derive(Clone, Debug)]
pub struct FunctionRecord {
    pub name: String,
    pub start: ReportPosition,
    pub body: Option<ReportPosition>,
    pub called: Option<bool>,
    pub outcomes: Option<Tally>,
    pub statements: Option<Tally>,
}

/// A report's data for one source file.
#[derive(Clone, Debug, Default)]
pub struct FileCoverage {
    pub statements: Vec<StatementRecord>,
    pub outcomes: Vec<BranchOutcome>,
    /// Each line with the tally of its branches, for a report that does not list them one by one.
    pub line_tallies: Vec<(u32, Tally)>,
    pub functions: Vec<FunctionRecord>,
    pub lists_all_functions: bool,
    pub measures_headers: bool,
    pub excluded_lines: Vec<u32>,
}

/// What the paths in a report start with: a directory, a package name or a module's import path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathKind {
    File,
    Package,
    Import { manifest: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnUnit {
    Bytes,
    Utf16,
}

/// The properties that apply to every file of a report.
#[derive(Clone, Debug)]
pub struct ReportMetadata {
    pub producer: Option<String>,
    pub roots: Vec<String>,
    pub path_kind: PathKind,
    pub column_unit: ColumnUnit,
    pub warnings: Vec<String>,
}

impl ReportPosition {
    pub(crate) fn from_line(line: u32) -> Self {
        Self { line, column: None }
    }
}

impl ColumnUnit {
    /// Converts a source position so that it can be compared with a report's positions.
    pub fn convert_position(self, position: Position) -> ReportPosition {
        let column = match self {
            Self::Bytes => position.byte_column,
            Self::Utf16 => position.utf16_column,
        };
        ReportPosition { line: position.line, column: Some(column) }
    }
}

impl Tally {
    /// Creates the tally of one item that counts `weight` times.
    pub fn from_item(is_covered: bool, weight: u32) -> Self {
        let total = u64::from(weight);
        Self { covered: if is_covered { total } else { 0 }, total }
    }

    pub fn add(&mut self, other: Self) {
        self.covered += other.covered;
        self.total += other.total;
    }
}

impl FileCoverage {
    pub fn item_count(&self) -> usize {
        self.statements.len()
            + self.outcomes.len()
            + self.line_tallies.len()
            + self.functions.len()
            + self.excluded_lines.len()
    }

    /// The last line on which a statement, a function or a decision starts, or 0 if there is none.
    pub fn last_line(&self) -> u32 {
        let statement_lines = self.statements.iter().map(|statement| statement.start.line);
        let function_lines = self.functions.iter().map(|record| record.start.line);
        let decision_lines = self.outcomes.iter().map(|outcome| outcome.decision.line);
        statement_lines.chain(function_lines).chain(decision_lines).max().unwrap_or(0)
    }
}
