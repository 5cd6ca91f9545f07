//! Read-only queries on a list of tokens whose brackets are matched.

use std::ops::Range;

use crapgate_sdk::count::{SelfCall, Signature};
use crapgate_sdk::source::{Span, Traits};

use crate::token::{COMMA, Kind, Token};

/// The tokens of a source file. Index 0 and every index past the last token give a [`Kind::End`],
/// so a reader can look ahead any distance, and one token back, with no bounds check of its own.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    pub source: &'a str,
    tokens: &'a [Token],
}

impl<'a> Tokens<'a> {
    /// `tokens` is the result of [`crate::BracketMatcher::finish`] for `source`.
    pub fn new(source: &'a str, tokens: &'a [Token]) -> Self {
        Self { source, tokens }
    }

    /// The indices of all tokens except the two sentinels.
    pub fn indices(&self) -> Range<usize> {
        1..self.tokens.len() - 1
    }

    #[inline]
    pub fn token(&self, index: usize) -> &'a Token {
        &self.tokens[index.min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Kind {
        self.token(index).kind
    }

    #[inline]
    pub fn text(&self, index: usize) -> &'a str {
        self.token(index).span.of(self.source)
    }

    /// The byte offset at which the token at `index` starts.
    pub fn offset(&self, index: usize) -> u32 {
        self.token(index).span.start
    }

    pub fn token_span(&self, index: usize) -> Span {
        self.token(index).span
    }

    /// The span of the tokens from `first` to `last`, inclusive.
    pub fn span(&self, first: usize, last: usize) -> Span {
        Span::new(self.token(first).span.start, self.token(last).span.end)
    }

    /// The span of the tokens in `range`, or of the token at `range.start` if `range` is empty.
    pub fn range_span(&self, range: Range<usize>) -> Span {
        self.span(range.start, range.end.max(range.start + 1) - 1)
    }

    /// The index after the token at `index`, or after its whole group if it is an opening bracket.
    #[inline]
    pub fn index_after(&self, index: usize) -> usize {
        index.max(self.token(index).closer_index as usize) + 1
    }

    /// Returns the index after the token or group at `index` if its kind is `kind`, else `index`.
    pub fn skip_optional(&self, kind: Kind, index: usize) -> usize {
        if self.kind(index) == kind { self.index_after(index) } else { index }
    }

    /// The indices between the bracket at `opener` and its closing bracket.
    pub fn inner_range(&self, opener: usize) -> Range<usize> {
        opener + 1..self.index_after(opener) - 1
    }

    /// Iterates over the indices in `range`. Of each group, it yields only the opening bracket.
    pub fn iter_top_level(&self, range: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let tokens = *self;
        std::iter::successors(Some(range.start), move |&index| Some(tokens.index_after(index)))
            .take_while(move |&index| index < range.end)
    }

    /// Whether the text of a top-level token in `range` is one of `words`.
    pub fn contains_any(&self, range: Range<usize>, words: &[&str]) -> bool {
        self.iter_top_level(range).any(|index| words.contains(&self.text(index)))
    }

    /// Counts the comma-separated items in the group at `opener`.
    pub fn count_items(&self, opener: usize) -> usize {
        self.iter_top_level(self.inner_range(opener))
            .filter(|&index| index == opener + 1 || self.kind(index - 1) == COMMA)
            .count()
    }

    /// Whether the `(` at `opener` only groups a subexpression: it is neither a call nor negated.
    /// A run of logical operators continues inside such parentheses.
    pub fn is_grouping_paren(&self, opener: usize) -> bool {
        let previous = self.kind(opener - 1);
        !previous.ends_operand() && previous != Kind::Punct(b'!')
    }

    /// Builds a function's signature from the indices of the first token of its declaration, of
    /// its name, of the `(` of its parameter list and of the `{` of its body.
    pub fn build_signature(
        &self,
        start: usize,
        name: usize,
        parameters: Option<usize>,
        body: usize,
    ) -> Signature<'a> {
        let declaration = self.range_span(start..self.index_after(body));
        let header_start = self.offset(name);
        let header = Span::new(header_start, self.offset(body)).of(self.source).trim_ascii_end();
        let parameters_span = match parameters {
            Some(opener) => self.range_span(opener..self.index_after(opener)),
            None => Span::new(header_start, header_start),
        };
        Signature {
            name: Some(self.text(name)),
            owner: None,
            self_call: SelfCall::Either,
            declaration,
            header: Span::new(header_start, header_start + header.len() as u32),
            body: Span::new(self.offset(body), declaration.end),
            parameters: parameters_span,
            parameter_count: parameters.map_or(0, |opener| self.count_items(opener)),
            traits: Traits::empty(),
        }
    }
}
