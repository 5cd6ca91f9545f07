//! Each file's churn: its commits, weighted by how recent they are.

use crapgate_core::score::round_to_decimals;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::log::{ChurnCommit, ChurnLog};

/// With fewer changed files than this, none is considered a hotspot.
const MIN_FILES_FOR_HOTSPOTS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct FileChurn {
    /// The number of commits that change the file.
    pub commits: u32,
    /// The number of distinct authors of those commits.
    pub authors: u32,
    /// The sum of the commits' recency weights, rounded to four decimals.
    pub weight: f64,
}

pub struct ChurnIndex<'a> {
    by_path: FxHashMap<&'a str, FileChurn>,
    /// The 90th percentile of the weights: a file with at least this weight is a hotspot. `None` if
    /// there are too few files, or all have the same weight.
    pub hot_weight: Option<f64>,
}

impl ChurnLog {
    /// Counts only commits that change a path for which `is_scored` returns true. Any other commit
    /// could widen the time range, and so shift every weight without a change to the sources.
    pub fn compute_churn(&self, is_scored: impl Fn(&str) -> bool) -> ChurnIndex<'_> {
        let mut is_scored_cache: Vec<Option<bool>> = vec![None; self.paths.len()];
        let commits: Vec<&ChurnCommit> = (self.commits.iter())
            .filter(|commit| {
                commit.path_indices.iter().any(|&index| {
                    let index = index as usize;
                    *is_scored_cache[index].get_or_insert_with(|| is_scored(&self.paths[index]))
                })
            })
            .collect();
        let oldest = commits.iter().map(|commit| commit.author_seconds).min().unwrap_or(0);
        let newest = commits.iter().map(|commit| commit.author_seconds).max().unwrap_or(0);

        let mut files = vec![FileChurn::default(); self.paths.len()];
        let mut file_authors = FxHashSet::default();
        for commit in commits.iter().rev() {
            let weight = compute_recency_weight(commit.author_seconds, oldest, newest);
            for &index in &commit.path_indices {
                let file = &mut files[index as usize];
                file.commits += 1;
                file.weight += weight;
                if file_authors.insert((index, commit.author_id)) {
                    file.authors += 1;
                }
            }
        }

        let mut by_path = FxHashMap::default();
        for (path, mut file) in self.paths.iter().zip(files) {
            if file.commits > 0 {
                file.weight = round_to_decimals(file.weight, 4);
                by_path.insert(path.as_str(), file);
            }
        }
        let hot_weight = compute_hot_weight(by_path.values().map(|file| file.weight));
        ChurnIndex { by_path, hot_weight }
    }
}

impl ChurnIndex<'_> {
    /// Every field is zero for a `path` with no commit in the window.
    pub fn get_file_churn(&self, path: &str) -> FileChurn {
        self.by_path.get(path).copied().unwrap_or_default()
    }
}

/// A logistic curve that rises from almost 0 at `oldest` to 0.5 at `newest`. All are Unix seconds.
fn compute_recency_weight(timestamp: i64, oldest: i64, newest: i64) -> f64 {
    if oldest == newest {
        return 1.0;
    }
    let recency = (timestamp as f64 - oldest as f64) / (newest as f64 - oldest as f64);
    1.0 / (1.0 + (12.0 - 12.0 * recency).exp())
}

fn compute_hot_weight(weights: impl Iterator<Item = f64>) -> Option<f64> {
    let mut weights: Vec<f64> = weights.filter(|&weight| weight > 0.0).collect();
    weights.sort_by(f64::total_cmp);
    if weights.len() < MIN_FILES_FOR_HOTSPOTS || weights.first() == weights.last() {
        return None;
    }
    Some(weights[(0.9 * (weights.len() - 1) as f64) as usize])
}
