//! Rewrites valid syntax that a grammar rejects into syntax of the same length that it accepts.

use std::ops::Range;

use crate::source::Span;

/// A source text and an editable copy for the parser. Edits preserve the length, so offsets are
/// valid in both.
pub struct PatchedSource<'a> {
    /// The original text.
    pub text: &'a str,
    pub(super) bytes: Vec<u8>,
}

impl<'a> PatchedSource<'a> {
    /// Creates a copy of `text` with no edits.
    pub fn new(text: &'a str) -> Self {
        Self { text, bytes: text.as_bytes().to_vec() }
    }

    /// Returns the edited copy.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Overwrites the bytes at `offset` with `replacement`.
    pub fn overwrite(&mut self, offset: usize, replacement: &str) {
        self.bytes[offset..offset + replacement.len()].copy_from_slice(replacement.as_bytes());
    }

    /// Overwrites every byte in `range` with `filler`, except line breaks.
    pub fn fill(&mut self, range: Range<usize>, filler: u8) {
        for byte in &mut self.bytes[range] {
            if *byte != b'\n' {
                *byte = filler;
            }
        }
    }

    /// Returns the offset and text of each original line, without its indentation.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let text = self.text;
        text.lines().map(str::trim_ascii_start).map(move |line| (find_offset(line, text), line))
    }

    /// Returns the offset and text of each original word, including those in strings and comments.
    pub fn words(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let text = self.text;
        let words = text.split(|character: char| !character.is_alphanumeric() && character != '_');
        words.filter(|word| !word.is_empty()).map(move |word| (find_offset(word, text), word))
    }

    /// Returns the end offset of the name at `start`, including a parenthesized list that directly
    /// follows it. Returns `None` if that list is unclosed or too long.
    pub fn find_annotation_end(&self, start: usize) -> Option<usize> {
        // Prevents a scan to the end of the text for each unclosed parenthesis.
        const MAX_ARGUMENTS_LENGTH: usize = 4096;
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"@_.".contains(byte);
        let source = self.text.as_bytes();
        let name_end = start + source[start..].iter().take_while(|byte| is_name_byte(byte)).count();
        if source.get(name_end) != Some(&b'(') {
            return Some(name_end);
        }
        let mut depth = 0;
        let length = source[name_end..].iter().take(MAX_ARGUMENTS_LENGTH).position(|&byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        })?;
        Some(name_end + length + 1)
    }
}

fn find_offset(part: &str, text: &str) -> usize {
    Span::locate(part, text).start as usize
}
