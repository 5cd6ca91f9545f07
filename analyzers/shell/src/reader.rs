//! The reader's state, and the text between words: whitespace, comments and here-documents.
//!
//! A `read_*` method consumes a construct at the current offset. A `try_read_*` method returns
//! false if its construct is not there. A `start` parameter is the offset at which the construct
//! being read started.

use crapgate_sdk::count::{Counter, END_OF_TEXT, JumpTarget, Scan, TokenClass, Wanted};

pub struct Reader<'a> {
    /// Inside backticks, this is truncated before the closing backtick.
    pub source: &'a str,
    /// The offset of the next byte to read.
    pub offset: usize,
    pub counter: Counter<'a>,
    recursion_depth: usize,
    pub in_function: bool,
    /// The here-documents that start on the next line.
    pub pending_heredocs: Vec<Heredoc>,
    /// The offset at which the last here-document ended, which is after its command's last token.
    pub last_heredoc_end: u32,
}

pub struct Heredoc {
    pub delimiter: String,
    /// Whether the operator is `<<-`, which allows tabs before the closing delimiter.
    pub strips_tabs: bool,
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

pub fn ends_word(byte: u8) -> bool {
    matches!(
        byte,
        b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')' | END_OF_TEXT
    )
}

fn is_keyword(word: &str) -> bool {
    const KEYWORDS: &str = "if then elif else fi for select in while until do done case esac \
        function time coproc return break continue true false";
    KEYWORDS.split(' ').any(|keyword| keyword == word)
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a str, wanted: Wanted) -> Self {
        let mut counter = Counter::new(source, wanted).with_keywords(is_keyword);
        counter.enable_dollar_interpolation();
        Self {
            source,
            offset: 0,
            counter,
            recursion_depth: 0,
            in_function: false,
            pending_heredocs: Vec::new(),
            last_heredoc_end: 0,
        }
    }

    /// Returns the text up to the next blank or operator, without interpreting quotes. That is
    /// enough to recognize a keyword or a name.
    pub fn peek_word(&self) -> &'a str {
        self.peek_while(|byte| !ends_word(byte))
    }

    /// Consumes `token`, a keyword or an operator, if it is next. Returns whether it was.
    pub fn accept_token(&mut self, token: &str) -> bool {
        let is_next = self.remaining_text().starts_with(token)
            && (ends_word(self.peek(0)) || ends_word(self.peek(token.len())));
        if is_next {
            self.take_token(token.len());
        }
        is_next
    }

    /// Consumes the first of `tokens` that is next. Returns whether there was one.
    #[inline]
    pub fn accept_any_token(&mut self, tokens: &[&str]) -> bool {
        tokens.iter().any(|token| self.accept_token(token))
    }

    /// Consumes `token`, or reports the text from `start` as lost if `token` is not next.
    pub fn expect_token(&mut self, token: &str, start: usize) {
        if !self.accept_token(token) {
            self.record_missing_closer(token, start);
        }
    }

    /// Records the text from `start` to the end of the last token as a jump target.
    pub fn record_target(&mut self, target: JumpTarget, start: usize) {
        let span = self.span_since(start);
        self.counter.target(target, span);
    }

    /// Skips blanks, line continuations and a comment, up to the next newline.
    pub fn skip_spaces(&mut self) {
        loop {
            match (self.peek(0), self.peek(1)) {
                (b' ' | b'\t', _) => self.offset += 1,
                (b'\\', b'\n') => self.offset += 2,
                (b'#', _) => self.skip_comment(self.peek_while(|byte| byte != b'\n').len()),
                _ => return,
            }
        }
    }

    /// Also skips the here-documents that start after a newline.
    pub fn skip_spaces_and_newlines(&mut self) {
        self.skip_spaces();
        while self.peek(0) == b'\n' {
            self.offset += 1;
            for heredoc in std::mem::take(&mut self.pending_heredocs) {
                self.skip_heredoc(&heredoc);
            }
            self.skip_spaces();
        }
    }

    fn skip_heredoc(&mut self, heredoc: &Heredoc) {
        let start = self.offset;
        for line in self.remaining_text().split_inclusive('\n') {
            self.offset += line.len();
            let content = line.trim_end_matches('\n');
            let candidate =
                if heredoc.strips_tabs { content.trim_start_matches('\t') } else { content };
            if candidate == heredoc.delimiter {
                let end = self.offset - line.len() + content.len();
                self.last_heredoc_end = end as u32;
                self.counter
                    .record_classified_lexicon_token((start..end).into(), TokenClass::Literal);
                return;
            }
        }
        self.record_missing_closer(&heredoc.delimiter, start);
    }
}
