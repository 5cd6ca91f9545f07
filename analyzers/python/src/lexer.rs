//! Splits source text into tokens, and links each opening bracket or indent to its closing token.

mod indentation;
mod literals;

use crapgate_sdk::count::END_OF_TEXT;
use crapgate_sdk::source::Span;

use crate::error::{ParseResult, fail_at};
use crate::pragma::Pragmas;
use crate::token::{Kind, Token};
use indentation::Indent;

/// The largest byte value that is not the end-of-input sentinel [`END`].
const MAX_TEXT_BYTE: u8 = END_OF_TEXT - 1;

static IS_ASCII_IDENTIFIER_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

struct Lexer<'a> {
    text: &'a str,
    /// The byte offset of the next unread character.
    offset: usize,
    tokens: Vec<Token>,
    pragmas: Pragmas,
    /// The token indexes of the unclosed brackets, outermost first.
    open_brackets: Vec<usize>,
    indents: Vec<Indent>,
    /// The nesting depth of templates and their format specifications.
    template_depth: usize,
}

/// Returns the tokens of `text`, which end with [`Kind::EndOfFile`], and its coverage pragmas.
pub fn tokenize(text: &str) -> ParseResult<(Vec<Token>, Pragmas)> {
    let mut lexer = Lexer {
        text,
        offset: 0,
        tokens: Vec::with_capacity(text.len() / 5),
        pragmas: Pragmas::default(),
        open_brackets: Vec::new(),
        indents: Vec::new(),
        template_depth: 0,
    };
    while lexer.start_line()? {
        lexer.lex_code()?;
        lexer.push_token(Kind::Newline, lexer.offset);
    }
    lexer.push_token(Kind::EndOfFile, lexer.offset);
    Ok((lexer.tokens, lexer.pragmas))
}

impl<'a> Lexer<'a> {
    /// Returns the byte at `distance` past the current offset, or [`END`] past the end of the text.
    #[inline]
    fn peek(&self, distance: usize) -> u8 {
        self.text.as_bytes().get(self.offset + distance).copied().unwrap_or(END_OF_TEXT)
    }

    #[inline]
    fn remaining_bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.offset..]
    }

    #[inline]
    fn skip_while(&mut self, predicate: impl Fn(u8) -> bool) {
        self.offset += self.remaining_bytes().iter().take_while(|&&byte| predicate(byte)).count();
    }

    /// Adds a token that spans from `start` to the current offset.
    #[inline]
    fn push_token(&mut self, kind: Kind, start: usize) {
        let closer_index = self.tokens.len() as u32;
        self.tokens.push(Token { kind, span: Span::from(start..self.offset), closer_index });
    }

    /// Consumes the next `length` bytes as one token.
    #[inline]
    fn consume_token(&mut self, kind: Kind, length: usize) {
        self.offset += length;
        self.push_token(kind, self.offset - length);
    }

    /// Lexes to the end of a logical line or, in a replacement field, to the field's `:` or `}`.
    fn lex_code(&mut self) -> ParseResult {
        let initial_depth = self.open_brackets.len();
        loop {
            match self.peek(0) {
                b' ' | b'\t' | b'\x0c' => self.offset += 1,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80..=MAX_TEXT_BYTE => self.lex_identifier()?,
                b'\n' | END_OF_TEXT if self.open_brackets.is_empty() => return Ok(()),
                b':' | b'}' if initial_depth > 0 && self.open_brackets.len() == initial_depth => {
                    return Ok(());
                }
                b'\n' => self.offset += 1,
                END_OF_TEXT => return self.fail_unclosed_bracket(),
                b'\\' if self.peek(1) == b'\n' => self.offset += 2,
                b'#' => self.lex_trailing_comment(),
                b'(' => self.open_bracket(Kind::OpenParen),
                b'[' => self.open_bracket(Kind::OpenSquare),
                b'{' => self.open_bracket(Kind::OpenBrace),
                b')' => self.close_bracket(Kind::OpenParen)?,
                b']' => self.close_bracket(Kind::OpenSquare)?,
                b'}' => self.close_bracket(Kind::OpenBrace)?,
                b'"' | b'\'' => self.lex_string(Kind::String, self.offset)?,
                b'0'..=b'9' => self.lex_number(),
                b'.' if self.peek(1).is_ascii_digit() => self.lex_number(),
                _ => match Kind::match_punctuation(self.remaining_bytes()) {
                    Some((kind, length)) => self.consume_token(kind, length),
                    None => return self.fail_unexpected_character(),
                },
            }
        }
    }

    fn fail_unexpected_character(&self) -> ParseResult {
        let character = self.text[self.offset..].chars().next().unwrap_or_default();
        fail_at(self.offset as u32, format!("unexpected character {character:?}"))
    }

    fn fail_unclosed_bracket(&self) -> ParseResult {
        let offset = self.open_brackets.last().map_or(0, |&index| self.tokens[index].span.start);
        fail_at(offset, "this bracket is never closed")
    }

    #[inline]
    fn open_bracket(&mut self, kind: Kind) {
        self.open_brackets.push(self.tokens.len());
        self.consume_token(kind, 1);
    }

    #[inline]
    fn close_bracket(&mut self, opener_kind: Kind) -> ParseResult {
        match self.open_brackets.pop() {
            Some(opener) if self.tokens[opener].kind == opener_kind => {
                self.tokens[opener].closer_index = self.tokens.len() as u32;
                self.consume_token(Kind::Close, 1);
                Ok(())
            }
            _ => fail_at(self.offset as u32, "this bracket has no matching opening bracket"),
        }
    }

    fn skip_to_line_end(&mut self) {
        let remaining = self.remaining_bytes();
        self.offset += memchr::memchr(b'\n', remaining).unwrap_or(remaining.len());
    }

    /// Skips a comment, and checks it for a pragma if a token precedes it on the same line.
    fn lex_trailing_comment(&mut self) {
        let start = self.offset;
        self.skip_to_line_end();
        if let Some(Token { span, .. }) = self.tokens.last()
            && self.text[span.end as usize..start].rfind('\n').is_none()
        {
            self.pragmas.record_comment(&self.text[start..self.offset], span.start);
        }
    }

    /// Lexes an identifier, a keyword, or a string literal that has a prefix.
    #[inline]
    fn lex_identifier(&mut self) -> ParseResult {
        let start = self.offset;
        self.skip_while(|byte| IS_ASCII_IDENTIFIER_BYTE[usize::from(byte)]);
        match self.peek(0) {
            b'"' | b'\'' if self.try_lex_prefixed_string(start)? => return Ok(()),
            0x80..=MAX_TEXT_BYTE => self.skip_unicode_identifier(start)?,
            _ => {}
        }
        self.push_token(Kind::from_identifier(&self.text.as_bytes()[start..self.offset]), start);
        Ok(())
    }

    /// Skips the rest of the identifier that begins at `start`, from its first non-ASCII character.
    fn skip_unicode_identifier(&mut self, start: usize) -> ParseResult {
        let remaining = &self.text[self.offset..];
        if self.offset == start && !remaining.starts_with(unicode_ident::is_xid_start) {
            return self.fail_unexpected_character();
        }
        let after_identifier = remaining.trim_start_matches(unicode_ident::is_xid_continue);
        self.offset += remaining.len() - after_identifier.len();
        Ok(())
    }
}
