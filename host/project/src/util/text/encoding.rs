//! Converts bytes and paths to text, and handles line endings.

use std::borrow::Cow;
use std::path::Path;

use crapgate_core::paths;

/// Decodes UTF-8, or UTF-16 with a byte order mark. An invalid byte becomes U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text of a source file, the same whichever encoding and line endings it was saved with.
pub struct DecodedSource {
    /// Every line ends in LF.
    pub text: String,
    /// Some languages end a line at a lone CR, and some do not. For a file that has both lone CRs
    /// and other line endings, this is the text with each lone CR replaced by a space.
    pub(crate) text_with_cr_as_space: Option<String>,
    /// Whether any byte was invalid, and was replaced by U+FFFD.
    pub has_invalid_bytes: bool,
}

impl DecodedSource {
    pub fn new(bytes: &[u8]) -> Self {
        let (text, _, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            return Self {
                text: text.into_owned(),
                text_with_cr_as_space: None,
                has_invalid_bytes,
            };
        }
        let text = text.replace("\r\n", "\n");
        let is_mixed = text.contains('\r') && text.contains('\n');
        Self {
            text_with_cr_as_space: is_mixed.then(|| text.replace('\r', " ")),
            text: text.replace('\r', "\n"),
            has_invalid_bytes,
        }
    }

    pub fn has_mixed_line_endings(&self) -> bool {
        self.text_with_cr_as_space.is_some()
    }

    /// Fails, naming the line, if a line that is not a `#` comment had an invalid byte. In crapgate's
    /// own formats, replacing it would silently change a path, a name or a command.
    pub fn require_valid_lines(&self) -> Result<(), String> {
        if !self.has_invalid_bytes {
            return Ok(());
        }
        let is_invalid = |line: &str| {
            !line.trim_start().starts_with('#') && line.contains(char::REPLACEMENT_CHARACTER)
        };
        match self.text.lines().position(is_invalid) {
            Some(index) => {
                Err(format!("line {}: invalid UTF-8; save the file as UTF-8", index + 1))
            }
            None => Ok(()),
        }
    }
}

/// The [`DecodedSource::text`] of `bytes`.
pub fn decode_source(bytes: &[u8]) -> String {
    DecodedSource::new(bytes).text
}

/// Returns `content`, a blank line and `text`, using the line endings of `content`.
pub fn append_paragraph(content: &[u8], text: &str) -> Vec<u8> {
    let separator = match content.last() {
        None => "",
        Some(b'\n') => "\n",
        Some(_) => "\n\n",
    };
    let line_ending = if memchr::memmem::find(content, b"\r\n").is_some() { "\r\n" } else { "\n" };
    [content, format!("{separator}{text}").replace('\n', line_ending).as_bytes()].concat()
}

pub fn to_normalized_path(path: &Path) -> String {
    paths::normalize(&path.to_string_lossy())
}

/// Decodes `name` as UTF-8, escaping each invalid byte as `\xNN`.
pub(crate) fn escape_invalid_utf8(name: &[u8]) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            text += &format!("\\x{byte:02x}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodings_and_uniform_line_endings_decode_to_same_text() {
        for bytes in [&b"a\nb"[..], b"a\r\nb", b"a\rb", b"\xef\xbb\xbfa\nb", b"\xff\xfea\0\n\0b\0"]
        {
            let source = DecodedSource::new(bytes);
            assert_eq!(source.text, "a\nb");
            assert!(!source.has_mixed_line_endings() && !source.has_invalid_bytes);
        }
    }

    #[test]
    fn mixed_line_endings_have_two_decodings() {
        let source = DecodedSource::new(b"a\rb\r\nc");
        assert_eq!(source.text, "a\nb\nc");
        assert_eq!(source.text_with_cr_as_space.unwrap(), "a b\nc");
    }

    #[test]
    fn invalid_byte_is_error_outside_comment_lines() {
        assert!(DecodedSource::new(b" # \xe9\na").require_valid_lines().is_ok());
        assert!(DecodedSource::new("\u{fffd}".as_bytes()).require_valid_lines().is_ok());
        let reason = DecodedSource::new(b"# \xe9\na\xe9").require_valid_lines().unwrap_err();
        assert!(reason.starts_with("line 2:"), "{reason}");
    }

    #[test]
    fn paragraph_uses_existing_line_endings() {
        assert_eq!(append_paragraph(b"", "b\n"), b"b\n");
        assert_eq!(append_paragraph(b"a", "b\n"), b"a\n\nb\n");
        assert_eq!(append_paragraph(b"a\r\n", "b\n"), b"a\r\n\r\nb\r\n");
    }

    #[test]
    fn invalid_bytes_in_name_are_escaped() {
        assert_eq!(escape_invalid_utf8(b"caf\xe9.py"), r"caf\xe9.py");
    }
}
