//! Reads the annotations and modifiers in a declaration's header.

use std::ops::Range;

use crapgate_braces::{DOT, Kind, OPEN_PAREN, OPEN_SQUARE, QUESTION, StatementReader, TokenReader};

use crate::reader::Reader;

pub const AT_SIGN: Kind = Kind::Punct(b'@');

impl Reader<'_> {
    /// Returns the index after a name such as `a.b.c`.
    pub fn skip_qualified_name(&self, mut index: usize) -> usize {
        while self.tokens.kind(index) == Kind::Word && self.tokens.kind(index + 1) == DOT {
            index += 2;
        }
        self.tokens.skip_optional(Kind::Word, index)
    }

    pub fn skip_annotation(&self, at_sign: usize) -> usize {
        self.tokens.skip_optional(OPEN_PAREN, self.skip_qualified_name(at_sign + 1))
    }

    /// An annotation's arguments are compile-time constants, so they get no mutation sites.
    pub fn read_annotation(&mut self, at_sign: usize) -> usize {
        let arguments = self.skip_qualified_name(at_sign + 1);
        let next = self.tokens.skip_optional(OPEN_PAREN, arguments);
        if arguments < next {
            self.counter.exclude_from_mutation(self.tokens.range_span(arguments..next));
            self.read_group(arguments);
        }
        next
    }

    /// Returns the index after the annotations and modifiers that start at `index`.
    pub fn skip_modifiers(&self, mut index: usize) -> usize {
        loop {
            index = match self.tokens.kind(index) {
                AT_SIGN => self.skip_annotation(index),
                Kind::Keyword | Kind::Case | Kind::Word if self.is_modifier(index) => index + 1,
                _ => return index,
            };
        }
    }

    fn is_modifier(&self, index: usize) -> bool {
        match self.tokens.text(index) {
            "public" | "protected" | "private" | "static" | "final" | "abstract" | "default"
            | "native" | "strictfp" | "synchronized" | "transient" | "volatile" | "non-sealed" => {
                true
            }
            "sealed" => matches!(self.tokens.kind(index + 1), Kind::Keyword | AT_SIGN),
            _ => false,
        }
    }

    /// Reads the annotations and groups in `range`. The rest of a header must be names and types,
    /// so a token there that would add complexity is reported.
    pub fn read_declaration_header(&mut self, range: Range<usize>) {
        let mut index = range.start;
        while index < range.end {
            index = match self.tokens.kind(index) {
                AT_SIGN => self.read_annotation(index),
                OPEN_PAREN | OPEN_SQUARE => self.read_group(index),
                Kind::Case if self.tokens.text(index) == "default" => index + 1,
                kind => {
                    if kind.starts_statement() || matches!(kind, Kind::And | Kind::Or | QUESTION) {
                        self.report_unexpected_token(index);
                    }
                    self.tokens.index_after(index)
                }
            };
        }
    }

    /// Excludes the declaration that ends before `end` from coverage if the name of an annotation
    /// in `modifiers` contains `Generated`, because JaCoCo omits such declarations.
    pub fn ignore_coverage_if_generated(&mut self, modifiers: Range<usize>, end: usize) {
        for index in self.tokens.iter_top_level(modifiers.clone()) {
            if self.tokens.kind(index) != AT_SIGN {
                continue;
            }
            let name = self.tokens.range_span(index..self.skip_qualified_name(index + 1));
            if name.of(self.tokens.source).contains("Generated") {
                self.counter.ignore_for_coverage(self.tokens.range_span(modifiers.start..end));
                return;
            }
        }
    }
}
