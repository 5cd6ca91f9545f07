//! Edits a file's bytes at offsets into its decoded text, and preserves its encoding, its line
//! endings and every other byte.
//!
//! The decoded text is the result of [`decode_source`](crapgate_project::util::text::decode_source):
//! UTF-8, with no byte order mark, and with one byte for each line ending.

use std::iter::Peekable;

use crapgate_core::syntax::Span;
use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// Decoded characters, each with the number of bytes that encode it in the file.
type Characters<'a> = Box<dyn Iterator<Item = (char, usize)> + 'a>;

/// Converts increasing offsets in the decoded text to offsets in the file's bytes.
struct OffsetCursor<'a> {
    characters: Peekable<Characters<'a>>,
    text_offset: usize,
    byte_offset: usize,
}

impl OffsetCursor<'_> {
    /// Returns the byte offset of `text_offset`. Returns `None` if `text_offset` is before the
    /// cursor, inside a character or beyond the end of the text.
    fn advance_to(&mut self, text_offset: u32) -> Option<usize> {
        let text_offset = text_offset as usize;
        while self.text_offset < text_offset {
            let (character, byte_count) = self.characters.next()?;
            self.text_offset += character.len_utf8();
            self.byte_offset += byte_count;
            if character == '\r'
                && let Some((_, byte_count)) = self.characters.next_if(|&(next, _)| next == '\n')
            {
                self.byte_offset += byte_count;
            }
        }
        (self.text_offset == text_offset).then_some(self.byte_offset)
    }
}

/// Replaces each span of `edits` with its text. The spans must be sorted. A span that overlaps the
/// previous one is skipped.
pub fn splice_bytes<'a>(
    bytes: &[u8],
    edits: impl IntoIterator<Item = (&'a Span, &'a str)>,
) -> Vec<u8> {
    let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let mut cursor = OffsetCursor {
        characters: decode_characters(&bytes[bom_length..], encoding).peekable(),
        text_offset: 0,
        byte_offset: bom_length,
    };
    let mut output = Vec::with_capacity(bytes.len());
    let mut unedited_start = 0;
    for (span, replacement) in edits {
        if let Some(start) = cursor.advance_to(span.start)
            && let Some(end) = cursor.advance_to(span.end)
        {
            output.extend(&bytes[unedited_start..start]);
            output.extend(encode_text(replacement, encoding));
            unedited_start = end;
        }
    }
    output.extend(&bytes[unedited_start..]);
    output
}

/// Each invalid sequence in `bytes` decodes to one replacement character.
fn decode_characters<'a>(bytes: &'a [u8], encoding: &Encoding) -> Characters<'a> {
    if encoding == UTF_8 {
        return Box::new(bytes.utf8_chunks().flat_map(|chunk| {
            let invalid_length = chunk.invalid().len();
            let invalid =
                (invalid_length > 0).then_some((char::REPLACEMENT_CHARACTER, invalid_length));
            chunk.valid().chars().map(|character| (character, character.len_utf8())).chain(invalid)
        }));
    }
    let decode_unit = if encoding == UTF_16BE { u16::from_be_bytes } else { u16::from_le_bytes };
    let units = bytes.as_chunks().0.iter().copied().map(decode_unit);
    Box::new(char::decode_utf16(units).map(|result| {
        let character = result.unwrap_or(char::REPLACEMENT_CHARACTER);
        (character, 2 * character.len_utf16())
    }))
}

fn encode_text(text: &str, encoding: &Encoding) -> Vec<u8> {
    if encoding == UTF_8 {
        return text.into();
    }
    let encode_unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    text.encode_utf16().flat_map(encode_unit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace_span(bytes: &[u8], span: Span, replacement: &str) -> Vec<u8> {
        splice_bytes(bytes, [(&span, replacement)])
    }

    #[test]
    fn replaces_several_spans() {
        assert_eq!(splice_bytes(b"a<b&&c", [(&(1..2), "<="), (&(3..5), "")]), b"a<=bc");
    }

    #[test]
    fn skips_an_overlapping_span() {
        let edits = [(&(0..3), "X"), (&(2..4), "Y"), (&(4..5), "Z")];
        assert_eq!(splice_bytes(b"abcde", edits), b"XdZ");
    }

    #[test]
    fn skips_a_span_inside_a_character_or_beyond_the_end() {
        assert_eq!(replace_span("é+".as_bytes(), 1..2, "-"), "é+".as_bytes());
        assert_eq!(replace_span(b"ab", 1..3, "-"), b"ab");
    }

    #[test]
    fn preserves_crlf_line_endings() {
        assert_eq!(replace_span(b"a\r\nb\r\n+c\r\n", 4..5, "-"), b"a\r\nb\r\n-c\r\n");
    }

    #[test]
    fn preserves_the_utf8_byte_order_mark() {
        assert_eq!(replace_span(b"\xEF\xBB\xBFa+b", 1..2, "-"), b"\xEF\xBB\xBFa-b");
    }

    #[test]
    fn preserves_invalid_bytes() {
        // The invalid byte decodes to U+FFFD, which is three bytes long.
        assert_eq!(replace_span(b"\xE9+b", 3..4, "-"), b"\xE9-b");
    }

    #[test]
    fn encodes_the_replacement_as_utf16() {
        assert_eq!(replace_span(b"\xFF\xFEa\0<\0", 1..2, "<="), b"\xFF\xFEa\0<\0=\0");
        assert_eq!(replace_span(b"\xFE\xFF\0a\0<", 1..2, "<="), b"\xFE\xFF\0a\0<\0=");
    }

    #[test]
    fn counts_a_surrogate_pair_as_one_character() {
        assert_eq!(
            replace_span(b"\xFE\xFF\xD8\x3D\xDE\x00\0+", 4..5, "-"),
            b"\xFE\xFF\xD8\x3D\xDE\x00\0-"
        );
    }
}
