//! A buffered stream of the report's bytes.

use std::io::{self, BufRead, Read};

use crate::bindings::lane::crapgate::plugin::report_input;

/// The report, fetched from the host one chunk at a time.
pub struct Input {
    next_chunk: Box<dyn FnMut() -> Vec<u8>>,
    buffer: Vec<u8>,
    /// The number of bytes at the start of `buffer` that have been consumed.
    consumed: usize,
}

impl Input {
    pub(crate) fn from_host() -> Self {
        Self::from_chunks(report_input::read)
    }

    /// Creates an input that calls `next_chunk` until it returns an empty chunk. Use it to test a
    /// lane natively.
    pub fn from_chunks(next_chunk: impl FnMut() -> Vec<u8> + 'static) -> Self {
        Self { next_chunk: Box::new(next_chunk), buffer: Vec::new(), consumed: 0 }
    }

    /// Returns the bytes that have been fetched and not yet consumed.
    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.consumed..]
    }

    /// Fetches more bytes, and returns false if there are none. Until the input ends, each call at
    /// least doubles [`Self::pending`], so parsing it again after each call takes linear time in
    /// total.
    pub fn fetch_more(&mut self) -> bool {
        self.buffer.drain(..self.consumed);
        self.consumed = 0;
        let previous_length = self.buffer.len();
        while self.buffer.len() <= previous_length * 2 {
            let chunk = (self.next_chunk)();
            if chunk.is_empty() {
                break;
            }
            self.buffer.extend_from_slice(&chunk);
        }
        self.buffer.len() > previous_length
    }

    /// Calls `visit` with each line, trimmed of ASCII whitespace. Prefixes an error from `visit`
    /// with the line number.
    pub fn for_each_line(
        &mut self,
        mut visit: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut line_number = 0u64;
        loop {
            let has_more = self.fetch_more();
            let pending = self.pending();
            let complete_length = if has_more {
                memchr::memrchr(b'\n', pending).map_or(0, |index| index + 1)
            } else {
                pending.len()
            };
            let text =
                str::from_utf8(&pending[..complete_length]).map_err(|error| error.to_string())?;
            let unterminated_end =
                (!text.is_empty() && !text.ends_with('\n')).then_some(complete_length);
            let mut start = 0;
            for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain(unterminated_end) {
                let line = &text[start..end];
                start = end + 1;
                line_number += 1;
                visit(line.trim_ascii()).map_err(|error| format!("line {line_number}: {error}"))?;
            }
            self.consume(complete_length);
            if !has_more {
                return Ok(());
            }
        }
    }
}

impl Read for Input {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(target)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.pending().is_empty() {
            self.fetch_more();
        }
        Ok(self.pending())
    }

    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}

#[cfg(test)]
pub(crate) fn create_chunked_input(text: &str, chunk_size: usize) -> Input {
    let chunks: Vec<Vec<u8>> = text.as_bytes().chunks(chunk_size).map(<[u8]>::to_vec).collect();
    let mut chunks = chunks.into_iter();
    Input::from_chunks(move || chunks.next().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_do_not_depend_on_chunk_boundaries() {
        for chunk_size in 1..20 {
            let mut lines = Vec::new();
            let visit = |line: &str| {
                lines.push(line.to_owned());
                Ok(())
            };
            create_chunked_input("één\r\n\n two \nlast", chunk_size).for_each_line(visit).unwrap();
            assert_eq!(lines, ["één", "", "two", "last"]);
        }
    }
}
