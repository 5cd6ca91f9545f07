//! Classifies a script's syntax errors by whether they may hide a function or a decision.

use crapgate_sdk::source::{Problem, ProblemKind, Span};
use oxc_parser::{Kind, ParserReturn};

/// Returns one problem, with the message of the last syntax error in `script`. The whole script is
/// lost if the parser aborted, and its tail if the lexer stopped early. Otherwise nothing is lost.
pub fn find_problem(parsed: &ParserReturn, text: &str, script: Span) -> Option<Problem> {
    let errors = parsed.diagnostics.errors().map(|error| {
        let offset = error.labels.first().map_or(0, |label| label.offset()).max(script.start);
        (text.floor_char_boundary(offset as usize) as u32, error.message.to_string())
    });
    let is_aborted = parsed.fatal_error || parsed.is_flow_language;
    let (offset, message) = match errors.max() {
        Some(last_error) => last_error,
        None if is_aborted => (script.start, "syntax error".into()),
        None => return None,
    };
    let (kind, span) = if is_aborted {
        (ProblemKind::Lost, script)
    } else if let Some(tail) = find_unlexed_tail(parsed, text, script, offset) {
        (ProblemKind::Lost, tail)
    } else {
        (ProblemKind::Recovered, Span::new(offset, offset))
    };
    Some(Problem { kind, span, at: offset.max(span.start), message })
}

/// Returns the span from the last token to the end of `script`, if the lexer stopped early.
///
/// An invalid token between statements stops the lexer, and the parser treats that as the end of
/// input. Then either text remains after the last token, or the invalid token includes that text
/// and `last_error_offset` is not before it.
fn find_unlexed_tail(
    parsed: &ParserReturn,
    text: &str,
    script: Span,
    last_error_offset: u32,
) -> Option<Span> {
    let last_token =
        parsed.tokens.iter().rfind(|token| !matches!(token.kind(), Kind::Eof | Kind::Undetermined));
    let (token_start, token_end) =
        last_token.map_or((script.start, script.start), |token| (token.start(), token.end()));
    let last_comment = parsed.program.comments.last();
    let lexed_end = last_comment.map_or(token_end, |comment| token_end.max(comment.span.end));
    let has_remaining_text = !Span::new(lexed_end, script.end).of(text).trim().is_empty();
    (has_remaining_text || last_error_offset >= token_start)
        .then_some(Span::new(token_start, script.end))
}
