//! Parses statement lists: the module, and the body of each clause.

use crapgate_sdk::count::{Level, StatementList, Wanted};
use crapgate_sdk::source::Span;

use super::Parser;
use crate::error::ParseResult;
use crate::token::Kind;

/// The state of a block, updated after each of its statements.
#[derive(Default)]
pub struct Block {
    statements: StatementList,
    /// True before the first statement of a function or a class.
    allows_docstring: bool,
    /// Whether a simple statement has a `no cover` pragma.
    has_excluded_statement: bool,
    /// Whether there is a compound statement, or a simple one without the pragma.
    has_measured_statement: bool,
}

impl Block {
    /// Creates the body of a function or a class.
    pub fn new_definition_body() -> Self {
        Self { allows_docstring: true, ..Self::default() }
    }

    /// Whether the block has only simple statements, each with a pragma, as in a one-line `def`.
    pub fn is_fully_excluded(&self) -> bool {
        self.has_excluded_statement && !self.has_measured_statement
    }
}

impl Parser<'_> {
    pub(super) fn parse_module(&mut self) -> ParseResult {
        while self.peek(0) != Kind::EndOfFile {
            let first = self.index;
            self.parse_statement(&mut Block::default())?;
            if self.counter.is_requested(Wanted::Words) {
                self.record_exports(first..self.index);
            }
        }
        Ok(())
    }

    /// Parses a compound statement, or one line of simple statements.
    fn parse_statement(&mut self, block: &mut Block) -> ParseResult {
        let start = self.current_span().start;
        if !self.try_parse_compound_statement()? {
            return self.parse_simple_statements(block);
        }
        block.allows_docstring = false;
        block.has_measured_statement = true;
        self.record_statement(start, block);
        Ok(())
    }

    fn parse_simple_statements(&mut self, block: &mut Block) -> ParseResult {
        loop {
            let first = self.index;
            let start = self.current_span().start;
            self.parse_simple_statement()?;
            let is_docstring = block.allows_docstring && self.try_mark_docstring(first);
            block.allows_docstring = false;
            if !is_docstring {
                let is_excluded = self.pragmas.has_pragma_in(self.get_span_from(start));
                block.has_excluded_statement |= is_excluded;
                block.has_measured_statement |= !is_excluded;
                self.record_statement(start, block);
            }
            if !self.consume_if(Kind::Semicolon) || self.peek(0) == Kind::Newline {
                return self.expect_token(Kind::Newline, "the end of the statement");
            }
        }
    }

    /// Adds the statement that was just parsed, from the offset `start`, to the outline.
    fn record_statement(&mut self, start: u32, block: &mut Block) {
        if self.counter.is_requested(Wanted::Outline) && !self.scope.is_class {
            self.counter.statement(&mut block.statements, self.get_span_from(start));
        }
    }

    /// If the tokens consumed since the index `first` are only strings, optionally in parentheses,
    /// reclassifies them as [`Kind::Docstring`] and returns true.
    fn try_mark_docstring(&mut self, first: usize) -> bool {
        let mut tokens = &mut self.tokens[first..self.index];
        while tokens.len() > 2 && tokens[0].kind == Kind::OpenParen {
            let last = tokens.len() - 1;
            if tokens[last].kind != Kind::Close {
                return false;
            }
            tokens = &mut tokens[1..last];
        }
        if tokens.iter().any(|token| token.kind != Kind::String) {
            return false;
        }
        for token in tokens {
            token.kind = Kind::Docstring;
        }
        true
    }

    /// Returns the span of the statements after the current token, a `:`, without consuming them.
    pub(super) fn peek_body_span(&self) -> Span {
        let (first, end) = match (self.peek(1), self.peek(2)) {
            (Kind::Newline, Kind::Indent) => {
                (self.index + 3, self.tokens[self.index + 2].closer_index as usize)
            }
            _ => (self.index + 1, self.find_line_end()),
        };
        Span::new(self.tokens[first].span.start, self.find_code_end(end))
    }

    pub(super) fn expect_indented_block(&mut self) -> ParseResult {
        self.expect_token(Kind::Newline, "the end of the line")?;
        self.expect_token(Kind::Indent, "an indented block")
    }

    /// Parses the `:` and the body of the clause whose header begins at the offset `start`.
    pub(super) fn parse_body(&mut self, start: u32, block: &mut Block) -> ParseResult {
        self.expect_token(Kind::Colon, "`:`")?;
        let header = Span::new(start, self.current_span().start);
        if self.peek(0) == Kind::Newline {
            self.expect_indented_block()?;
            while !self.consume_if(Kind::Dedent) {
                self.with_depth_limit(|parser| parser.parse_statement(block))?;
            }
        } else {
            self.parse_simple_statements(block)?;
        }
        self.apply_header_pragma(header);
        Ok(())
    }

    /// Like [`Self::parse_body`], for a body that does not increase the nesting level.
    pub(super) fn parse_flat_body(&mut self, start: u32) -> ParseResult {
        self.parse_body(start, &mut Block::default())
    }

    /// Like [`Self::parse_body`], for a body that increases the nesting level by one.
    pub(super) fn parse_nested_body(&mut self, start: u32) -> ParseResult {
        self.counter.enter(Level::Body);
        self.parse_flat_body(start)?;
        self.counter.leave(Level::Body);
        Ok(())
    }

    /// Excludes the clause that was just parsed from coverage if its `header` has a pragma.
    pub(super) fn apply_header_pragma(&mut self, header: Span) {
        if self.pragmas.has_pragma_in(header) {
            self.counter.ignore_for_coverage(self.get_span_from(header.start));
        }
    }
}
