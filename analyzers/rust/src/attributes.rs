//! Finds the attributes that mark code as a test or exclude it from coverage reports.

use std::ops::Range;

use ra_ap_parser::SyntaxKind::*;

use crate::items::find_body;
use crate::tokens::Tokens;

/// The attributes that mark a test, in addition to any whose name ends in `_test`.
const TEST_ATTRIBUTES: [&str; 7] =
    ["test", "bench", "rstest", "test_case", "test_matrix", "proptest", "quickcheck"];

/// The effect of the enclosing attributes on each token, by token index.
pub struct AttributeFlags {
    pub is_test: Vec<bool>,
    pub is_coverage_off: Vec<bool>,
}

impl AttributeFlags {
    pub fn from_tokens(tokens: &Tokens) -> Self {
        let mut is_test = vec![false; tokens.len()];
        let mut is_coverage_off = vec![false; tokens.len()];
        for opener in (0..tokens.len()).filter_map(|index| tokens.match_attribute(index)) {
            if !is_test[opener] && is_test_attribute(tokens, opener + 1) {
                is_test[find_attribute_target(tokens, opener)].fill(true);
            } else if let Some(is_off) = parse_coverage_off(tokens, opener + 1) {
                is_coverage_off[find_attribute_target(tokens, opener)].fill(is_off);
            }
        }
        Self { is_test, is_coverage_off }
    }
}

/// Returns the range of tokens to which the attribute applies whose `[` is at `opener`.
fn find_attribute_target(tokens: &Tokens, opener: usize) -> Range<usize> {
    // An inner attribute applies to the enclosing brackets, or to the whole file.
    if tokens.kind_before(opener) == BANG {
        let last_sibling = tokens.iter_siblings(opener).last();
        let end = last_sibling.map_or(opener, |index| tokens.counterpart(index)) + 1;
        return if end == tokens.len() { 0..end } else { tokens.counterpart(end)..end };
    }
    let mut last = opener;
    for index in tokens.iter_siblings(opener) {
        last = index;
        match tokens.kind(index) {
            FN_KW | IMPL_KW | TRAIT_KW => {
                last = find_body(tokens, index).unwrap_or(index);
                break;
            }
            L_CURLY | SEMICOLON | COMMA => break,
            _ => {}
        }
    }
    opener..tokens.counterpart(last) + 1
}

/// Iterates over the index of each argument's first token in `name(...)`, at `name_index`.
fn iter_arguments(tokens: &Tokens, name_index: usize) -> impl Iterator<Item = usize> {
    let has_arguments = tokens.kind(name_index + 1) == L_PAREN;
    let siblings = has_arguments.then(|| tokens.iter_siblings(name_index + 2));
    siblings
        .into_iter()
        .flatten()
        .filter(|&index| matches!(tokens.kind_before(index), L_PAREN | COMMA))
}

/// Whether the attribute whose path begins at the token `path_start` marks test code.
fn is_test_attribute(tokens: &Tokens, path_start: usize) -> bool {
    if tokens.text(path_start) == "cfg" {
        return iter_arguments(tokens, path_start).any(|index| is_test_only_cfg(tokens, index));
    }
    let path = tokens
        .iter_siblings(path_start)
        .take_while(|&index| matches!(tokens.kind(index), IDENT | COLON));
    let name = path.last().map_or("", |index| tokens.text(index));
    TEST_ATTRIBUTES.contains(&name) || name.ends_with("_test")
}

/// Whether the `cfg` predicate at `predicate_index` can be true only in a test build.
fn is_test_only_cfg(tokens: &Tokens, predicate_index: usize) -> bool {
    let mut operands = iter_arguments(tokens, predicate_index).peekable();
    match tokens.text(predicate_index) {
        "test" => tokens.kind(predicate_index + 1) != EQ,
        "all" => operands.any(|index| is_test_only_cfg(tokens, index)),
        "any" => operands.peek().is_some() && operands.all(|index| is_test_only_cfg(tokens, index)),
        _ => false,
    }
}

/// Returns `Some(true)` if the attribute at `name_index` disables coverage, and `Some(false)` for
/// `coverage(on)`, which overrides an enclosing `coverage(off)`.
fn parse_coverage_off(tokens: &Tokens, name_index: usize) -> Option<bool> {
    match tokens.text(name_index) {
        "coverage" => {
            iter_arguments(tokens, name_index).next().map(|index| tokens.text(index) == "off")
        }
        "no_coverage" => Some(true),
        "cfg_attr" => iter_arguments(tokens, name_index)
            .skip(1)
            .find_map(|index| parse_coverage_off(tokens, index)),
        _ => None,
    }
}
