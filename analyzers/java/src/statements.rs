//! Reads the statements that are specific to Java.

use std::ops::Range;

use crapgate_braces::{
    COLON, DOT, EQUALS, Kind, OPEN_ANGLE, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, QUESTION, SEMICOLON,
    StatementReader, TokenReader,
};
use crapgate_sdk::count::{Event, JumpKind, JumpTarget, Level, LogicalRun, StatementList, Wanted};

use crate::reader::Reader;

/// A `yield` is recorded as a `break` to this label, which every switch expression gets. It is a
/// keyword, so it cannot collide with a label in the source.
pub const YIELD_LABEL: &str = "switch";

impl<'a> StatementReader<'a> for Reader<'a> {
    fn read_other_statement(&mut self, start: usize, end: usize) -> usize {
        match (self.tokens.kind(start), self.tokens.text(start)) {
            (Kind::Do, _) => return self.read_do_loop(start, end),
            (Kind::Switch, _) => return self.read_switch(start),
            (Kind::Else | Kind::Case | Kind::Catch, _) => self.report_unexpected_token(start),
            (_, "try") => return self.read_try(start),
            (Kind::Return | Kind::Statement, _) => self.record_jump_keyword(start),
            (_, "synchronized") if self.tokens.kind(start + 1) == OPEN_PAREN => {
                return self.read_clause(start);
            }
            (_, "yield") if self.is_yield_statement(start) => {
                self.counter.jump(JumpKind::Break, self.tokens.offset(start), Some(YIELD_LABEL));
                self.contextual_keywords.push(start);
            }
            _ => return self.read_declaration_or_expression(start, end),
        }
        self.read_simple_statement(start + 1, end)
    }

    fn read_header_and_body(&mut self, start: usize, end: usize) -> usize {
        let body = self.read_condition(start);
        self.read_body(body, end)
    }

    fn read_expression(&mut self, start: usize, end: usize, run: &mut LogicalRun) -> usize {
        self.with_depth_limit(start, end, |reader| reader.read_expression_tokens(start, end, run))
    }

    fn read_case_values(&mut self, start: usize, end: usize) -> usize {
        let label_end = self.find_case_label_end(start, end);
        let guard = self.tokens.iter_top_level(start..label_end).find(|&index| {
            self.tokens.text(index) == "when" && self.tokens.kind(index - 1).ends_operand()
        });
        self.read_patterns_or_constants(start..guard.unwrap_or(label_end));
        if let Some(guard) = guard {
            self.count_event(Event::If, guard);
            self.contextual_keywords.push(guard);
            self.read_expressions(guard + 1..label_end);
        }
        if self.tokens.kind(label_end) == Kind::Arrow || self.expect_token(label_end, COLON) {
            label_end + 1
        } else {
            label_end
        }
    }

    /// A `this(...)` or `super(...)` call must stay in its constructor.
    fn is_extractable(&self, start: usize) -> bool {
        // Only the outline uses the result.
        if !self.counter.is_requested(Wanted::Outline) {
            return false;
        }
        let name_end = self.skip_qualified_name(self.tokens.skip_optional(OPEN_ANGLE, start));
        let is_constructor_call = self.tokens.kind(name_end) == OPEN_PAREN
            && matches!(self.tokens.text(name_end - 1), "this" | "super");
        !is_constructor_call
    }
}

impl Reader<'_> {
    fn read_declaration_or_expression(&mut self, start: usize, end: usize) -> usize {
        let modifiers = start..self.skip_modifiers(start);
        let next = if self.starts_class(modifiers.end) {
            self.read_class(modifiers.clone(), end)
        } else {
            self.read_declaration_header(modifiers.clone());
            self.read_simple_statement(modifiers.end, end)
        };
        self.ignore_coverage_if_generated(modifiers, next);
        next
    }

    fn record_jump_keyword(&mut self, keyword: usize) {
        match self.tokens.text(keyword) {
            "return" => self.record_jump(JumpKind::Return, keyword),
            "break" => self.record_jump_with_optional_label(JumpKind::Break, keyword),
            "continue" => self.record_jump_with_optional_label(JumpKind::Continue, keyword),
            _ => {}
        }
    }

    /// Whether the `yield` at `index` is the keyword, and not a variable as in `yield = 1` or
    /// `yield++;`.
    fn is_yield_statement(&self, index: usize) -> bool {
        match self.tokens.kind(index + 1) {
            EQUALS | DOT | OPEN_SQUARE => false,
            Kind::Other => self.tokens.kind(index + 2) != SEMICOLON,
            _ => true,
        }
    }

    fn read_condition(&mut self, opener: usize) -> usize {
        if self.expect_token(opener, OPEN_PAREN) { self.read_group(opener) } else { opener }
    }

    /// Reads a keyword, optional parentheses and a block.
    fn read_clause(&mut self, keyword: usize) -> usize {
        let mut index = keyword + 1;
        if self.tokens.kind(index) == OPEN_PAREN {
            index = self.read_group(index);
        }
        if self.expect_token(index, OPEN_BRACE) { self.read_block(index) } else { index }
    }

    fn read_try(&mut self, keyword: usize) -> usize {
        let mut index = self.read_clause(keyword);
        while self.tokens.text(index) == "catch" {
            self.count_event(Event::Catch, index);
            self.counter.enter(Level::Body);
            index = self.read_clause(index);
            self.counter.leave(Level::Body);
        }
        if self.tokens.text(index) == "finally" { self.read_clause(index) } else { index }
    }

    fn read_do_loop(&mut self, keyword: usize, end: usize) -> usize {
        self.count_event(Event::Loop, keyword);
        let mut index = self.read_body(keyword + 1, end);
        if self.tokens.text(index) == "while" {
            index = self.read_condition(index + 1);
            index = self.tokens.skip_optional(SEMICOLON, index);
        } else {
            self.report_error(index, "`while` is missing");
        }
        self.record_target(JumpTarget::Loop, keyword..index);
        index
    }

    /// Reads a switch statement or a switch expression.
    pub fn read_switch(&mut self, keyword: usize) -> usize {
        self.count_event(Event::Switch, keyword);
        let body = self.read_condition(keyword + 1);
        if !self.expect_token(body, OPEN_BRACE) {
            return body;
        }
        self.counter.enter(Level::Body);
        let Range { start: mut index, end } = self.tokens.inner_range(body);
        while index < end {
            index = self.read_switch_arm(index, end);
        }
        self.counter.leave(Level::Body);
        let next = self.tokens.index_after(body);
        self.record_target(JumpTarget::Switch, keyword..next);
        next
    }

    fn read_switch_arm(&mut self, start: usize, end: usize) -> usize {
        let mut index = self.read_case_label(start, end);
        let mut list = StatementList::default();
        // A `switch` directly after `->` is an expression, not a statement.
        if self.tokens.kind(index - 1) == Kind::Arrow && self.tokens.kind(index) == Kind::Switch {
            let next = self.read_simple_statement(index, end);
            self.record_statement(index..next, &mut list);
            index = next;
        }
        while index < end && self.tokens.kind(index) != Kind::Case {
            index = match self.tokens.kind(index) {
                OPEN_BRACE => self.read_statement(index, end),
                _ => self.read_statement_into(index, end, &mut list),
            };
        }
        index
    }

    /// Returns the index of the `:` or `->` that ends a case label. It skips the `:` of a ternary,
    /// which a constant or a guard may contain.
    fn find_case_label_end(&self, start: usize, end: usize) -> usize {
        let mut ternary_depth = 0;
        for index in self.tokens.iter_top_level(start..end) {
            match self.tokens.kind(index) {
                QUESTION => ternary_depth += 1,
                COLON if ternary_depth > 0 => ternary_depth -= 1,
                // The `default` in `case null, default`.
                Kind::Case if self.tokens.text(index - 1) == "," => {}
                COLON | Kind::Arrow | SEMICOLON | Kind::Case => return index,
                _ => {}
            }
        }
        end
    }

    /// Reads the values of a case label. A constant cannot contain a call, so `a(b)` is a record
    /// pattern.
    fn read_patterns_or_constants(&mut self, range: Range<usize>) {
        let tokens = &self.tokens;
        let has_record_pattern = tokens
            .iter_top_level(range.clone())
            .any(|index| tokens.kind(index) == OPEN_PAREN && tokens.kind(index - 1).ends_operand());
        if has_record_pattern || tokens.text(range.end - 1) == "default" {
            self.read_declaration_header(range);
        } else {
            self.read_expressions(range);
        }
    }
}
