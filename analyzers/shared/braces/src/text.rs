//! Finds the byte offset at which a word, a line, a literal or a comment ends.

use std::ops::Range;

use crapgate_sdk::count::Counter;
use crapgate_sdk::source::Span;

/// Whether `byte` may be part of an identifier, a keyword or a number. Every non-ASCII byte may.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[inline]
pub fn find_word_end(source: &str, start: usize) -> usize {
    start + source.as_bytes()[start..].iter().take_while(|&&byte| is_word_byte(byte)).count()
}

/// Returns the offset of the first newline at or after `start`, or else the length of `source`.
#[inline]
pub fn find_line_end(source: &str, start: usize) -> usize {
    memchr::memchr(b'\n', &source.as_bytes()[start..]).map_or(source.len(), |length| start + length)
}

/// Returns the offset after the quote that closes the quote at `start`. If the line ends first,
/// the error holds the offset of the line's end.
pub fn find_quoted_end(source: &str, start: usize) -> Result<usize, usize> {
    let bytes = source.as_bytes();
    let mut offset = start + 1;
    loop {
        match *bytes.get(offset).ok_or(source.len())? {
            b'\\' => offset += 2,
            b'\n' => return Err(offset),
            byte if byte == bytes[start] => return Ok(offset + 1),
            _ => offset += 1,
        }
    }
}

/// Returns the offset after the first `closer` that follows `opener`. If there is none, reports
/// the rest of `source` as lost and returns its length.
pub fn find_delimited_end(
    source: &str,
    opener: Span,
    closer: &str,
    counter: &mut Counter,
) -> usize {
    let remaining = &source.as_bytes()[opener.end as usize..];
    let last_byte = closer.as_bytes()[closer.len() - 1];
    for candidate in memchr::memchr_iter(last_byte, remaining) {
        if remaining[..=candidate].ends_with(closer.as_bytes()) {
            return opener.end as usize + candidate + 1;
        }
    }
    report_missing_closer(opener.start as usize..source.len(), closer, counter);
    source.len()
}

/// Reports the bytes in `range` as lost, because `closer` does not terminate them.
pub fn report_missing_closer(range: Range<usize>, closer: &str, counter: &mut Counter) {
    let span = Span::from(range);
    counter.record_lost_span(span, span.start, format!("`{closer}` is missing"));
}
