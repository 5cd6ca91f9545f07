//! Finds similar sets of features with an inverted index, in about linear time.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

/// How many index entries one query reads, starting with its rarest keys.
const MAX_POSTINGS: usize = 512;
/// How many sets one query is compared with.
const MAX_CANDIDATES: usize = 16;

/// The items of one side that have equal features.
pub(super) struct Class<'a> {
    /// Sorted, with no duplicate.
    pub features: &'a [u64],
    /// The labels of all members. They help to find candidates, but add no similarity.
    pub labels: Vec<u64>,
    pub members: Vec<usize>,
}

impl Class<'_> {
    fn list_keys(&self) -> impl Iterator<Item = &u64> {
        self.features.iter().chain(&self.labels)
    }
}

pub(super) struct ClassIndex<'a> {
    classes: &'a [Class<'a>],
    postings: FxHashMap<u64, Vec<usize>>,
}

impl<'a> ClassIndex<'a> {
    pub fn new(classes: &'a [Class<'a>]) -> Self {
        let mut postings: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (class_index, class) in classes.iter().enumerate() {
            for &key in class.list_keys() {
                let posting = postings.entry(key).or_default();
                if posting.last() != Some(&class_index) {
                    posting.push(class_index);
                }
            }
        }
        Self { classes, postings }
    }

    /// Returns the similarity and the index of the classes that share most rare keys with `query`.
    pub fn list_candidates(&self, query: &Class) -> Vec<(usize, usize)> {
        let mut postings: Vec<_> =
            query.list_keys().filter_map(|key| self.postings.get(key)).collect();
        postings.sort_by_key(|posting| posting.len());
        let mut weights: FxHashMap<usize, usize> = FxHashMap::default();
        let entries = (postings.iter())
            .flat_map(|posting| posting.iter().map(|&class_index| (class_index, posting.len())));
        for (class_index, frequency) in entries.take(MAX_POSTINGS) {
            *weights.entry(class_index).or_default() += MAX_POSTINGS / frequency;
        }
        let mut candidates: Vec<_> = weights.into_iter().collect();
        candidates.sort_unstable_by_key(|&(class_index, weight)| (Reverse(weight), class_index));
        (candidates.into_iter().take(MAX_CANDIDATES))
            .map(|(index, _)| {
                (compute_similarity(query.features, self.classes[index].features), index)
            })
            .collect()
    }
}

/// Returns the number of shared features, as a percentage of the two sorted sets' mean size.
pub(super) fn compute_similarity(left: &[u64], right: &[u64]) -> usize {
    let shared_count = left.iter().filter(|feature| right.binary_search(feature).is_ok()).count();
    200 * shared_count / (left.len() + right.len()).max(1)
}
