//! Reads expressions, and the types in them.

use std::ops::Range;

use crapgate_braces::{
    COLON, COMMA, DOT, Kind, OPEN_BRACE, OPEN_PAREN, OPEN_SQUARE, StatementReader, TokenReader,
};
use crapgate_sdk::count::LogicalRun;

use crate::reader::Reader;

impl Reader<'_> {
    /// Reads one expression. If `in_header` is true, it is in the header of an `if`, a `for` or a
    /// `switch`, where a `{` after an identifier starts the body and not a composite literal.
    pub fn read_expression_tokens(
        &mut self,
        mut index: usize,
        end: usize,
        run: &mut LogicalRun,
        in_header: bool,
    ) -> usize {
        while index < end {
            self.record_mutation_site(index);
            index = match self.tokens.kind(index) {
                Kind::Word => self.read_identifier(index),
                OPEN_BRACE if in_header => break,
                Kind::Open(_) => self.read_bracketed(index, run),
                Kind::Type => self.read_type_or_literal(index),
                kind if kind.ends_expression() => break,
                _ => self.read_operator(index, run),
            };
        }
        index
    }

    #[inline]
    fn read_bracketed(&mut self, opener: usize, run: &mut LogicalRun) -> usize {
        match self.tokens.kind(opener) {
            OPEN_PAREN if self.tokens.is_grouping_paren(opener) => {
                self.read_group_in_run(opener, run)
            }
            OPEN_SQUARE if !self.tokens.kind(opener - 1).ends_operand() => {
                self.read_type_or_literal(opener)
            }
            OPEN_BRACE => self.read_composite_literal(opener),
            _ => self.read_group(opener),
        }
    }

    /// Reads an operator or any other single token. Only `&&`, `||` and `<-` affect `run`.
    #[inline]
    fn read_operator(&mut self, index: usize, run: &mut LogicalRun) -> usize {
        match self.tokens.kind(index) {
            Kind::And | Kind::Or => self.count_logical_operator(index, run),
            // After an operand, `<-` is a send, which ends the run. Elsewhere it is a receive.
            Kind::Arrow if self.tokens.kind(index - 1).ends_operand() => {
                *run = LogicalRun::default()
            }
            _ => {}
        }
        index + 1
    }

    /// Reads the elements of a composite literal. A `{` that follows neither a type nor the start
    /// of an element opens a block with a malformed header, and is reported.
    fn read_composite_literal(&mut self, opener: usize) -> usize {
        let previous = self.tokens.kind(opener - 1);
        if !matches!(previous, Kind::Word | Kind::Close(b']') | OPEN_BRACE | COMMA | COLON) {
            self.report_unexpected_token(opener);
        }
        self.read_group(opener)
    }

    /// Reads a type that starts with a keyword or `[`, and the function literal or composite
    /// literal that it may start.
    fn read_type_or_literal(&mut self, start: usize) -> usize {
        let is_function = self.tokens.text(start) == "func";
        if is_function && self.tokens.kind(start + 1) != OPEN_PAREN {
            self.report_unexpected_token(start);
            return start + 1;
        }
        let type_end = self.skip_type(start);
        let is_literal = self.tokens.kind(type_end) == OPEN_BRACE;
        if is_function && is_literal {
            return self.read_function_literal(start, type_end);
        }
        self.read_types(start..type_end);
        if is_literal { self.read_group(type_end) } else { type_end }
    }

    /// Returns the index after the type at `index`, or `index` if no type starts there.
    pub fn skip_type(&self, mut index: usize) -> usize {
        let tokens = &self.tokens;
        loop {
            index = match (tokens.kind(index), tokens.text(index)) {
                (OPEN_SQUARE | Kind::Punct(b'*') | Kind::Arrow, _) | (_, "map" | "chan") => {
                    tokens.index_after(index)
                }
                (_, "func") => tokens.skip_optional(OPEN_PAREN, index + 1),
                (Kind::Type, _) => return tokens.skip_optional(OPEN_BRACE, index + 1),
                (Kind::Word, _)
                    if tokens.kind(index + 1) == DOT && tokens.kind(index + 2) == Kind::Word =>
                {
                    index + 2
                }
                (Kind::Word, _) => return tokens.skip_optional(OPEN_SQUARE, index + 1),
                _ => return tokens.skip_optional(OPEN_PAREN, index),
            };
        }
    }

    /// Reads the groups in the types in `range`, because an array's length is an expression.
    /// Recursion is not detected there, because an interface's methods look like calls.
    pub fn read_types(&mut self, range: Range<usize>) {
        let current_function = std::mem::take(&mut self.current_function);
        for index in self.tokens.iter_top_level(range) {
            if matches!(self.tokens.kind(index), Kind::Open(_)) {
                self.read_group(index);
            }
        }
        self.current_function = current_function;
    }
}
