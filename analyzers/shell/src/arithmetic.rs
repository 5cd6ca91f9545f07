//! Reads arithmetic expressions: `(( ))` and `$(( ))`.

use crapgate_sdk::count::{END_OF_TEXT, Event, Level, LogicalRun, Scan};
use crapgate_sdk::source::Span;

use crate::reader::Reader;

impl Reader<'_> {
    /// Whether `((` is next and starts arithmetic, which must end with `))`. In contrast,
    /// `((a) || b)` is two nested subshells.
    pub fn is_at_arithmetic(&self) -> bool {
        const MAX_LOOKAHEAD_BYTES: usize = 4096;
        let Some(contents) = self.remaining_text().strip_prefix("((") else { return false };
        let mut depth = 1;
        let closer = contents.bytes().take(MAX_LOOKAHEAD_BYTES).position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        closer.is_none_or(|offset| contents[offset..].starts_with("))"))
    }

    /// Reads from the `(` at the current offset to its matching `)`.
    pub fn read_arithmetic(&mut self) {
        let start = self.offset;
        let mut run = LogicalRun::default();
        // For each open parenthesis, the number of ternaries directly inside it.
        let mut ternary_counts = Vec::new();
        loop {
            self.offset += self.peek_while(|byte| byte.is_ascii_whitespace()).len();
            match self.peek(0) {
                b'(' => ternary_counts.push(0),
                b')' | END_OF_TEXT => {
                    for _ in 0..ternary_counts.pop().unwrap_or(0) {
                        self.counter.leave(Level::Arms);
                    }
                }
                b'?' => {
                    self.counter.count(Event::If, self.offset as u32);
                    self.counter.enter(Level::Arms);
                    if let Some(count) = ternary_counts.last_mut() {
                        *count += 1;
                    }
                    run = LogicalRun::default();
                }
                b'<' | b'>' | b'=' | b'!' if self.offset > start => {
                    self.record_arithmetic_operator()
                }
                _ if self.try_read_logical_operator(&mut run)
                    || self.try_read_quote_or_expansion(false) =>
                {
                    continue;
                }
                _ => {}
            }
            if self.peek(0) == END_OF_TEXT {
                self.record_missing_closer("))", start);
            }
            // A token is a name, a number or one punctuation character.
            self.take_token(self.peek_while(|byte| byte.is_ascii_alphanumeric()).len().max(1));
            if ternary_counts.is_empty() {
                return;
            }
        }
    }

    /// Records a mutation site if an operator starts at the current offset. Each of its characters
    /// is a separate token, so the later ones are ignored.
    fn record_arithmetic_operator(&mut self) {
        let is_operator_byte = |byte: u8| b"<>=!".contains(&byte);
        if !is_operator_byte(self.source.as_bytes()[self.offset - 1]) {
            let length = self.peek_while(is_operator_byte).len();
            self.counter.operator(Span::from(self.offset..self.offset + length));
        }
    }
}
