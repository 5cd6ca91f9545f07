//! Pairs items by descending similarity, and resolves ties.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::index::{Class, ClassIndex};

const PATH_LABEL_COUNT: usize = 6;

pub(crate) struct Item {
    /// Sorted, with no duplicate. An item with none is never paired.
    pub features: Vec<u64>,
    /// Hashes that break a tie, the most significant first. All items have equally many.
    pub labels: Vec<u64>,
}

/// No index occurs in two of `pairs`.
#[derive(Debug, Default)]
pub(crate) struct Pairing {
    /// An old and a new index.
    pub pairs: Vec<(usize, usize)>,
    /// Groups of old items that are interchangeable in `pairs`, which has them in index order.
    pub ties: Vec<Vec<usize>>,
    /// The old items that are unpaired because they tied for a greater number of new items.
    pub ambiguous: Vec<usize>,
}

/// Returns the hashes of the last components of `path`, from the file's stem upwards.
pub(crate) fn list_path_labels(path: &str) -> impl Iterator<Item = u64> {
    let mut components = path.rsplit('/');
    let name = components.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let padded = [stem].into_iter().chain(components).chain(std::iter::repeat(""));
    padded.take(PATH_LABEL_COUNT).enumerate().map(|label| FxBuildHasher.hash_one(label))
}

/// Pairs items whose similarity is at least `min_similarity` percent.
pub(crate) fn pair_items(old: &[Item], new: &[Item], min_similarity: usize) -> Pairing {
    let (old_classes, new_classes) = (group_equal_items(old), group_equal_items(new));
    let index = ClassIndex::new(&old_classes);
    // The new items that have one similarity to the same old classes. Those with the fewest
    // alternatives come first.
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for new_class in &new_classes {
        let mut candidates = index.list_candidates(new_class);
        candidates.retain(|&(similarity, _)| similarity >= min_similarity);
        candidates.sort_unstable();
        for tied in candidates.chunk_by(|left, right| left.0 == right.0) {
            let class_indices: Vec<usize> = tied.iter().map(|&(_, index)| index).collect();
            let key = (Reverse(tied[0].0), tied.len(), class_indices);
            groups.entry(key).or_default().extend(&new_class.members);
        }
    }
    let mut pairer = Pairer {
        old,
        new,
        is_old_decided: vec![false; old.len()],
        is_new_decided: vec![false; new.len()],
        pairing: Pairing::default(),
    };
    for ((_, _, class_indices), new_indices) in groups {
        let old_indices = class_indices.iter().flat_map(|&index| &old_classes[index].members);
        pairer.pair_group(old_indices.copied().collect(), new_indices, 0);
    }
    pairer.pairing
}

fn group_equal_items(items: &[Item]) -> Vec<Class<'_>> {
    let mut classes = Vec::new();
    let mut class_indices: FxHashMap<&[u64], usize> = FxHashMap::default();
    for (index, item) in items.iter().enumerate() {
        let class_index = *class_indices.entry(&item.features).or_insert(classes.len());
        if class_index == classes.len() {
            classes.push(Class { features: &item.features, labels: vec![], members: vec![] });
        }
        classes[class_index].labels.extend(&item.labels);
        classes[class_index].members.push(index);
    }
    classes
}

struct Pairer<'a> {
    old: &'a [Item],
    new: &'a [Item],
    is_old_decided: Vec<bool>,
    is_new_decided: Vec<bool>,
    pairing: Pairing,
}

impl Pairer<'_> {
    /// Pairs equally similar items: first those whose label at `level` is equal, then the others.
    fn pair_group(&mut self, mut old: Vec<usize>, mut new: Vec<usize>, level: usize) {
        old.retain(|&index| !self.is_old_decided[index]);
        new.retain(|&index| !self.is_new_decided[index]);
        if old.is_empty() || new.is_empty() {
            return;
        }
        if old.len() + new.len() == 2 || level == self.old[old[0]].labels.len() {
            return self.pair_in_order(old, new);
        }
        let mut buckets: BTreeMap<u64, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for &index in &new {
            buckets.entry(self.new[index].labels[level]).or_default().1.push(index);
        }
        for &index in &old {
            if let Some((old_bucket, _)) = buckets.get_mut(&self.old[index].labels[level]) {
                old_bucket.push(index);
            }
        }
        for (old_bucket, new_bucket) in buckets.into_values() {
            self.pair_group(old_bucket, new_bucket, level + 1);
        }
        self.pair_group(old, new, level + 1);
    }

    /// If `new` is longer than `old`, any of its items may be a copy, so none is paired.
    fn pair_in_order(&mut self, mut old: Vec<usize>, mut new: Vec<usize>) {
        old.sort_unstable();
        new.sort_unstable();
        for &index in &new {
            self.is_new_decided[index] = true;
        }
        for &index in old.iter().take(new.len()) {
            self.is_old_decided[index] = true;
        }
        if new.len() > old.len() {
            self.pairing.ambiguous.extend(old);
            return;
        }
        self.pairing.pairs.extend(old.iter().copied().zip(new));
        if old.len() > 1 {
            self.pairing.ties.push(old);
        }
    }
}
