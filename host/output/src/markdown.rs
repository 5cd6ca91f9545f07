//! Puts untrusted text into Markdown. Only code spans and code blocks are safe from links, HTML,
//! mentions and issue references.

use crapgate_project::util::text::format_count;

use crate::escape::escape_control_characters;

const MAX_CHARACTERS: usize = 300;
const MAX_QUOTED_LINES: usize = 30;

pub fn to_code_span(text: &str) -> String {
    let text = escape_and_truncate(text);
    let fence = build_fence(&text, 1);
    let needs_padding =
        text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// For `text` that crapgate should have written, but that was read from a file. Returns it
/// unchanged if it has only plain words and numbers, and otherwise as a code span.
pub fn to_safe_prose(text: &str) -> String {
    if text.len() <= MAX_CHARACTERS && text.split(' ').all(is_plain_word) {
        text.into()
    } else {
        to_code_span(text)
    }
}

fn is_plain_word(word: &str) -> bool {
    let word = word.trim_end_matches([',', ';', ':', '%', '+']);
    word.chars().all(|character| character.is_ascii_alphabetic() || character == '-')
        || word
            .chars()
            .all(|character| character.is_ascii_digit() || matches!(character, '-' | '.'))
}

/// Returns the lines of a code block inside a block quote. The quote closes the block wherever the
/// comment is truncated, and its prefix stops a CI runner from reading a line as a command.
pub fn to_quoted_code_block(text: &str) -> Vec<String> {
    let mut lines: Vec<String> =
        text.lines().map(|line| escape_and_truncate(&line.replace('\t', "    "))).collect();
    if lines.len() > MAX_QUOTED_LINES {
        let middle = MAX_QUOTED_LINES / 2..lines.len() - MAX_QUOTED_LINES / 2;
        let placeholder = format!("[{} left out]", format_count(middle.len(), "line"));
        lines.splice(middle, [placeholder]);
    }
    let fence = build_fence(&lines.join("\n"), 3);
    [&fence].into_iter().chain(&lines).chain([&fence]).map(|line| format!("> {line}")).collect()
}

/// Escapes each `|` in `cells`, since it ends a cell even inside a code span.
pub fn to_table_row(cells: &[String]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.replace('|', "\\|"))).collect::<String>() + "|"
}

/// Removes the middle of a long `text`, so that one name cannot fill the comment. The end is kept,
/// since it is the most specific part of a path.
fn escape_and_truncate(text: &str) -> String {
    let characters: Vec<char> = escape_control_characters(text).chars().collect();
    if characters.len() <= MAX_CHARACTERS {
        return String::from_iter(characters);
    }
    let start = &characters[..MAX_CHARACTERS / 2];
    let end = &characters[characters.len() - MAX_CHARACTERS / 2..];
    start.iter().chain(&['…']).chain(end).collect()
}

/// Returns at least `min_length` backticks, and more than any sequence of them in `text`.
fn build_fence(text: &str, min_length: usize) -> String {
    let longest_sequence =
        text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(min_length.max(longest_sequence + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_code_span() {
        assert_eq!(to_code_span("a"), "`a`");
        assert_eq!(to_code_span("a``b"), "```a``b```");
        assert_eq!(to_code_span("`a"), "`` `a ``");
        assert_eq!(to_code_span(""), "`  `");
        assert_eq!(to_code_span("a\n\n@user"), r"`a\n\n@user`");
    }

    #[test]
    fn only_plain_words_and_numbers_stay_prose() {
        let plain = "cover lines 3-5, 9: it needs 12.5% coverage";
        assert_eq!(to_safe_prose(plain), plain);
        for text in ["@user", "#12", "example.com", "<b>", "[a](b)", "GH-12", "*a*"] {
            assert_eq!(to_safe_prose(text), format!("`{text}`"));
        }
    }

    #[test]
    fn long_text_keeps_its_start_and_end() {
        let text = format!("{}{}", "a".repeat(200), "é".repeat(200));
        assert_eq!(escape_and_truncate(&text), format!("{}…{}", "a".repeat(150), "é".repeat(150)));
    }

    #[test]
    fn text_cannot_close_its_code_block() {
        assert_eq!(to_quoted_code_block("```\n\tb"), ["> ````", "> ```", ">     b", "> ````"]);
    }

    #[test]
    fn a_long_code_block_omits_its_middle() {
        let text: String = (1..=40).map(|number| format!("{number}\n")).collect();
        assert_eq!(to_quoted_code_block(&text)[15..18], ["> 15", "> [10 lines left out]", "> 26"]);
    }

    #[test]
    fn a_pipe_cannot_end_a_table_cell() {
        assert_eq!(to_table_row(&["`a|b`".into(), "c".into()]), r"| `a\|b` | c |");
    }
}
