//! Reads the statements that Go and Java have in common.

use std::ops::Range;

use crapgate_sdk::count::{
    Event, JumpTarget, Level, LogicalRun, MAX_RECURSION_DEPTH, Signature, StatementList,
    TOO_DEEP_MESSAGE,
};

use crate::reader::TokenReader;
use crate::token::{COLON, Kind, OPEN_BRACE, SEMICOLON};

/// A recursive-descent reader of statements. A language implements the first four methods.
///
/// A method that returns an index starts at the index that it is given, stays before `end`, and
/// returns the index after what it read. Every token that could add complexity is either counted
/// or reported in a lost span.
pub trait StatementReader<'a>: TokenReader<'a> + Sized {
    /// Reads a statement that is not a block, an `if`, a `for` or `while` loop, or labeled. It must
    /// consume at least one token.
    fn read_other_statement(&mut self, start: usize, end: usize) -> usize;

    /// Reads what follows the keyword of an `if` or a loop: the header, then [`Self::read_body`].
    fn read_header_and_body(&mut self, start: usize, end: usize) -> usize;

    /// Stops at a `,`, a `:`, a `;` or a keyword that starts a statement.
    fn read_expression(&mut self, start: usize, end: usize, run: &mut LogicalRun) -> usize;

    /// Reads what follows `case` or `default`, up to the statements of the arm.
    fn read_case_values(&mut self, start: usize, end: usize) -> usize;

    /// Whether the statement at `start` could be extracted into a function. The outline lists only
    /// such statements.
    fn is_extractable(&self, _start: usize) -> bool {
        true
    }

    /// Calls `read`, unless the recursion limit is reached: then it reports an error at `index` and
    /// returns `end`. Every recursive cycle must pass through here, to prevent a stack overflow.
    #[inline]
    fn with_depth_limit(
        &mut self,
        index: usize,
        end: usize,
        read: impl FnOnce(&mut Self) -> usize,
    ) -> usize {
        if self.nesting_mut().recursion_depth == MAX_RECURSION_DEPTH {
            self.report_error(index, TOO_DEEP_MESSAGE);
            return end;
        }
        self.nesting_mut().recursion_depth += 1;
        let next = read(self);
        self.nesting_mut().recursion_depth -= 1;
        next
    }

    /// Reads the expressions in `range`, and reports any statement keyword among them.
    fn read_expressions(&mut self, range: Range<usize>) {
        let Range { start: mut index, end } = range;
        while index < end {
            index = self.read_expression(index, end, &mut LogicalRun::default());
            if index < end && self.tokens().kind(index).starts_statement() {
                self.report_unexpected_token(index);
            }
            index += 1;
        }
    }

    /// Reads the group at `opener` as a list of expressions.
    fn read_group(&mut self, opener: usize) -> usize {
        self.read_expressions(self.tokens().inner_range(opener));
        self.tokens().index_after(opener)
    }

    /// Like [`Self::read_group`], but the first expression continues `run`.
    fn read_group_in_run(&mut self, opener: usize, run: &mut LogicalRun) -> usize {
        let Range { start, end } = self.tokens().inner_range(opener);
        let next = self.read_expression(start, end, run);
        self.read_expressions(next..end);
        self.tokens().index_after(opener)
    }

    /// Reads a statement that contains only expressions, including its `;`.
    fn read_simple_statement(&mut self, mut index: usize, end: usize) -> usize {
        loop {
            index = self.read_expression(index, end, &mut LogicalRun::default());
            if index >= end || self.tokens().kind(index).starts_statement() {
                return index;
            }
            if self.tokens().kind(index) == SEMICOLON {
                return index + 1;
            }
            index += 1;
        }
    }

    fn read_statement(&mut self, start: usize, end: usize) -> usize {
        self.with_depth_limit(start, end, |reader| match reader.tokens().kind(start) {
            _ if start >= end => end,
            OPEN_BRACE => reader.read_block(start),
            Kind::If => reader.read_if_chain(start, end),
            Kind::Loop => {
                reader.count_event(Event::Loop, start);
                let next = reader.read_header_and_body(start + 1, end);
                reader.record_target(JumpTarget::Loop, start..next);
                next
            }
            Kind::Word if reader.tokens().kind(start + 1) == COLON => {
                let label = JumpTarget::Label(reader.tokens().text(start));
                let ends_arm = reader.tokens().kind(start + 2) == Kind::Case;
                let next = if ends_arm { start + 2 } else { reader.read_statement(start + 2, end) };
                reader.record_target(label, start..next);
                next
            }
            _ => reader.read_other_statement(start, end),
        })
    }

    /// Reads a statement, and adds it to `list` if it is extractable.
    fn read_statement_into(&mut self, start: usize, end: usize, list: &mut StatementList) -> usize {
        if self.tokens().kind(start) == SEMICOLON {
            return start + 1;
        }
        let next = self.read_statement(start, end);
        if start < end && self.is_extractable(start) {
            self.record_statement(start..next, list);
        }
        next
    }

    fn read_block(&mut self, opener: usize) -> usize {
        let Range { start: mut index, end } = self.tokens().inner_range(opener);
        let mut list = StatementList::default();
        while index < end {
            index = self.read_statement_into(index, end, &mut list);
        }
        self.tokens().index_after(opener)
    }

    /// Reads the body of an `if`, an `else` or a loop, one nesting level deeper.
    fn read_body(&mut self, start: usize, end: usize) -> usize {
        self.counter_mut().enter(Level::Body);
        let next = match self.tokens().kind(start) {
            OPEN_BRACE => self.read_block(start),
            _ => self.read_statement_into(start, end, &mut StatementList::default()),
        };
        self.counter_mut().leave(Level::Body);
        next
    }

    /// Reads an `if` with all of its `else if` and `else` branches.
    fn read_if_chain(&mut self, mut index: usize, end: usize) -> usize {
        let mut event = Event::If;
        loop {
            self.count_event(event, index);
            index = self.read_header_and_body(index + 1, end);
            if self.tokens().kind(index) != Kind::Else {
                return index;
            }
            if self.tokens().kind(index + 1) != Kind::If {
                self.count_event(Event::Else, index);
                return self.read_body(index + 1, end);
            }
            index += 1;
            event = Event::ElseIf;
        }
    }

    /// Reads the `case` or `default` label that must start an arm of a switch.
    fn read_case_label(&mut self, start: usize, end: usize) -> usize {
        if self.tokens().kind(start) != Kind::Case {
            self.report_unexpected_token(start);
            return start;
        }
        if self.tokens().text(start) == "case" {
            self.count_event(Event::Label, start);
        }
        self.read_case_values(start + 1, end)
    }

    /// Enters a function in the counter, calls `read_header`, and reads the block at `body`.
    fn read_function(
        &mut self,
        signature: Signature,
        body: usize,
        read_header: impl FnOnce(&mut Self),
    ) -> usize {
        let outer_function = self.nesting_mut().outermost_function;
        self.nesting_mut().outermost_function = outer_function.or(Some(signature.declaration));
        self.counter_mut().enter_function(signature);
        read_header(self);
        let next = self.read_block(body);
        self.counter_mut().leave_function();
        self.nesting_mut().outermost_function = outer_function;
        next
    }
}
