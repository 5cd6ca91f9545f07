//! The score changes between two runs, for the `digest` command.

use crapgate_core::matching::{
    FunctionIdentity, TieBreaker, list_found_pairs, list_identities, match_functions,
};
use crapgate_core::score::{ScoredFile, ScoredFunction, round_to_decimals};
use rustc_hash::FxHashSet;

/// A score difference up to this value is ignored.
const SCORE_TOLERANCE: f64 = 0.01;

/// The variants are in output order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScoreChangeKind {
    /// The score increased.
    Regressed,
    /// The function is new, and over its ceiling.
    NewOverCeiling,
    /// The function is over its ceiling, and the older run did not score its scope.
    NewlyScored,
    /// The function was over its ceiling, and its score decreased.
    Improved,
}

pub struct ScoreChange<'a> {
    pub kind: ScoreChangeKind,
    /// The score in the newer run.
    pub score: ScoredFunction<'a>,
    /// The absolute difference, rounded to four decimals. For a new function, its score.
    pub magnitude: f64,
}

/// Returns the changes sorted by kind, and then by descending magnitude. A function that was
/// renamed or moved is compared with its older version.
pub fn list_score_changes<'a>(
    old_files: &[ScoredFile],
    new_files: &'a [ScoredFile],
) -> Vec<ScoreChange<'a>> {
    let (old_scores, old_identities) = list_scores_and_identities(old_files);
    let (new_scores, new_identities) = list_scores_and_identities(new_files);
    let matches = match_functions(&old_identities, &new_identities, TieBreaker::Ordinals);
    let mut matched_old_scores = vec![None; new_scores.len()];
    for (old_index, new_index) in list_found_pairs(&matches) {
        matched_old_scores[new_index] = Some(old_scores[old_index]);
    }
    let old_scopes: FxHashSet<&String> = old_files.iter().map(|file| &file.scope).collect();

    let mut changes = Vec::new();
    for (score, old_score) in new_scores.into_iter().zip(matched_old_scores) {
        let increase = score.crap - old_score.map_or(0.0, |old_score| old_score.crap);
        let kind = match old_score {
            Some(_) if increase > SCORE_TOLERANCE => ScoreChangeKind::Regressed,
            Some(old_score) if old_score.is_over_ceiling() && increase < -SCORE_TOLERANCE => {
                ScoreChangeKind::Improved
            }
            Some(_) => continue,
            None if !score.is_over_ceiling() => continue,
            None if old_scopes.contains(&score.file.scope) => ScoreChangeKind::NewOverCeiling,
            None => ScoreChangeKind::NewlyScored,
        };
        changes.push(ScoreChange { kind, score, magnitude: round_to_decimals(increase.abs(), 4) });
    }
    changes.sort_by(|left, right| {
        left.kind.cmp(&right.kind).then(right.magnitude.total_cmp(&left.magnitude))
    });
    changes
}

fn list_scores_and_identities(
    files: &[ScoredFile],
) -> (Vec<ScoredFunction<'_>>, Vec<FunctionIdentity<'_>>) {
    files
        .iter()
        .flat_map(|file| {
            list_identities(&file.path, &file.analysis)
                .map(|(index, identity)| (file.score_function(index), identity))
        })
        .unzip()
}
