//! Converts the report's entry for one source file to the coverage model.

use crapgate_sdk::coverage::{FileCoverage, FunctionRecord, Outcome, Position, Statement};
use crapgate_sdk::report::{Hits, hash_key};
use serde::Deserialize;

use crate::table::Table;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct File {
    statement_map: Table<Range>,
    fn_map: Table<Function>,
    branch_map: Table<Branch>,
    /// The hit counts of `statement_map`, by id. `f` and `b` are those of `fn_map` and
    /// `branch_map`.
    s: Table<Count>,
    f: Table<Count>,
    b: Table<Vec<Count>>,
    /// Only the V8 converter writes this key. It is true for a file that no test loaded.
    all: Option<bool>,
}

/// A hit count. Merging tools write NaN as `null`.
type Count = Option<f64>;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Point {
    line: Option<i64>,
    column: Option<i64>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Range {
    start: Point,
    end: Point,
}

#[derive(Deserialize)]
struct Function {
    #[serde(default)]
    name: String,
    decl: Option<Range>,
    loc: Range,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "type")]
    kind: BranchKind,
    loc: Option<Range>,
    line: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum BranchKind {
    /// A V8 block.
    Branch,
    If,
    Switch,
    CondExpr,
    BinaryExpr,
    DefaultArg,
    #[serde(other)]
    Other,
}

impl Point {
    /// Returns `None` if the line is missing or below 1. Source maps leave a column null or
    /// negative to mean the start or end of the line; it becomes `default_column`.
    fn to_position(self, default_column: u32) -> Option<Position> {
        let line = u32::try_from(self.line?).ok().filter(|&line| line > 0)?;
        let column = self.column.and_then(|column| u32::try_from(column).ok());
        Some(Position { line, column: Some(column.unwrap_or(default_column)) })
    }
}

impl Range {
    fn start(self) -> Option<Position> {
        self.start.to_position(0)
    }

    fn end(self) -> Option<Position> {
        self.end.to_position(u32::MAX)
    }
}

impl File {
    pub fn into_coverage(self, path: String, hits: &mut Hits) -> Result<FileCoverage, String> {
        let has_blocks = self.all.is_some()
            || self.branch_map.values().any(|branch| branch.kind == BranchKind::Branch);
        let format_error =
            |table: &str, id: u32| format!("{path}: `{table}` has no count for id {id}");
        let mut coverage = FileCoverage::new(path.clone());
        // V8 omits anonymous functions, and functions nested in one that was never called.
        coverage.lists_all_functions = !has_blocks;

        let statements =
            self.statement_map.zip_counts(self.s).map_err(|id| format_error("s", id))?;
        for (range, count) in statements {
            if let Some(start) = range.start() {
                let count = convert_hits(count, hits);
                coverage.statements.push(Statement::from_span(start, range.end(), count));
            }
        }
        // A file that no test loaded has a synthetic function and block, which c8 may report as
        // executed.
        if self.all == Some(true) {
            return Ok(coverage);
        }
        let functions = self.fn_map.zip_counts(self.f).map_err(|id| format_error("f", id))?;
        for (function, count) in functions {
            coverage.functions.extend(function.into_record(count, hits));
        }
        let branches = self.branch_map.zip_counts(self.b).map_err(|id| format_error("b", id))?;
        for (branch, counts) in branches {
            branch.add_to(&mut coverage.outcomes, counts, has_blocks, hits);
        }
        Ok(coverage)
    }
}

impl Function {
    fn into_record(self, count: Count, hits: &mut Hits) -> Option<FunctionRecord> {
        let start = self.decl.and_then(Range::start).or(self.loc.start())?;
        let record = FunctionRecord::new(self.name, start, Some(convert_hits(count, hits)));
        Some(FunctionRecord { body: self.loc.start(), end: self.loc.end(), ..record })
    }
}

impl Branch {
    fn add_to(
        self,
        outcomes: &mut Vec<Outcome>,
        counts: Vec<Count>,
        is_block: bool,
        hits: &mut Hits,
    ) {
        let range = self.loc.unwrap_or_default();
        let line_start = Point { line: self.line, column: None }.to_position(0);
        let Some(decision) = range.start().or(line_start) else { return };
        // `a && b ? c : d` has two decisions at one position, so the key includes the kind and the
        // end.
        let end = range.end().unwrap_or(decision);
        let key = hash_key([end.line, end.column.unwrap_or(0), self.kind as u32]);
        let block_end = range.end().filter(|_| is_block);
        for (index, count) in counts.into_iter().enumerate() {
            let taken = convert_hits(count, hits) > 0;
            let outcome = Outcome::new(decision, key.wrapping_add(index as u64), taken);
            outcomes.push(Outcome { block_end, ..outcome });
        }
    }
}

fn convert_hits(count: Count, hits: &mut Hits) -> u64 {
    hits.convert_count(count.unwrap_or(0.0))
}
