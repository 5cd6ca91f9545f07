//! Collects a lexer's tokens, and matches each closing bracket to its opening bracket.

use crapgate_sdk::count::Counter;
use crapgate_sdk::source::Span;

use crate::token::{Kind, OPEN_ANGLE, Token};

pub struct BracketMatcher {
    tokens: Vec<Token>,
    open_brackets: Vec<usize>,
    /// If `Some(count)`, the first `count` open brackets cannot be closed, and an unmatched bracket
    /// is not reported. The C lexer sets it inside some branches of an `#if`.
    pub locked_count: Option<usize>,
    unmatched: Vec<Span>,
}

impl BracketMatcher {
    pub fn new(source: &str) -> Self {
        let mut matcher = Self {
            tokens: Vec::with_capacity(source.len() / 5),
            open_brackets: Vec::new(),
            locked_count: None,
            unmatched: Vec::new(),
        };
        matcher.push(Kind::End, Span::new(0, 0));
        matcher
    }

    /// The indices of the brackets that are not closed yet, outermost first.
    pub fn open_brackets(&self) -> &[usize] {
        &self.open_brackets
    }

    #[inline]
    pub fn last_token(&self) -> Token {
        self.tokens[self.tokens.len() - 1]
    }

    #[inline]
    pub fn push(&mut self, kind: Kind, span: Span) {
        let index = self.tokens.len();
        self.tokens.push(Token { kind, span, closer_index: index as u32 });
        match kind {
            Kind::Open(_) => self.open_brackets.push(index),
            Kind::Close(bracket) => self.match_closer(bracket, index),
            _ => {}
        }
    }

    /// Turns the `<` at index `opener` and the last token, a `>`, into a pair of brackets.
    pub fn match_angle_brackets(&mut self, opener: usize) {
        let closer_index = self.last_token().closer_index;
        self.tokens[opener] = Token { kind: OPEN_ANGLE, closer_index, ..self.tokens[opener] };
        self.tokens[closer_index as usize].kind = Kind::Close(b'>');
    }

    fn match_closer(&mut self, bracket: u8, index: usize) {
        while self.open_brackets.len() > self.locked_count.unwrap_or(0) {
            let opener = self.open_brackets[self.open_brackets.len() - 1];
            match (self.tokens[opener].kind, bracket) {
                (Kind::Open(b'('), b')') | (Kind::Open(b'['), b']') | (Kind::Open(b'{'), b'}') => {
                    self.tokens[opener].closer_index = index as u32;
                    self.open_brackets.pop();
                    return;
                }
                // Braces take precedence: a `}` discards each `(` or `[` that is open inside it.
                (_, b'}') => {
                    self.open_brackets.pop();
                    self.mark_unmatched(opener);
                }
                _ => break,
            }
        }
        self.mark_unmatched(index);
    }

    fn mark_unmatched(&mut self, index: usize) {
        self.tokens[index].kind = Kind::Other;
        if self.locked_count.is_none() {
            self.unmatched.push(self.tokens[index].span);
        }
    }

    /// Turns each open bracket after the first `locked_count` into a [`Kind::Other`] token.
    pub fn discard_unlocked_brackets(&mut self) {
        let Some(locked_count) = self.locked_count else { return };
        for opener in self.open_brackets.split_off(locked_count) {
            self.mark_unmatched(opener);
        }
    }

    /// Reports unmatched and unclosed brackets, and returns the tokens with a [`Kind::End`] at each
    /// end. The group of an unclosed bracket extends to the end of the source.
    pub fn finish(mut self, source_length: u32, counter: &mut Counter) -> Vec<Token> {
        let end_index = self.tokens.len() as u32;
        self.push(Kind::End, Span::new(source_length, source_length));
        // Any pair before an unmatched bracket may be mismatched, so the span starts at offset 0.
        if let (Some(first), Some(last)) = (self.unmatched.first(), self.unmatched.last()) {
            let span = Span::new(0, last.end.max(first.end));
            counter.record_lost_span(span, first.start, "unmatched bracket");
        }
        for &opener in &self.open_brackets {
            let start = self.tokens[opener].span.start;
            counter.record_lost_span(Span::new(start, source_length), start, "unclosed bracket");
            self.tokens[opener].closer_index = end_index;
        }
        self.tokens
    }
}
