//! Matches the rows of the base's and the change's ratchet files to current functions.
//!
//! Each result is a [`FunctionMatch`] for each row, which holds a diff index.

use super::model::{Mark, find_row_with_same_body};
use crate::change::FunctionDiff;
use crate::matching::{FunctionMatch, TieBreaker, list_found_pairs, match_functions};

/// Matches each row of the base's file to a function of the base, and then follows that function
/// through the diff. So a mark follows every edit that [`FunctionDiff`] can trace.
///
/// The second result has the index into `diff.base_identities` of each row's function.
pub(super) fn match_base_rows(
    diff: &FunctionDiff,
    base_marks: &[Mark],
) -> (Vec<FunctionMatch>, Vec<FunctionMatch>) {
    let identities: Vec<_> = base_marks.iter().map(Mark::to_identity).collect();
    let matches_in_base = match_functions(&identities, &diff.base_identities, TieBreaker::Ordinals);
    let mut traced_matches = vec![None; base_marks.len()];
    for (row, base_index) in list_found_pairs(&matches_in_base) {
        traced_matches[row] = Some(diff.base_matches[base_index]);
    }
    let mut matches = match_remaining_rows(diff, base_marks, &traced_matches);

    // A stale row, which has no function in the base, must not exempt new code that reuses its
    // name. But if part of the base's file could not be parsed, the function may have been in that
    // part.
    for (result, traced_match) in matches.iter_mut().zip(&traced_matches) {
        if traced_match.is_none()
            && let FunctionMatch::Found(diff_index) = *result
            && diff.functions[diff_index].is_touched
            && !has_lost_span_in_base(diff, diff.functions[diff_index].file_index)
        {
            *result = FunctionMatch::Missing;
        }
    }

    (matches, matches_in_base)
}

/// Matches each row of the change's file. A row that the base's file has too, with the same row key
/// and body hash, gets that row's result from `base_row_matches`.
pub(super) fn match_current_rows(
    diff: &FunctionDiff,
    base_marks: &[Mark],
    base_row_matches: &[FunctionMatch],
    current_marks: &[Mark],
) -> Vec<FunctionMatch> {
    let inherited_matches: Vec<_> = current_marks
        .iter()
        .map(|mark| find_row_with_same_body(base_marks, mark).map(|row| base_row_matches[row]))
        .collect();
    match_remaining_rows(diff, current_marks, &inherited_matches)
}

/// Completes `known_matches`: each row whose entry is `None` is matched against the current
/// functions that no other row has.
fn match_remaining_rows(
    diff: &FunctionDiff,
    marks: &[Mark],
    known_matches: &[Option<FunctionMatch>],
) -> Vec<FunctionMatch> {
    let mut matches: Vec<_> =
        known_matches.iter().map(|result| result.unwrap_or(FunctionMatch::Missing)).collect();
    let remaining_rows: Vec<usize> =
        (0..marks.len()).filter(|&row| known_matches[row].is_none()).collect();
    if remaining_rows.is_empty() {
        return matches;
    }

    let mut is_marked = vec![false; diff.functions.len()];
    for (_, diff_index) in list_found_pairs(&matches) {
        is_marked[diff_index] = true;
    }
    let unmarked_indices: Vec<usize> =
        (0..diff.functions.len()).filter(|&diff_index| !is_marked[diff_index]).collect();
    let old: Vec<_> = remaining_rows.iter().map(|&row| marks[row].to_identity()).collect();
    let new: Vec<_> =
        unmarked_indices.iter().map(|&index| diff.functions[index].identity).collect();
    let remaining_matches = match_functions(&old, &new, TieBreaker::Ordinals);
    for (row, result) in remaining_rows.into_iter().zip(remaining_matches) {
        matches[row] = match result {
            FunctionMatch::Found(index) => FunctionMatch::Found(unmarked_indices[index]),
            FunctionMatch::Ambiguous | FunctionMatch::Missing => result,
        };
    }
    matches
}

fn has_lost_span_in_base(diff: &FunctionDiff, file_index: usize) -> bool {
    diff.changes.iter().any(|change| {
        change.file_index == Some(file_index)
            && change.base.as_ref().is_some_and(|base| !base.analysis.lost_spans.is_empty())
    })
}
