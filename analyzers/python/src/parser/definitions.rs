//! Parses function and class definitions. A `start` parameter is the offset of the definition's
//! first token, which is the `@` if it has a decorator.

use crapgate_sdk::count::{SelfCall, Signature};
use crapgate_sdk::source::{Span, Traits};

use super::Parser;
use super::blocks::Block;
use super::reach::Scope;
use crate::error::ParseResult;
use crate::token::Kind;

impl Parser<'_> {
    /// Parses a definition and its decorators, whose decisions count in the enclosing function.
    pub(super) fn parse_definition(&mut self) -> ParseResult {
        let start = self.current_span().start;
        while self.current_text() == "@" {
            self.index += 1;
            self.parse_expression()?;
            self.expect_token(Kind::Newline, "the end of the line")?;
        }
        if self.consume_if(Kind::Class) {
            self.parse_class(start)
        } else {
            self.parse_function(start)
        }
    }

    /// Parses a name and its optional type parameters. Returns the token index of the name.
    pub(super) fn parse_generic_name(&mut self) -> ParseResult<usize> {
        let name_index = self.index;
        self.expect_token(Kind::Name, "a name")?;
        if self.peek(0) == Kind::OpenSquare {
            self.without_counting(Self::parse_bracketed_items)?;
        }
        Ok(name_index)
    }

    fn parse_class(&mut self, start: u32) -> ParseResult {
        let name_index = self.parse_generic_name()?;
        let name = self.normalize_name(name_index);
        let has_arguments = self.peek(0) == Kind::OpenParen;
        let has_base_class = has_arguments && self.has_base_class(self.index);
        if has_arguments {
            self.parse_bracketed_items()?;
        }
        self.counter.enter_scope(&name);
        self.parse_definition_body(start, self.scope.create_class_scope(&name, has_base_class))?;
        self.counter.leave_scope();
        Ok(())
    }

    fn parse_definition_body(&mut self, start: u32, scope: Scope) -> ParseResult<Block> {
        let outer_scope = std::mem::replace(&mut self.scope, scope);
        let mut block = Block::new_definition_body();
        self.parse_body(start, &mut block)?;
        self.scope = outer_scope;
        Ok(block)
    }

    fn parse_function(&mut self, start: u32) -> ParseResult {
        let keyword_start = self.current_span().start;
        let is_decorated = start < keyword_start;
        self.consume_if(Kind::Async);
        self.expect_token(Kind::Def, "`def` or `class`")?;
        let name_index = self.parse_generic_name()?;
        let name = self.normalize_name(name_index);
        let name_span = self.tokens[name_index].span;
        // `enter_function` needs the whole signature, so the parameters are parsed twice: first to
        // find their number and the end of the header, then to count their default values.
        let opener = self.index;
        let parameter_count = self.without_counting(Self::parse_signature)?;
        let closer = self.tokens[opener].closer_index as usize;
        let colon_index = self.index;
        let body = self.peek_body_span();
        self.counter.enter_function(Signature {
            name: Some(&name),
            owner: None,
            self_call: if self.scope.is_class { SelfCall::OnReceiver } else { SelfCall::Bare },
            declaration: Span::new(keyword_start, body.end),
            header: Span::new(name_span.start, self.current_span().end),
            body,
            parameters: Span::new(self.tokens[opener].span.start, self.tokens[closer].span.end),
            parameter_count,
            traits: Traits::EAGER_HEADER,
        });
        self.counter.reach(|| self.scope.compute_reach(&name, is_decorated));
        self.index = opener + 1;
        self.parse_parameters(Kind::Close)?;
        self.counter.reset_cognitive_and_nesting();
        self.index = colon_index;
        if self.parse_definition_body(start, Scope::FUNCTION)?.is_fully_excluded() {
            self.counter.ignore_for_coverage(name_span);
        }
        self.counter.leave_function();
        Ok(())
    }

    /// Parses the parameters and the return annotation, and stops before the `:`. Returns the
    /// number of parameters.
    fn parse_signature(&mut self) -> ParseResult<usize> {
        self.expect_token(Kind::OpenParen, "`(`")?;
        let parameter_count = self.parse_parameters(Kind::Close)?;
        if self.consume_if(Kind::Arrow) {
            self.parse_expression()?;
        }
        if self.peek(0) != Kind::Colon {
            return self.fail_expected("`:`");
        }
        Ok(parameter_count)
    }

    /// Parses a parameter list and its `terminator`. Returns the number of parameters, which
    /// excludes the `*` and `/` separators.
    pub(super) fn parse_parameters(&mut self, terminator: Kind) -> ParseResult<usize> {
        let mut parameter_count = 0;
        while !self.consume_if(terminator) {
            let has_prefix = matches!(self.current_text(), "*" | "**" | "/");
            if has_prefix {
                self.index += 1;
            }
            if !has_prefix || self.peek(0) == Kind::Name {
                self.parse_parameter(terminator)?;
                parameter_count += 1;
            }
            if self.peek(0) != terminator {
                self.expect_token(Kind::Comma, "`,`")?;
            }
        }
        Ok(parameter_count)
    }

    /// A lambda's `terminator` is `:`, so its parameters have no annotations.
    fn parse_parameter(&mut self, terminator: Kind) -> ParseResult {
        self.expect_token(Kind::Name, "a parameter")?;
        if terminator != Kind::Colon && self.consume_if(Kind::Colon) {
            self.without_counting(Self::parse_expression)?;
        }
        if self.consume_if(Kind::Equals) { self.parse_expression() } else { Ok(()) }
    }
}
