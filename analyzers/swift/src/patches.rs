//! Patches valid Swift that the grammar rejects.

use crapgate_sdk::syntax::PatchedSource;

pub fn apply_patches(source: &mut PatchedSource) {
    let text = source.text;
    for (offset, _) in text.match_indices("()") {
        patch_empty_tuple(source, offset);
    }
    for (offset, word) in source.words() {
        blank_modifier(source, offset, word);
    }
    for (offset, line) in source.lines() {
        // Every branch of an `#if` is syntactically complete, so they can be parsed in sequence.
        if ["#if", "#else", "#endif", "#error", "#warning"]
            .iter()
            .any(|word| line.starts_with(word))
        {
            source.fill(offset..offset + line.len(), b' ');
        } else {
            patch_regex_literal(source, offset, line);
        }
    }
}

/// Replaces the `()` at `offset` with an identifier if it is a value, and otherwise blanks it if
/// `:` follows.
fn patch_empty_tuple(source: &mut PatchedSource, offset: usize) {
    let before = source.text[..offset].trim_end_matches(' ');
    let after = &source.text[offset + 2..];
    let is_parameters = ["->", "async", "throws", "in"]
        .iter()
        .any(|word| after.trim_start_matches(' ').starts_with(word));
    let is_value = before.ends_with(['(', '[', ',', ':', '{', '\n'])
        || [" =", "return", " in"].iter().any(|word| before.ends_with(word));
    if is_value && !is_parameters {
        source.overwrite(offset, "v ");
    } else if after.starts_with(':') {
        source.overwrite(offset, "  ");
    }
}

/// Blanks `word` and its arguments if it is an attribute or a modifier that the grammar rejects.
/// Those never contain a decision.
fn blank_modifier(source: &mut PatchedSource, offset: usize, word: &str) {
    let before = &source.text[..offset];
    let after = &source.text[offset + word.len()..];
    let start = match word {
        _ if is_rejected_attribute(before, word) => offset - 1,
        "nonisolated" if after.starts_with('(') => offset,
        "throws" if after.starts_with('(') => offset + word.len(),
        "sending" | "borrowing" | "consuming" | "unsafe" if modifies_next_word(before, after) => {
            offset
        }
        _ => return,
    };
    if let Some(end) = source.find_annotation_end(start) {
        source.fill(start..end, b' ');
    }
}

fn is_rejected_attribute(before: &str, word: &str) -> bool {
    before.ends_with('@') && (word.starts_with('_') || word == "convention")
}

/// Returns true if the word between `before` and `after` is a modifier, and false if it is an
/// identifier.
fn modifies_next_word(before: &str, after: &str) -> bool {
    let next = after.strip_prefix(' ').unwrap_or_default();
    next.starts_with(char::is_alphabetic)
        && !before.ends_with('.')
        && !next.starts_with("in ")
        && !next.starts_with("else")
}

/// Replaces a `/.../` literal with an identifier, if it is the whole `line` or an assigned value.
fn patch_regex_literal(source: &mut PatchedSource, offset: usize, line: &str) {
    let start = line.find("= /").map_or(0, |index| index + 2);
    let pattern = line[start..].strip_circumfix('/', '/');
    if pattern.is_some_and(|pattern| !pattern.is_empty() && !pattern.starts_with(['/', '*', ' '])) {
        source.fill(offset + start..offset + line.len(), b'r');
    }
}
