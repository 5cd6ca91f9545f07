//! Finds coverage.py's `# pragma: no cover` comments. Its lcov and XML reports omit excluded lines,
//! so only the source distinguishes an excluded function from an unmeasured one.

use crapgate_sdk::source::Span;

/// The pragma in lowercase, without whitespace and colons.
const NORMALIZED_PRAGMA: &str = "pragmanocover";

/// For each pragma that follows code on its line, the offset of the token before it. Sorted.
#[derive(Default)]
pub struct Pragmas(Vec<u32>);

impl Pragmas {
    /// Records `comment`, which follows the token at `token_offset`, if it contains the pragma.
    pub fn record_comment(&mut self, comment: &str, token_offset: u32) {
        if contains_pragma(comment) {
            self.0.push(token_offset);
        }
    }

    /// Whether a pragma directly follows a token that starts in `span`.
    pub fn has_pragma_in(&self, span: Span) -> bool {
        let index = self.0.partition_point(|&offset| offset < span.start);
        self.0.get(index).is_some_and(|&offset| offset < span.end)
    }
}

fn contains_pragma(comment: &str) -> bool {
    comment.split('#').any(|part| {
        part.chars()
            .filter(|character| !matches!(character, ' ' | '\t' | ':'))
            .map(|character| character.to_ascii_lowercase())
            .take(NORMALIZED_PRAGMA.len())
            .eq(NORMALIZED_PRAGMA.chars())
    })
}
