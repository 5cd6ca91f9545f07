//! Makes untrusted text, such as paths and names from a repository, safe for terminals and CI logs.

use std::borrow::Cow;

/// Escapes the characters in `text` that can move the cursor, reorder a line or start a new line.
/// Also escapes `##[`, which a CI runner reads as a command anywhere in a line.
pub fn escape_control_characters(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) && !text.contains("##[") {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.replace("##[", "##\\[").into()
}

/// True for control characters, Unicode line separators and bidirectional overrides.
fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes each of `lines` and terminates it with a newline. Also escapes a leading `::`, which a
/// CI runner reads as a command.
pub fn join_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for line in lines {
        let line = line.as_ref();
        if line.trim_start().starts_with("::") {
            text += &escape_control_characters(&line.replacen("::", r"\::", 1));
        } else {
            text += &escape_control_characters(line);
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn safe_text_is_borrowed() {
        assert!(matches!(escape_control_characters("src/café.py #[x]"), Cow::Borrowed(_)));
    }

    #[test]
    fn control_and_bidirectional_characters_are_escaped() {
        let escaped = escape_control_characters("a\x1b[2J\r\n\u{202e}\u{2066}é");
        assert_eq!(escaped, r"a\u{1b}[2J\r\n\u{202e}\u{2066}é");
    }

    #[test]
    fn ci_commands_are_escaped() {
        let text = join_lines(["x ##[error]y", "  ::error::y", "a::b"]);
        assert_eq!(text, "x ##\\[error]y\n  \\::error::y\na::b\n");
    }

    #[test]
    fn an_embedded_newline_starts_no_line() {
        assert_eq!(join_lines(["a\n::error::b"]), "a\\n::error::b\n");
    }
}
