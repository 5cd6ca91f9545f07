//! Checks the encoding declaration, a `coding` comment in the first two lines of a file.

/// Prefixes of the normalized names of the encodings in which ASCII bytes decode to themselves.
const ASCII_COMPATIBLE_PREFIXES: [&str; 22] = [
    "ascii", "big5", "cp125", "cp437", "cp85", "cp86", "cp874", "cp9", "euc", "gb", "iso8859",
    "koi8", "l1", "latin", "mac", "shiftjis", "sjis", "tis", "u8", "usascii", "utf8", "windows",
];

/// Returns the encoding that `text` declares, unless it is known to be ASCII-compatible. In an
/// encoding such as UTF-7, bytes that look like a comment can decode to executable code.
pub fn find_unsupported_encoding(text: &str) -> Option<&str> {
    let mut comments = text.lines().take(2).filter(|line| line.trim_start().starts_with('#'));
    let name =
        comments.find_map(|line| line.split("coding").skip(1).find_map(parse_encoding_name))?;
    let normalized = name.to_ascii_lowercase().replace(['-', '_'], "");
    let is_supported =
        ASCII_COMPATIBLE_PREFIXES.iter().any(|prefix| normalized.starts_with(prefix));
    if is_supported { None } else { Some(name) }
}

/// Parses `: name` or `=name` at the start of `suffix`, the text that follows `coding`.
fn parse_encoding_name(suffix: &str) -> Option<&str> {
    let value = suffix.strip_prefix([':', '='])?.trim_start_matches([' ', '\t']);
    let mut names = value
        .split(|character: char| !character.is_ascii_alphanumeric() && !"-_.".contains(character));
    names.next().filter(|name| !name.is_empty())
}
