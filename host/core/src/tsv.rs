//! The row encoding of every TSV file.
//!
//! A plain row is its fields with tabs between them. A row that would not round-trip that way is
//! *encoded*: written as a marker, a tab and a JSON array of strings.

use std::borrow::Cow;
use std::fmt::Write;

/// The marker of an encoded row. crapkit's parser recognizes the same one.
const ENCODED_ROW_MARKER: &str = "@crapkit-record-v1";
/// The prefix that is reserved for every version of the marker.
const MARKER_PREFIX: &str = "@crapkit-record-";

/// Appends one row to `output`. It is encoded if it would be parsed as a comment or as an encoded
/// row, or if a field contains a control character or a line separator, or is enclosed in quotes.
pub fn push_row(output: &mut String, fields: &[&str]) {
    let has_reserved_prefix = fields
        .first()
        .is_some_and(|field| field.starts_with('#') || field.starts_with(MARKER_PREFIX));
    if has_reserved_prefix || fields.iter().any(|field| needs_encoding(field)) {
        push_encoded_row(output, fields);
        return;
    }
    for (index, field) in fields.iter().enumerate() {
        if index > 0 {
            output.push('\t');
        }
        output.push_str(field);
    }
    output.push('\n');
}

fn needs_encoding(field: &str) -> bool {
    field.contains(|character: char| {
        character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
    }) || unquote_field(field) != field
}

/// Appends one encoded row to `output`. It is pure ASCII, and round-trips for any `fields`.
pub(crate) fn push_encoded_row(output: &mut String, fields: &[&str]) {
    output.push_str(ENCODED_ROW_MARKER);
    output.push('\t');
    let json = serde_json::to_string(fields).expect("strings serialize");
    for character in json.chars() {
        if character < '\u{7f}' {
            output.push(character);
        } else {
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(output, "\\u{unit:04x}").expect("writing to a String cannot fail");
            }
        }
    }
    output.push('\n');
}

pub(crate) fn is_encoded_row(line: &str) -> bool {
    line.strip_prefix(ENCODED_ROW_MARKER).is_some_and(|rest| rest.starts_with('\t'))
}

/// Returns the fields of a plain or an encoded row. There is always at least one.
pub fn split_row(line: &str) -> Result<Vec<Cow<'_, str>>, String> {
    if line.starts_with(MARKER_PREFIX)
        && let Some((marker, json)) = line.split_once('\t')
    {
        return parse_encoded_row(marker, json);
    }
    let mut fields = Vec::new();
    let mut field_start = 0;
    for field_end in memchr::memchr_iter(b'\t', line.as_bytes()).chain([line.len()]) {
        fields.push(unquote_field(&line[field_start..field_end]));
        field_start = field_end + 1;
    }
    Ok(fields)
}

fn parse_encoded_row<'a>(marker: &str, json: &str) -> Result<Vec<Cow<'a, str>>, String> {
    if marker != ENCODED_ROW_MARKER {
        return Err(format!(
            "the row encoding {marker} is not supported (expected {ENCODED_ROW_MARKER}); \
             upgrade crapgate"
        ));
    }
    match serde_json::from_str::<Vec<Cow<str>>>(json) {
        Ok(fields) if !fields.is_empty() => Ok(fields),
        _ => Err(format!("{marker} must be followed by a non-empty JSON array of strings")),
    }
}

/// Removes the quotes that a spreadsheet puts around a cell that contains a comma or a quote.
fn unquote_field(field: &str) -> Cow<'_, str> {
    match field.strip_circumfix('"', '"') {
        Some(content) => content.replace("\"\"", "\"").into(),
        None => field.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_row(fields: &[&str]) -> String {
        let mut output = String::new();
        push_row(&mut output, fields);
        output
    }

    #[test]
    fn any_row_round_trips() {
        let mut random = fastrand::Rng::with_seed(6);
        let fragments =
            ["a", "#", "\t", "\n", "\r", "\"", "\\", "é", "\u{2028}", ENCODED_ROW_MARKER];
        for _ in 0..2000 {
            let fields: [String; 3] = std::array::from_fn(|_| {
                (0..2).map(|_| fragments[random.usize(..fragments.len())]).collect()
            });
            let line = format_row(&fields.each_ref().map(String::as_str));
            assert_eq!(split_row(line.strip_suffix('\n').unwrap()).unwrap(), fields);
        }
    }

    #[test]
    fn encoded_row_with_no_field_is_an_error() {
        assert!(split_row(&format!("{ENCODED_ROW_MARKER}\t[]")).is_err());
    }

    #[test]
    fn row_is_encoded_only_if_necessary() {
        assert_eq!(format_row(&["é\\", "#b"]), "é\\\t#b\n");
        assert_eq!(format_row(&["#a.py", "f()"]), "@crapkit-record-v1\t[\"#a.py\",\"f()\"]\n");
        assert_eq!(
            format_row(&["a\tb", "🦀"]),
            "@crapkit-record-v1\t[\"a\\tb\",\"\\ud83e\\udd80\"]\n"
        );
    }
}
