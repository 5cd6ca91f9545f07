//! Lexes numbers, strings and templates. A template is an f-string or a t-string, whose
//! replacement fields contain code.

use crapgate_sdk::count::{END_OF_TEXT, MAX_RECURSION_DEPTH, TOO_DEEP_MESSAGE};

use super::Lexer;
use crate::error::{ParseResult, fail_at};
use crate::token::Kind;

const UNCLOSED_STRING: &str = "this string is never closed";

#[derive(Clone, Copy)]
struct Template<'a> {
    /// The offset of the prefix.
    start: usize,
    quotes: &'a [u8],
    is_raw: bool,
}

impl<'a> Lexer<'a> {
    /// Stops at the first byte that cannot continue the number, since a keyword may follow without
    /// a space, as in `1if a else 2`.
    pub(super) fn lex_number(&mut self) {
        let start = self.offset;
        match (self.peek(0), self.peek(1).to_ascii_lowercase()) {
            (b'0', b'x') => self.skip_digits(2, 16),
            (b'0', b'o') => self.skip_digits(2, 8),
            (b'0', b'b') => self.skip_digits(2, 2),
            _ => self.skip_decimal(),
        }
        self.push_token(Kind::Number, start);
    }

    fn skip_digits(&mut self, prefix_length: usize, radix: u32) {
        self.offset += prefix_length;
        self.skip_while(|byte| byte == b'_' || char::from(byte).is_digit(radix));
    }

    fn skip_decimal(&mut self) {
        self.skip_digits(0, 10);
        if self.peek(0) == b'.' {
            self.skip_digits(1, 10);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] =
            self.remaining_bytes()
        {
            self.skip_digits(2, 10);
        }
        if matches!(self.peek(0), b'j' | b'J') {
            self.offset += 1;
        }
    }

    /// Lexes the string at the current quote. Returns false, and consumes nothing, if the text from
    /// `start` to the quote is not a string prefix.
    pub(super) fn try_lex_prefixed_string(&mut self, start: usize) -> ParseResult<bool> {
        let prefix = self.text[start..self.offset].to_ascii_lowercase();
        match prefix.as_str() {
            "r" | "u" => self.lex_string(Kind::String, start)?,
            "b" | "br" | "rb" => self.lex_string(Kind::Bytes, start)?,
            "f" | "t" | "fr" | "rf" | "tr" | "rt" => self.lex_template(start, prefix.len() == 2)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn consume_opening_quotes(&mut self) -> &'a [u8] {
        let remaining = self.remaining_bytes();
        let quote = remaining[0];
        let length = if self.peek(1) == quote && self.peek(2) == quote { 3 } else { 1 };
        self.offset += length;
        &remaining[..length]
    }

    /// Lexes the string at the current quote. Its token begins at `start`, to include the prefix.
    pub(super) fn lex_string(&mut self, kind: Kind, start: usize) -> ParseResult {
        let quotes = self.consume_opening_quotes();
        // A triple-quoted string may span lines, so its search does not stop at a newline.
        let stop_byte = if quotes.len() == 1 { b'\n' } else { quotes[0] };
        while let Some(length) =
            memchr::memchr3(quotes[0], b'\\', stop_byte, self.remaining_bytes())
        {
            self.offset += length;
            match self.remaining_bytes() {
                [b'\\', _, ..] => self.offset += 2,
                [b'\n', ..] => break,
                rest if quotes.len() == 1 && rest[0] == quotes[0] || rest.starts_with(quotes) => {
                    self.offset += quotes.len();
                    self.push_token(kind, start);
                    return Ok(());
                }
                _ => self.offset += 1,
            }
        }
        fail_at(start as u32, UNCLOSED_STRING)
    }

    fn lex_template(&mut self, start: usize, is_raw: bool) -> ParseResult {
        let template = Template { start, quotes: self.consume_opening_quotes(), is_raw };
        self.push_token(Kind::TemplateStart, start);
        self.lex_template_parts(template, false)?;
        if self.peek(0) == b'}' {
            return self.fail_unexpected_character();
        }
        self.consume_token(Kind::TemplateEnd, template.quotes.len());
        Ok(())
    }

    /// Lexes literal text and replacement fields, up to the closing quotes or a `}`.
    fn lex_template_parts(&mut self, template: Template, in_format_spec: bool) -> ParseResult {
        if self.template_depth == MAX_RECURSION_DEPTH {
            return fail_at(self.offset as u32, TOO_DEEP_MESSAGE);
        }
        self.template_depth += 1;
        self.lex_template_text(template, in_format_spec)?;
        while self.peek(0) == b'{' {
            self.lex_replacement_field(template)?;
            self.lex_template_text(template, in_format_spec)?;
        }
        self.template_depth -= 1;
        Ok(())
    }

    fn lex_replacement_field(&mut self, template: Template) -> ParseResult {
        self.open_bracket(Kind::OpenBrace);
        self.lex_code()?;
        if self.peek(0) == b':' {
            self.consume_token(Kind::Colon, 1);
            self.lex_template_parts(template, true)?;
        }
        if self.peek(0) != b'}' {
            return self.fail_unclosed_bracket();
        }
        self.close_bracket(Kind::OpenBrace)
    }

    fn lex_template_text(&mut self, template: Template, in_format_spec: bool) -> ParseResult {
        let start = self.offset;
        while let Some(length) = self.measure_text_unit(template, in_format_spec) {
            self.offset += length;
        }
        if matches!(self.peek(0), END_OF_TEXT | b'\n') {
            return fail_at(template.start as u32, UNCLOSED_STRING);
        }
        if start < self.offset {
            self.push_token(Kind::TemplateText, start);
        }
        Ok(())
    }

    /// Returns the length of the next byte or escape sequence, or `None` if the literal text of
    /// `template` ends at the current offset.
    #[inline]
    fn measure_text_unit(&self, template: Template, in_format_spec: bool) -> Option<usize> {
        match (self.peek(0), self.peek(1)) {
            (b'\\', _) => Some(self.measure_escape(template)),
            (b'{', b'{') | (b'}', b'}') if !in_format_spec => Some(2),
            (b'{' | b'}' | END_OF_TEXT, _) => None,
            (b'\n', _) if template.quotes.len() == 1 => None,
            (b'"' | b'\'', _) if self.remaining_bytes().starts_with(template.quotes) => None,
            _ => Some(1),
        }
    }

    /// Returns the length of the escape sequence at the current `\`, which cannot escape a brace.
    fn measure_escape(&self, template: Template) -> usize {
        match self.peek(1) {
            b'N' if !template.is_raw && self.peek(2) == b'{' => self.measure_named_escape(),
            b'{' | b'}' | END_OF_TEXT => 1,
            _ => 2,
        }
    }

    /// Returns the length of an escape sequence such as `\N{EM DASH}`.
    fn measure_named_escape(&self) -> usize {
        let name_length = self.remaining_bytes()[3..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b" -".contains(byte))
            .count();
        let length = 3 + name_length;
        length + usize::from(self.peek(length) == b'}')
    }
}
