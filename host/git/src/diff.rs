//! Line diffs. The algorithm is fixed, so the user's git settings do not affect results.

use std::ops::Range;

use gix::diff::blob::{Algorithm, Diff, InternedInput};

/// Returns the removed lines of `old_text` and the added lines of `new_text` for each hunk, as
/// zero-based ranges.
pub fn diff_lines(old_text: &str, new_text: &str) -> Vec<(Range<u32>, Range<u32>)> {
    let input = InternedInput::new(old_text, new_text);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    diff.hunks().map(|hunk| (hunk.before, hunk.after)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_texts_have_no_hunks() {
        assert_eq!(diff_lines("a\nb\n", "a\nb\n"), []);
    }

    #[test]
    fn hunks_are_zero_based_ranges_of_removed_and_added_lines() {
        let hunks = diff_lines("a\nb\nc\nd\ne\n", "a\nB\nc\ne\nf\n");
        assert_eq!(hunks, [(1..2, 1..2), (3..4, 3..3), (5..5, 4..5)]);
    }
}
