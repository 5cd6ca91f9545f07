//! Constructors for the generated types of the [`coverage`](crate::coverage) model.

use crate::coverage::{
    ColumnUnit, FileCoverage, FunctionRecord, Outcome, PathKind, Position, Report, Statement, Tally,
};

impl Position {
    /// Creates a position that refers to the whole of `line`.
    pub fn line(line: u32) -> Self {
        Self { line, column: None }
    }

    /// Creates a position from a 1-based `column`. The model's columns are 0-based.
    pub fn from_one_based(line: u32, column: u32) -> Self {
        Self { line, column: Some(column.saturating_sub(1)) }
    }
}

impl Statement {
    /// Creates a statement that covers `line` and was executed `hits` times.
    pub fn line(line: u32, hits: u64) -> Self {
        Self { start: Position::line(line), end: None, hits, weight: 1, key: 0 }
    }

    /// Creates a statement from `start` to `end` that was executed `hits` times.
    pub fn from_span(start: Position, end: Option<Position>, hits: u64) -> Self {
        Self { start, end, hits, weight: 1, key: 0 }
    }
}

impl Tally {
    /// Creates a tally whose total is `covered + missed`.
    pub fn from_counts(covered: u32, missed: u32) -> Self {
        Self { covered, total: covered.saturating_add(missed) }
    }
}

impl Outcome {
    /// Creates an outcome of the decision at `decision`. `key` distinguishes the outcomes at one
    /// position.
    pub fn new(decision: Position, key: u64, taken: bool) -> Self {
        Self { decision, block_end: None, key, taken }
    }
}

impl FunctionRecord {
    /// Creates a record with no body position, end position or tallies.
    pub fn new(name: String, start: Position, hits: Option<u64>) -> Self {
        Self { name, start, body: None, end: None, hits, outcomes: None, statements: None }
    }
}

impl FileCoverage {
    /// Creates an empty record for `path`, as that is written in the report.
    pub fn new(path: String) -> Self {
        Self {
            path,
            statements: Vec::new(),
            outcomes: Vec::new(),
            line_tallies: Vec::new(),
            functions: Vec::new(),
            lists_all_functions: false,
            measures_headers: false,
            excluded_lines: Vec::new(),
        }
    }
}

impl Default for Report {
    fn default() -> Self {
        Self {
            producer: None,
            roots: Vec::new(),
            path_kind: PathKind::File,
            column_unit: ColumnUnit::Bytes,
            branches_measured: false,
            warnings: Vec::new(),
        }
    }
}
