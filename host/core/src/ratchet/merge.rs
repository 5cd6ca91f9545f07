//! A three-way merge of ratchet files. Swapping `ours` and `theirs` does not change the result.

use std::collections::BTreeMap;

use super::model::{Mark, Ratchet};

/// Merges row by row. A row that only one side changed takes that side's version. If both changed
/// it, the lower mark wins, and an edit wins over a deletion.
///
/// The error is the name of a language whose marks the two sides scored under different analysis
/// versions, since those scores are not comparable.
pub fn merge_ratchets(base: &Ratchet, ours: &Ratchet, theirs: &Ratchet) -> Result<Ratchet, String> {
    let mut analysis_versions = theirs.analysis_versions.clone();
    for (language, our_version) in &ours.analysis_versions {
        let their_version = analysis_versions.insert(language.clone(), our_version.clone());
        if their_version.is_some_and(|version| version != *our_version) {
            return Err(language.clone());
        }
    }

    let mut versions_by_row_key: BTreeMap<(&str, &str), [Option<&Mark>; 3]> = BTreeMap::new();
    for (side, ratchet) in [base, ours, theirs].into_iter().enumerate() {
        for mark in &ratchet.marks {
            versions_by_row_key.entry(mark.get_row_key()).or_default()[side] = Some(mark);
        }
    }
    let marks = versions_by_row_key
        .into_values()
        .filter_map(|[base, ours, theirs]| merge_values(base, ours, theirs, select_lower_mark))
        .cloned()
        .collect();
    let comments = merge_values(
        base.comments.clone(),
        ours.comments.clone(),
        theirs.comments.clone(),
        combine_comments,
    );
    Ok(Ratchet { analysis_versions, comments, marks })
}

/// Calls `resolve_conflict(ours, theirs)` only if both sides changed `base`, and differently.
fn merge_values<T: PartialEq>(
    base: T,
    ours: T,
    theirs: T,
    resolve_conflict: impl FnOnce(T, T) -> T,
) -> T {
    if ours == theirs || theirs == base {
        ours
    } else if ours == base {
        theirs
    } else {
        resolve_conflict(ours, theirs)
    }
}

/// The two marks have the same row key, so they are ordered by score and then by their other
/// fields.
fn select_lower_mark<'a>(left: Option<&'a Mark>, right: Option<&'a Mark>) -> Option<&'a Mark> {
    match (left, right) {
        (Some(left), Some(right)) => Some(if left <= right { left } else { right }),
        _ => left.or(right),
    }
}

/// Returns the lines of both lists. The list that sorts first comes first, for symmetry.
fn combine_comments(left: Vec<String>, right: Vec<String>) -> Vec<String> {
    let (mut first, mut second) = if left <= right { (left, right) } else { (right, left) };
    second.retain(|comment| !first.contains(comment));
    first.append(&mut second);
    first
}
