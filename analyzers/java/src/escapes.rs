//! Detects Unicode escapes that hide code. The Java compiler replaces each `\uXXXX` before it
//! tokenizes, so an escape can end a comment or a string, or be part of a keyword.

use crapgate_sdk::source::Analysis;

/// Returns the UTF-16 code unit and the byte length of the escape at the start of `text`.
fn parse_escape(text: &str) -> Option<(u16, usize)> {
    let digits = text.strip_prefix("\\u")?.trim_start_matches('u');
    let code_unit = u16::from_str_radix(digits.get(..4)?, 16).ok()?;
    Some((code_unit, text.len() - digits.len() + 4))
}

/// Returns `source` with each escape replaced that encodes a backslash, or a character that
/// delimits comments or literals. Returns `None` if there is no such escape.
pub fn unescape_delimiters(source: &str) -> Option<String> {
    let mut unescaped = String::new();
    let mut copied_until = 0;
    // A backslash starts an escape if an even number of backslashes precedes it, or if it directly
    // follows another escape. An escaped backslash counts toward that number.
    let mut previous_end = 0;
    let mut has_odd_backslashes = false;
    let mut previous_is_escape = false;
    for offset in memchr::memchr_iter(b'\\', source.as_bytes()) {
        has_odd_backslashes &= offset == previous_end;
        let can_start_escape = !has_odd_backslashes || previous_is_escape;
        let escape = if can_start_escape { parse_escape(&source[offset..]) } else { None };
        let (code_unit, length) = escape.unwrap_or((b'\\'.into(), 1));
        previous_end = offset + length;
        previous_is_escape = escape.is_some();
        has_odd_backslashes = code_unit == u16::from(b'\\') && !has_odd_backslashes;
        if escape.is_some()
            && let Ok(byte) = u8::try_from(code_unit)
            && matches!(byte, b'\n' | b'\r' | b'*' | b'/' | b'"' | b'\'' | b'\\')
        {
            unescaped += &source[copied_until..offset];
            unescaped.push(if byte == b'\r' { '\n' } else { byte.into() });
            copied_until = previous_end;
        }
    }
    (copied_until > 0).then(|| unescaped + &source[copied_until..])
}

/// Whether the `unescaped` source has different complexities from the `original`, or more problems.
pub fn hides_code(original: &Analysis, unescaped: &Analysis) -> bool {
    let list_complexities = |analysis: &Analysis| -> Vec<_> {
        let metrics = analysis.functions.iter().map(|function| function.metrics);
        metrics.map(|metrics| (metrics.ccn_std, metrics.ccn_mod, metrics.cognitive)).collect()
    };
    list_complexities(unescaped) != list_complexities(original)
        || unescaped.problems.len() > original.problems.len()
}

/// Decodes the escapes in `identifier`, and removes the characters that the compiler may ignore.
/// Returns `None` if an escape is malformed or encodes an ASCII character, which could be
/// punctuation.
pub fn normalize_identifier(identifier: &str) -> Option<String> {
    let mut normalized = String::new();
    let mut remaining = identifier;
    while let Some(first) = remaining.chars().next() {
        let (character, length) = if first == '\\' {
            let (code_unit, length) = parse_escape(remaining)?;
            if code_unit <= 0x7f {
                return None;
            }
            (char::from_u32(code_unit.into()), length)
        } else {
            (Some(first), first.len_utf8())
        };
        if let Some(character) = character
            && (character.is_alphanumeric() || character.is_ascii_graphic())
        {
            normalized.push(character);
        }
        remaining = &remaining[length..];
    }
    Some(normalized)
}
