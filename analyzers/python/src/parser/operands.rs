//! Parses the operands of binary operators.

use crapgate_sdk::count::{JumpKind, JumpTarget};

use super::Parser;
use crate::error::ParseResult;
use crate::token::Kind;

impl Parser<'_> {
    /// Parses an atom with its prefix operators, calls, subscripts and attribute accesses.
    pub(super) fn parse_operand(&mut self) -> ParseResult {
        while matches!(self.peek(0), Kind::PrefixOrInfix | Kind::Prefix | Kind::Not) {
            self.index += 1;
        }
        self.parse_atom()?;
        loop {
            match self.peek(0) {
                Kind::OpenParen | Kind::OpenSquare => self.parse_bracketed_items()?,
                Kind::Dot => {
                    self.index += 1;
                    self.expect_token(Kind::Name, "a name")?;
                }
                _ => return Ok(()),
            }
        }
    }

    #[inline]
    fn parse_atom(&mut self) -> ParseResult {
        match self.peek(0) {
            Kind::Name if self.is_counting => self.record_call(),
            Kind::Boolean if self.is_counting => self.counter.truth(self.current_span()),
            Kind::Name | Kind::Boolean | Kind::Number | Kind::None | Kind::Ellipsis => {}
            Kind::String | Kind::Bytes | Kind::TemplateStart => return self.parse_strings(),
            Kind::OpenParen | Kind::OpenSquare | Kind::OpenBrace => {
                return self.parse_bracketed_items();
            }
            Kind::Lambda => return self.parse_lambda(),
            Kind::Yield => {
                self.consume_jump(JumpKind::Yield);
                self.consume_if(Kind::From);
                return self.parse_optional_expression_list();
            }
            _ => return self.fail_expected("an expression"),
        }
        self.index += 1;
        Ok(())
    }

    /// Records a call if the current token starts `name(`, `self.name(` or `cls.name(`.
    #[inline]
    fn record_call(&mut self) {
        let callee_index = match self.peek(1) {
            Kind::OpenParen => self.index,
            Kind::Dot
                if self.peek(3) == Kind::OpenParen
                    && matches!(self.current_text(), "self" | "cls") =>
            {
                self.index + 2
            }
            _ => return,
        };
        let callee = self.normalize_name(callee_index);
        let has_receiver = callee_index != self.index;
        self.counter.record_call(&callee, has_receiver, self.current_span().start);
    }

    fn parse_lambda(&mut self) -> ParseResult {
        let start = self.current_span().start;
        self.index += 1;
        self.parse_parameters(Kind::Colon)?;
        self.parse_expression()?;
        if self.is_counting {
            self.counter.target(JumpTarget::Lambda, self.get_span_from(start));
        }
        Ok(())
    }

    /// Parses adjacent string literals, which Python concatenates into one operand.
    fn parse_strings(&mut self) -> ParseResult {
        loop {
            if self.consume_if(Kind::TemplateStart) {
                self.parse_template_parts()?;
                self.expect_token(Kind::TemplateEnd, "the end of the string")?;
            } else if !(self.consume_if(Kind::String) || self.consume_if(Kind::Bytes)) {
                return Ok(());
            }
        }
    }

    fn parse_template_parts(&mut self) -> ParseResult {
        loop {
            if self.consume_if(Kind::OpenBrace) {
                self.with_depth_limit(Self::parse_replacement_field)?;
            } else if !self.consume_if(Kind::TemplateText) {
                return Ok(());
            }
        }
    }

    /// Parses a field such as `{value=!r:format}`, whose `{` the caller has consumed.
    fn parse_replacement_field(&mut self) -> ParseResult {
        self.parse_expression_list()?;
        // Before Python 3.12 a field was implicitly parenthesized, so it could be a bare generator.
        if matches!(self.peek(0), Kind::For | Kind::Async) {
            self.parse_comprehension_clauses()?;
        }
        self.consume_if(Kind::Equals);
        if self.consume_if(Kind::Conversion) {
            self.expect_token(Kind::Name, "`r`, `s` or `a`")?;
        }
        if self.consume_if(Kind::Colon) {
            self.parse_template_parts()?;
        }
        self.expect_token(Kind::Close, "`}`")
    }
}
