//! Computes edits to a ratchet file.
//!
//! Each function returns a complete [`RatchetPlan`] and writes nothing, so a dry run and a real run
//! cannot differ. Where a function takes both a `ratchet` and `effective_marks` or `row_matches`,
//! those must have been computed from `ratchet.marks` and the same `diff`.

mod builder;

use builder::PlanBuilder;
pub use builder::{MarkAction, MarkEdit, RatchetPlan};

use super::effective_marks::EffectiveMarks;
use super::model::{Mark, Override, Ratchet, find_row};
use crate::change::{FunctionDiff, TracedFunction};
use crate::matching::{FunctionMatch, list_found_pairs};
use crate::paths;
use crate::score::{
    CoverageFlag, ScoredFunction, compute_crap, exceeds_ceiling, round_to_decimals,
};

/// Returns the score to which a mark may be lowered. A coverage-ignore comment lowers the score
/// without repaying any debt, so an excluded function counts as having no coverage.
fn compute_proven_score(score: &ScoredFunction) -> f64 {
    if score.flag == CoverageFlag::Excluded {
        compute_crap(score.function.ccn(), 0.0)
    } else {
        score.crap
    }
}

/// A function that no lane measures gets no mark, because its real score is unknown.
fn is_debt(score: &ScoredFunction) -> bool {
    score.is_over_ceiling() && score.flag != CoverageFlag::NoLane
}

/// Adds a mark for each unmarked function that is over its ceiling, and updates the path and key of
/// existing marks. If `allow_lowering` is true, it also lowers marks to the current scores.
///
/// It never raises or drops a mark. A deleted mark is restored with its override, and no higher
/// than it was.
pub fn seed_marks(
    ratchet: &Ratchet,
    diff: &FunctionDiff,
    effective_marks: &EffectiveMarks,
    allow_lowering: bool,
) -> RatchetPlan {
    let mut builder = PlanBuilder::new(ratchet);
    let rows_by_function = effective_marks.index_rows_by_function();
    for (diff_index, function) in diff.functions.iter().enumerate() {
        let score = diff.score_function(function);
        if let Some(&row) = rows_by_function.get(&diff_index) {
            let new_score = (allow_lowering && is_debt(&score))
                .then(|| round_to_decimals(compute_proven_score(&score), 4));
            builder.update_row(row, &function.identity, new_score, function.identity.body_hash);
        } else if is_debt(&score) {
            let mut mark = Mark::new(&function.identity, score.round_crap());
            if let Some(deleted) = effective_marks.by_function.get(&diff_index) {
                mark.crap = mark.crap.min(deleted.limit);
                mark.grant.clone_from(&deleted.mark.grant);
            }
            builder.put_mark(MarkAction::Added, None, mark);
        }
    }
    builder.finish()
}

/// Lowers marks to the current scores, and drops those whose function is no longer over its
/// ceiling. It adds no mark, and leaves a row with no function as it is.
///
/// `should_keep_score` is called once for each mark that would be lowered or dropped. If it returns
/// true, the mark keeps its score.
pub fn tighten_marks(
    ratchet: &Ratchet,
    diff: &FunctionDiff,
    effective_marks: &EffectiveMarks,
    mut should_keep_score: impl FnMut(&TracedFunction) -> bool,
) -> RatchetPlan {
    let mut builder = PlanBuilder::new(ratchet);
    for (row, diff_index) in list_found_pairs(&effective_marks.row_matches) {
        let mark = &ratchet.marks[row];
        let function = &diff.functions[diff_index];
        let score = diff.score_function(function);
        let proven_score = compute_proven_score(&score);
        let is_repaid = !exceeds_ceiling(proven_score, score.file.ceiling);
        let new_score =
            if proven_score < mark.crap { round_to_decimals(proven_score, 4) } else { mark.crap };
        // Until the base has the row, its body hash is the proof that it was seeded before the
        // function was touched, so the hash must not be updated.
        let body_hash = if effective_marks.base_marks_by_function.contains_key(&diff_index) {
            function.identity.body_hash
        } else {
            mark.body_hash
        };
        if (is_repaid || new_score < mark.crap) && should_keep_score(function) {
            builder.update_row(row, &function.identity, None, body_hash);
        } else if is_repaid {
            builder.remove_row(MarkAction::Dropped, row);
        } else {
            builder.update_row(row, &function.identity, Some(new_score), body_hash);
        }
    }
    builder.finish()
}

/// Writes a mark with an override for each `(diff index, score)` in `granted_scores`. Each override
/// is a copy of `template` whose `granted` is that score.
pub fn grant_overrides(
    ratchet: &Ratchet,
    diff: &FunctionDiff,
    effective_marks: &EffectiveMarks,
    granted_scores: &[(usize, f64)],
    template: &Override,
) -> RatchetPlan {
    let mut builder = PlanBuilder::new(ratchet);
    let mut rows_by_function = effective_marks.index_rows_by_function();
    for &(diff_index, granted) in granted_scores {
        let grant = Some(Box::new(Override { granted, ..template.clone() }));
        let mark = Mark { grant, ..Mark::new(&diff.functions[diff_index].identity, granted) };
        builder.put_mark(MarkAction::Overridden, rows_by_function.get(&diff_index).copied(), mark);
    }
    // Update the other rows' keys too. If ordinals shifted, one of them may still have the key of
    // an overridden function, and the new mark would displace it.
    for (diff_index, _) in granted_scores {
        rows_by_function.remove(diff_index);
    }
    for (diff_index, row) in rows_by_function {
        let identity = &diff.functions[diff_index].identity;
        builder.update_row(row, identity, None, ratchet.marks[row].body_hash);
    }
    builder.finish()
}

/// Updates the path and key of each mark, and removes those whose function no longer exists. No
/// score changes. A row stays if its match is ambiguous, or if `is_path_unknown(path)` returns true
/// because the functions of that file could not be determined.
pub fn prune_marks(
    ratchet: &Ratchet,
    diff: &FunctionDiff,
    row_matches: &[FunctionMatch],
    is_path_unknown: impl Fn(&str) -> bool,
) -> RatchetPlan {
    let mut builder = PlanBuilder::new(ratchet);
    for (row, &result) in row_matches.iter().enumerate() {
        match result {
            FunctionMatch::Found(diff_index) => {
                let identity = &diff.functions[diff_index].identity;
                builder.update_row(row, identity, None, identity.body_hash);
            }
            FunctionMatch::Missing if !is_path_unknown(&ratchet.marks[row].path) => {
                builder.remove_row(MarkAction::Pruned, row);
            }
            FunctionMatch::Missing | FunctionMatch::Ambiguous => {}
        }
    }
    builder.finish()
}

/// Moves the marks of the file or directory `old_path` to `new_path`. The error is a moved mark
/// whose row key already belongs to a mark that does not move.
pub fn move_marks(
    ratchet: &Ratchet,
    old_path: &str,
    new_path: &str,
) -> Result<RatchetPlan, Box<Mark>> {
    let mut builder = PlanBuilder::new(ratchet);
    for (row, mark) in ratchet.marks.iter().enumerate() {
        let Some(relative_path) = paths::relative_to(&mark.path, old_path) else { continue };
        let moved_mark = Mark { path: paths::join(new_path, relative_path), ..mark.clone() };
        if paths::relative_to(&moved_mark.path, old_path).is_none()
            && find_row(&ratchet.marks, &moved_mark).is_some()
        {
            return Err(Box::new(moved_mark));
        }
        builder.put_mark(MarkAction::Moved, Some(row), moved_mark);
    }
    Ok(builder.finish())
}

/// Rescores the marks of each path for which `is_path_outdated` returns true, and adds marks for
/// the unmarked debt in those files. A mark may rise here, since its old score came from other
/// counting rules. An override keeps its dates, author and reason.
pub fn migrate_marks(
    ratchet: &Ratchet,
    diff: &FunctionDiff,
    row_matches: &[FunctionMatch],
    is_path_outdated: impl Fn(&str) -> bool,
) -> RatchetPlan {
    let mut builder = PlanBuilder::new(ratchet);
    for (row, mark) in ratchet.marks.iter().enumerate() {
        if !is_path_outdated(&mark.path) {
            continue;
        }
        let FunctionMatch::Found(diff_index) = row_matches[row] else {
            builder.remove_row(MarkAction::Pruned, row);
            continue;
        };
        let function = &diff.functions[diff_index];
        let score = diff.score_function(function);
        if !is_debt(&score) {
            builder.remove_row(MarkAction::Dropped, row);
            continue;
        }
        let mut new_mark = Mark::new(&function.identity, score.round_crap());
        if let Some(grant) = mark.grant.as_deref() {
            new_mark.grant = Some(Box::new(Override { granted: new_mark.crap, ..grant.clone() }));
        }
        builder.put_mark(MarkAction::Rescored, Some(row), new_mark);
    }

    let mut is_marked = vec![false; diff.functions.len()];
    for (_, diff_index) in list_found_pairs(row_matches) {
        is_marked[diff_index] = true;
    }
    for (function, is_marked) in diff.functions.iter().zip(is_marked) {
        let score = diff.score_function(function);
        if !is_marked && is_debt(&score) && is_path_outdated(function.identity.path) {
            let mark = Mark::new(&function.identity, score.round_crap());
            builder.put_mark(MarkAction::Added, None, mark);
        }
    }
    builder.finish()
}

/// Returns the edits that turn `old` into `new`. Rows are compared by row key only, so a moved mark
/// appears as one that is dropped and one that is added.
pub fn diff_ratchets(old: &Ratchet, new: Ratchet) -> RatchetPlan {
    let mut builder = PlanBuilder::new(old);
    for (row, mark) in old.marks.iter().enumerate() {
        if find_row(&new.marks, mark).is_none() {
            builder.remove_row(MarkAction::Dropped, row);
        }
    }
    for mark in &new.marks {
        let old_row = find_row(&old.marks, mark);
        let action = match old_row.map(|row| &old.marks[row]) {
            Some(old_mark) if old_mark == mark => continue,
            Some(old_mark) if mark.crap < old_mark.crap => MarkAction::Tightened,
            Some(_) => MarkAction::Rescored,
            None => MarkAction::Added,
        };
        builder.put_mark(action, old_row, mark.clone());
    }
    RatchetPlan { edits: builder.finish().edits, ratchet: new }
}
