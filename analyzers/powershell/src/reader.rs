//! The reader's state, and the scanning methods that every construct uses.
//!
//! A `read_*` method consumes a construct at the current offset. A `try_read_*` method returns
//! false if its construct is not there. A `start` parameter is the offset at which the construct
//! being read started.

use crapgate_sdk::count::{Counter, END_OF_TEXT, JumpTarget, Reach, Scan, Wanted};

pub struct Reader<'a> {
    pub source: &'a str,
    /// The offset of the next byte to read.
    pub offset: usize,
    pub counter: Counter<'a>,
    recursion_depth: usize,
    /// The number of function definitions entered so far.
    pub function_count: usize,
    /// The number of commas read so far directly inside the innermost brackets.
    pub comma_count: usize,
    /// Whether the innermost brackets are a function's body, so that a `param` block declares that
    /// function's parameters.
    pub in_function_body: bool,
    /// The reach of a function defined here. It depends on the enclosing file, class or function.
    pub inherited_reach: Reach,
}

impl<'a> Scan<'a> for Reader<'a> {
    fn remaining_text(&self) -> &'a str {
        &self.source[self.offset..]
    }

    fn offset_and_counter_mut(&mut self) -> (&mut usize, &mut Counter<'a>) {
        (&mut self.offset, &mut self.counter)
    }

    fn depth_mut(&mut self) -> &mut usize {
        &mut self.recursion_depth
    }
}

/// Whether `byte` ends a list of statements.
pub fn ends_block(byte: u8) -> bool {
    matches!(byte, b')' | b'}' | END_OF_TEXT)
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || (0x80..END_OF_TEXT).contains(&byte)
}

/// Whether `byte` may be part of a command's name or unquoted argument.
pub fn is_bareword_byte(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"(){};|&,'\"`$".contains(&byte) && byte != END_OF_TEXT
}

fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &str = "if elseif else for foreach in while do until switch default try catch \
        finally trap begin process end clean function filter class static hidden param return \
        throw exit break continue $true $false $null";
    KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, wanted: Wanted, top_level_reach: Reach) -> Self {
        let mut counter = Counter::new(source, wanted).with_keywords(is_keyword);
        counter.enable_dollar_interpolation();
        Self {
            source,
            offset: 0,
            counter,
            recursion_depth: 0,
            function_count: 0,
            comma_count: 0,
            in_function_body: false,
            inherited_reach: top_level_reach,
        }
    }

    /// Records the text from `start` to the end of the last token as a jump target.
    pub fn record_target(&mut self, target: JumpTarget, start: usize) {
        let span = self.span_since(start);
        self.counter.target(target, span);
    }

    /// Returns the next bareword, truncated to a length that exceeds every keyword's. An expression
    /// such as `1+2+3` is one bareword, so scanning to its end at each operand would be quadratic.
    pub fn peek_short_word(&self) -> &'a str {
        const MAX_LENGTH: usize = 16;
        let prefix = &self.remaining_text()[..self.remaining_text().ceil_char_boundary(MAX_LENGTH)];
        &prefix[..prefix.bytes().take_while(|&byte| is_bareword_byte(byte)).count()]
    }

    /// Consumes `keyword` if it is next, ignoring case. Returns whether it was.
    pub fn accept_keyword(&mut self, keyword: &str) -> bool {
        let is_next = self.peek_short_word().eq_ignore_ascii_case(keyword);
        if is_next {
            self.take_token(keyword.len());
        }
        is_next
    }

    /// Skips spaces, line continuations and comments, up to the next newline.
    pub fn skip_spaces(&mut self) {
        loop {
            let start = self.offset;
            match (self.peek(0), self.peek(1)) {
                (b' ' | b'\t' | b'\r' | b'\x0c', _) => self.offset += 1,
                // A line continuation, or a no-break space in UTF-8.
                (b'`', b'\n') | (0xc2, 0xa0) => self.offset += 2,
                (b'#', _) => self.skip_comment(self.peek_while(|byte| byte != b'\n').len()),
                (b'<', b'#') => match self.remaining_text().find("#>") {
                    Some(length) => self.skip_comment(length + 2),
                    None => {
                        self.offset = self.source.len();
                        self.record_missing_closer("#>", start);
                    }
                },
                _ => return,
            }
        }
    }

    pub fn skip_spaces_and_newlines(&mut self) {
        self.skip_spaces();
        while self.peek(0) == b'\n' {
            self.offset += 1;
            self.skip_spaces();
        }
    }

    /// Consumes the bracket at the current offset, calls `read_contents`, and consumes the closing
    /// bracket. Returns the number of comma-separated items between the brackets.
    pub fn read_brackets(&mut self, read_contents: impl FnOnce(&mut Self)) -> usize {
        let start = self.offset;
        let closer = match self.peek(0) {
            b'(' => ")",
            b'[' => "]",
            _ => "}",
        };
        self.take_token(1);
        self.skip_spaces_and_newlines();
        let is_empty = ends_block(self.peek(0));
        let outer_comma_count = std::mem::take(&mut self.comma_count);
        let was_in_function_body = std::mem::take(&mut self.in_function_body);
        self.guard_recursion(read_contents);
        let item_count = if is_empty { 0 } else { self.comma_count + 1 };
        self.comma_count = outer_comma_count;
        self.in_function_body = was_in_function_body;
        if self.remaining_text().starts_with(closer) {
            self.take_token(1);
        } else {
            self.record_missing_closer(closer, start);
        }
        item_count
    }
}
