//! Computes the features of a function: the hashes of its runs of consecutive tokens.
//!
//! One approximate lexer serves every language, since an analyzer need not export its tokens. It
//! misreads both versions of a function alike, so an error has little effect on their similarity.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// In percent. docs/ratchet.md gives the rate of false matches at this value.
pub(crate) const MIN_FUNCTION_SIMILARITY: usize = 65;
const SHINGLE_LENGTH: usize = 4;

/// The opening and the closing delimiter of each kind of comment or docstring.
const COMMENTS: [(&str, &str); 5] =
    [("//", "\n"), ("# ", "\n"), ("-- ", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\"")];

/// Returns the shingles of a function, sorted and with no duplicate. `body_parts` is its
/// body around its nested functions.
///
/// The function's name, its parameters and its local variables all count as one token, so renaming
/// them changes nothing. Other names and literals are kept: they tell apart unrelated functions
/// that have the same structure.
pub(crate) fn list_shingles(name: &str, parameters: &str, body_parts: &[&str]) -> Vec<u64> {
    let tokens: Vec<&str> = body_parts.iter().flat_map(|part| split_tokens(part)).collect();
    let mut variables: FxHashSet<&str> = split_tokens(parameters).into_iter().collect();
    variables.extend((0..tokens.len()).filter_map(|index| find_variable(&tokens, index)));
    variables
        .retain(|token| token.starts_with(|first: char| first.is_alphabetic() || first == '_'));
    let mut normalized = Vec::with_capacity(tokens.len());
    for (index, &token) in tokens.iter().enumerate() {
        let is_variable = variables.contains(token) && !is_member_or_string(&tokens[..index]);
        normalized.push(if is_variable || token == name { "" } else { token });
    }
    let mut shingles: Vec<u64> =
        normalized.windows(SHINGLE_LENGTH).map(|window| FxBuildHasher.hash_one(window)).collect();
    shingles.sort_unstable();
    shingles.dedup();
    shingles
}

/// Returns the token at `index` if it is declared or assigned there.
fn find_variable<'a>(tokens: &[&'a str], index: usize) -> Option<&'a str> {
    let (before, after) = (&tokens[..index], &tokens[index + 1..]);
    let is_declared = matches!(
        (before, after),
        ([.., "let" | "mut" | "var" | "val" | "const" | "local" | "as" | "for"], _)
            | ([.., "for", _, ","], _)
            | ([.., "for", "(", _], [":", ..])
    );
    let is_assigned = match after {
        ["=", "=", ..] | [",", _, "=", "=", ..] => false,
        ["=", ..] | [":", "=", ..] | [",", _, "=", ..] | [",", _, ":", "=", ..] => true,
        _ => false,
    };
    ((is_declared || is_assigned) && !is_member_or_string(before)).then_some(tokens[index])
}

fn is_member_or_string(preceding_tokens: &[&str]) -> bool {
    matches!(preceding_tokens, [.., "." | "\""] | [.., "-", ">"] | [.., ":", ":"])
}

/// A token is a word or one other character. Comments are omitted, and `'` is returned as `"`.
fn split_tokens(text: &str) -> Vec<&str> {
    let is_word_character = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if is_word_character(first) {
            length = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
        } else if let Some((open, close)) = COMMENTS.iter().find(|(open, _)| rest.starts_with(open))
        {
            // An unclosed delimiter may be part of a string, so only its line is skipped.
            let comment = &rest[open.len()..];
            let parts = comment.split_once(close).or_else(|| comment.split_once('\n'));
            rest = parts.map_or("", |(_, after)| after.trim_start());
            continue;
        }
        tokens.push(if first == '\'' { "\"" } else { &rest[..length] });
        rest = rest[length..].trim_start();
    }
    tokens
}
