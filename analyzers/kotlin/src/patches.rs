//! Patches valid Kotlin that the grammar rejects.

use crapgate_sdk::syntax::PatchedSource;

pub fn apply_patches(source: &mut PatchedSource) {
    let text = source.text;
    for (offset, word) in source.words() {
        if is_misparsed_identifier(word, &text[offset + word.len()..]) {
            source.overwrite(offset, "_");
        }
    }
    for (original, replacement) in [("?::", " ::"), ("$$\"", "  \"")] {
        for (offset, _) in text.match_indices(original) {
            source.overwrite(offset, replacement);
        }
    }
    for (offset, line) in source.lines() {
        blank_annotations(source, offset);
        patch_when_guard(source, offset, line);
        patch_separators(source, offset, line);
    }
    for (offset, line) in source.lines() {
        join_primary_constructor(source, offset, line);
    }
}

/// Returns true if `word` is a modifier used as an identifier, or an identifier such as `in1` that
/// starts with a keyword. `rest` is the text after `word`.
fn is_misparsed_identifier(word: &str, rest: &str) -> bool {
    let is_value = rest.starts_with(['.', ')', ',', '[', '?', ':']) || rest.starts_with(" = ");
    match word {
        "suspend" => {
            let is_called = rest
                .strip_prefix('(')
                .and_then(|rest| rest.split_once(')'))
                .is_some_and(|(_, after)| !after.starts_with(" ->"));
            is_value || is_called || rest.starts_with(" {")
        }
        "get" | "set" => is_value,
        "open" | "out" | "final" | "abstract" | "sealed" | "inner" | "data" | "value" | "enum"
        | "annotation" | "const" | "inline" | "operator" | "external" | "internal" | "public"
        | "private" | "protected" | "override" | "expect" | "actual" => {
            is_value || rest.starts_with('(')
        }
        _ => ["in", "is", "as", "by", "else"].iter().any(|keyword| {
            word.strip_prefix(keyword)
                .is_some_and(|tail| tail.starts_with(|next: char| !next.is_alphabetic()))
        }),
    }
}

/// Blanks the annotations and context parameters that start a line at `offset`, and a comment after
/// them. An annotation that contains `Generated` is kept, since it excludes code from coverage.
fn blank_annotations(source: &mut PatchedSource, mut offset: usize) {
    let text = source.text;
    let start = offset;
    while text[offset..].starts_with('@') || text[offset..].starts_with("context(") {
        let Some(end) = source.find_annotation_end(offset) else { return };
        if text[offset..end].contains("Generated") || text[end..].starts_with([':', '<']) {
            return;
        }
        source.fill(offset..end, b' ');
        offset = text.len() - text[end..].trim_start_matches(' ').len();
    }
    if offset > start && text[offset..].starts_with("//") {
        source.fill(offset..offset + text[offset..].find('\n').unwrap_or(0), b' ');
    }
}

/// Rewrites `is A if b ->` as `is A ,  b ->`. `choose_comma_rule` counts that comma as the guard.
fn patch_when_guard(source: &mut PatchedSource, offset: usize, line: &str) {
    let Some((conditions, _)) = line.split_once(" ->") else { return };
    let Some((subject, _)) = conditions.split_once(" if ") else { return };
    let last_word = ["is ", "!is ", "in ", "!in "]
        .iter()
        .find_map(|operator| subject.strip_prefix(operator))
        .unwrap_or(subject);
    if subject == "else" {
        source.overwrite(offset, "true , ");
    } else if !last_word.contains([' ', '/', '*', '"']) && !last_word.starts_with("return") {
        source.overwrite(offset + subject.len() + 1, ", ");
    }
}

/// The grammar requires a line break before the `}` of a class, and rejects a `;` before `else`.
fn patch_separators(source: &mut PatchedSource, start: usize, line: &str) {
    let line = line.as_bytes();
    let mut in_string = false;
    for offset in 0..line.len() {
        match &line[offset..] {
            [b'"', ..] if !line[..offset].ends_with(b"\\") => in_string = !in_string,
            _ if in_string => {}
            [b'/', b'/', ..] => return,
            [b' ', b'}', ..] => source.overwrite(start + offset, "\n"),
            rest if is_semicolon_before_else(rest) => source.overwrite(start + offset, " "),
            _ => {}
        }
    }
}

/// Excludes `else ->`, which is an arm of a `when` and needs the `;`.
fn is_semicolon_before_else(rest: &[u8]) -> bool {
    rest.starts_with(b"; else") && !rest.starts_with(b"; else ->")
}

/// Removes the line breaks between a class name and a primary constructor that is on a later line.
fn join_primary_constructor(source: &mut PatchedSource, offset: usize, line: &str) {
    if !line.contains("constructor(") {
        return;
    }
    let before = source.bytes()[..offset].trim_ascii_end();
    let end = before.len();
    let previous = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let previous = String::from_utf8_lossy(previous);
    if previous.contains("class ") && !previous.contains(['{', '(', '/', '*']) {
        source.overwrite(end, &" ".repeat(offset - end));
    }
}
