//! Finds the owner of a statement or a branch: the one function for which it counts.

use rustc_hash::FxHashSet;

use crate::analysis::Function;
use crate::coverage::{ColumnUnit, ReportPosition};

/// Every result is a function index.
pub(super) struct OwnerIndex<'a> {
    pub functions: &'a [Function],
    pub column_unit: ColumnUnit,
    /// The first and last lines of multi-line nested functions. Producers disagree on whether the
    /// hits of such a line are the inner or the outer function's, so its statements count for
    /// neither.
    nested_boundary_lines: FxHashSet<u32>,
    /// The lines on which one top-level function ends and the next starts.
    shared_top_level_lines: FxHashSet<u32>,
}

impl<'a> OwnerIndex<'a> {
    pub fn new(functions: &'a [Function], column_unit: ColumnUnit) -> Self {
        let mut nested_boundary_lines = FxHashSet::default();
        let mut shared_top_level_lines = FxHashSet::default();
        let mut previous_end_line = 0;
        for function in functions.iter().filter(|function| !function.eager_header) {
            let first_line = function.declaration.line;
            let last_line = function.end.line;
            if function.parent.is_none() {
                if first_line == previous_end_line {
                    shared_top_level_lines.insert(first_line);
                }
                previous_end_line = last_line;
            } else if first_line != last_line {
                nested_boundary_lines.extend([first_line, last_line]);
            }
        }
        Self { functions, column_unit, nested_boundary_lines, shared_top_level_lines }
    }

    /// With a column, the owner is the innermost function whose body contains `start`.
    pub fn find_statement_owner(&self, start: ReportPosition) -> Option<usize> {
        match start.column {
            Some(_) => self.list_functions_at(start).find(|&index| {
                self.column_unit.convert_position(self.functions[index].body) <= start
            }),
            None if self.nested_boundary_lines.contains(&start.line) => None,
            None => self.find_line_owner(start.line),
        }
    }

    /// A function does not own a block that ends after it, such as V8's block for a whole script.
    pub fn find_outcome_owner(
        &self,
        decision: ReportPosition,
        block_end_line: Option<u32>,
    ) -> Option<usize> {
        match decision.column {
            Some(_) => self.list_functions_at(decision).find(|&index| {
                block_end_line.is_none_or(|line| line <= self.functions[index].end.line)
            }),
            // The branches of such a line go to the next line and out of the function. They are not
            // a decision of the enclosing code.
            None if self.is_one_line_definition(decision.line) => None,
            None => self.find_line_owner(decision.line),
        }
    }

    fn is_one_line_definition(&self, line: u32) -> bool {
        self.list_functions_on_line(line).next().is_some_and(|index| {
            let function = &self.functions[index];
            function.has_body_on_eager_line() && function.body.line == line
        })
    }

    /// Returns true if the function has at most two lines, and owns neither in a line-based report.
    pub fn shares_all_lines(&self, index: usize) -> bool {
        let first_line = self.functions[index].declaration.line;
        let last_line = self.functions[index].end.line;
        last_line - first_line < 2
            && (first_line..=last_line).all(|line| {
                self.find_statement_owner(ReportPosition::from_line(line)) != Some(index)
            })
    }

    fn find_line_owner(&self, line: u32) -> Option<usize> {
        self.list_functions_on_line(line).find(|&index| {
            let function = &self.functions[index];
            if function.eager_header {
                line > function.header_end_line
            } else if function.parent.is_some() {
                function.declaration.line < line && line < function.end.line
            } else {
                !self.shared_top_level_lines.contains(&line)
            }
        })
    }

    /// Returns the functions that contain `position`, innermost first. `position` must have a
    /// column.
    pub fn list_functions_at(&self, position: ReportPosition) -> impl Iterator<Item = usize> {
        let started_count = self.functions.partition_point(|function| {
            self.column_unit.convert_position(function.declaration) <= position
        });
        self.list_ancestors(started_count.checked_sub(1)).filter(move |&index| {
            position < self.column_unit.convert_position(self.functions[index].end)
        })
    }

    /// Returns the last function that starts on or before `line`, and then its ancestors, as far as
    /// they contain `line`.
    pub fn list_functions_on_line(&self, line: u32) -> impl Iterator<Item = usize> {
        let started_count =
            self.functions.partition_point(|function| function.declaration.line <= line);
        self.list_ancestors(started_count.checked_sub(1))
            .filter(move |&index| line <= self.functions[index].end.line)
    }

    /// Returns `first_index`, its parent, and so on.
    fn list_ancestors(&self, first_index: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(first_index, |&index| {
            self.functions[index].parent.map(|parent| parent as usize)
        })
    }
}
