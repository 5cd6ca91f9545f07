//! Parses simple statements, which contain no other statements.

use crapgate_sdk::count::JumpKind;

use super::Parser;
use crate::error::ParseResult;
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn parse_simple_statement(&mut self) -> ParseResult {
        match self.peek(0) {
            Kind::Pass => self.index += 1,
            Kind::Break => self.consume_jump(JumpKind::Break),
            Kind::Continue => self.consume_jump(JumpKind::Continue),
            Kind::From | Kind::NameListKeyword => self.skip_name_list_statement(),
            Kind::Return => {
                self.consume_jump(JumpKind::Return);
                return self.parse_optional_expression_list();
            }
            Kind::Raise | Kind::AssertOrDel => return self.parse_keyword_statement(),
            Kind::Name if self.is_at_soft_keyword() => return self.parse_soft_keyword_statement(),
            _ => return self.parse_assignment_or_expression(),
        }
        Ok(())
    }

    /// Parses `assert a, b`, `del a` or `raise a from b`.
    fn parse_keyword_statement(&mut self) -> ParseResult {
        self.index += 1;
        self.parse_optional_expression_list()?;
        if self.consume_if(Kind::From) { self.parse_expression() } else { Ok(()) }
    }

    /// Consumes the current token, and records it as a jump of `kind`.
    pub(super) fn consume_jump(&mut self, kind: JumpKind) {
        if self.is_counting {
            self.counter.jump(kind, self.current_span().start, None);
        }
        self.index += 1;
    }

    fn is_at_soft_keyword(&self) -> bool {
        match self.peek(1) {
            Kind::Name => self.current_text() == "type",
            Kind::From | Kind::NameListKeyword => self.current_text() == "lazy",
            _ => false,
        }
    }

    /// Parses `type A = B` or a `lazy` import.
    fn parse_soft_keyword_statement(&mut self) -> ParseResult {
        self.consume_soft_keyword();
        if self.peek(0) != Kind::Name {
            self.skip_name_list_statement();
            return Ok(());
        }
        self.parse_generic_name()?;
        self.expect_token(Kind::Equals, "`=`")?;
        self.without_counting(Self::parse_expression)
    }

    /// Skips an `import`, `from`, `global` or `nonlocal` statement, which contains no decision.
    fn skip_name_list_statement(&mut self) {
        use Kind::*;
        while let From | NameListKeyword | Name | As | Dot | Ellipsis | Comma | OpenParen | Close
        | PrefixOrInfix = self.peek(0)
        {
            self.index += 1;
        }
    }

    fn parse_assignment_or_expression(&mut self) -> ParseResult {
        self.parse_expression_list()?;
        if self.consume_if(Kind::Colon) {
            self.without_counting(Self::parse_expression)?;
        }
        while self.consume_if(Kind::Equals) || self.consume_if(Kind::AugmentedAssignment) {
            self.parse_expression_list()?;
        }
        Ok(())
    }
}
