//! The reader's state, the top level of a file, and the statements that are specific to Go.

use std::ops::Range;

use crapgate_braces::{
    COLON, Kind, Nesting, OPEN_BRACE, SEMICOLON, StatementReader, Token, TokenReader, Tokens,
};
use crapgate_sdk::count::{
    Counter, Event, JumpKind, JumpTarget, Level, LogicalRun, Reading, StatementList,
};

use crate::functions::CurrentFunction;

pub struct Reader<'a> {
    pub tokens: Tokens<'a>,
    pub counter: Counter<'a>,
    nesting: Nesting,
    pub current_function: CurrentFunction<'a>,
}

pub fn read_source<'a>(source: &'a str, tokens: &'a [Token], counter: Counter<'a>) -> Reading {
    let mut reader = Reader {
        tokens: Tokens::new(source, tokens),
        counter,
        nesting: Nesting::default(),
        current_function: CurrentFunction::default(),
    };
    let Range { start: mut index, end } = reader.tokens.indices();
    while index < end {
        if reader.tokens.kind(index).starts_statement() {
            reader.report_unexpected_token(index);
            index += 1;
        }
        index = match reader.read_function_declaration(index) {
            Some(next) => next,
            None => reader.read_simple_statement(index, end),
        };
    }
    reader.counter.finish()
}

impl<'a> TokenReader<'a> for Reader<'a> {
    fn tokens(&self) -> &Tokens<'a> {
        &self.tokens
    }

    fn counter_mut(&mut self) -> &mut Counter<'a> {
        &mut self.counter
    }

    fn nesting_mut(&mut self) -> &mut Nesting {
        &mut self.nesting
    }
}

impl<'a> StatementReader<'a> for Reader<'a> {
    fn read_other_statement(&mut self, start: usize, end: usize) -> usize {
        match self.tokens.kind(start) {
            Kind::Switch => return self.read_switch(start, end),
            Kind::Else | Kind::Case => self.report_unexpected_token(start),
            Kind::Return | Kind::Goto | Kind::Statement => self.record_jump_keyword(start),
            _ => return self.read_simple_statement(start, end),
        }
        self.read_simple_statement(start + 1, end)
    }

    fn read_header_and_body(&mut self, start: usize, end: usize) -> usize {
        let body = self.read_statement_header(start, end);
        if self.expect_token(body, OPEN_BRACE) { self.read_body(body, end) } else { body }
    }

    fn read_expression(&mut self, start: usize, end: usize, run: &mut LogicalRun) -> usize {
        self.with_depth_limit(start, end, |reader| {
            reader.read_expression_tokens(start, end, run, false)
        })
    }

    fn read_case_values(&mut self, start: usize, end: usize) -> usize {
        let colon = self
            .tokens
            .iter_top_level(start..end)
            .find(|&index| matches!(self.tokens.kind(index), COLON | SEMICOLON | Kind::Case))
            .unwrap_or(end);
        self.read_expressions(start..colon);
        if self.expect_token(colon, COLON) { colon + 1 } else { colon }
    }
}

impl Reader<'_> {
    fn record_jump_keyword(&mut self, keyword: usize) {
        match self.tokens.text(keyword) {
            "return" => self.record_jump(JumpKind::Return, keyword),
            "break" => self.record_jump_with_optional_label(JumpKind::Break, keyword),
            "continue" => self.record_jump_with_optional_label(JumpKind::Continue, keyword),
            "goto" => self.record_jump_with_optional_label(JumpKind::Goto, keyword),
            "fallthrough" => self.record_jump(JumpKind::Goto, keyword),
            "defer" => self.record_jump(JumpKind::Defer, keyword),
            _ => {}
        }
    }

    /// Reads the header of an `if`, a `for` or a `switch`, and returns the index of its body.
    fn read_statement_header(&mut self, mut index: usize, end: usize) -> usize {
        loop {
            index = self.read_expression_tokens(index, end, &mut LogicalRun::default(), true);
            if index >= end || !matches!(self.tokens.kind(index), Kind::Punct(_)) {
                return index;
            }
            index += 1;
        }
    }

    /// Reads an expression switch, a type switch or a `select`.
    fn read_switch(&mut self, keyword: usize, end: usize) -> usize {
        self.count_event(Event::Switch, keyword);
        let body = self.read_statement_header(keyword + 1, end);
        if !self.expect_token(body, OPEN_BRACE) {
            return body;
        }
        let Range { start: mut index, end: body_end } = self.tokens.inner_range(body);
        while index < body_end {
            self.counter.enter(Level::Body);
            index = self.read_switch_arm(index, body_end);
            self.counter.leave(Level::Body);
        }
        let next = self.tokens.index_after(body);
        self.record_target(JumpTarget::Switch, keyword..next);
        next
    }

    fn read_switch_arm(&mut self, start: usize, end: usize) -> usize {
        let mut index = self.read_case_label(start, end);
        let mut list = StatementList::default();
        while index < end && self.tokens.kind(index) != Kind::Case {
            index = self.read_statement_into(index, end, &mut list);
        }
        index
    }
}
