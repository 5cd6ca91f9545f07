//! Relates the functions of two versions of one file, so that stored coverage can be applied to
//! edited text.

use crate::join::FunctionCoverage;
use crate::matching::{
    FunctionIdentity, TieBreaker, list_found_pairs, list_identities, match_functions,
};
use crate::score::{CoverageState, ScoredFile};

impl ScoredFile {
    /// # Panics
    ///
    /// If `function_index` is not the index of a scored function.
    pub fn get_function_identity(&self, function_index: usize) -> FunctionIdentity<'_> {
        let (_, identity) = list_identities(&self.path, &self.analysis)
            .find(|&(index, _)| index == function_index)
            .expect("`function_index` is the index of a scored function");
        identity
    }

    /// Returns, for each function index of `self`, the index of the same function in `older`. The
    /// paths of the two files are ignored.
    pub fn match_older_functions(&self, older: &Self) -> Vec<Option<usize>> {
        let (new_indices, new): (Vec<usize>, Vec<_>) = list_identities("", &self.analysis).unzip();
        let (old_indices, old): (Vec<usize>, Vec<_>) = list_identities("", &older.analysis).unzip();
        // There is no line diff here, so no tie is resolved by overlap.
        let matches = match_functions(&old, &new, TieBreaker::LineOverlap(&|_, _| 0.0));
        let mut older_indices = vec![None; self.analysis.functions.len()];
        for (old_position, new_position) in list_found_pairs(&matches) {
            older_indices[new_indices[new_position]] = Some(old_indices[old_position]);
        }
        older_indices
    }

    /// Gives each function the coverage that it has in `older`, if `has_lane` is true and this
    /// file's state is [`CoverageState::NoLane`]. A function that `older` lacks gets no coverage.
    /// In either case it returns the result of [`Self::match_older_functions`].
    pub fn copy_coverage_from(
        &mut self,
        older: Option<&Self>,
        has_lane: bool,
    ) -> Vec<Option<usize>> {
        let functions = &self.analysis.functions;
        let older_indices = match older {
            Some(older) => self.match_older_functions(older),
            None => vec![None; functions.len()],
        };
        if has_lane && self.coverage == CoverageState::NoLane {
            let coverages = (functions.iter().zip(&older_indices))
                .map(|(function, &older_index)| match older.zip(older_index) {
                    Some((older, index)) => older.get_function_coverage(index),
                    None => FunctionCoverage::without_data(function),
                })
                .collect();
            self.coverage = CoverageState::Measured(coverages);
        }
        older_indices
    }
}
