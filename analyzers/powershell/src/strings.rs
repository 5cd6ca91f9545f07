//! Reads strings and here-strings, and the code interpolated into them.

use crapgate_sdk::count::{END_OF_TEXT, Scan};

use crate::reader::Reader;

const SINGLE_QUOTES: [&str; 3] = ["'", "‘", "’"];
const DOUBLE_QUOTES: [&str; 3] = ["\"", "“", "”"];

impl Reader<'_> {
    /// A string with a doubled quote is read as two adjacent strings, which gives the same counts.
    pub fn try_read_string(&mut self) -> bool {
        let rest = self.remaining_text();
        let find_opener =
            |quotes: [&'static str; 3]| quotes.into_iter().find(|quote| rest.starts_with(quote));
        if rest.starts_with("@'") {
            self.read_quoted(2, &["\n'@"], false);
        } else if rest.starts_with("@\"") {
            self.read_quoted(2, &["\n\"@"], true);
        } else if let Some(quote) = find_opener(SINGLE_QUOTES) {
            self.read_quoted(quote.len(), &SINGLE_QUOTES, false);
        } else if let Some(quote) = find_opener(DOUBLE_QUOTES) {
            self.read_quoted(quote.len(), &DOUBLE_QUOTES, true);
        } else {
            return false;
        }
        true
    }

    /// Reads a string through the first of its `closers`.
    fn read_quoted(&mut self, opener_length: usize, closers: &[&str], is_interpolated: bool) {
        let start = self.offset;
        // The number of bytes after the current offset that are scanned but not yet consumed.
        let mut length = opener_length;
        loop {
            let remaining = self.source.as_bytes().get(self.offset + length..).unwrap_or_default();
            if let Some(closer) =
                closers.iter().find(|closer| remaining.starts_with(closer.as_bytes()))
            {
                return self.take_literal(length + closer.len());
            }
            match (self.peek(length), self.peek(length + 1)) {
                (END_OF_TEXT, _) => {
                    self.take_literal(length);
                    return self.record_missing_closer(closers[0].trim_start(), start);
                }
                (b'`', next) if is_interpolated && next != b'\n' => length += 2,
                (b'$', b'(') if is_interpolated => {
                    self.take_literal(length + 1);
                    self.read_brackets(Self::read_statements);
                    length = 0;
                }
                _ => length += 1,
            }
        }
    }
}
