use super::index::compute_similarity;
use super::*;

fn create_item(features: impl IntoIterator<Item = u64>, label: u64) -> Item {
    let mut features: Vec<u64> = features.into_iter().collect();
    features.sort_unstable();
    features.dedup();
    Item { features, labels: vec![u64::MAX - label] }
}

#[test]
fn shingles_ignore_layout_comments_and_local_names_but_not_members() {
    let original = "n = a.size\nfor i, v in a: n += walk(v, 'n')";
    let renamed = "\"\"\"Doc.\"\"\"\nsum = b.size # note\nfor k,w in b:\n sum += visit(w, \"n\")";
    let expected = list_shingles("walk", "a", &[original]);
    assert_eq!(list_shingles("visit", "b", &[renamed]), expected);
    assert_ne!(list_shingles("walk", "a", &[&original.replace("size", "a")]), expected);
}

#[test]
fn tie_is_broken_by_labels_or_reported() {
    let create_copies = |labels: &[u64]| -> Vec<Item> {
        labels.iter().map(|&label| create_item(0..9, label)).collect()
    };
    let pair_copies = |old, new| pair_items(&create_copies(old), &create_copies(new), 50);
    let labeled = pair_copies(&[1, 2], &[2]);
    assert_eq!((labeled.pairs, labeled.ties.len()), (vec![(1, 0)], 0));
    let tied = pair_copies(&[1, 2], &[3, 4]);
    assert_eq!((tied.pairs, tied.ties), (vec![(0, 0), (1, 1)], vec![vec![0, 1]]));
    let copied = pair_copies(&[1], &[3, 4]);
    assert_eq!((copied.pairs, copied.ambiguous), (vec![], vec![0]));
}

#[test]
fn thousands_of_edited_items_with_common_features_are_paired() {
    let create_items = |edit: u64| -> Vec<Item> {
        (1..=5000).map(|id| create_item((0..20).chain([id * 100, id * 100 + edit]), edit)).collect()
    };
    let pairs = pair_items(&create_items(1), &create_items(2), 65).pairs;
    assert!(pairs.len() == 5000 && pairs.iter().all(|(old, new)| old == new));
}

#[test]
fn pairs_are_similar_and_unique_and_leave_no_undecided_match() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let [old, new] = [(); 2].map(|()| -> Vec<Item> {
            (0..random.usize(..8))
                .map(|_| create_item([(); 5].map(|()| random.u64(..8)), random.u64(..3)))
                .collect()
        });
        let is_similar =
            |old: &Item, new: &Item| compute_similarity(&old.features, &new.features) >= 65;
        let pairing = pair_items(&old, &new, 65);
        let (mut is_old_paired, mut is_new_paired) = ([false; 8], [false; 8]);
        for &(old_index, new_index) in &pairing.pairs {
            assert!(is_similar(&old[old_index], &new[new_index]));
            assert!(!std::mem::replace(&mut is_old_paired[old_index], true));
            assert!(!std::mem::replace(&mut is_new_paired[new_index], true));
        }
        for (old_item, _) in old.iter().zip(is_old_paired).filter(|(_, is_paired)| !is_paired) {
            let has_match = (new.iter().zip(is_new_paired))
                .any(|(new_item, is_paired)| !is_paired && is_similar(old_item, new_item));
            assert!(!has_match || !pairing.ambiguous.is_empty());
        }
    }
}
