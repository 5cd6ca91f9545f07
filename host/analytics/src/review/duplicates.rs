//! Finds pairs of functions whose tokens are similar.

use std::collections::HashMap;
use std::sync::OnceLock;

use crapgate_core::change::FunctionDiff;
use crapgate_core::duplicates::{
    FingerprintIndex, FunctionFingerprints, SimilarPair, compute_similarity,
};
use crapgate_core::review::{DuplicatePair, FunctionLocation, UnmeasuredFile};
use crapgate_core::score::ScoredFile;
use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_store::ContentDigest;
use rayon::prelude::*;

use crate::query::file_view::FileView;
use crate::query::run_view::RunView;
use crate::review::source_reader::SourceReader;

const MAX_SIMILAR_FUNCTIONS: usize = 10;

#[derive(Clone, Copy)]
pub struct DuplicateThresholds {
    /// A function whose `nloc` is less than this is not compared.
    pub min_lines: u32,
    pub min_similarity: f64,
}

impl Default for DuplicateThresholds {
    fn default() -> Self {
        Self { min_lines: 8, min_similarity: 0.8 }
    }
}

/// How a current function relates to the base.
struct BaseComparison<'a> {
    is_touched: bool,
    /// Its hashes in the base. `None` if it is new, or was too short to be compared there.
    base_hashes: Option<&'a [u32]>,
}

/// Returns the pairs that include a touched function and were not duplicates in the base, and the
/// changed files that could not be tokenized. `digests` are those of `diff.files`, or empty.
pub fn find_new_duplicates(
    sources: &SourceReader,
    diff: &FunctionDiff,
    digests: &[ContentDigest],
    thresholds: DuplicateThresholds,
) -> Result<(Vec<DuplicatePair>, Vec<UnmeasuredFile>)> {
    if diff.functions.iter().all(|function| !function.is_touched) {
        return Ok(Default::default());
    }
    let current = FingerprintedFunctions::read(sources, diff.files, digests, thresholds)?;
    let mut base_files = HashMap::new();
    for base in diff.changes.iter().filter_map(|change| change.base.as_ref()) {
        let functions = sources.compute_file_fingerprints(&base.path, base.text.clone().into());
        base_files.insert(base.path.as_str(), functions.unwrap_or_default());
    }
    let comparisons: Vec<BaseComparison> = current
        .functions
        .iter()
        .map(|(file_index, fingerprints)| {
            compare_function_with_base(
                diff,
                *file_index,
                fingerprints,
                &base_files,
                thresholds.min_lines,
            )
        })
        .collect();
    let is_new_pair = |left: usize, right: usize| {
        let base_hashes = comparisons[left].base_hashes.zip(comparisons[right].base_hashes);
        base_hashes.is_none_or(|(left, right)| {
            compute_similarity(left, right, thresholds.min_similarity).is_none()
        })
    };
    let pairs =
        current.find_pairs(sources.project, |index| comparisons[index].is_touched, is_new_pair);
    let changed_paths =
        diff.changes.iter().filter_map(|change| Some(&diff.files[change.file_index?].path));
    let mut unmeasured = current.unmeasured;
    unmeasured.retain(|file| changed_paths.clone().any(|path| *path == file.path));
    Ok((pairs, unmeasured))
}

/// `base_files` has the fingerprints of each changed file in the base, by its path there. A function
/// that `diff` lacks counts as new.
fn compare_function_with_base<'a>(
    diff: &FunctionDiff,
    file_index: usize,
    fingerprints: &'a FunctionFingerprints,
    base_files: &'a HashMap<&str, Vec<FunctionFingerprints>>,
    min_lines: u32,
) -> BaseComparison<'a> {
    let Some(traced) = diff
        .get_file_functions(file_index)
        .iter()
        .find(|traced| fingerprints.belongs_to(diff.score_function(traced).function))
    else {
        return BaseComparison { is_touched: true, base_hashes: None };
    };
    let base_fingerprints = match traced.base {
        None => None,
        Some(_) if !traced.is_touched => Some(fingerprints),
        Some((function, identity)) => base_files
            .get(identity.path)
            .and_then(|file| file.iter().find(|base| base.belongs_to(function)))
            .filter(|base| base.nloc >= min_lines),
    };
    BaseComparison {
        is_touched: traced.is_touched,
        base_hashes: base_fingerprints.map(|base| &base.hashes[..]),
    }
}

/// Returns the functions in the files of `run_view` that are most similar to the one at `index` in
/// `file_view`, by descending similarity.
pub fn find_similar_functions(
    run_view: &RunView,
    file_view: &FileView,
    index: usize,
    observer: &dyn Observer,
) -> Result<OrUnavailable<Vec<(FunctionLocation, f64)>>> {
    let DuplicateThresholds { min_lines, min_similarity } = DuplicateThresholds::default();
    let path = &file_view.file.path;
    let function = &file_view.file.analysis.functions[index];
    let sources =
        SourceReader { project: run_view.project, store: Some(&run_view.state.store), observer };
    let target =
        match sources.map_fingerprints(&[(path, None)], |_, functions| functions)?.remove(0) {
            Ok(functions) => functions.into_iter().find(|candidate| candidate.belongs_to(function)),
            Err(reason) => return Ok(Err(reason)),
        };
    let Some(target) = target.filter(|target| target.nloc >= min_lines) else {
        return Ok(Ok(Vec::new()));
    };
    let files: Vec<_> = run_view
        .stored_files
        .iter()
        .zip(&run_view.is_changed)
        .map(|((path, stored_file), &is_changed)| {
            (&**path, (!is_changed).then_some(stored_file.digest))
        })
        .collect();
    let search_file = |file_index: usize, functions: OrUnavailable<Vec<FunctionFingerprints>>| {
        let (candidate_path, _) = files[file_index];
        let mut matches = Vec::new();
        for candidate in functions.iter().flatten() {
            if candidate.nloc >= min_lines
                && !(candidate_path == path && candidate.overlaps(&target))
                && let Some(similarity) =
                    compute_similarity(&target.hashes, &candidate.hashes, min_similarity)
            {
                matches.push((
                    FunctionLocation::from_fingerprints(candidate_path, candidate),
                    similarity,
                ));
            }
        }
        matches
    };
    let mut matches = sources.map_fingerprints(&files, search_file)?.concat();
    matches.sort_by(|(_, left), (_, right)| right.total_cmp(left));
    matches.truncate(MAX_SIMILAR_FUNCTIONS);
    Ok(Ok(matches))
}

/// The fingerprints of the functions that have at least `min_lines` lines.
pub struct FingerprintedFunctions<'a> {
    files: &'a [ScoredFile],
    /// Each function with its index into `files`, sorted by file and position.
    functions: Vec<(usize, FunctionFingerprints)>,
    /// The files that could not be tokenized.
    pub unmeasured: Vec<UnmeasuredFile>,
    min_similarity: f64,
}

impl<'a> FingerprintedFunctions<'a> {
    /// `digests` are those of `files`, or empty.
    pub fn read(
        sources: &SourceReader,
        files: &'a [ScoredFile],
        digests: &[ContentDigest],
        thresholds: DuplicateThresholds,
    ) -> Result<Self> {
        let DuplicateThresholds { min_lines, min_similarity } = thresholds;
        let inputs: Vec<_> = files
            .iter()
            .enumerate()
            .map(|(index, file)| (&*file.path, digests.get(index).copied()))
            .collect();
        let mut functions = Vec::new();
        let mut unmeasured = Vec::new();
        for (file_index, result) in
            sources.map_fingerprints(&inputs, |index, result| (index, result))?
        {
            match result {
                Ok(file_functions) => {
                    let comparable =
                        file_functions.into_iter().filter(|function| function.nloc >= min_lines);
                    functions.extend(comparable.map(|function| (file_index, function)));
                }
                Err(reason) => {
                    unmeasured.push(UnmeasuredFile { path: files[file_index].path.clone(), reason })
                }
            }
        }
        Ok(Self { files, functions, unmeasured, min_similarity })
    }

    /// Returns the similar pairs, by descending similarity, for which `is_selected` is true of at least
    /// one function and `is_accepted` is true of the pair. Both take indices into `self.functions`.
    pub fn find_pairs(
        &self,
        project: &Project,
        is_selected: impl Fn(usize) -> bool + Sync,
        is_accepted: impl Fn(usize, usize) -> bool + Sync,
    ) -> Vec<DuplicatePair> {
        let hashes: Vec<&[u32]> =
            self.functions.iter().map(|(_, function)| &function.hashes[..]).collect();
        let full_index = FingerprintIndex::new(&hashes, |_| true);
        let selected_index = OnceLock::new();
        // A search finds only functions that are at least as large, so an unselected function must be
        // searched for too, among the selected ones.
        let search_function = |left: usize| {
            let index = if is_selected(left) {
                &full_index
            } else {
                selected_index.get_or_init(|| FingerprintIndex::new(&hashes, &is_selected))
            };
            index.find_similar_functions(left, self.min_similarity, |right| {
                !self.are_nested(left, right) && is_accepted(left, right)
            })
        };
        let mut pairs: Vec<SimilarPair> = project.plugins.run_in_pool(|| {
            (0..hashes.len())
                .into_par_iter()
                .flat_map_iter(search_function)
                .map(|(left, right, similarity)| (left.min(right), left.max(right), similarity))
                .collect()
        });
        pairs.sort_by(|left, right| {
            right.2.total_cmp(&left.2).then((left.0, left.1).cmp(&(right.0, right.1)))
        });
        pairs.dedup();
        pairs
            .into_iter()
            .map(|(left, right, similarity)| DuplicatePair {
                similarity,
                functions: [self.get_location(left), self.get_location(right)],
                touched_index: usize::from(!is_selected(left)),
            })
            .collect()
    }

    fn get_location(&self, index: usize) -> FunctionLocation {
        let (file_index, function) = &self.functions[index];
        FunctionLocation::from_fingerprints(&self.files[*file_index].path, function)
    }

    fn are_nested(&self, left: usize, right: usize) -> bool {
        let (left_file, left_function) = &self.functions[left];
        let (right_file, right_function) = &self.functions[right];
        left_file == right_file && left_function.overlaps(right_function)
    }
}
