//! Parses compound statements. A `start` parameter is the offset of the statement's first token.

use crapgate_sdk::count::{Event, JumpTarget, Level};
use crapgate_sdk::source::Span;

use super::Parser;
use crate::error::ParseResult;
use crate::token::Kind;

impl Parser<'_> {
    /// Returns false, and consumes nothing, if the current token starts no compound statement.
    pub(super) fn try_parse_compound_statement(&mut self) -> ParseResult<bool> {
        let start = self.current_span().start;
        let result = match self.peek_statement_keyword() {
            Kind::Def | Kind::Class => self.parse_definition(),
            Kind::For => self.parse_for(start),
            Kind::While => self.parse_while(start),
            Kind::With => self.parse_with(start),
            Kind::If => self.parse_if(),
            Kind::Try => self.parse_try(start),
            Kind::Name if self.is_at_match_statement() => self.parse_match(start),
            _ => return Ok(false),
        };
        result?;
        Ok(true)
    }

    /// Returns the kind of the current statement's first token after any `async`, or [`Kind::Def`]
    /// for a decorator.
    #[inline]
    fn peek_statement_keyword(&self) -> Kind {
        use Kind::*;
        match self.peek(0) {
            Async if matches!(self.peek(1), Def | Class | For | With) => self.peek(1),
            Infix if self.current_text() == "@" => Def,
            kind => kind,
        }
    }

    /// Parses an `if`, `elif` or `while` clause, and counts its keyword as `event`.
    fn parse_conditional_clause(&mut self, event: Event) -> ParseResult {
        let start = self.current_span().start;
        self.consume_decision(event);
        self.parse_expression()?;
        self.parse_nested_body(start)
    }

    fn parse_if(&mut self) -> ParseResult {
        self.parse_conditional_clause(Event::If)?;
        while self.peek(0) == Kind::Elif {
            self.parse_conditional_clause(Event::ElseIf)?;
        }
        self.parse_optional_else()
    }

    fn parse_optional_else(&mut self) -> ParseResult {
        if self.peek(0) != Kind::Else {
            return Ok(());
        }
        let start = self.current_span().start;
        self.consume_decision(Event::Else);
        self.parse_nested_body(start)
    }

    fn parse_for(&mut self, start: u32) -> ParseResult {
        self.consume_decision(Event::Loop);
        self.parse_loop_targets()?;
        self.parse_expression_list()?;
        self.parse_nested_body(start)?;
        self.finish_loop(start)
    }

    fn parse_while(&mut self, start: u32) -> ParseResult {
        self.parse_conditional_clause(Event::Loop)?;
        self.finish_loop(start)
    }

    /// Records the loop as a jump target, then parses its `else` clause. The target excludes that
    /// clause, since a `break` in it exits the enclosing loop.
    fn finish_loop(&mut self, start: u32) -> ParseResult {
        self.counter.target(JumpTarget::Loop, self.get_span_from(start));
        self.parse_optional_else()
    }

    fn parse_with(&mut self, start: u32) -> ParseResult {
        self.consume_if(Kind::Async);
        self.index += 1;
        self.parse_aliased_expressions()?;
        self.parse_flat_body(start)
    }

    /// Parses a list such as `a as b, c`.
    fn parse_aliased_expressions(&mut self) -> ParseResult {
        self.parse_expression()?;
        while self.consume_if(Kind::As) || self.consume_if(Kind::Comma) {
            self.parse_expression()?;
        }
        Ok(())
    }

    fn parse_try(&mut self, start: u32) -> ParseResult {
        self.index += 1;
        self.parse_flat_body(start)?;
        if !matches!(self.peek(0), Kind::Except | Kind::Finally) {
            return self.fail_expected("`except` or `finally`");
        }
        while self.peek(0) == Kind::Except {
            let clause_start = self.current_span().start;
            self.consume_decision(Event::Catch);
            if self.peek(0) != Kind::Colon {
                self.parse_aliased_expressions()?;
            }
            self.parse_nested_body(clause_start)?;
        }
        self.parse_optional_else()?;
        if self.peek(0) == Kind::Finally {
            let clause_start = self.current_span().start;
            self.consume_decision(Event::Shortcut);
            self.parse_flat_body(clause_start)?;
        }
        Ok(())
    }

    /// `match` is a soft keyword, but no other statement starts with an identifier and ends its
    /// line with `:`.
    fn is_at_match_statement(&self) -> bool {
        self.current_text() == "match" && self.kind_at(self.find_line_end() - 1) == Kind::Colon
    }

    fn parse_match(&mut self, start: u32) -> ParseResult {
        self.counter.count(Event::Switch, start);
        self.consume_soft_keyword();
        self.parse_expression_list()?;
        self.expect_token(Kind::Colon, "`:`")?;
        let header = Span::new(start, self.current_span().start);
        self.expect_indented_block()?;
        self.counter.enter(Level::Body);
        while !self.consume_if(Kind::Dedent) {
            self.parse_case()?;
        }
        self.counter.leave(Level::Body);
        self.apply_header_pragma(header);
        Ok(())
    }

    fn parse_case(&mut self) -> ParseResult {
        if self.current_text() != "case" {
            return self.fail_expected("`case`");
        }
        let start = self.current_span().start;
        self.counter.count(Event::Label, start);
        self.consume_soft_keyword();
        self.without_counting(Self::parse_pattern)?;
        if self.peek(0) == Kind::If {
            self.consume_decision(Event::If);
            self.parse_expression()?;
        }
        self.parse_flat_body(start)
    }

    /// Parses a pattern as a list of expressions, but stops at an `if`, which begins the guard.
    fn parse_pattern(&mut self) -> ParseResult {
        loop {
            self.parse_disjunction()?;
            let has_more = self.consume_if(Kind::As)
                || self.consume_if(Kind::Comma) && self.is_at_expression();
            if !has_more {
                return Ok(());
            }
        }
    }
}
