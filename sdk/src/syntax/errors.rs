//! Classifies syntax errors as lost, if they may hide a function or a decision, or else as
//! recovered.

use super::{Site, span};
use crate::count::{Counter, Reading};
use crate::source::ProblemKind;

/// Records a problem if the node is missing, is an error, or is a keyword that error recovery
/// parsed as an identifier.
pub(super) fn report_syntax_error(site: Site, keywords: &[&str], counter: &mut Counter) {
    let node = site.node;
    let (is_lost, message) = if node.is_missing() {
        (
            !node.is_named() && is_structural_token(node.kind()),
            format!("`{}` is missing", node.kind()),
        )
    } else if node.is_error() {
        (may_hide_code(site, keywords), "syntax error".into())
    } else if is_misread_keyword(site, keywords) {
        (true, format!("`{}` is an unexpected keyword", site.text()))
    } else {
        return;
    };
    if is_lost {
        // Error recovery guessed the structure, so the enclosing node is also unreliable.
        let enclosing = if node.is_missing() { site.ancestors.get(1).copied() } else { None };
        let enclosing = enclosing.or(site.function).or(site.ancestors.last().copied());
        counter.record_lost_span(span(enclosing.unwrap_or(node)), span(node).start, message);
    } else {
        counter.record_problem(ProblemKind::Recovered, span(node), message);
    }
}

/// Returns true for a bracket, a quote or a keyword such as `end`. If the parser had to insert one,
/// the end of every enclosing function is unreliable.
fn is_structural_token(token: &str) -> bool {
    token.contains(|character: char| character.is_alphabetic() || "(){}\"'`".contains(character))
}

/// Returns true if the `error` node may contain a function or a decision.
fn may_hide_code(error: Site, keywords: &[&str]) -> bool {
    let node = error.node;
    if node.child_count() == 0 {
        return keywords.iter().chain(&["{", "}"]).any(|keyword| error.text().contains(keyword));
    }
    // Outside a function, this may be the header of a function that is declared with no keyword.
    if error.function.is_none() && error.text().contains(['(', '{']) {
        return true;
    }
    let mut parenthesis_depth = 0;
    for child in node.children(&mut node.walk()) {
        match error.text_of(child) {
            "(" => parenthesis_depth += 1,
            ")" => parenthesis_depth -= 1,
            "{" | "}" | "\"" | "'" | "`" => return true,
            token if keywords.contains(&token) => return true,
            _ => {}
        }
    }
    parenthesis_depth != 0
}

fn is_misread_keyword(site: Site, keywords: &[&str]) -> bool {
    site.node.is_named()
        && keywords.contains(&site.text())
        && site.text().starts_with(char::is_alphabetic)
        && matches!(site.node.kind(), "identifier" | "simple_identifier" | "name")
        // Members, parameters and arguments may be named after keywords.
        && !site.text_before().ends_with(['.', '>', '$', ':'])
        && !["parameter", "label"].iter().any(|kind| site.parent_kind().contains(kind))
        && site.ancestors.iter().skip(1).rev().take(4).any(|ancestor| ancestor.has_error())
}

/// Returns a sort key for `reading`: the number of lost bytes, then the number of problems.
pub(super) fn measure_loss(reading: &Reading) -> (u64, usize) {
    let bytes = reading.lost_spans().map(|span| u64::from(span.end - span.start)).sum();
    (bytes, reading.analysis.problems.len())
}
