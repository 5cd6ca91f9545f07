//! Splits source into tokens. The tokens of all branches of an `#if` are kept, in source order,
//! and a directive produces none.

use crapgate_braces::text::{
    find_delimited_end, find_line_end, find_quoted_end, find_word_end, is_word_byte,
};
use crapgate_braces::{BracketMatcher, DOT, Kind, OPEN_PAREN, Token};
use crapgate_sdk::count::Counter;
use crapgate_sdk::source::Span;

use crate::keywords::classify_word;
use crate::preprocessor::ConditionalStack;

pub struct LexerOutput {
    /// The first and the last are [`Kind::End`].
    pub tokens: Vec<Token>,
    /// The offsets of the directives that count as decisions, in ascending order.
    pub directive_offsets: Vec<u32>,
}

struct Lexer<'a, 'c> {
    source: &'a str,
    /// The offset of the next byte to read.
    offset: usize,
    counter: &'a mut Counter<'c>,
    /// For `'` and for `"`, the offset at which the last search for a closing quote failed. A
    /// search that starts before that offset would fail too, so skipping it avoids quadratic time.
    failed_quote_search_ends: [usize; 2],
}

pub fn tokenize(source: &str, counter: &mut Counter) -> LexerOutput {
    let mut lexer = Lexer { source, offset: 0, counter, failed_quote_search_ends: [0; 2] };
    let mut matcher = BracketMatcher::new(source);
    let mut conditionals = ConditionalStack::default();
    let mut directive_offsets = Vec::new();
    loop {
        lexer.skip_trivia(true);
        let start = lexer.offset;
        match lexer.peek(0) {
            None => break,
            Some(b'#') => {
                lexer.offset += 1;
                let name = lexer.read_directive(&mut conditionals, &mut matcher);
                if matches!(name, "if" | "ifdef" | "elif" | "elifdef") {
                    directive_offsets.push(start as u32);
                }
            }
            Some(first) => {
                let kind = lexer.read_token(first);
                let span = Span::from(start..lexer.offset);
                lexer.counter.token(span);
                matcher.push(kind, span);
            }
        }
    }
    let mut tokens = matcher.finish(source.len() as u32, counter);
    demote_keywords(&mut tokens);
    LexerOutput { tokens, directive_offsets }
}

/// Changes each control-flow keyword that is used as a name to [`Kind::Word`]. `catch` is a valid
/// identifier in C, and any keyword may be part of a selector or be a macro's argument.
fn demote_keywords(tokens: &mut [Token]) {
    for index in 1..tokens.len() - 1 {
        let kind = tokens[index].kind;
        if !kind.is_control_flow() {
            continue;
        }
        let previous = tokens[index - 1].kind;
        let next = tokens[index + 1].kind;
        if matches!(next, Kind::Punct(b':' | b',') | Kind::Close(b')' | b']'))
            || matches!(previous, DOT | Kind::Arrow)
            || kind == Kind::Catch && (next != OPEN_PAREN || previous != Kind::Close(b'}'))
        {
            tokens[index].kind = Kind::Word;
        }
    }
}

impl<'a> Lexer<'a, '_> {
    fn peek(&self, distance: usize) -> Option<u8> {
        self.source.as_bytes().get(self.offset + distance).copied()
    }

    /// Skips whitespace, comments and line continuations.
    fn skip_trivia(&mut self, skip_newlines: bool) {
        loop {
            let start = self.offset;
            match (self.peek(0), self.peek(1)) {
                (Some(b'\n'), _) if skip_newlines => self.offset += 1,
                (Some(b' ' | b'\t' | b'\x0b' | b'\x0c' | b'\r'), _) => self.offset += 1,
                (Some(b'\\'), Some(b'\n')) => self.offset += 2,
                (Some(b'/'), Some(b'/')) => {
                    self.skip_logical_line();
                    self.counter.record_comment(Span::from(start..self.offset));
                }
                (Some(b'/'), Some(b'*')) => {
                    self.offset += 2;
                    self.skip_delimited(start, "*/");
                    self.counter.record_comment(Span::from(start..self.offset));
                }
                _ => return,
            }
        }
    }

    /// Moves to the next newline that no backslash escapes.
    fn skip_logical_line(&mut self) {
        loop {
            self.offset = find_line_end(self.source, self.offset);
            if self.peek(0).is_none() || !self.source[..self.offset].ends_with('\\') {
                return;
            }
            self.offset += 1;
        }
    }

    /// Moves past the next `closer`. The opening delimiter is `opener_start..self.offset`.
    fn skip_delimited(&mut self, opener_start: usize, closer: &str) {
        let opener = Span::from(opener_start..self.offset);
        self.offset = find_delimited_end(self.source, opener, closer, self.counter);
    }

    /// Reads a directive after its `#`, and returns its name.
    fn read_directive(
        &mut self,
        conditionals: &mut ConditionalStack,
        matcher: &mut BracketMatcher,
    ) -> &'a str {
        let name = self.read_directive_word();
        match name {
            "if" | "ifdef" | "ifndef" => {
                let is_disabled = self.read_directive_word() == "0";
                conditionals.start_conditional(is_disabled, matcher);
            }
            "elif" | "elifdef" | "elifndef" | "else" => conditionals.start_next_branch(matcher),
            "endif" => conditionals.end_conditional(matcher),
            // A path in `<...>` is not made of tokens, and may contain `/*`.
            "include" | "import"
                if self.read_directive_word().is_empty() && self.peek(0) == Some(b'<') =>
            {
                self.skip_logical_line();
            }
            _ => {}
        }
        loop {
            self.skip_trivia(false);
            let start = self.offset;
            match self.peek(0) {
                None | Some(b'\n') => return name,
                Some(first) => self.read_token(first),
            };
            // The lexicon includes these tokens, because a macro's body may refer to a function.
            self.counter.record_lexicon_token(Span::from(start..self.offset));
        }
    }

    fn read_directive_word(&mut self) -> &'a str {
        self.skip_trivia(false);
        self.read_word()
    }

    fn read_word(&mut self) -> &'a str {
        let start = self.offset;
        self.offset = find_word_end(self.source, start);
        &self.source[start..self.offset]
    }

    /// Reads the token whose first byte, `first`, is at `self.offset`.
    fn read_token(&mut self, first: u8) -> Kind {
        let start = self.offset;
        match first {
            b'0'..=b'9' => self.read_number(),
            b'"' | b'\'' => self.read_quoted(),
            b'@' if self.peek(1).is_some_and(|next| next.is_ascii_alphabetic()) => {
                self.offset += 1;
                self.read_word();
                classify_word(&self.source.as_bytes()[start..self.offset])
            }
            _ if is_word_byte(first) => match self.read_word() {
                "R" | "LR" | "uR" | "UR" | "u8R" if self.peek(0) == Some(b'"') => {
                    self.read_raw_string(start)
                }
                word => classify_word(word.as_bytes()),
            },
            _ => self.read_operator(first),
        }
    }

    fn read_number(&mut self) -> Kind {
        self.read_word();
        while matches!(self.peek(0), Some(b'.' | b'\'')) && self.peek(1).is_some_and(is_word_byte) {
            self.offset += 1;
            self.read_word();
        }
        Kind::Literal
    }

    /// Reads a string or character literal. A quote that is not closed on its line is a token by
    /// itself and not an error, because plain text is valid under `#if 0` and after `#error`.
    fn read_quoted(&mut self) -> Kind {
        let is_double_quote = self.source.as_bytes()[self.offset] == b'"';
        let failed_search_end = &mut self.failed_quote_search_ends[usize::from(is_double_quote)];
        if self.offset >= *failed_search_end {
            match find_quoted_end(self.source, self.offset) {
                Ok(end) => {
                    self.offset = end;
                    return Kind::Literal;
                }
                Err(line_end) => *failed_search_end = line_end,
            }
        }
        self.offset += 1;
        Kind::Other
    }

    /// Reads `"delimiter(...)delimiter"`. `start` is the offset of the prefix, such as `R`.
    fn read_raw_string(&mut self, start: usize) -> Kind {
        const MAX_DELIMITER_LENGTH: usize = 16;
        let after_quote = &self.source[self.offset + 1..];
        let Some(delimiter_length) =
            after_quote.bytes().take(MAX_DELIMITER_LENGTH + 1).position(|byte| byte == b'(')
        else {
            return self.read_quoted();
        };
        self.offset += delimiter_length + 2;
        self.skip_delimited(start, &format!("){}\"", &after_quote[..delimiter_length]));
        Kind::Literal
    }

    /// `>>` is two tokens, and so is `>=` with no space before it, because either may close
    /// template arguments.
    fn read_operator(&mut self, first: u8) -> Kind {
        let (kind, length) = match &self.source.as_bytes()[self.offset..] {
            [b'(' | b'[' | b'{', ..] => (Kind::Open(first), 1),
            [b')' | b']' | b'}', ..] => (Kind::Close(first), 1),
            [b'&', b'&', ..] => (Kind::And, 2),
            [b'|', b'|', ..] => (Kind::Or, 2),
            [b':', b':', ..] => (Kind::DoubleColon, 2),
            [b'-', b'>', ..] => (Kind::Arrow, 2),
            [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
            [b'<', b'=', b'>', ..] => (Kind::Other, 3),
            [b'=' | b'!' | b'<', b'=', ..] | [b'<', b'<', ..] => (Kind::Other, 2),
            [b'>', b'=', ..] if self.source[..self.offset].ends_with(' ') => (Kind::Other, 2),
            _ => (Kind::Punct(first), 1),
        };
        self.offset += length;
        kind
    }
}
