//! Detects renamed files: matches added files to removed ones by the lines that they share.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::similarity::{Item, list_path_labels, pair_items};

const MIN_SHARED_PERCENT: usize = 50;

/// Each file is a path and a text. Returns, for each of `added`, the index of the file of `removed`
/// that it was renamed from.
///
/// Files are paired by descending similarity, and must share at least half of their lines. Equally
/// similar files are told apart by the ends of their paths, or else are not paired.
pub fn find_renames(removed: &[(&str, &str)], added: &[(&str, &str)]) -> Vec<Option<usize>> {
    let mut origins = vec![None; added.len()];
    if removed.is_empty() || added.is_empty() {
        return origins;
    }
    let pairing = pair_items(&list_items(removed), &list_items(added), MIN_SHARED_PERCENT);
    let tied_indices: FxHashSet<usize> = pairing.ties.into_iter().flatten().collect();
    for (removed_index, added_index) in pairing.pairs {
        if !tied_indices.contains(&removed_index) {
            origins[added_index] = Some(removed_index);
        }
    }
    origins
}

fn list_items(files: &[(&str, &str)]) -> Vec<Item> {
    (files.iter())
        .map(|(path, text)| Item {
            features: hash_lines(text),
            labels: list_path_labels(path).collect(),
        })
        .collect()
}

/// Returns the hashes of the trimmed lines, sorted and with no duplicate. Lines with no letter or
/// digit are skipped, because every file has them.
fn hash_lines(text: &str) -> Vec<u64> {
    let mut hashes: Vec<u64> = text
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric))
        .map(|line| FxBuildHasher.hash_one(line.trim()))
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
