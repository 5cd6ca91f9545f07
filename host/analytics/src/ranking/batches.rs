//! Splits a worklist among several workers, so that no two of them edit the same file or coupled
//! files.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::worklist::RankedFunction;
use crate::churn::CoupledPair;

/// Only this many of the strongest pairs count. Weaker ones would connect all files into one group.
const MAX_COUPLED_PAIRS: usize = 1000;

#[derive(Clone, Default)]
struct Batch {
    risk_units: u64,
    entry_indices: Vec<usize>,
}

/// Returns at most `max_batch_count` batches of about equal risk, highest first. Each holds sorted
/// indices into `entries`. `coupled_pairs` must be sorted with the strongest first.
pub fn split_into_batches(
    entries: &[RankedFunction],
    coupled_pairs: &[CoupledPair],
    max_batch_count: usize,
) -> Vec<Vec<usize>> {
    let mut path_sets = DisjointPathSets::default();
    for CoupledPair { files: [left, right], .. } in coupled_pairs.iter().take(MAX_COUPLED_PAIRS) {
        path_sets.merge_sets(left, right);
    }
    let mut groups_by_root: BTreeMap<&str, Batch> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let group = groups_by_root.entry(path_sets.find_root(&entry.score.file.path)).or_default();
        group.risk_units += entry.compute_risk_units();
        group.entry_indices.push(index);
    }
    let mut groups: Vec<Batch> = groups_by_root.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.risk_units));

    // Greedy balancing: each group, by descending risk, goes to the batch with the lowest risk so
    // far.
    let mut batches = vec![Batch::default(); max_batch_count.min(groups.len())];
    for group in groups {
        if let Some(batch) =
            batches.iter_mut().min_by_key(|batch| (batch.risk_units, batch.entry_indices.len()))
        {
            batch.risk_units += group.risk_units;
            batch.entry_indices.extend(group.entry_indices);
        }
    }
    for batch in &mut batches {
        batch.entry_indices.sort_unstable();
    }
    batches.sort_by_cached_key(|batch| {
        let first_path =
            batch.entry_indices.iter().map(|&index| &entries[index].score.file.path).min();
        (Reverse(batch.risk_units), first_path)
    });
    batches.into_iter().map(|batch| batch.entry_indices).collect()
}

/// A union-find structure. The root of each set is its lexicographically smallest path.
#[derive(Default)]
struct DisjointPathSets<'a> {
    parents: BTreeMap<&'a str, &'a str>,
}

impl<'a> DisjointPathSets<'a> {
    fn find_root(&self, mut path: &'a str) -> &'a str {
        while let Some(parent) = self.parents.get(path) {
            path = parent;
        }
        path
    }

    fn merge_sets(&mut self, left_path: &'a str, right_path: &'a str) {
        let left_root = self.find_root(left_path);
        let right_root = self.find_root(right_path);
        if left_root != right_root {
            self.parents.insert(left_root.max(right_root), left_root.min(right_root));
        }
    }
}
