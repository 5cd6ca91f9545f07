//! Parses the fields of a report's records: hit counts, line numbers and keys.

/// Parses hit counts, and tracks whether any was negative or had wrapped around.
#[derive(Default)]
pub struct Hits {
    has_wrapped: bool,
}

impl Hits {
    /// Parses `text` as an integer or floating-point count. See [`Self::convert_count`] for its
    /// range.
    #[inline]
    pub fn parse(&mut self, text: &str) -> Result<u64, String> {
        match parse_small_number(text) {
            Some(count) => Ok(count.into()),
            None => match text.trim().parse::<f64>() {
                Ok(count) if !count.is_nan() => Ok(self.convert_count(count)),
                _ => Err(format!("`{text}` is not a count")),
            },
        }
    }

    /// Rounds `number` up to an integer. A value outside `0..2^63` is treated as a wrapped counter,
    /// and becomes 0.
    pub fn convert_count(&mut self, number: f64) -> u64 {
        if (0.0..2f64.powi(63)).contains(&number) {
            number.ceil() as u64
        } else {
            self.has_wrapped = true;
            0
        }
    }

    /// Returns a warning if any count was out of range.
    pub fn warning(&self) -> Option<String> {
        self.has_wrapped.then(|| "negative or wrapped hit counts were read as 0".into())
    }
}

/// Parses `text` if it is one to nine ASCII digits. This is the fast path: nearly every number in a
/// report has that form, and number parsing dominates the run time.
#[inline]
pub fn parse_small_number(text: &str) -> Option<u32> {
    if !(1..=9).contains(&text.len()) {
        return None;
    }
    let mut number = 0;
    for byte in text.bytes() {
        if !byte.is_ascii_digit() {
            return None;
        }
        number = number * 10 + u32::from(byte - b'0');
    }
    Some(number)
}

/// Parses `text` as a line number. A number below 1 becomes 0, and the host discards items on line
/// 0.
#[inline]
pub fn parse_line_number(text: &str) -> Result<u32, String> {
    if let Some(number) = parse_small_number(text) {
        return Ok(number);
    }
    let number: i64 =
        text.trim_ascii().parse().map_err(|_| format!("`{text}` is not a line number"))?;
    Ok(number.clamp(0, u32::MAX.into()) as u32)
}

/// Hashes `parts` into a key for an outcome or a statement. The result is the same in every run.
pub fn hash_key(parts: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
    parts.into_iter().fold(1, |key: u64, part| {
        (key.rotate_left(29) ^ part.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

/// Splits `text` at the first `separator`, an ASCII byte. On short fields it is faster than
/// `str::split_once`, whose setup costs more than the scan.
#[inline]
pub fn split_at_first(text: &str, separator: u8) -> Option<(&str, &str)> {
    let index = text.bytes().position(|byte| byte == separator)?;
    Some((text.get(..index)?, text.get(index + 1..)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_counts_are_kept_and_wrapped_ones_are_zero() {
        let mut hits = Hits::default();
        assert_eq!(hits.parse("5000000000"), Ok(5_000_000_000));
        assert_eq!(hits.parse("1.5e3"), Ok(1500));
        assert_eq!(hits.warning(), None);
        assert_eq!(hits.parse("-3"), Ok(0));
        assert_eq!(hits.parse("18446744073709551615"), Ok(0));
        assert!(hits.warning().is_some());
        assert!(hits.parse("many").is_err());
    }
}
