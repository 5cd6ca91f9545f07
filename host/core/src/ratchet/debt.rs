//! The history of the marks: when each was created, and which were removed.

use std::collections::BTreeMap;

use super::model::{Mark, Ratchet, find_row_with_same_body};
use crate::matching::{FunctionIdentity, TieBreaker, list_found_pairs, match_functions};

/// The state after replaying the versions of a ratchet file, oldest first. Times are Unix seconds.
#[derive(Default)]
pub struct MarkHistory {
    /// The version that was applied last.
    pub current: Ratchet,
    /// For each mark of `current`, the time of the version that introduced it.
    pub creation_times: Vec<i64>,
    /// The time of each removal of a mark, in replay order.
    pub removal_times: Vec<i64>,
    /// By path and key: the last version of each removed mark.
    pub removed_marks: BTreeMap<(String, String), Mark>,
}

impl MarkHistory {
    /// Applies the `next` version of the file, which was committed at `timestamp`. A mark that
    /// followed its function through a rename or a move keeps its creation time.
    pub fn apply_version(&mut self, next: Ratchet, timestamp: i64) {
        let mut creation_times = vec![timestamp; next.marks.len()];
        let next_rows = match_rows(&self.current.marks, &next.marks);
        for (row, mark) in self.current.marks.iter().enumerate() {
            if let Some(next_row) = next_rows[row] {
                creation_times[next_row] = self.creation_times[row];
            } else {
                self.removal_times.push(timestamp);
                self.removed_marks.insert((mark.path.clone(), mark.key.clone()), mark.clone());
            }
        }
        self.current = next;
        self.creation_times = creation_times;
    }
}

/// Returns, for each of `old_marks`, the row of `new_marks` that refers to the same function.
fn match_rows(old_marks: &[Mark], new_marks: &[Mark]) -> Vec<Option<usize>> {
    let mut matched_rows: Vec<_> =
        old_marks.iter().map(|mark| find_row_with_same_body(new_marks, mark)).collect();
    // The second pass finds the marks of a file that was moved while its functions were edited.
    for ignore_path in [false, true] {
        let mut is_new_matched = vec![false; new_marks.len()];
        for &row in matched_rows.iter().flatten() {
            is_new_matched[row] = true;
        }
        let old_rows: Vec<usize> =
            (0..old_marks.len()).filter(|&row| matched_rows[row].is_none()).collect();
        let new_rows: Vec<usize> =
            (0..new_marks.len()).filter(|&row| !is_new_matched[row]).collect();
        let matches = match_functions(
            &list_row_identities(old_marks, &old_rows, ignore_path),
            &list_row_identities(new_marks, &new_rows, ignore_path),
            TieBreaker::Ordinals,
        );
        for (old_index, new_index) in list_found_pairs(&matches) {
            matched_rows[old_rows[old_index]] = Some(new_rows[new_index]);
        }
    }
    matched_rows
}

fn list_row_identities<'a>(
    marks: &'a [Mark],
    rows: &[usize],
    ignore_path: bool,
) -> Vec<FunctionIdentity<'a>> {
    rows.iter()
        .map(|&row| {
            let identity = marks[row].to_identity();
            if ignore_path { FunctionIdentity { path: "", ..identity } } else { identity }
        })
        .collect()
}
