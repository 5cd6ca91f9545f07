//! Converts between byte offsets and line-and-column positions.

use std::ops::Range;

use crate::analysis::Function;
use crate::position::Position;

pub struct LineIndex {
    line_starts: Vec<u32>,
    text_length: u32,
    /// For each non-ASCII character: its end offset, and how many more bytes than UTF-16 units the
    /// text has up to there. A binary search in this list avoids scanning a line for each position,
    /// which would take quadratic time on a minified file.
    extra_byte_counts: Vec<(u32, u32)>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let mut line_starts = Vec::with_capacity(text.len() / 32 + 1);
        line_starts.push(0);
        line_starts
            .extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1));
        let mut extra_byte_counts = Vec::new();
        if !text.is_ascii() {
            let mut extra_byte_count = 0;
            for (offset, character) in text.char_indices() {
                if !character.is_ascii() {
                    extra_byte_count += (character.len_utf8() - character.len_utf16()) as u32;
                    extra_byte_counts
                        .push(((offset + character.len_utf8()) as u32, extra_byte_count));
                }
            }
        }
        Self { line_starts, text_length: text.len() as u32, extra_byte_counts }
    }

    pub fn line_count(&self) -> u32 {
        self.get_end_line(self.text_length)
    }

    /// Returns the 1-based line that contains `offset`.
    pub fn get_line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// Returns the line of the last byte before the exclusive `end_offset`.
    pub fn get_end_line(&self, end_offset: u32) -> u32 {
        self.get_line(end_offset.saturating_sub(1))
    }

    pub fn get_position(&self, offset: u32) -> Position {
        self.get_position_on_line(self.get_line(offset), offset)
    }

    /// Returns the position of the exclusive `end_offset`, on the line of the last byte before it.
    pub fn get_end_position(&self, end_offset: u32) -> Position {
        self.get_position_on_line(self.get_end_line(end_offset), end_offset)
    }

    /// Returns the text's length for a `position` after the end of the text.
    pub fn get_offset(&self, position: Position) -> u32 {
        let line_start =
            self.line_starts.get(position.line as usize - 1).unwrap_or(&self.text_length);
        line_start.saturating_add(position.byte_column).min(self.text_length)
    }

    /// Returns the byte range from the function's first modifier to its end.
    pub fn get_function_span(&self, function: &Function) -> Range<u32> {
        self.get_offset(function.declaration)..self.get_offset(function.end)
    }

    fn get_position_on_line(&self, line: u32, offset: u32) -> Position {
        let line_start = self.line_starts[line as usize - 1];
        let byte_column = offset - line_start;
        let extra_byte_count = self.count_extra_bytes(offset) - self.count_extra_bytes(line_start);
        Position { line, byte_column, utf16_column: byte_column - extra_byte_count }
    }

    /// Returns how many more bytes than UTF-16 units precede `offset`.
    fn count_extra_bytes(&self, offset: u32) -> u32 {
        let length =
            self.extra_byte_counts.partition_point(|&(end_offset, _)| end_offset <= offset);
        self.extra_byte_counts[..length].last().map_or(0, |&(_, count)| count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_agree_with_a_linear_scan() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let text: String =
                (0..40).map(|_| ['a', '\n', 'é', '語', '🦀'][random.usize(..5)]).collect();
            let index = LineIndex::new(&text);
            assert_eq!(index.line_count() as usize, text.lines().count());
            for (offset, _) in text.char_indices() {
                let line_prefix = text[..offset].rsplit('\n').next().unwrap();
                let expected = Position {
                    line: text[..offset].matches('\n').count() as u32 + 1,
                    byte_column: line_prefix.len() as u32,
                    utf16_column: line_prefix.encode_utf16().count() as u32,
                };
                assert_eq!(index.get_position(offset as u32), expected);
            }
        }
    }
}
