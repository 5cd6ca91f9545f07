//! The staged matching algorithm. The parent module lists its stages and invariants.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::identity::FunctionIdentity;
use crate::similarity::{Item, MIN_FUNCTION_SIMILARITY, list_path_labels, pair_items};

/// A group with more old-new pairs than this is not compared by line overlap, which is quadratic.
const MAX_OVERLAP_COMPARISONS: usize = 1 << 16;

/// The result of matching one old function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FunctionMatch {
    /// The index of the new function.
    Found(usize),
    /// There were candidates, but none could be selected. The function probably still exists, so
    /// its mark is not pruned, but the mark applies to no function.
    Ambiguous,
    /// No new function corresponds to the old one.
    Missing,
}

/// How to select among several functions that are equal in the fields of a stage.
#[derive(Clone, Copy)]
pub enum TieBreaker<'a> {
    /// Functions with one long name match if their ordinals are equal. This is for marks, which
    /// refer to only some of a file's functions and have no line numbers.
    Ordinals,
    /// Both sides list whole files, so an ordinal is not reliable: inserting a function shifts it.
    /// The callback takes an old and a new index, and returns the fraction (0 to 1) of the old
    /// function's lines that are now in the new function.
    LineOverlap(&'a dyn Fn(usize, usize) -> f64),
}

/// Each callback returns the shingles of the function at an index of its side.
#[derive(Clone, Copy)]
pub(crate) struct ShingleSource<'a> {
    pub list_old: &'a dyn Fn(usize) -> Vec<u64>,
    pub list_new: &'a dyn Fn(usize) -> Vec<u64>,
}

/// Returns one result for each element of `old`. No index of `new` occurs twice in the result.
/// With [`TieBreaker::Ordinals`], functions of `new` with one long name must be in ordinal order.
pub fn match_functions<'a>(
    old: &[FunctionIdentity<'a>],
    new: &[FunctionIdentity<'a>],
    tie_breaker: TieBreaker,
) -> Vec<FunctionMatch> {
    match_texts(old, new, tie_breaker, None).0
}

/// Like [`match_functions`], but with `shingles` it also matches by similarity. It also returns the
/// ties: groups of old indices whose matches could as well be exchanged.
pub(crate) fn match_texts<'a>(
    old: &[FunctionIdentity<'a>],
    new: &[FunctionIdentity<'a>],
    tie_breaker: TieBreaker,
    shingles: Option<ShingleSource>,
) -> (Vec<FunctionMatch>, Vec<Vec<usize>>) {
    use Candidates::{All, NonTrivial};

    let mut matcher = Matcher {
        old,
        new,
        tie_breaker,
        has_shingles: shingles.is_some(),
        matches: vec![FunctionMatch::Missing; old.len()],
        is_new_matched: vec![false; new.len()],
        has_rejected_candidates: vec![false; old.len()],
    };
    matcher.run_stage(StageKind::Identical, All, |function| {
        Some((function.body_hash?, function.path, function.qualified_name, function.parameters))
    });
    matcher.run_stage(StageKind::SameBody, All, |function| {
        Some((function.body_hash?, function.path, function.qualified_name))
    });
    matcher.run_name_stages(NonTrivial);
    matcher.run_stage(StageKind::SameBody, All, |function| {
        Some((function.body_hash?, function.qualified_name))
    });
    matcher.run_stage(StageKind::SameBody, NonTrivial, |function| {
        Some((function.body_hash?, function.path))
    });
    matcher.run_stage(StageKind::SameBody, NonTrivial, |function| function.body_hash);
    let ties = shingles.map_or_default(|shingles| matcher.run_similarity_stage(shingles));
    matcher.run_name_stages(All);
    (matcher.matches, ties)
}

fn create_item(function: &FunctionIdentity, shingles: Vec<u64>) -> Item {
    let name = function.qualified_name.rsplit(['.', ':']).next().unwrap_or_default();
    let labels = [function.path, function.qualified_name, name, function.parameters]
        .map(|label| FxBuildHasher.hash_one(label));
    Item {
        features: shingles,
        labels: labels.into_iter().chain(list_path_labels(function.path)).collect(),
    }
}

/// Returns the old and the new index of each [`FunctionMatch::Found`] in `matches`.
pub fn list_found_pairs(matches: &[FunctionMatch]) -> impl Iterator<Item = (usize, usize)> {
    matches.iter().enumerate().filter_map(|(old_index, result)| match *result {
        FunctionMatch::Found(new_index) => Some((old_index, new_index)),
        FunctionMatch::Ambiguous | FunctionMatch::Missing => None,
    })
}

/// What the functions of one group have in common. It determines how a tie is handled.
#[derive(Clone, Copy, PartialEq)]
enum StageKind {
    /// Path, long name and body are all equal, so any pairing is correct.
    Identical,
    SameLongName,
    SameName,
    SameBody,
}

/// Which new functions a stage considers.
#[derive(Clone, Copy, PartialEq)]
enum Candidates {
    All,
    NonTrivial,
}

/// The unmatched functions of both sides that have the same key in one stage.
#[derive(Default)]
struct Group {
    old_indices: Vec<usize>,
    new_indices: Vec<usize>,
}

struct Matcher<'a, 'b> {
    old: &'b [FunctionIdentity<'a>],
    new: &'b [FunctionIdentity<'a>],
    tie_breaker: TieBreaker<'b>,
    has_shingles: bool,
    /// By old index. A later stage may replace `Ambiguous` or `Missing`, but never `Found`.
    matches: Vec<FunctionMatch>,
    is_new_matched: Vec<bool>,
    /// By old index: a stage had candidates for the function and selected none. After that happens
    /// in a `SameLongName` stage, the less strict `SameName` stage must not guess.
    has_rejected_candidates: Vec<bool>,
}

impl<'a> Matcher<'a, '_> {
    fn run_name_stages(&mut self, candidates: Candidates) {
        self.has_rejected_candidates.fill(false);
        let has_shingles = self.has_shingles;
        let is_eligible = |function: &FunctionIdentity| !(has_shingles && function.is_anonymous());
        self.run_stage(StageKind::SameLongName, candidates, |function| {
            is_eligible(function).then_some((
                function.path,
                function.qualified_name,
                function.parameters,
            ))
        });
        self.run_stage(StageKind::SameName, candidates, |function| {
            is_eligible(function).then_some((function.path, function.qualified_name))
        });
    }

    /// Returns the ties. It reads no shingles unless both sides have an unmatched function.
    fn run_similarity_stage(&mut self, shingles: ShingleSource) -> Vec<Vec<usize>> {
        let old_indices: Vec<usize> = (0..self.old.len())
            .filter(|&index| self.is_old_unmatched(index) && !self.old[index].is_trivial)
            .collect();
        let new_indices: Vec<usize> = (0..self.new.len())
            .filter(|&index| !self.is_new_matched[index] && !self.new[index].is_trivial)
            .collect();
        if old_indices.is_empty() || new_indices.is_empty() {
            return Vec::new();
        }
        let old_items: Vec<Item> = (old_indices.iter())
            .map(|&index| create_item(&self.old[index], (shingles.list_old)(index)))
            .collect();
        let new_items: Vec<Item> = (new_indices.iter())
            .map(|&index| create_item(&self.new[index], (shingles.list_new)(index)))
            .collect();
        let mut pairing = pair_items(&old_items, &new_items, MIN_FUNCTION_SIMILARITY);
        for position in pairing.ambiguous {
            self.matches[old_indices[position]] = FunctionMatch::Ambiguous;
        }
        for (old_position, new_position) in pairing.pairs {
            self.record_match(old_indices[old_position], new_indices[new_position]);
        }
        for position in pairing.ties.iter_mut().flatten() {
            *position = old_indices[*position];
        }
        pairing.ties
    }

    /// Groups the unmatched functions by `get_key` and matches within each group. A function whose
    /// key is `None` is skipped.
    fn run_stage<K: Hash + Eq>(
        &mut self,
        kind: StageKind,
        candidates: Candidates,
        get_key: impl Fn(&FunctionIdentity<'a>) -> Option<K>,
    ) {
        let mut groups: FxHashMap<K, Group> = FxHashMap::default();
        for (index, function) in self.old.iter().enumerate() {
            let is_blocked = kind == StageKind::SameName && self.has_rejected_candidates[index];
            if self.is_old_unmatched(index)
                && !is_blocked
                && let Some(key) = get_key(function)
            {
                groups.entry(key).or_default().old_indices.push(index);
            }
        }
        if groups.is_empty() {
            return;
        }
        for (index, function) in self.new.iter().enumerate() {
            let is_candidate = candidates == Candidates::All || !function.is_trivial;
            if !self.is_new_matched[index]
                && is_candidate
                && let Some(group) = get_key(function).and_then(|key| groups.get_mut(&key))
            {
                group.new_indices.push(index);
            }
        }
        for group in groups.into_values().filter(|group| !group.new_indices.is_empty()) {
            self.match_group(kind, group);
        }
    }

    fn match_group(&mut self, kind: StageKind, mut group: Group) {
        let has_equal_sides = group.old_indices.len() == group.new_indices.len();
        let is_one_to_one = has_equal_sides && group.old_indices.len() == 1;
        // `(anonymous)` is a placeholder, so two functions are not related by sharing it.
        let is_anonymous =
            kind == StageKind::SameName && self.old[group.old_indices[0]].is_anonymous();
        if self.uses_ordinals(kind) {
            self.match_by_ordinal(&group);
        } else if is_one_to_one && !is_anonymous {
            self.record_match(group.old_indices[0], group.new_indices[0]);
            return;
        } else if !(kind == StageKind::Identical && has_equal_sides) {
            self.match_by_line_overlap(&group);
        }
        group.old_indices.retain(|&index| self.is_old_unmatched(index));
        group.new_indices.retain(|&index| !self.is_new_matched[index]);
        if !group.new_indices.is_empty() {
            self.match_remainder(kind, group, is_one_to_one);
        }
    }

    fn uses_ordinals(&self, kind: StageKind) -> bool {
        matches!(self.tie_breaker, TieBreaker::Ordinals)
            && matches!(kind, StageKind::Identical | StageKind::SameLongName)
    }

    /// Handles the functions of a group that the tie breaker left unmatched: matches them in source
    /// order where that is safe, and otherwise records that their candidates were rejected.
    fn match_remainder(&mut self, kind: StageKind, group: Group, was_one_to_one: bool) {
        let Group { old_indices, new_indices } = group;
        let can_match_in_order = match kind {
            StageKind::Identical => true,
            StageKind::SameLongName => {
                !self.uses_ordinals(kind) && old_indices.len() == new_indices.len()
            }
            StageKind::SameName | StageKind::SameBody => false,
        };
        if can_match_in_order {
            for (old_index, new_index) in old_indices.into_iter().zip(new_indices) {
                self.record_match(old_index, new_index);
            }
            return;
        }
        // A mark that no function matches by name and ordinal stays `Missing`: it is not a tie.
        let can_be_ambiguous =
            kind == StageKind::SameBody || matches!(self.tie_breaker, TieBreaker::LineOverlap(_));
        for old_index in old_indices {
            self.has_rejected_candidates[old_index] = true;
            if can_be_ambiguous && !was_one_to_one {
                self.matches[old_index] = FunctionMatch::Ambiguous;
            }
        }
    }

    fn match_by_ordinal(&mut self, Group { old_indices, new_indices }: &Group) {
        for &old_index in old_indices {
            let ordinal = self.old[old_index].ordinal;
            if let Ok(position) =
                new_indices.binary_search_by_key(&ordinal, |&index| self.new[index].ordinal)
                && !self.is_new_matched[new_indices[position]]
            {
                self.record_match(old_index, new_indices[position]);
            }
        }
    }

    /// Matches an old function if exactly one candidate contains more than half of its lines.
    fn match_by_line_overlap(&mut self, Group { old_indices, new_indices }: &Group) {
        let TieBreaker::LineOverlap(compute_overlap) = self.tie_breaker else { return };
        if old_indices.len() * new_indices.len() > MAX_OVERLAP_COMPARISONS {
            return;
        }
        for &old_index in old_indices {
            let mut overlapping = new_indices.iter().filter(|&&new_index| {
                !self.is_new_matched[new_index] && compute_overlap(old_index, new_index) > 0.5
            });
            if let (Some(&new_index), None) = (overlapping.next(), overlapping.next()) {
                self.record_match(old_index, new_index);
            }
        }
    }

    fn is_old_unmatched(&self, old_index: usize) -> bool {
        !matches!(self.matches[old_index], FunctionMatch::Found(_))
    }

    fn record_match(&mut self, old_index: usize, new_index: usize) {
        self.matches[old_index] = FunctionMatch::Found(new_index);
        self.is_new_matched[new_index] = true;
    }
}

#[cfg(test)]
mod tests {
    use super::FunctionMatch::{Ambiguous, Found, Missing};
    use super::*;

    const NO_OVERLAP: TieBreaker = TieBreaker::LineOverlap(&|_, _| 0.0);

    /// Parses `PATH KEY BODY_HASH`. A hash of `0` makes the function trivial, and `-` is no hash.
    fn parse_identity(text: &str) -> FunctionIdentity<'_> {
        let [path, key, body_hash] = text.split(' ').collect::<Vec<_>>()[..] else {
            panic!("expected `PATH KEY BODY_HASH`, found `{text}`")
        };
        let identity = FunctionIdentity::from_key(path, key, body_hash.parse().ok());
        FunctionIdentity { is_trivial: body_hash == "0", ..identity }
    }

    fn run_matcher(old: &[&str], new: &[&str], tie_breaker: TieBreaker) -> Vec<FunctionMatch> {
        let old: Vec<_> = old.iter().map(|text| parse_identity(text)).collect();
        let new: Vec<_> = new.iter().map(|text| parse_identity(text)).collect();
        match_functions(&old, &new, tie_breaker)
    }

    #[test]
    fn function_matches_unless_its_body_changes_with_its_name_or_path() {
        for new in ["a f(x) 2", "a f(x,y) 2", "b f(x) 1", "a g(x) 1", "b g(y) 1", "a f(x) 0"] {
            for tie_breaker in [NO_OVERLAP, TieBreaker::Ordinals] {
                let matches = run_matcher(&["a f(x) 1"], &["c other() 9", new], tie_breaker);
                assert_eq!(matches, [Found(1)], "{new}");
            }
        }
        assert_eq!(run_matcher(&["a f(x) 1"], &["a g(x) 2", "b f(x) 2"], NO_OVERLAP), [Missing]);
    }

    #[test]
    fn inserted_same_name_function_wrapper_or_copy_does_not_take_the_match() {
        for new in [["a f() 2", "a f()#2 1"], ["a f() 0", "a g() 1"], ["a g() 1", "a f() 1"]] {
            for tie_breaker in [NO_OVERLAP, TieBreaker::Ordinals] {
                assert_eq!(run_matcher(&["a f() 1"], &new, tie_breaker), [Found(1)], "{new:?}");
            }
        }
    }

    #[test]
    fn tie_is_resolved_only_by_the_tie_breaker() {
        assert_eq!(run_matcher(&["a f() 1"], &["a g() 1", "a h() 1"], NO_OVERLAP), [Ambiguous]);

        let same_name = ["a f() 2", "a f()#2 3"];
        assert_eq!(run_matcher(&["a f() 1"], &same_name, NO_OVERLAP), [Ambiguous]);
        let overlaps_second = TieBreaker::LineOverlap(&|_, new_index| new_index as f64);
        assert_eq!(run_matcher(&["a f() 1"], &same_name, overlaps_second), [Found(1)]);
        assert_eq!(
            run_matcher(&["a f()#2 -", "a f()#3 -"], &same_name, TieBreaker::Ordinals),
            [Found(1), Missing]
        );
    }

    #[test]
    fn anonymous_functions_do_not_match_by_name_alone() {
        let matches = run_matcher(&["a (anonymous)(x) 1"], &["a (anonymous)(y) 2"], NO_OVERLAP);
        assert_eq!(matches, [Missing]);
    }
}
