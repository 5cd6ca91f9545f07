//! Change coupling: pairs of files that the same commits change.

use crapgate_core::score::round_to_decimals;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::log::ChurnLog;

/// A commit that changes more files is a bulk edit, and does not show that they are related.
const MAX_FILES_PER_COMMIT: usize = 30;

#[derive(Clone, Copy, Debug)]
pub struct CouplingThresholds {
    pub min_support: u32,
    pub min_confidence: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CoupledPair {
    /// The two paths, sorted.
    pub files: [String; 2],
    /// The number of commits that change both files.
    pub support: u32,
    /// The higher of `file_confidences`.
    pub confidence: f64,
    /// For each of `files`, the fraction of its commits that also change the other file.
    #[serde(skip)]
    pub file_confidences: [f64; 2],
}

impl Default for CouplingThresholds {
    fn default() -> Self {
        Self { min_support: 5, min_confidence: 0.5 }
    }
}

impl ChurnLog {
    /// Returns the pairs that reach `thresholds`, by descending `support * confidence`.
    /// `is_tracked` must return true for both paths of a pair, and `is_selected` for at least one.
    pub fn find_coupled_pairs(
        &self,
        thresholds: CouplingThresholds,
        is_tracked: impl Fn(&str) -> bool,
        is_selected: impl Fn(&str) -> bool,
    ) -> Vec<CoupledPair> {
        let mut commit_counts = vec![0; self.paths.len()];
        for &index in self.commits.iter().flat_map(|commit| &commit.path_indices) {
            commit_counts[index as usize] += 1;
        }
        let is_eligible: Vec<bool> = (self.paths.iter().zip(&commit_counts))
            .map(|(path, &count)| count >= thresholds.min_support && is_tracked(path))
            .collect();
        let is_selected: Vec<bool> = self.paths.iter().map(|path| is_selected(path)).collect();

        let mut pairs = Vec::new();
        for (mut indices, support) in self.count_shared_commits(&is_eligible, &is_selected) {
            if support < thresholds.min_support {
                continue;
            }
            indices.sort_by_key(|&index| &self.paths[index]);
            let file_confidences = indices.map(|index| {
                round_to_decimals(f64::from(support) / f64::from(commit_counts[index]), 4)
            });
            let confidence = file_confidences[0].max(file_confidences[1]);
            if confidence >= thresholds.min_confidence {
                let files = indices.map(|index| self.paths[index].clone());
                pairs.push(CoupledPair { files, support, confidence, file_confidences });
            }
        }
        pairs.sort_by(|left, right| {
            right.strength().total_cmp(&left.strength()).then_with(|| left.files.cmp(&right.files))
        });
        pairs
    }

    /// Returns the support of each pair of path indices where both are eligible and at least one is
    /// selected.
    fn count_shared_commits(
        &self,
        is_eligible: &[bool],
        is_selected: &[bool],
    ) -> FxHashMap<[usize; 2], u32> {
        let mut supports = FxHashMap::default();
        for commit in &self.commits {
            if commit.path_indices.len() > MAX_FILES_PER_COMMIT {
                continue;
            }
            let indices = (commit.path_indices.iter())
                .map(|&index| index as usize)
                .filter(|&index| is_eligible[index]);
            for (position, left) in indices.clone().enumerate() {
                for right in indices.clone().take(position) {
                    if is_selected[left] || is_selected[right] {
                        *supports.entry([left, right]).or_default() += 1;
                    }
                }
            }
        }
        supports
    }
}

impl CoupledPair {
    fn strength(&self) -> f64 {
        f64::from(self.support) * self.confidence
    }
}
