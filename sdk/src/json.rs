//! A streaming reader for JSON reports. The caller walks the outer objects and arrays, and serde
//! deserializes one inner value at a time.

use std::io::BufRead;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::report::Input;

const TRUNCATED_MESSAGE: &str = "unexpected end of JSON: the file is truncated";

/// Returns true if `head`, the start of a file, opens a JSON object and contains one of `keys` at
/// any depth.
pub fn has_key(head: &str, keys: &[&str]) -> bool {
    head.trim_start().starts_with('{')
        && keys.iter().any(|key| {
            let quoted = format!("\"{key}\"");
            head.split(&quoted).skip(1).any(|after| after.trim_start().starts_with(':'))
        })
}

/// A cursor in a JSON report. Start with [`Reader::read_document`].
pub struct Reader {
    input: Input,
    /// The number of bytes consumed, for error messages.
    offset: u64,
}

impl Reader {
    /// Reads `input`, which must be exactly one object, and calls `visit` with each key. `visit`
    /// must read or skip the key's value.
    pub fn read_document(
        input: Input,
        visit: impl FnMut(&mut Self, String) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut reader = Self { input, offset: 0 };
        reader.read_object(visit)?;
        match reader.peek_byte() {
            None => Ok(()),
            Some(_) => {
                Err(format!("unexpected text after the JSON document at byte {}", reader.offset))
            }
        }
    }

    /// Reads the next value as an object, and calls `visit` with each key. `visit` must read or
    /// skip the key's value.
    pub fn read_object(
        &mut self,
        mut visit: impl FnMut(&mut Self, String) -> Result<(), String>,
    ) -> Result<(), String> {
        self.read_sequence(*b"{}", |reader| {
            let key = reader.read_value()?;
            reader.expect_byte(b':')?;
            visit(reader, key)
        })
    }

    /// Reads the next value as an array, and calls `visit` before each element. `visit` must read
    /// or skip the element.
    pub fn read_array(
        &mut self,
        visit: impl FnMut(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        self.read_sequence(*b"[]", visit)
    }

    fn read_sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut visit: impl FnMut(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        self.expect_byte(open)?;
        let mut is_first = true;
        while self.peek_byte() != Some(close) {
            if !is_first {
                self.expect_byte(b',')?;
            }
            is_first = false;
            visit(self)?;
        }
        self.expect_byte(close)
    }

    /// Deserializes the next value, which is buffered in full.
    pub fn read_value<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        loop {
            let pending = self.input.pending();
            let mut values = serde_json::Deserializer::from_slice(pending).into_iter();
            match values.next() {
                // A value that ends at the end of the buffer may be a number that continues in the
                // next chunk.
                Some(Ok(value)) if values.byte_offset() < pending.len() => {
                    let length = values.byte_offset();
                    self.advance(length);
                    return Ok(value);
                }
                Some(Err(error)) if !error.is_eof() && !is_error_at_end(pending, &error) => {
                    return Err(format!("in the value at byte {}: {error}", self.offset));
                }
                _ if self.input.fetch_more() => {}
                _ => return Err(TRUNCATED_MESSAGE.into()),
            }
        }
    }

    /// Skips the next value, which is buffered in full.
    pub fn skip_value(&mut self) -> Result<(), String> {
        self.read_value::<IgnoredAny>().map(drop)
    }

    /// Skips the next value one member at a time, so that a large object is not buffered in full.
    pub fn skip_value_streaming(&mut self) -> Result<(), String> {
        // Limits the recursion. Deeper objects are buffered.
        const MAX_DEPTH: u32 = 8;
        self.skip_nested(MAX_DEPTH)
    }

    fn skip_nested(&mut self, remaining_depth: u32) -> Result<(), String> {
        if remaining_depth > 0 && self.peek_byte() == Some(b'{') {
            return self.read_object(|reader, _| reader.skip_nested(remaining_depth - 1));
        }
        self.skip_value()
    }

    fn advance(&mut self, count: usize) {
        self.input.consume(count);
        self.offset += count as u64;
    }

    /// Skips whitespace and returns the next byte, or `None` at the end of the input.
    fn peek_byte(&mut self) -> Option<u8> {
        loop {
            match self.input.pending().first().copied() {
                Some(byte) if byte.is_ascii_whitespace() => self.advance(1),
                Some(byte) => return Some(byte),
                None if self.input.fetch_more() => {}
                None => return None,
            }
        }
    }

    fn expect_byte(&mut self, expected: u8) -> Result<(), String> {
        match self.peek_byte() {
            Some(byte) if byte == expected => {
                self.advance(1);
                Ok(())
            }
            Some(_) => Err(format!("expected `{}` at byte {}", expected as char, self.offset)),
            None => Err(TRUNCATED_MESSAGE.into()),
        }
    }
}

/// Returns true if `error` is a syntax error at the last byte of `pending`. serde_json reports
/// that, and not an end of input, for a truncated number or numeric key.
fn is_error_at_end(pending: &[u8], error: &serde_json::Error) -> bool {
    let last_line_start = memchr::memrchr(b'\n', pending).map_or(0, |index| index + 1);
    error.is_syntax()
        && error.column() == pending.len() - last_line_start
        && error.line() == memchr::memchr_iter(b'\n', pending).count() + 1
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::report::create_chunked_input;

    const TEXT: &str = r#" {"skip": {"x": [-1.5e+3, true, null, "é\"\u00e9"]}, "n": 12345 , "in": {"m": -7.25}, "all": [1, 2], "ids": {"10": 3, "205": 4}}"#;

    fn parse_numbers(text: &str, chunk_size: usize) -> Result<Vec<f64>, String> {
        let mut numbers = Vec::new();
        Reader::read_document(create_chunked_input(text, chunk_size), |reader, key| {
            let mut read_number = |reader: &mut Reader| {
                numbers.push(reader.read_value()?);
                Ok(())
            };
            match key.as_str() {
                "skip" => reader.skip_value(),
                "in" => reader.read_object(|reader, _| read_number(reader)),
                "all" => reader.read_array(read_number),
                "ids" => {
                    numbers.extend(reader.read_value::<BTreeMap<u32, f64>>()?.into_values());
                    Ok(())
                }
                _ => read_number(reader),
            }
        })?;
        Ok(numbers)
    }

    #[test]
    fn values_do_not_depend_on_chunk_boundaries() {
        for chunk_size in 1..=TEXT.len() {
            assert_eq!(
                parse_numbers(TEXT, chunk_size),
                Ok(vec![12345.0, -7.25, 1.0, 2.0, 3.0, 4.0]),
                "chunks of {chunk_size}"
            );
        }
    }

    #[test]
    fn every_truncation_is_reported() {
        for (length, _) in TEXT.char_indices() {
            assert_eq!(
                parse_numbers(&TEXT[..length], 7),
                Err(TRUNCATED_MESSAGE.into()),
                "{length} bytes"
            );
        }
    }

    #[test]
    fn a_second_document_is_rejected() {
        assert_eq!(
            parse_numbers("{} {}", 9),
            Err("unexpected text after the JSON document at byte 3".into())
        );
    }
}
