//! Parses operators and bracketed lists. Precedence affects no metric, so it is not modelled.

use crapgate_sdk::count::{Event, Level, LogicalOperator, LogicalRun};

use super::Parser;
use crate::error::ParseResult;
use crate::token::Kind;

impl Parser<'_> {
    /// Whether the current token can start an expression.
    pub(super) fn is_at_expression(&self) -> bool {
        use Kind::*;
        matches!(
            self.peek(0),
            Name | Number
                | String
                | Bytes
                | TemplateStart
                | OpenParen
                | OpenSquare
                | OpenBrace
                | Ellipsis
                | PrefixOrInfix
                | Prefix
                | Not
                | Boolean
                | None
                | Lambda
                | Yield
        )
    }

    /// Parses one or more comma-separated expressions.
    pub(super) fn parse_expression_list(&mut self) -> ParseResult {
        self.parse_expression()?;
        while self.consume_if(Kind::Comma) && self.is_at_expression() {
            self.parse_expression()?;
        }
        Ok(())
    }

    pub(super) fn parse_optional_expression_list(&mut self) -> ParseResult {
        if self.is_at_expression() { self.parse_expression_list() } else { Ok(()) }
    }

    pub(super) fn parse_expression(&mut self) -> ParseResult {
        loop {
            self.parse_disjunction()?;
            if self.peek(0) == Kind::If {
                self.consume_decision(Event::If);
                self.parse_disjunction()?;
                self.expect_token(Kind::Else, "`else`")?;
            } else if !self.consume_if(Kind::Walrus) {
                return Ok(());
            }
        }
    }

    /// Parses an expression, and stops before an `if` or a `:=`.
    #[inline]
    pub(super) fn parse_disjunction(&mut self) -> ParseResult {
        self.parse_logical_chain(&mut LogicalRun::default())
    }

    /// Parses operands joined by `and` and `or`, and adds those operators to `run`.
    fn parse_logical_chain(&mut self, run: &mut LogicalRun) -> ParseResult {
        self.with_depth_limit(|parser| {
            loop {
                parser.parse_logical_operand(run)?;
                let operator = match parser.peek(0) {
                    Kind::And => LogicalOperator::And,
                    Kind::Or => LogicalOperator::Or,
                    _ => return Ok(()),
                };
                if parser.is_counting {
                    parser.counter.count_logical(operator, parser.current_span(), run);
                }
                parser.index += 1;
            }
        })
    }

    #[inline]
    fn parse_logical_operand(&mut self, run: &mut LogicalRun) -> ParseResult {
        if self.peek(0) == Kind::OpenParen && self.is_at_parenthesized_chain() {
            self.index += 1;
            self.parse_logical_chain(run)?;
            return self.expect_token(Kind::Close, "`)`");
        }
        self.parse_operand()?;
        while self.consume_binary_operator() {
            self.parse_operand()?;
        }
        Ok(())
    }

    /// Whether the parentheses at the current token continue the enclosing [`Run`]: they are a
    /// whole operand of `and` or `or`, and contain no operator of lower precedence than those.
    fn is_at_parenthesized_chain(&self) -> bool {
        use Kind::*;
        let closer = self.tokens[self.index].closer_index as usize;
        let precedes_tighter_operator = matches!(
            self.kind_at(closer + 1),
            PrefixOrInfix | Infix | Comparison | In | Is | Not | Dot | OpenParen | OpenSquare
        );
        self.index + 1 < closer
            && !precedes_tighter_operator
            && !self.iter_siblings(self.index + 1).any(|index| {
                matches!(self.kind_at(index), If | Comma | For | Walrus | As | Lambda | Yield)
            })
    }

    /// Consumes a binary operator other than `and` and `or`, and returns whether there was one.
    /// The `not` of `is not` is parsed as a prefix of the next operand.
    #[inline]
    fn consume_binary_operator(&mut self) -> bool {
        match self.peek(0) {
            Kind::PrefixOrInfix | Kind::Infix | Kind::In | Kind::Is => {}
            Kind::Not if self.peek(1) == Kind::In => self.index += 1,
            Kind::Comparison if self.is_counting => self.counter.operator(self.current_span()),
            Kind::Comparison => {}
            _ => return false,
        }
        self.index += 1;
        true
    }

    /// Parses a pair of brackets and their contents: arguments, a subscript, a tuple, a list, set
    /// or dictionary, or the items of a `with` or a pattern.
    pub(super) fn parse_bracketed_items(&mut self) -> ParseResult {
        self.index += 1;
        while !self.consume_if(Kind::Close) {
            if !self.consume_if(Kind::Comma) && !self.consume_if(Kind::Colon) {
                self.parse_item()?;
            }
        }
        Ok(())
    }

    /// Parses up to the next `,`, `:` or closing bracket.
    #[inline]
    fn parse_item(&mut self) -> ParseResult {
        use Kind::*;
        self.parse_expression()?;
        while self.consume_if(Equals) || self.consume_if(As) {
            self.parse_expression()?;
        }
        match self.peek(0) {
            Comma | Colon | Close => Ok(()),
            For | Async => self.parse_comprehension_clauses(),
            _ => self.fail_expected("`,` or a closing bracket"),
        }
    }

    /// Each `for` clause increases the nesting level of the clauses after it.
    pub(super) fn parse_comprehension_clauses(&mut self) -> ParseResult {
        let mut loop_count = 0;
        loop {
            match self.peek(0) {
                Kind::For | Kind::Async => {
                    self.consume_decision(Event::Loop);
                    if self.is_counting {
                        self.counter.enter(Level::Body);
                        loop_count += 1;
                    }
                    self.parse_loop_targets()?;
                }
                Kind::If => self.consume_decision(Event::If),
                _ => break,
            }
            self.parse_disjunction()?;
        }
        for _ in 0..loop_count {
            self.counter.leave(Level::Body);
        }
        if self.peek(0) == Kind::Close { Ok(()) } else { self.fail_expected("a closing bracket") }
    }

    /// Parses the targets of a `for` and the `in` after them. The caller has consumed the loop's
    /// first keyword, `for` or `async`.
    pub(super) fn parse_loop_targets(&mut self) -> ParseResult {
        if self.kind_at(self.index - 1) == Kind::Async {
            self.expect_token(Kind::For, "`for`")?;
        }
        self.with_depth_limit(|parser| {
            parser.parse_operand()?;
            while parser.consume_if(Kind::Comma) && parser.is_at_expression() {
                parser.parse_operand()?;
            }
            parser.expect_token(Kind::In, "`in`")
        })
    }
}
