//! Queries on tokens that only the C family needs: templates, spacing and directives.

use crapgate_braces::{COMMA, Kind, OPEN_BRACE, OPEN_PAREN, SEMICOLON, Tokens};
use crapgate_sdk::source::Span;

/// The maximum number of tokens that one search examines. Without it, input such as a long chain
/// of comparisons would take quadratic time.
pub const MAX_LOOKAHEAD: usize = 512;

/// Returns the index of the last token of the body that ends before `end`. If the body's brace is
/// unclosed, that is the last token of the source.
pub fn find_last_body_token(tokens: &Tokens, end: usize) -> usize {
    end.min(tokens.indices().end) - 1
}

/// Whether the token at `index` ends exactly where the next token starts.
pub fn is_adjacent_to_next(tokens: &Tokens, index: usize) -> bool {
    tokens.token_span(index).end == tokens.offset(index + 1)
}

/// Whether an `#else` or `#elif` lies between the token at `index` and the previous token.
pub fn follows_else_directive(tokens: &Tokens, index: usize) -> bool {
    follows_directive(tokens, index, &["el"])
}

/// Whether a directive whose name starts with one of `prefixes` lies between the token at `index`
/// and the previous token.
pub fn follows_directive(tokens: &Tokens, index: usize, prefixes: &[&str]) -> bool {
    let gap = Span::new(tokens.token_span(index - 1).end, tokens.offset(index)).of(tokens.source);
    gap.split('#')
        .skip(1)
        .any(|directive| prefixes.iter().any(|prefix| directive.trim_start().starts_with(prefix)))
}

/// If the token at `opener` is a `<` that may start template arguments, returns the index after
/// their `>`.
pub fn skip_template_arguments(tokens: &Tokens, opener: usize) -> Option<usize> {
    if tokens.kind(opener) != Kind::Punct(b'<') {
        return None;
    }
    let mut depth = 0;
    for index in tokens.iter_top_level(opener..usize::MAX).take(MAX_LOOKAHEAD) {
        match tokens.kind(index) {
            Kind::Punct(b'<') => depth += 1,
            Kind::Punct(b'>') if depth == 1 => return Some(index + 1),
            Kind::Punct(b'>') => depth -= 1,
            OPEN_BRACE if tokens.inner_range(index).len() > 1 => break,
            SEMICOLON | Kind::Close(_) | Kind::End => break,
            _ => {}
        }
    }
    None
}

/// Counts the parameters or arguments in the parentheses at `opener`. A lone `void`, a final `...`
/// and the commas in template arguments do not count.
pub fn count_list_items(tokens: &Tokens, opener: usize) -> usize {
    let range = tokens.inner_range(opener);
    if range.is_empty() || range.len() == 1 && tokens.text(range.start) == "void" {
        return 0;
    }
    let mut comma_count = 0;
    let mut index = range.start;
    while index < range.end {
        comma_count += usize::from(tokens.kind(index) == COMMA);
        index = skip_template_arguments(tokens, index).unwrap_or(tokens.index_after(index));
    }
    let is_variadic = tokens.kind(range.end - 1) == Kind::Ellipsis
        && matches!(tokens.kind(range.end - 2), COMMA | OPEN_PAREN);
    if is_variadic { comma_count } else { comma_count + 1 }
}
