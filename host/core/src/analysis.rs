//! The functions that an analyzer found in one source file.
//!
//! The store serializes these types with postcard, so adding, removing or reordering a field needs
//! a migration.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::position::Position;

/// The `name` of an anonymous function.
pub const ANONYMOUS: &str = "(anonymous)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// In source order. Any two spans are nested or disjoint. A "function index" anywhere in this
    /// crate is an index into this list, which includes test functions.
    pub functions: Vec<Function>,
    /// The line ranges that could not be parsed, where a function or a decision may be missing.
    #[serde(rename = "lost")]
    pub lost_spans: Vec<LostSpan>,
    pub line_count: u32,
}

/// One function. Names are `CompactString`s because most fit inline, which avoids three heap
/// allocations per function when a stored run is loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: CompactString,
    pub qualified_name: CompactString,
    /// The text of the parameter list, without its parentheses.
    pub parameters: CompactString,
    /// The start of the declaration, at its first modifier.
    pub declaration: Position,
    /// The line that output reports as the function's first.
    #[serde(rename = "start")]
    pub start_line: u32,
    #[serde(rename = "header_end")]
    pub header_end_line: u32,
    /// The start of the body.
    pub body: Position,
    /// The exclusive end, on the line of the function's last byte.
    pub end: Position,
    /// The 1-based ordinal among the functions with the same `start_line`.
    pub occurrence: u32,
    /// The index of the enclosing function.
    pub parent: Option<u32>,
    /// A test function is not scored.
    pub is_test: bool,
    /// The header executes as part of the enclosing code, as Python's `def` line does.
    pub eager_header: bool,
    /// A comment tells coverage tools to ignore the function.
    pub coverage_ignored: bool,
    pub metrics: Metrics,
    /// The analyzer's hash of the function's tokens.
    pub fingerprint: u64,
}

/// The fields are documented with the `metrics` record in `wit/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub ccn_std: u32,
    pub ccn_mod: u32,
    pub cognitive: u32,
    pub nesting: u32,
    pub nloc: u32,
    pub params: u32,
}

/// An inclusive range of lines that the analyzer could not parse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LostSpan {
    pub first_line: u32,
    pub last_line: u32,
    pub reason: String,
}

impl Analysis {
    /// Creates the analysis of a file that could not be analyzed: one lost span covers every line.
    pub fn unreadable(reason: String) -> Self {
        Self {
            lost_spans: vec![LostSpan { first_line: 1, last_line: u32::MAX, reason }],
            ..Self::default()
        }
    }

    /// Returns true if the file has a lost span and no function was found.
    pub fn is_unreadable(&self) -> bool {
        self.functions.is_empty() && !self.lost_spans.is_empty()
    }

    /// Returns each function that is not a test, with its index.
    pub fn list_scored_functions(&self) -> impl Iterator<Item = (usize, &Function)> + Clone {
        self.functions.iter().enumerate().filter(|(_, function)| !function.is_test)
    }

    /// Returns the index of the last scored function, in source order, that contains `line`.
    pub fn find_innermost_function(&self, line: u32) -> Option<usize> {
        self.functions.iter().rposition(|function| {
            !function.is_test && (function.declaration.line..=function.end.line).contains(&line)
        })
    }
}

impl Function {
    /// The cyclomatic complexity that is scored and gated: the lower of the two counts.
    pub fn ccn(&self) -> u32 {
        self.metrics.ccn_std.min(self.metrics.ccn_mod)
    }

    /// Returns true if `other` has the same tokens on the same number of lines, so that per-line
    /// coverage of one also applies to the other.
    pub fn has_same_layout(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
            && self.metrics.nloc == other.metrics.nloc
            && self.body.line - self.start_line == other.body.line - other.start_line
            && self.end.line - self.start_line == other.end.line - other.start_line
    }

    /// The qualified name with the parameter list, such as `Cart.total(self)`.
    pub fn long_name(&self) -> String {
        [&*self.qualified_name, "(", &self.parameters, ")"].concat()
    }

    /// Returns true if the body starts on the last line of an eager header, as in a one-line `def`.
    /// That line executes whether or not the function is called.
    pub(crate) fn has_body_on_eager_line(&self) -> bool {
        self.eager_header && self.body.line == self.header_end_line
    }
}
