//! Determines which mark applies to each function, from the base's ratchet file and the change's.

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::model::Mark;
use super::row_matching::{match_base_rows, match_current_rows};
use crate::change::{FunctionDiff, TracedFunction};
use crate::matching::{FunctionIdentity, FunctionMatch, get_body_hash, list_found_pairs};
use crate::score::compute_crap;

/// The mark that applies to one function.
#[derive(Clone, Copy, Debug)]
pub struct EffectiveMark<'a> {
    /// The highest score that is not a regression. It is never above `mark.crap`.
    pub limit: f64,
    /// Whether the function may be touched while it is over its ceiling and within `limit`. This is
    /// false once an override has expired, and for a historical mark.
    pub is_exempt: bool,
    /// The row that authorizes `limit`, and whose override applies.
    pub mark: &'a Mark,
    /// The change's file has no valid row for the function.
    pub is_deleted: bool,
    /// The base's file has no row for it either: `mark` was deleted by an earlier commit. This
    /// implies `is_deleted`.
    pub is_historical: bool,
}

/// The marks that apply to a change. Functions are identified by their index in a [`FunctionDiff`].
///
/// A change can edit its own ratchet file, so a row of that file counts only as far as something
/// else authorizes it. The limit of a function is:
///
/// | The change's file | The limit |
/// |---|---|
/// | Has a row with an override that the base's row lacks | The lower of that row's score and the override's `granted` |
/// | Has a row, and so does the base's file | The lower of the two scores |
/// | Has a row that the base's file lacks | That row's score, as far as the base had the debt; otherwise there is no mark |
/// | Lacks a row that the base's file has | The score in the base's row |
///
/// So lowering a row takes effect at once, while raising or deleting one gains nothing. Every row
/// whose score is above the resulting limit is listed in `unauthorized_marks`.
pub struct EffectiveMarks<'a> {
    /// By diff index. A function with no entry has no mark.
    pub by_function: FxHashMap<usize, EffectiveMark<'a>>,
    /// For each row of the change's file, the diff index of its function.
    pub row_matches: Vec<FunctionMatch>,
    /// The rows that the change raised or added without authorization, each with the diff index of
    /// its function.
    pub unauthorized_marks: Vec<(&'a Mark, usize)>,
    /// The rows whose override the change added or edited.
    pub new_overrides: Vec<&'a Mark>,
    /// By diff index: the function's row in the base's file.
    pub(super) base_marks_by_function: FxHashMap<usize, &'a Mark>,
    today: Date,
}

impl<'a> EffectiveMarks<'a> {
    /// `base_marks` are the rows of the base's file and `current_marks` those of the change's, each
    /// sorted as in a [`Ratchet`](super::Ratchet). `today` determines which overrides have expired.
    pub fn new(
        diff: &FunctionDiff,
        base_marks: &'a [Mark],
        current_marks: &'a [Mark],
        today: Date,
    ) -> Self {
        let (base_row_matches, matches_in_base) = match_base_rows(diff, base_marks);
        let row_matches = match_current_rows(diff, base_marks, &base_row_matches, current_marks);
        let base_marks_by_function: FxHashMap<usize, &Mark> = list_found_pairs(&base_row_matches)
            .map(|(row, diff_index)| (diff_index, &base_marks[row]))
            .collect();

        // Each mark of the base counts as deleted until a current row replaces its entry.
        let mut by_function: FxHashMap<usize, EffectiveMark> = base_marks_by_function
            .iter()
            .map(|(&diff_index, mark)| {
                let effective = EffectiveMark::new(mark, mark.crap, today);
                (diff_index, EffectiveMark { is_deleted: true, ..effective })
            })
            .collect();
        let mut unauthorized_marks = Vec::new();
        let mut new_overrides = Vec::new();
        for (row, diff_index) in list_found_pairs(&row_matches) {
            let mark = &current_marks[row];
            let base_mark = base_marks_by_function.get(&diff_index).copied();
            let (source_mark, limit) = if let Some(grant) = &mark.grant
                && base_mark.is_none_or(|base_mark| base_mark.grant != mark.grant)
            {
                new_overrides.push(mark);
                (mark, Some(mark.crap.min(grant.granted)))
            } else if let Some(base_mark) = base_mark {
                // The source is the base's row, so that deleting an override keeps its expiry date.
                (base_mark, Some(mark.crap.min(base_mark.crap)))
            } else {
                (mark, compute_seeded_limit(mark, diff, &diff.functions[diff_index]))
            };
            if limit.is_none_or(|limit| limit < mark.crap) {
                unauthorized_marks.push((mark, diff_index));
            }
            if let Some(limit) = limit {
                by_function.insert(diff_index, EffectiveMark::new(source_mark, limit, today));
            }
        }
        let mut marks = Self {
            by_function,
            row_matches,
            unauthorized_marks,
            new_overrides,
            base_marks_by_function,
            today,
        };
        marks.apply_ties(diff, base_marks, &matches_in_base);
        marks
    }

    /// A function that may have come from any of several base functions gets the lowest of their
    /// marks, and is exempt only if all of them were. So it must pass in each reading.
    fn apply_ties(
        &mut self,
        diff: &FunctionDiff,
        base_marks: &[Mark],
        matches_in_base: &[FunctionMatch],
    ) {
        if diff.base_ties.is_empty() {
            return;
        }
        let marks_by_base_index: FxHashMap<usize, &Mark> = list_found_pairs(matches_in_base)
            .map(|(row, base_index)| (base_index, &base_marks[row]))
            .collect();
        for tie in &diff.base_ties {
            let marks = tie.iter().map(|base_index| marks_by_base_index.get(base_index));
            let limit = marks.clone().flatten().map(|mark| mark.crap).fold(f64::INFINITY, f64::min);
            let is_exempt =
                marks.into_iter().all(|mark| mark.is_some_and(|mark| !mark.is_expired(self.today)));
            for base_index in tie {
                // A new override is the source of its own limit, so it is not capped.
                if let FunctionMatch::Found(diff_index) = diff.base_matches[*base_index]
                    && let Some(effective) = self.by_function.get_mut(&diff_index)
                    && let Some(base_mark) = marks_by_base_index.get(base_index)
                    && effective.mark.grant == base_mark.grant
                {
                    effective.limit = effective.limit.min(limit);
                    effective.is_exempt &= is_exempt;
                }
            }
        }
    }

    /// Uses `marks` as both the base's file and the change's, so that every row is authorized.
    pub fn from_trusted_marks(diff: &FunctionDiff, marks: &'a [Mark], today: Date) -> Self {
        Self::new(diff, marks, marks, today)
    }

    /// Applies `historical_marks`, the rows that were deleted by the base commit or an earlier one.
    /// Without this, one change could delete a mark and the next could seed it again, higher.
    ///
    /// A historical mark is a limit, but not an exemption, since the debt may have been repaid in
    /// the meantime. It is matched by the function's path and key in the base.
    pub fn apply_historical_marks(&mut self, diff: &FunctionDiff, historical_marks: &'a [Mark]) {
        if historical_marks.is_empty() {
            return;
        }
        let marks_by_key: FxHashMap<_, _> = (historical_marks.iter())
            .map(|mark| (get_lookup_key(&mark.to_identity()), mark))
            .collect();
        for (diff_index, function) in diff.functions.iter().enumerate() {
            let identity = function.base.map_or(function.identity, |(_, identity)| identity);
            let Some(&mark) = marks_by_key.get(&get_lookup_key(&identity)) else { continue };
            // A key that depends on source order may refer to another function by now.
            let has_stable_key = identity.ordinal == 1 && !identity.is_anonymous();
            if has_stable_key || mark.body_hash == identity.body_hash {
                self.apply_historical_mark(diff_index, mark);
            }
        }
    }

    /// The historical mark becomes the function's mark if it has none. If the change seeded a row,
    /// the historical mark caps that row's limit, and an expired override on it ends the exemption.
    /// A row in the base's file, or one with another override, takes precedence.
    fn apply_historical_mark(&mut self, diff_index: usize, historical_mark: &'a Mark) {
        let effective = self.by_function.entry(diff_index).or_insert(EffectiveMark {
            limit: historical_mark.crap,
            is_exempt: false,
            mark: historical_mark,
            is_deleted: true,
            is_historical: true,
        });
        let has_new_override =
            effective.mark.grant.is_some() && effective.mark.grant != historical_mark.grant;
        if has_new_override || self.base_marks_by_function.contains_key(&diff_index) {
            return;
        }
        if historical_mark.is_expired(self.today) {
            effective.is_exempt = false;
        }
        if effective.limit > historical_mark.crap {
            effective.limit = historical_mark.crap;
            self.unauthorized_marks.retain(|&(_, index)| index != diff_index);
            self.unauthorized_marks.push((effective.mark, diff_index));
        }
    }

    /// Authorizes the rows that `ratchet migrate` wrote in place of `superseded_marks`: marks that
    /// the base has under other counting rules. `superseded_matches` holds the function of each.
    ///
    /// A superseded score is not comparable with a current one, so it limits only a function whose
    /// complexity has grown. Any other is limited to its score in the base with no coverage.
    pub fn apply_superseded_marks(
        &mut self,
        diff: &FunctionDiff,
        superseded_marks: &[Mark],
        superseded_matches: &[FunctionMatch],
    ) {
        let superseded_by_function: FxHashMap<usize, &Mark> = list_found_pairs(superseded_matches)
            .map(|(row, diff_index)| (diff_index, &superseded_marks[row]))
            .collect();
        for (mark, diff_index) in std::mem::take(&mut self.unauthorized_marks) {
            let function = &diff.functions[diff_index];
            let (Some(superseded_mark), Some((base_function, _))) =
                (superseded_by_function.get(&diff_index), function.base)
            else {
                self.unauthorized_marks.push((mark, diff_index));
                continue;
            };
            let max_limit = if function.ccn <= base_function.ccn() {
                compute_crap(base_function.ccn(), 0.0)
            } else {
                superseded_mark.crap
            };
            let limit = mark.crap.min(max_limit);
            let effective = EffectiveMark {
                is_exempt: !superseded_mark.is_expired(self.today),
                ..EffectiveMark::new(mark, limit, self.today)
            };
            self.by_function.insert(diff_index, effective);
            if limit < mark.crap {
                self.unauthorized_marks.push((mark, diff_index));
            }
        }
    }

    /// Returns the deleted marks that still apply because their function is over its ceiling,
    /// sorted by row key.
    pub fn list_deleted_marks(&self, diff: &FunctionDiff) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (&diff_index, effective) in &self.by_function {
            if effective.is_deleted
                && diff.score_function(&diff.functions[diff_index]).is_over_ceiling()
            {
                marks.push(effective.mark.clone());
            }
        }
        marks.sort_by(|left, right| left.get_row_key().cmp(&right.get_row_key()));
        marks
    }

    /// Returns a map from a function's diff index to its row in the change's file.
    pub fn index_rows_by_function(&self) -> FxHashMap<usize, usize> {
        list_found_pairs(&self.row_matches).map(|(row, diff_index)| (diff_index, row)).collect()
    }
}

impl<'a> EffectiveMark<'a> {
    fn new(mark: &'a Mark, limit: f64, today: Date) -> Self {
        let is_exempt = !mark.is_expired(today);
        Self { limit, is_exempt, mark, is_deleted: false, is_historical: false }
    }
}

fn get_lookup_key<'a>(identity: &FunctionIdentity<'a>) -> (&'a str, &'a str, &'a str, u32) {
    (identity.path, identity.qualified_name, identity.parameters, identity.ordinal)
}

/// Returns the limit of a row that the base's file lacks and that has no override, or `None` if the
/// row is not authorized at all.
///
/// Seeding may only record debt that the base already had. So the function must exist in the base,
/// and one of these must hold:
///
/// - The function is untouched.
/// - The row was seeded before the function was touched, which its body hash shows, and the
///   function has either not grown in complexity or is no longer over its ceiling.
///
/// The base's coverage is unknown here, so the limit is capped at the base's score with no
/// coverage.
fn compute_seeded_limit(
    mark: &Mark,
    diff: &FunctionDiff,
    function: &TracedFunction,
) -> Option<f64> {
    let (base_function, _) = function.base?;
    if function.is_touched {
        let was_seeded_before_edit = mark.body_hash == Some(get_body_hash(base_function));
        let has_more_debt =
            function.ccn > base_function.ccn() && diff.score_function(function).is_over_ceiling();
        if !was_seeded_before_edit || has_more_debt {
            return None;
        }
    }
    Some(mark.crap.min(compute_crap(base_function.ccn(), 0.0)))
}
