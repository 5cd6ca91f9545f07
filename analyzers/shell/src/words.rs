//! Reads words, including their quotes, expansions and command substitutions.

use crapgate_sdk::count::{END_OF_TEXT, JumpTarget, Scan, Wanted};
use crapgate_sdk::source::Span;

use crate::reader::{Reader, ends_word};

fn starts_quote_or_expansion(byte: u8) -> bool {
    matches!(byte, b'\\' | b'\'' | b'"' | b'`' | b'$')
}

impl Reader<'_> {
    pub fn read_word(&mut self) {
        let start = self.offset;
        loop {
            let part = self.peek_while(|byte| !ends_word(byte) && !starts_quote_or_expansion(byte));
            self.take_unquoted_part(part);
            match (self.source.as_bytes()[start..self.offset].last(), self.peek(0)) {
                (Some(b'='), b'(') => self.guard_recursion(Self::read_array),
                (Some(b'?' | b'*' | b'+' | b'@' | b'!'), b'(') => self.read_pattern_group(),
                _ if self.try_read_quote_or_expansion(false) => {}
                _ => return,
            }
        }
    }

    /// Consumes `part`, the next part of a word, which has no quote or expansion. In the lexicon,
    /// `name=value` is three tokens.
    fn take_unquoted_part(&mut self, part: &str) {
        if !self.counter.is_requested(Wanted::Words) {
            return self.take_token(part.len());
        }
        if self.source[..self.offset].ends_with('$') {
            return self.take_literal(part.len());
        }
        let starts_with_name = part.starts_with(char::is_alphabetic) || part.starts_with('_');
        if starts_with_name && let Some((name, _)) = part.split_once('=') {
            let start = self.offset;
            let name_end = start + name.trim_end_matches('+').len();
            let value_start = start + name.len() + 1;
            let span = self.advance_by(part.len());
            self.counter.record_metrics_token(span);
            for range in [start..name_end, name_end..value_start, value_start..self.offset] {
                if !range.is_empty() {
                    self.counter.record_lexicon_token(Span::from(range));
                }
            }
        } else {
            self.take_token(part.len());
        }
    }

    /// Reads the right operand of `=~`, in which parentheses, `|`, `<` and `>` are not operators.
    pub fn read_regex(&mut self) {
        loop {
            self.read_word();
            match self.peek(0) {
                b'(' => self.read_pattern_group(),
                b'|' | b'<' | b'>' => self.take_token(1),
                _ => return,
            }
        }
    }

    fn read_array(&mut self) {
        let start = self.offset;
        self.take_token(1);
        loop {
            self.skip_spaces_and_newlines();
            match self.peek(0) {
                b')' | END_OF_TEXT => return self.expect_token(")", start),
                b'(' => self.read_subshell(),
                byte if ends_word(byte) => self.take_token(1),
                _ => self.read_word(),
            }
        }
    }

    /// Reads the parentheses of an extended glob or a regular expression.
    fn read_pattern_group(&mut self) {
        let start = self.offset;
        let mut depth = 0;
        loop {
            match self.peek(0) {
                END_OF_TEXT => return self.record_missing_closer(")", start),
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ if self.try_read_quote_or_expansion(false) => continue,
                _ => {}
            }
            self.take_token(1);
            if depth == 0 {
                return;
            }
        }
    }

    /// Reads an escape, a string or an expansion. If `in_string` is true, the offset is inside
    /// double quotes, where `'` is an ordinary character.
    pub fn try_read_quote_or_expansion(&mut self, in_string: bool) -> bool {
        match self.peek(0) {
            b'\\' => self.take_token(2),
            b'\'' if in_string => self.take_token(1),
            b'\'' => self.read_single_quoted(1, false),
            b'"' => self.read_interpolated(1, "\"", true),
            b'`' => self.read_backticks(),
            b'$' => self.guard_recursion(|reader| reader.read_dollar_expansion(in_string)),
            _ => return false,
        }
        true
    }

    /// Reads a `$` and the expansion that it opens. The caller reads a plain variable's name.
    fn read_dollar_expansion(&mut self, in_string: bool) {
        match self.peek(1) {
            b'$' => self.take_token(2),
            b'?' | b'#' if self.peek(2) != b'(' => self.take_token(2),
            b'\'' if !in_string => self.read_single_quoted(2, true),
            b'{' => self.read_interpolated(2, "}", in_string),
            b'(' => {
                self.take_token(1);
                self.read_arithmetic_or_subshell();
            }
            _ => self.take_token(1),
        }
    }

    /// Returns the distance from the current offset to the first `quote` after the opening
    /// delimiter, or else to the end of the source.
    fn find_closing_quote(&self, quote: u8, opener_length: usize, has_escapes: bool) -> usize {
        let mut length = opener_length;
        while self.peek(length) != quote && self.peek(length) != END_OF_TEXT {
            length += if has_escapes && self.peek(length) == b'\\' { 2 } else { 1 };
        }
        length.min(self.remaining_text().len())
    }

    /// Reads `'...'`, or `$'...'`, which has escapes.
    fn read_single_quoted(&mut self, opener_length: usize, has_escapes: bool) {
        let start = self.offset;
        let length = self.find_closing_quote(b'\'', opener_length, has_escapes);
        self.take_literal(length);
        self.take_closer("'", start);
    }

    /// Reads `"..."` or `${...}`, which may contain further expansions.
    fn read_interpolated(&mut self, opener_length: usize, closer: &str, in_string: bool) {
        let start = self.offset;
        let closer_byte = closer.as_bytes()[0];
        self.take_token(opener_length);
        loop {
            let text =
                self.peek_while(|byte| byte != closer_byte && !starts_quote_or_expansion(byte));
            self.take_literal(text.len());
            // In `"${a/'"'/b}"` a pair of single quotes is a string, but a lone one is literal.
            let starts_string = closer_byte == b'}'
                && self.peek(0) == b'\''
                && self.remaining_text()[1..].bytes().find(|byte| b"'}\n".contains(byte))
                    == Some(b'\'');
            if self.peek(0) == closer_byte
                || !self.try_read_quote_or_expansion(in_string && !starts_string)
            {
                return self.take_closer(closer, start);
            }
        }
    }

    fn read_backticks(&mut self) {
        let start = self.offset;
        let outer_source = self.source;
        self.source = &outer_source[..start + self.find_closing_quote(b'`', 1, true)];
        self.take_token(1);
        self.read_script();
        self.source = outer_source;
        self.take_closer("`", start);
        self.record_target(JumpTarget::Lambda, start);
    }

    /// Consumes `closer`, which must be next unless the source has ended.
    fn take_closer(&mut self, closer: &str, start: usize) {
        if self.peek(0) == END_OF_TEXT {
            self.record_missing_closer(closer, start)
        } else {
            self.take_token(1)
        }
    }
}
