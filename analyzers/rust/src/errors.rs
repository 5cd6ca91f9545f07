//! Classifies each syntax error by whether it may hide a function or a decision.

use crapgate_sdk::count::Counter;
use crapgate_sdk::source::ProblemKind;
use ra_ap_parser::SyntaxKind::*;

use crate::tokens::Tokens;
use crate::tree::SyntaxError;

/// Reports at most one problem for each statement, apart from missing separators. The problem is
/// [`ProblemKind::Lost`] if the statement opens a block or has a token that may affect a metric.
pub fn report_errors(errors: &[SyntaxError], tokens: &Tokens, counter: &mut Counter) {
    let is_boundary = |&index: &usize| matches!(tokens.kind(index), SEMICOLON | L_CURLY | R_CURLY);
    let mut reported_end = 0;
    for &SyntaxError { token_index, ref message } in errors {
        if token_index < reported_end {
            continue;
        }
        if matches!(message.as_str(), "expected SEMICOLON" | "expected COMMA" | "expected `,`") {
            counter.record_problem(ProblemKind::Recovered, tokens.span(token_index), message);
            continue;
        }
        let previous_boundary = (reported_end..token_index).rfind(is_boundary);
        let first = previous_boundary.map_or(reported_end, |index| index + 1);
        let boundary = (token_index..tokens.len()).find(is_boundary).unwrap_or(tokens.len() - 1);
        let last = tokens.counterpart(boundary).max(boundary);
        let is_lost = last > boundary || (first..=last).any(|index| tokens.is_countable(index));
        let kind = if is_lost { ProblemKind::Lost } else { ProblemKind::Recovered };
        counter.record_problem(kind, tokens.join_spans(first, last), message);
        reported_end = last + 1;
    }
}
