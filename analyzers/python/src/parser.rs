//! A recursive-descent parser that sends events to a [`Counter`] instead of building a tree.
//!
//! Lines and blocks follow Python's grammar exactly. Within a line the parser accepts more than
//! Python does, such as any operand as an assignment target, provided that this cannot hide a
//! function or a decision.

mod blocks;
mod compound_statements;
mod definitions;
mod expressions;
mod operands;
mod reach;
mod simple_statements;

use std::borrow::Cow;

use crapgate_sdk::count::{Counter, Event, MAX_RECURSION_DEPTH, Reading, TOO_DEEP_MESSAGE, Wanted};
use crapgate_sdk::source::Span;
use unicode_normalization::UnicodeNormalization;

use crate::error::{ParseResult, fail_at};
use crate::lexer;
use crate::pragma::Pragmas;
use crate::token::{Kind, Token};
use reach::Scope;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The index of the current token, the first one that is not yet consumed.
    index: usize,
    counter: Counter<'a>,
    /// False in code that adds nothing to the metrics, such as an annotation.
    is_counting: bool,
    pragmas: Pragmas,
    scope: Scope,
    recursion_depth: usize,
}

pub fn analyze(text: &str, requested: Wanted) -> ParseResult<Reading> {
    let (tokens, pragmas) = lexer::tokenize(text)?;
    let mut parser = Parser {
        text,
        tokens,
        index: 0,
        counter: Counter::new(text, requested),
        is_counting: true,
        pragmas,
        scope: Scope::default(),
        recursion_depth: 0,
    };
    parser.parse_module()?;
    let Parser { tokens, mut counter, .. } = parser;
    for Token { kind, span, .. } in tokens {
        // Dedents are kept: moving the end of a block changes behaviour, so it must change the
        // fingerprint.
        if !matches!(kind, Kind::Newline | Kind::Indent | Kind::EndOfFile | Kind::Docstring) {
            counter.record_classified_token(span, || kind.to_class());
        }
    }
    Ok(counter.finish())
}

impl<'a> Parser<'a> {
    #[inline]
    fn kind_at(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::EndOfFile, |token| token.kind)
    }

    #[inline]
    fn text_at(&self, index: usize) -> &'a str {
        self.tokens[index].span.of(self.text)
    }

    /// Returns the kind of the token at `distance` past the current one.
    #[inline]
    fn peek(&self, distance: usize) -> Kind {
        self.kind_at(self.index + distance)
    }

    #[inline]
    fn current_span(&self) -> Span {
        self.tokens[self.index].span
    }

    #[inline]
    fn current_text(&self) -> &'a str {
        self.text_at(self.index)
    }

    /// Returns the identifier at `index` in NFKC, the form in which Python compares identifiers.
    fn normalize_name(&self, index: usize) -> Cow<'a, str> {
        let name = self.text_at(index);
        if name.is_ascii() { name.into() } else { name.nfkc().collect() }
    }

    /// Returns the end offset of the last token before `index` that is not a statement terminator.
    fn find_code_end(&self, index: usize) -> u32 {
        self.tokens[..index]
            .iter()
            .rfind(|token| !matches!(token.kind, Kind::Newline | Kind::Dedent | Kind::Semicolon))
            .map_or(0, |token| token.span.end)
    }

    /// Returns the span from the offset `start` to the end of the consumed code.
    fn get_span_from(&self, start: u32) -> Span {
        Span::new(start, self.find_code_end(self.index))
    }

    /// Iterates over the token indexes from `first` to the end of the line or of the enclosing
    /// brackets. A nested pair of brackets yields only its opener.
    fn iter_siblings(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), |&index| {
            Some(self.tokens.get(index)?.closer_index as usize + 1)
        })
        .take_while(|&index| {
            !matches!(self.kind_at(index), Kind::Close | Kind::Newline | Kind::EndOfFile)
        })
    }

    /// Returns the index of the [`Kind::Newline`] that ends the current line.
    fn find_line_end(&self) -> usize {
        let last_sibling = self.iter_siblings(self.index).last();
        last_sibling.map_or(self.index, |index| self.tokens[index].closer_index as usize + 1)
    }

    /// Consumes the current token if it has `kind`, and returns whether it did.
    #[inline]
    fn consume_if(&mut self, kind: Kind) -> bool {
        let is_match = self.peek(0) == kind;
        self.index += usize::from(is_match);
        is_match
    }

    /// Consumes a token of `kind`, which the error message describes as `expected`.
    #[inline]
    fn expect_token(&mut self, kind: Kind, expected: &str) -> ParseResult {
        if self.consume_if(kind) { Ok(()) } else { self.fail_expected(expected) }
    }

    #[cold]
    fn fail_expected<T>(&self, expected: &str) -> ParseResult<T> {
        let actual = match self.peek(0) {
            Kind::Newline => "the end of the line".into(),
            Kind::Indent => "an indent".into(),
            Kind::Dedent | Kind::EndOfFile => "the end of the block".into(),
            _ => format!("`{:.40}`", self.current_text().lines().next().unwrap_or_default()),
        };
        fail_at(self.current_span().start, format!("expected {expected}, found {actual}"))
    }

    /// Consumes the current identifier, and reclassifies it as a keyword.
    fn consume_soft_keyword(&mut self) {
        self.tokens[self.index].kind = Kind::SoftKeyword;
        self.index += 1;
    }

    /// Consumes the current token, and counts `event` at its offset.
    fn consume_decision(&mut self, event: Event) {
        if self.is_counting {
            self.counter.count(event, self.current_span().start);
        }
        self.index += 1;
    }

    fn without_counting<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        let was_counting = std::mem::replace(&mut self.is_counting, false);
        let result = parse(self);
        self.is_counting = was_counting;
        result
    }

    /// Calls `parse` unless the recursion limit is reached. Every recursive cycle in the parser
    /// passes through this function, so no input overflows the stack.
    #[inline]
    fn with_depth_limit<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        if self.recursion_depth == MAX_RECURSION_DEPTH {
            return fail_at(self.current_span().start, TOO_DEEP_MESSAGE);
        }
        self.recursion_depth += 1;
        let result = parse(self);
        self.recursion_depth -= 1;
        result
    }
}
