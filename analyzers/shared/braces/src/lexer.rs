//! Lexes the whitespace, comments, literals and operators that Go and Java have in common.

use crapgate_sdk::count::{Counter, END_OF_TEXT};
use crapgate_sdk::source::Span;

use crate::brackets::BracketMatcher;
use crate::text::{
    find_delimited_end, find_line_end, find_quoted_end, find_word_end, report_missing_closer,
};
use crate::token::{EQUALS, Kind, Token};

pub struct Lexer<'a, 'c> {
    pub source: &'a str,
    /// The offset of the next byte to read.
    pub offset: usize,
    pub counter: &'c mut Counter<'a>,
    pub matcher: BracketMatcher,
}

impl<'a, 'c> Lexer<'a, 'c> {
    pub fn new(source: &'a str, counter: &'c mut Counter<'a>) -> Self {
        Self { source, offset: 0, counter, matcher: BracketMatcher::new(source) }
    }

    pub fn finish(self) -> Vec<Token> {
        self.matcher.finish(self.source.len() as u32, self.counter)
    }

    /// Returns the byte at `self.offset + distance`, or [`END`] past the end of the source.
    #[inline]
    pub fn peek(&self, distance: usize) -> u8 {
        self.source.as_bytes().get(self.offset + distance).copied().unwrap_or(END_OF_TEXT)
    }

    #[inline]
    pub fn remaining_bytes(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.offset..]
    }

    /// Skips whitespace and comments, and returns whether they contain a newline.
    #[inline]
    pub fn skip_trivia(&mut self) -> bool {
        let mut has_newline = false;
        loop {
            match self.peek(0) {
                b' ' | b'\t' | b'\x0c' | b'\r' => self.offset += 1,
                b'\n' => {
                    self.offset += 1;
                    has_newline = true;
                }
                b'/' if matches!(self.peek(1), b'/' | b'*') => has_newline |= self.skip_comment(),
                _ => return has_newline,
            }
        }
    }

    /// Returns whether the comment contains a newline. A line comment ends before its newline.
    fn skip_comment(&mut self) -> bool {
        let start = self.offset;
        let is_block = self.peek(1) == b'*';
        if is_block {
            self.skip_delimited(2, "*/");
        } else {
            self.offset = find_line_end(self.source, start);
        }
        self.counter.record_comment(Span::from(start..self.offset));
        is_block && find_line_end(&self.source[..self.offset], start) < self.offset
    }

    /// Skips an opening delimiter of `opener_length` bytes, and the text through the next `closer`.
    pub fn skip_delimited(&mut self, opener_length: usize, closer: &str) {
        let opener = Span::from(self.offset..self.offset + opener_length);
        self.offset = find_delimited_end(self.source, opener, closer, self.counter);
    }

    #[inline]
    pub fn read_word(&mut self) -> &'a [u8] {
        let start = self.offset;
        self.offset = find_word_end(self.source, start);
        &self.source.as_bytes()[start..self.offset]
    }

    /// Reads a token that is not an identifier or a keyword.
    #[inline]
    pub fn read_literal_or_operator(&mut self) -> Kind {
        match self.remaining_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.skip_number(),
            [b'"' | b'\'', ..] => self.skip_quoted(),
            bytes => {
                let (kind, length) = classify_operator(bytes);
                self.offset += length;
                return kind;
            }
        }
        Kind::Literal
    }

    fn skip_number(&mut self) {
        let is_hexadecimal = matches!(self.read_word(), [b'0', b'x' | b'X', ..]);
        if self.peek(0) == b'.' {
            self.offset += 1;
            self.read_word();
        }
        let exponent_marker = if is_hexadecimal { b'p' } else { b'e' };
        if matches!(self.peek(0), b'+' | b'-')
            && self.source.as_bytes()[self.offset - 1].to_ascii_lowercase() == exponent_marker
        {
            self.offset += 1;
            self.read_word();
        }
    }

    fn skip_quoted(&mut self) {
        let start = self.offset;
        self.offset = match find_quoted_end(self.source, start) {
            Ok(end) => end,
            Err(line_end) => {
                report_missing_closer(start..line_end, &self.source[start..=start], self.counter);
                line_end
            }
        };
    }
}

/// Returns the kind and the length of the operator at the start of `bytes`. Every assignment
/// operator, such as `+=` or `:=`, has the kind [`EQUALS`].
#[inline]
fn classify_operator(bytes: &[u8]) -> (Kind, usize) {
    match *bytes {
        [first @ (b'(' | b'[' | b'{'), ..] => (Kind::Open(first), 1),
        [first @ (b')' | b']' | b'}'), ..] => (Kind::Close(first), 1),
        [b'&', b'&', ..] => (Kind::And, 2),
        [b'|', b'|', ..] => (Kind::Or, 2),
        [b':', b':', ..] => (Kind::DoubleColon, 2),
        [b'-', b'>', ..] => (Kind::Arrow, 2),
        [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
        [b'>', b'>', b'>', b'=', ..] => (EQUALS, 4),
        [b'>', b'>', b'>', ..] => (Kind::Other, 3),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'&', b'^', b'=', ..] => (EQUALS, 3),
        [b'<', b'<', ..] | [b'>', b'>', ..] | [b'&', b'^', ..] => (Kind::Other, 2),
        [b'+', b'+', ..] | [b'-', b'-', ..] => (Kind::Other, 2),
        [b'=' | b'!' | b'<' | b'>', b'=', ..] => (Kind::Other, 2),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b':', b'=', ..] => (EQUALS, 2),
        _ => (Kind::Punct(bytes[0]), 1),
    }
}
