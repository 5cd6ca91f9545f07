//! Converts between a [`Ratchet`] and the bytes of its file.

use std::io;
use std::path::Path;

use crapgate_core::ratchet::Ratchet;
use crapgate_project::error::{Error, Result};
use crapgate_project::util::fs::replace_file;
use crapgate_project::util::text::{DecodedSource, decode_source, decode_text};

/// `name` identifies the file in an error message.
pub fn parse_ratchet(name: &str, bytes: &[u8]) -> Result<Ratchet> {
    let create_error = |reason| Error::config(format!("{name}, {reason}"));
    let source = DecodedSource::new(bytes);
    source.require_valid_lines().map_err(create_error)?;
    Ratchet::parse(&source.text).map_err(create_error)
}

/// Parses a version from an earlier commit. The user cannot repair that version, so an invalid byte
/// becomes U+FFFD, and a file that does not parse gives `None`.
pub(super) fn parse_historical_ratchet(bytes: &[u8]) -> Option<Ratchet> {
    Ratchet::parse(&decode_source(bytes)).ok()
}

/// Keeps the line endings of `old_bytes`, so that a diff shows only the rows that changed.
pub(super) fn encode_ratchet(ratchet: &Ratchet, old_bytes: Option<&[u8]>) -> Vec<u8> {
    let uses_crlf = old_bytes.is_some_and(|bytes| decode_text(bytes).contains("\r\n"));
    let text = ratchet.to_text();
    if uses_crlf { text.replace('\n', "\r\n").into_bytes() } else { text.into_bytes() }
}

/// Replaces the file at `path` atomically, with the line endings of `old_bytes`.
pub fn write_ratchet(path: &Path, ratchet: &Ratchet, old_bytes: Option<&[u8]>) -> io::Result<()> {
    replace_file(path, &encode_ratchet(ratchet, old_bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_keeps_the_old_line_endings() {
        let ratchet = Ratchet::default();
        assert!(encode_ratchet(&ratchet, Some(b"row\r\n")).ends_with(b"\r\n"));
        assert!(!encode_ratchet(&ratchet, Some(b"row\n")).contains(&b'\r'));
        assert!(!encode_ratchet(&ratchet, None).contains(&b'\r'));
    }
}
