//! Parses the headers of functions, impls, traits and modules. It works on tokens, not on the tree,
//! so that it also applies to macro arguments, which need not follow Rust's grammar.
//!
//! A `keyword` parameter is the token index of the item's `fn`, `impl`, `trait` or `mod`.

use crapgate_sdk::count::{Reach, reach_if};
use ra_ap_parser::SyntaxKind::*;

use crate::tokens::Tokens;

/// The attributes that are known to add no caller to a function.
const NON_REGISTERING_ATTRIBUTES: [&str; 9] =
    ["inline", "cold", "must_use", "cfg", "doc", "allow", "expect", "deprecated", "track_caller"];

/// The token indexes of a `fn` that has a body.
pub struct Function {
    pub keyword: usize,
    pub parameters_opener: usize,
    pub body_opener: usize,
}

impl Function {
    /// Returns `None` for a function type, and for a declaration without a body.
    pub fn from_keyword(tokens: &Tokens, keyword: usize) -> Option<Self> {
        let parameters_opener = find_parameter_list(tokens, keyword)?;
        let body_opener = find_body(tokens, parameters_opener)?;
        Some(Self { keyword, parameters_opener, body_opener })
    }

    pub fn format_name(&self, tokens: &Tokens) -> String {
        let name_range = self.keyword + 1..find_name_end(tokens, self.keyword).unwrap_or(0);
        name_range.map(|index| strip_raw_prefix(tokens.text(index))).collect()
    }

    /// Returns the index of the first modifier, such as `pub`, or of `fn` if there is none.
    pub fn find_first_token(&self, tokens: &Tokens) -> usize {
        let mut first = self.keyword;
        while let Some(previous) = first.checked_sub(1) {
            let opener = tokens.counterpart(previous);
            first = match tokens.kind(previous) {
                PUB_KW | CONST_KW | ASYNC_KW | UNSAFE_KW | EXTERN_KW | GEN_KW => previous,
                IDENT if tokens.text(previous) == "default" => previous,
                STRING if tokens.kind_before(previous) == EXTERN_KW => previous,
                R_PAREN if tokens.kind_before(opener) == PUB_KW => opener,
                _ => break,
            };
        }
        first
    }

    pub fn compute_reach(&self, tokens: &Tokens) -> Reach {
        let first = self.find_first_token(tokens);
        let is_decorated = tokens
            .iter_preceding_attributes(first)
            .any(|opener| !NON_REGISTERING_ATTRIBUTES.contains(&tokens.text(opener + 1)));
        reach_if([
            (Reach::EXPORTED, tokens.kind(first) == PUB_KW && tokens.kind(first + 1) != L_PAREN),
            (Reach::DECORATED, is_decorated),
            (Reach::ENTRY_POINT, tokens.text(self.keyword + 1) == "main"),
        ])
    }

    pub fn count_parameters(&self, tokens: &Tokens) -> usize {
        let first = self.parameters_opener + 1;
        iter_outside_generics(tokens, first)
            .filter(|&index| index == first || tokens.kind_before(index) == COMMA)
            // In a macro transcriber, the `*` of `$(...),*` follows a comma but is no parameter.
            .filter(|&index| !matches!(tokens.kind(index), STAR | PLUS))
            .count()
    }
}

/// Removes the `r#` of a raw identifier.
pub fn strip_raw_prefix(name: &str) -> &str {
    name.trim_prefix("r#")
}

/// Returns the index after a function's name. In a macro transcriber the name may be `$name`, or
/// the `paste` crate's `[<prefix $name>]`.
fn find_name_end(tokens: &Tokens, keyword: usize) -> Option<usize> {
    match (tokens.kind(keyword + 1), tokens.kind(keyword + 2)) {
        (IDENT, _) => Some(keyword + 2),
        (DOLLAR, IDENT) => Some(keyword + 3),
        (L_BRACK, L_ANGLE) => Some(tokens.counterpart(keyword + 1) + 1),
        _ => None,
    }
}

/// Returns the index of the `(` of a function's parameters, or `None` for a function type. Skips
/// metavariables and repetitions, which may expand to generic parameters.
pub fn find_parameter_list(tokens: &Tokens, keyword: usize) -> Option<usize> {
    iter_outside_generics(tokens, find_name_end(tokens, keyword)?)
        .find(|&index| {
            !matches!(tokens.kind(index), DOLLAR | QUESTION | STAR | PLUS)
                && tokens.kind_before(index) != DOLLAR
        })
        .filter(|&index| tokens.kind(index) == L_PAREN)
}

/// Returns the index of the `{` that ends the header that contains the token at `header_index`.
pub fn find_body(tokens: &Tokens, header_index: usize) -> Option<usize> {
    let mut in_where_clause = false;
    for index in iter_outside_generics(tokens, tokens.counterpart(header_index) + 1) {
        match tokens.kind(index) {
            L_CURLY if !tokens.opens_macro_arguments(index) => return Some(index),
            WHERE_KW => in_where_clause = true,
            COMMA if !in_where_clause => break,
            FN_KW if tokens.kind(index + 1) != L_PAREN => break,
            EQ | POUND | PUB_KW | STRUCT_KW | ENUM_KW | MOD_KW | TRAIT_KW => break,
            _ => {}
        }
    }
    None
}

/// Returns the name that qualifies the functions of an `impl`, `trait` or `mod`. For an impl it is
/// the name of the type, or of the trait if the type has no name, such as a tuple.
pub fn format_scope_name(tokens: &Tokens, keyword: usize) -> String {
    let mut name_index = None;
    let mut in_bounds = false;
    for index in iter_outside_generics(tokens, keyword + 1) {
        match tokens.kind(index) {
            IDENT if !in_bounds => name_index = Some(index),
            PLUS => in_bounds = true,
            COLON if tokens.kind(keyword) == TRAIT_KW => break,
            WHERE_KW | L_CURLY => break,
            _ => {}
        }
    }
    let Some(index) = name_index else { return "impl".into() };
    let sigil = if tokens.kind_before(index) == DOLLAR { "$" } else { "" };
    [sigil, strip_raw_prefix(tokens.text(index))].concat()
}

/// Returns the reach that the functions of an `impl`, `trait` or `mod` inherit from it.
pub fn compute_scope_reach(tokens: &Tokens, keyword: usize) -> Reach {
    let is_trait = tokens.kind(keyword) == TRAIT_KW;
    let mut header_kinds = iter_outside_generics(tokens, keyword + 1)
        .map(|index| tokens.kind(index))
        .take_while(|kind| !matches!(kind, WHERE_KW | L_CURLY));
    reach_if([
        (Reach::EXPORTED, is_trait && tokens.kind_before(keyword) == PUB_KW),
        (Reach::OVERRIDING, is_trait || header_kinds.any(|kind| kind == FOR_KW)),
    ])
}

/// Iterates over the siblings from the index `first` to the next `;`, skipping each `<...>`.
fn iter_outside_generics(tokens: &Tokens, first: usize) -> impl Iterator<Item = usize> {
    let mut angle_depth = 0_u32;
    let statement =
        tokens.iter_siblings(first).take_while(|&index| tokens.kind(index) != SEMICOLON);
    statement.filter(move |&index| {
        match tokens.kind(index) {
            L_ANGLE => angle_depth += 1,
            R_ANGLE if angle_depth > 0 && tokens.kind_before(index) != MINUS => angle_depth -= 1,
            _ => return angle_depth == 0,
        }
        false
    })
}
