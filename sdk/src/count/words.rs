//! Records token classes and the reach of functions for the `lexicon` interface.

use std::collections::HashSet;

use super::{Counter, Reading, Wanted};
use crate::lexicon::{Reach, Token, TokenClass, Vocabulary};
use crate::source::{Function, Span};

#[derive(Default)]
pub(super) struct Records {
    tokens: Vec<Token>,
    /// The reach of each function, by function index. Trailing functions with no flags may be
    /// missing.
    reach: Vec<Reach>,
    exports: HashSet<String>,
    is_keyword: Option<fn(&str) -> bool>,
    has_dollar_interpolation: bool,
}

/// Returns the union of the `flags` whose paired condition is true.
pub fn reach_if<const N: usize>(flags: [(Reach, bool); N]) -> Reach {
    let mut reach = Reach::empty();
    for (flag, condition) in flags {
        if condition {
            reach |= flag;
        }
    }
    reach
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Returns the class of a token that is not a keyword. A name may contain `-`, `:`, `.` and `$`, as
/// the names of shell commands do.
pub fn classify_token(token_text: &str) -> TokenClass {
    let without_sigil = token_text.trim_start_matches(['$', '@']);
    let is_name = without_sigil.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && without_sigil
            .chars()
            .all(|character| is_name_character(character) || "-:.$".contains(character));
    let has_content =
        token_text.contains(|character| is_name_character(character) || "\"'`".contains(character));
    let is_flag = token_text.starts_with('-') && !token_text[1..].starts_with(char::is_numeric);
    if is_name {
        TokenClass::Name
    } else if has_content && !is_flag {
        TokenClass::Literal
    } else {
        TokenClass::Syntax
    }
}

impl Counter<'_> {
    /// Sets the predicate with which [`Self::token`] distinguishes keywords from names.
    pub fn with_keywords(mut self, is_keyword: fn(&str) -> bool) -> Self {
        self.records.words.is_keyword = Some(is_keyword);
        self
    }

    /// Treats `$name` and `${name}` inside the text's literals as name tokens.
    pub fn enable_dollar_interpolation(&mut self) {
        self.records.words.has_dollar_interpolation = true;
    }

    /// Records the token at `span` in the lexicon only. It does not affect `nloc` or the
    /// fingerprint.
    #[inline]
    pub fn record_lexicon_token(&mut self, span: Span) {
        if self.is_requested(Wanted::Words) {
            let token_text = span.of(self.text);
            let is_keyword =
                self.records.words.is_keyword.is_some_and(|is_keyword| is_keyword(token_text));
            let class = if is_keyword { TokenClass::Syntax } else { classify_token(token_text) };
            self.record_classified_lexicon_token(span, class);
        }
    }

    /// Like [`Self::record_lexicon_token`], for a token whose `class` is known.
    pub fn record_classified_lexicon_token(&mut self, span: Span, class: TokenClass) {
        if self.is_requested(Wanted::Words) {
            let span = if class == TokenClass::Name {
                strip_identifier_escape(span, self.text)
            } else {
                span
            };
            self.records.words.tokens.push(Token { span, class });
        }
    }

    /// Adds the result of `flags` to the reach of the open function. `flags` is called only if
    /// [`Wanted::Words`] is requested.
    #[inline]
    pub fn reach(&mut self, flags: impl FnOnce() -> Reach) {
        if self.is_requested(Wanted::Words)
            && let Some(open) = self.open_functions.last()
        {
            let reach = &mut self.records.words.reach;
            reach.resize(self.analysis.functions.len(), Reach::empty());
            reach[open.index] |= flags();
        }
    }

    /// Marks as exported the top-level function called `name`, or the public methods of the class
    /// called `name`. The definition may come before or after this call.
    pub fn record_export(&mut self, name: &str) {
        if self.is_requested(Wanted::Words) {
            self.records.words.exports.insert(name.into());
        }
    }
}

/// Removes the backticks or `r#` that allow a keyword as an identifier, so that the token matches
/// the function's name.
fn strip_identifier_escape(span: Span, text: &str) -> Span {
    match span.of(text).as_bytes() {
        [b'`', _, .., b'`'] => Span::new(span.start + 1, span.end - 1),
        [b'r', b'#', _, ..] => Span::new(span.start + 2, span.end),
        _ => span,
    }
}

/// Appends `literal` to `tokens`, split so that each name after `$` or `${` is a separate token.
/// The `$` may be part of the previous token.
fn split_interpolated_literal(literal: Span, text: &str, tokens: &mut Vec<Token>) {
    let mut push_token = |start, end, class| {
        if start < end {
            tokens.push(Token { span: Span::new(start, end), class });
        }
    };
    let mut pushed_end = literal.start;
    let mut offset = literal.start;
    for piece in literal.of(text).split_inclusive(|character| !is_name_character(character)) {
        let name = piece.trim_end_matches(|character| !is_name_character(character));
        let before = &text[..offset as usize];
        if classify_token(name) == TokenClass::Name
            && (before.ends_with('$') || before.ends_with("${"))
        {
            push_token(pushed_end, offset, TokenClass::Literal);
            pushed_end = offset + name.len() as u32;
            push_token(offset, pushed_end, TokenClass::Name);
        }
        offset += piece.len() as u32;
    }
    push_token(pushed_end, literal.end, TokenClass::Literal);
}

fn split_interpolated_literals(tokens: Vec<Token>, text: &str) -> Vec<Token> {
    let mut split_tokens = Vec::new();
    for token in tokens {
        match token.class {
            TokenClass::Literal => split_interpolated_literal(token.span, text, &mut split_tokens),
            _ => split_tokens.push(token),
        }
    }
    split_tokens
}

/// Returns true if `exports` names `function`, or the class of which it is a public method.
fn is_in_exports(function: &Function, reach: Reach, exports: &HashSet<String>) -> bool {
    let outermost = function.qualified_name.split('.').next().unwrap_or_default();
    function.parent.is_none()
        && exports.contains(outermost)
        && (outermost == function.qualified_name || reach.contains(Reach::PUBLIC))
}

impl Reading {
    pub(crate) fn into_words(self, text: &str) -> Vocabulary {
        if self.is_unread() {
            return Vocabulary { tokens: Vec::new(), functions: Vec::new() };
        }
        let Records { mut tokens, mut reach, exports, has_dollar_interpolation, .. } =
            self.records.words;
        tokens.sort_by_key(|token| token.span.start);
        if has_dollar_interpolation {
            tokens = split_interpolated_literals(tokens, text);
        }
        reach.resize(self.analysis.functions.len(), Reach::empty());
        for (function, reach) in self.analysis.functions.iter().zip(&mut reach) {
            if is_in_exports(function, *reach, &exports) || reach.contains(Reach::EXPORTED) {
                *reach |= Reach::EXPORTED | Reach::PUBLIC;
            }
        }
        Vocabulary { tokens, functions: reach }
    }
}
