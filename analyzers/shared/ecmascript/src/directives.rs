//! Parses the comments that tell istanbul, c8, Vitest or Node to exclude code from coverage.

use crapgate_sdk::count::Counter;
use crapgate_sdk::source::Span;
use oxc_ast::Comment;
use oxc_parser::{Kind, Token};

/// What a comment excludes.
enum Directive {
    /// A part of the next node.
    Node(NodePart),
    /// The comment's own line, and this number of lines after it.
    Lines(usize),
    RangeStart,
    RangeEnd,
    File,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NodePart {
    Whole,
    /// The consequent of an `if`.
    Then,
    /// The alternate of an `if`.
    Else,
}

/// A node that a directive excludes, identified by its `start` offset.
#[derive(Clone, Copy)]
pub struct IgnoredNode {
    pub start: u32,
    pub part: NodePart,
}

/// Excludes the ranges that `comments` delimit from coverage. Returns the ignored nodes in source
/// order, since their end offsets require the syntax tree.
pub fn apply_directives(
    comments: &[Comment],
    tokens: &[Token],
    text: &str,
    counter: &mut Counter,
) -> Vec<IgnoredNode> {
    let mut nodes = Vec::new();
    let mut range_start = None;
    for comment in comments {
        let end = comment.span.end;
        let content = comment.content_span().source_text(text);
        match parse_directive(content, || is_trailing_comment(end, tokens, text)) {
            Some(Directive::Lines(following_line_count)) => {
                counter.ignore_for_coverage(get_lines_span(text, end, following_line_count));
            }
            Some(Directive::Node(part)) => {
                let (_, following) = split_tokens(tokens, end);
                if let Some(token) = following.iter().find(|token| token.kind() != Kind::Else) {
                    nodes.push(IgnoredNode { start: token.start(), part });
                }
            }
            Some(Directive::RangeStart) => range_start = range_start.or(Some(end)),
            Some(Directive::RangeEnd) => {
                if let Some(start) = range_start.take() {
                    counter.ignore_for_coverage(Span::new(start, end));
                }
            }
            Some(Directive::File) => counter.ignore_for_coverage((0..text.len()).into()),
            None => {}
        }
    }
    if let Some(start) = range_start {
        counter.ignore_for_coverage((start as usize..text.len()).into());
    }
    nodes
}

/// Splits `tokens` into those that start before `offset`, and the rest.
fn split_tokens(tokens: &[Token], offset: u32) -> (&[Token], &[Token]) {
    tokens.split_at(tokens.partition_point(|token| token.start() < offset))
}

/// Whether the line of `comment_end` has a token before the comment and none after it.
fn is_trailing_comment(comment_end: u32, tokens: &[Token], text: &str) -> bool {
    let (preceding, following) = split_tokens(tokens, comment_end);
    let has_newline = |start, end| Span::new(start, end).of(text).contains('\n');
    preceding.last().is_some_and(|token| !has_newline(token.end(), comment_end))
        && following.first().is_none_or(|token| has_newline(comment_end, token.start()))
}

/// Returns the span of the line that contains `offset`, and of `following_line_count` more lines.
fn get_lines_span(text: &str, offset: u32, following_line_count: usize) -> Span {
    let start = text[..offset as usize].rfind('\n').map_or(0, |newline| newline + 1);
    let lines = text[start..].split_inclusive('\n').take(following_line_count.saturating_add(1));
    (start..start + lines.map(str::len).sum::<usize>()).into()
}

/// `is_trailing` is lazy, since it searches the tokens and few comments need it.
fn parse_directive(comment: &str, is_trailing: impl Fn() -> bool) -> Option<Directive> {
    let mut arguments = comment.trim_start_matches(['*', '!']).split_ascii_whitespace();
    let tool = arguments
        .next()
        .filter(|tool| matches!(*tool, "istanbul" | "c8" | "v8" | "node:coverage"))?;
    let command = arguments.next()?;
    // A reason may follow without a space, as in `next: unreachable`.
    let target = arguments
        .next()
        .and_then(|argument| argument.split(|character: char| !character.is_alphanumeric()).next());
    Some(match (command, target) {
        ("ignore", Some("next")) => parse_ignore_next(tool, arguments.next(), is_trailing),
        ("ignore", Some("if")) => Directive::Node(NodePart::Then),
        ("ignore", Some("else")) => Directive::Node(NodePart::Else),
        ("ignore", Some("start")) | ("disable", _) => Directive::RangeStart,
        ("ignore", Some("stop")) | ("enable", _) => Directive::RangeEnd,
        ("ignore", Some("file")) => Directive::File,
        _ => return None,
    })
}

/// For istanbul, `ignore next` always excludes the next node. The other tools also accept a
/// `line_count`, and apply a trailing comment to its own line.
fn parse_ignore_next(
    tool: &str,
    line_count: Option<&str>,
    is_trailing: impl Fn() -> bool,
) -> Directive {
    match line_count.and_then(|argument| argument.parse().ok()) {
        _ if tool == "istanbul" => Directive::Node(NodePart::Whole),
        Some(line_count) => Directive::Lines(line_count),
        None if is_trailing() => Directive::Lines(0),
        None => Directive::Node(NodePart::Whole),
    }
}
