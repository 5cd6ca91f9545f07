//! Blanks out preprocessor directives before parsing. Otherwise the grammar skips every `#else`
//! branch and the functions in it.

use std::ops::Range;

use crapgate_sdk::source::{Problem, ProblemKind};
use crapgate_sdk::syntax::PatchedSource;

/// An open `#if`.
struct Conditional {
    branch_start: usize,
    /// Whether a branch ended inside a statement, so that no later branch can be parsed after it.
    is_fragment: bool,
    /// Whether the `#if` follows `=`, `=>` or `return`, so that each branch completes the same
    /// statement.
    is_value: bool,
}

impl Conditional {
    /// `before` is the source text before the `#if` line.
    fn new(before: &str, branch_start: usize) -> Self {
        let before = before.trim_ascii_end();
        let is_value = ["=", "=>", "return"].iter().any(|suffix| before.ends_with(suffix));
        Self { branch_start, is_fragment: false, is_value }
    }

    /// Returns the range of the current branch, up to `end`, if it cannot be parsed after the
    /// previous ones.
    fn get_unparsable_branch(&self, end: usize) -> Option<Range<usize>> {
        self.is_fragment.then_some(self.branch_start..end)
    }

    /// Starts the branch after `line`, which is an `#elif` or an `#else`.
    fn start_next_branch(&mut self, line: Range<usize>, patched_source: &PatchedSource) {
        let previous_branch = &patched_source.bytes()[self.branch_start..line.start];
        self.is_fragment =
            self.is_fragment || self.is_value || !is_complete_branch(previous_branch);
        self.branch_start = line.end;
    }
}

/// Returns `text` with its directives blanked, so that all branches are parsed in sequence. A
/// branch that cannot be parsed that way is also blanked, and is returned as a problem if it may
/// contain a function or a decision.
pub fn flatten_conditionals<'a>(
    text: &'a str,
    keywords: &[&str],
) -> (PatchedSource<'a>, Vec<Problem>) {
    let mut patched_source = PatchedSource::new(text);
    let mut open_conditionals: Vec<Conditional> = Vec::new();
    let mut problems = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let Some(rest) = line.trim_start().strip_prefix('#') else { continue };
        match rest.trim_start().split(|character: char| !character.is_alphabetic()).next() {
            Some("if") => open_conditionals.push(Conditional::new(&text[..start], end)),
            Some(directive @ ("elif" | "else" | "endif")) => {
                let Some(conditional) = open_conditionals.last_mut() else { continue };
                if let Some(branch) = conditional.get_unparsable_branch(start) {
                    problems.extend(check_skipped_branch(text, branch.clone(), keywords));
                    patched_source.fill(branch, b' ');
                }
                if directive == "endif" {
                    open_conditionals.pop();
                } else {
                    conditional.start_next_branch(start..end, &patched_source);
                }
            }
            Some("region" | "endregion" | "pragma" | "nullable") => {}
            _ => continue,
        }
        patched_source.fill(start..end, b' ');
    }
    (patched_source, problems)
}

/// Returns the non-empty lines of `branch`, trimmed and without `//` comments.
fn strip_comments(branch: &str) -> impl Iterator<Item = &str> {
    let code = branch.lines().map(|line| {
        let comment = if line.contains("://") { " //" } else { "//" };
        line.split(comment).next().unwrap_or_default().trim()
    });
    code.filter(|line| !line.is_empty())
}

/// Returns true if `branch` consists of complete statements, members, attributes or list items.
fn is_complete_branch(branch: &[u8]) -> bool {
    let branch = String::from_utf8_lossy(branch);
    let Some(last) = strip_comments(&branch).last() else { return true };
    let count_brackets = |brackets: [char; 2]| {
        strip_comments(&branch).flat_map(|line| line.matches(brackets)).count()
    };
    count_brackets(['{', '(']) == count_brackets(['}', ')'])
        && last.ends_with([';', '}', ']', ',', ':', '/'])
}

/// Returns a lost span if `branch` contains one of `keywords`, `?.` or a closing brace.
fn check_skipped_branch(text: &str, branch: Range<usize>, keywords: &[&str]) -> Option<Problem> {
    let mut tokens =
        strip_comments(&text[branch.clone()]).flat_map(|line| line.split([' ', '\t', '(']));
    if !tokens.any(|token| keywords.contains(&token) || token.contains("?.") || token == "}") {
        return None;
    }
    Some(Problem {
        kind: ProblemKind::Lost,
        at: branch.start as u32,
        span: branch.into(),
        message: "this preprocessor branch cannot be parsed after the previous branch".into(),
    })
}
