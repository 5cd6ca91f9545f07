//! Finds functions that are copies of each other, by the token sequences that they share.
//!
//! A function is represented by its fingerprint hashes: a sorted, non-empty list with no duplicate.

mod fingerprints;

pub use fingerprints::{FunctionFingerprints, compute_fingerprints};
use rustc_hash::FxHashSet;

use crate::score::round_to_decimals;

/// The most results for one function. With `MAX_CANDIDATES`, it keeps the total work linear when
/// thousands of functions are similar.
pub const MAX_SIMILAR_FUNCTIONS: usize = 16;
/// The most postings that are read for one function.
const MAX_CANDIDATES: usize = 4096;

/// The indices of two functions, and their similarity.
pub type SimilarPair = (usize, usize, f64);

/// Returns the fraction of the shorter list's hashes that the longer list also has, rounded to four
/// decimals. Returns `None` if that is below `min_similarity`, or is 0.
pub fn compute_similarity(left: &[u32], right: &[u32], min_similarity: f64) -> Option<f64> {
    let (shorter, mut longer) =
        if left.len() <= right.len() { (left, right) } else { (right, left) };
    let max_missing_count = compute_max_missing_count(shorter.len(), min_similarity);
    let mut missing_count = 0;
    for hash in shorter {
        longer = &longer[longer.iter().take_while(|&candidate| candidate < hash).count()..];
        missing_count += usize::from(longer.first() != Some(hash));
        if missing_count > max_missing_count {
            return None;
        }
    }
    Some(round_to_decimals(1.0 - missing_count as f64 / shorter.len() as f64, 4))
}

/// Returns how many of `hash_count` hashes a similar function may lack. At least one hash must be
/// shared, however low `min_similarity` is.
fn compute_max_missing_count(hash_count: usize, min_similarity: f64) -> usize {
    let min_shared_count = (hash_count as f64 * min_similarity - 1e-9).ceil() as usize;
    hash_count - min_shared_count.clamp(1, hash_count)
}

/// A hash in the upper 32 bits and a function index in the lower 32, so that sorting compares one
/// integer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Posting(u64);

impl Posting {
    fn new(hash: u32, function_index: usize) -> Self {
        Self(u64::from(hash) << 32 | function_index as u64)
    }

    fn hash(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn function_index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// An inverted index from a hash to the functions that have it.
pub struct FingerprintIndex<'a> {
    /// The hashes of every function, indexed or not.
    functions: &'a [&'a [u32]],
    /// Sorted.
    postings: Vec<Posting>,
}

impl<'a> FingerprintIndex<'a> {
    /// Indexes each element of `functions` for whose index `should_index` returns true.
    pub fn new(functions: &'a [&'a [u32]], should_index: impl Fn(usize) -> bool) -> Self {
        let mut postings = Vec::new();
        for (index, hashes) in functions.iter().enumerate() {
            if should_index(index) {
                postings.extend(hashes.iter().map(|&hash| Posting::new(hash, index)));
            }
        }
        postings.sort_unstable();
        Self { functions, postings }
    }

    fn get_postings(&self, hash: u32) -> &[Posting] {
        let rest = &self.postings[self.postings.partition_point(|posting| posting.hash() < hash)..];
        // Most hashes have one posting, so find the end with an exponential search.
        let mut upper_bound = 1;
        while rest.get(upper_bound).is_some_and(|posting| posting.hash() == hash) {
            upper_bound *= 2;
        }
        let window = &rest[..upper_bound.min(rest.len())];
        &window[..window.partition_point(|posting| posting.hash() == hash)]
    }

    /// Returns the indexed functions that have at least as many hashes as the one at
    /// `function_index`, reach `min_similarity` with it, and for whose index `is_accepted` returns
    /// true. Each pair starts with `function_index`.
    pub fn find_similar_functions(
        &self,
        function_index: usize,
        min_similarity: f64,
        is_accepted: impl Fn(usize) -> bool,
    ) -> Vec<SimilarPair> {
        let hashes = self.functions[function_index];
        // A function that may lack N of the hashes has at least one of any N + 1, so it is enough
        // to read the postings of the N + 1 rarest.
        let mut posting_lists: Vec<_> =
            hashes.iter().map(|&hash| self.get_postings(hash)).collect();
        posting_lists.sort_by_key(|postings| postings.len());
        posting_lists.truncate(compute_max_missing_count(hashes.len(), min_similarity) + 1);
        // Each list is read from the next function on, and wraps around. So in a group that is
        // larger than the limits, every function is still paired with the ones that follow it.
        let candidates = posting_lists.into_iter().flat_map(|postings| {
            let split =
                postings.partition_point(|posting| posting.function_index() <= function_index);
            postings[split..]
                .iter()
                .chain(&postings[..split])
                .map(|posting| posting.function_index())
        });

        let mut visited = FxHashSet::default();
        let mut pairs = Vec::new();
        for candidate in candidates.take(MAX_CANDIDATES) {
            let candidate_hashes = self.functions[candidate];
            if candidate != function_index
                && candidate_hashes.len() >= hashes.len()
                && visited.insert(candidate)
                && let Some(similarity) =
                    compute_similarity(hashes, candidate_hashes, min_similarity)
                && is_accepted(candidate)
            {
                pairs.push((function_index, candidate, similarity));
                if pairs.len() == MAX_SIMILAR_FUNCTIONS {
                    break;
                }
            }
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use fastrand::Rng;

    use super::*;

    fn generate_hashes(random: &mut Rng) -> Vec<u32> {
        let hashes: BTreeSet<u32> = (0..random.usize(1..12)).map(|_| random.u32(..14)).collect();
        hashes.into_iter().collect()
    }

    fn is_similar(hashes: &[u32], candidate: &[u32], min_similarity: f64) -> bool {
        let shared_count = hashes.iter().filter(|hash| candidate.contains(hash)).count();
        candidate.len() >= hashes.len()
            && shared_count > 0
            && shared_count as f64 / hashes.len() as f64 >= min_similarity
    }

    #[test]
    fn index_agrees_with_comparing_all_pairs() {
        let mut random = Rng::with_seed(7);
        for _ in 0..100 {
            let hash_lists: Vec<_> =
                (0..MAX_SIMILAR_FUNCTIONS).map(|_| generate_hashes(&mut random)).collect();
            let functions: Vec<&[u32]> = hash_lists.iter().map(Vec::as_slice).collect();
            let index = FingerprintIndex::new(&functions, |_| true);
            let min_similarity = random.f64();
            for (function_index, hashes) in functions.iter().enumerate() {
                let expected: BTreeSet<usize> = (0..functions.len())
                    .filter(|&candidate| candidate != function_index)
                    .filter(|&candidate| is_similar(hashes, functions[candidate], min_similarity))
                    .collect();
                let pairs = index.find_similar_functions(function_index, min_similarity, |_| true);
                let actual: BTreeSet<usize> = pairs.iter().map(|&(_, index, _)| index).collect();
                assert_eq!(actual, expected);
            }
        }
    }
}
