//! Classifies a name in a declaration's header by its text and by the adjacent tokens.

use std::ops::Range;

use crapgate_braces::{Kind, OPEN_BRACE, OPEN_PAREN, SEMICOLON, Tokens};

/// Whether `word` has no lowercase letter, which by convention makes it a macro.
pub fn is_macro_name(word: &str) -> bool {
    !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Whether `word` may be a qualifier or an attribute macro. After a parameter list, such a word
/// belongs to the same function and does not start another declaration.
pub fn may_be_qualifier(word: &str) -> bool {
    is_macro_name(word)
        || word.starts_with('_')
        || matches!(
            word,
            "const" | "volatile" | "noexcept" | "override" | "final" | "try" | "mutable"
        )
}

/// Whether `word` is a keyword that may take parentheses but never names a function.
pub fn is_specifier(word: &str) -> bool {
    matches!(
        word,
        "__attribute__"
            | "__attribute"
            | "__declspec"
            | "alignas"
            | "_Alignas"
            | "decltype"
            | "typeof"
            | "__typeof"
            | "__typeof__"
            | "noexcept"
            | "throw"
            | "explicit"
            | "asm"
            | "__asm"
            | "__asm__"
            | "_Pragma"
            | "__pragma"
            | "_Atomic"
            | "sizeof"
    )
}

/// Returns the index of the `~` before `name` if it is a destructor's name, and otherwise `name`.
pub fn find_name_start(tokens: &Tokens, name: usize) -> usize {
    if tokens.kind(name - 1) == Kind::Punct(b'~') { name - 1 } else { name }
}

/// Finds the name of a function that returns a function pointer: `name` in
/// `void (*name(int a))(int)`. `range` is the contents of the first parentheses.
pub fn find_nested_declarator_name(tokens: &Tokens, range: Range<usize>) -> Option<usize> {
    let mut indices = tokens.iter_top_level(range);
    indices.find(|&index| matches!(tokens.kind(index), Kind::Punct(b'*' | b'&' | b'^')))?;
    indices.find(|&index| tokens.kind(index) == Kind::Word && tokens.kind(index + 1) == OPEN_PAREN)
}

/// If the token at `keyword` is `operator`, returns the index of that operator's parameter list.
pub fn find_operator_parameters(tokens: &Tokens, keyword: usize) -> Option<usize> {
    const MAX_NAME_TOKENS: usize = 32;
    if tokens.text(keyword) != "operator" {
        return None;
    }
    // In `operator()(int a)`, the first parentheses are part of the name.
    if tokens.kind(keyword + 1) == OPEN_PAREN {
        let is_call_operator =
            tokens.inner_range(keyword + 1).is_empty() && tokens.kind(keyword + 3) == OPEN_PAREN;
        return is_call_operator.then_some(keyword + 3);
    }
    for index in tokens.iter_top_level(keyword + 1..keyword + MAX_NAME_TOKENS) {
        match tokens.kind(index) {
            OPEN_PAREN => return Some(index),
            SEMICOLON | OPEN_BRACE | Kind::Close(_) => break,
            _ => {}
        }
    }
    None
}
