//! Selects the functions of the worklist, and orders them by risk: complexity times churn.

use std::cmp::Reverse;

use crapgate_core::score::{ScoredFile, ScoredFunction};

use crate::churn::{ChurnIndex, FileChurn};

/// The lowest complexity at which a function enters the worklist because its file is a hotspot.
pub(super) const MIN_HOTSPOT_CCN: u32 = 3;

#[derive(Clone, Copy)]
pub struct RankedFunction<'a> {
    pub score: ScoredFunction<'a>,
    /// The index into the functions of `score.file`.
    pub function_index: usize,
    /// The churn of the function's file.
    pub churn: FileChurn,
}

pub struct WorklistFilter<'a> {
    pub churn: &'a ChurnIndex<'a>,
    /// The config's `worklist_floor`. A function with at least this complexity is always accepted.
    pub min_ccn: u32,
    /// If false, no function is accepted for being over its ceiling.
    pub has_coverage: bool,
}

impl RankedFunction<'_> {
    /// Returns the risk in ten-thousandths, so that sums and comparisons are exact.
    pub(super) fn compute_risk_units(&self) -> u64 {
        u64::from(self.score.function.ccn()) * (self.churn.weight * 1e4).round() as u64
    }

    /// Returns the complexity times the file's churn weight.
    pub fn compute_risk(&self) -> f64 {
        self.compute_risk_units() as f64 / 1e4
    }

    /// Returns true if the file has a commit in the churn window.
    pub fn has_recent_commits(&self) -> bool {
        self.churn.commits > 0
    }
}

impl WorklistFilter<'_> {
    /// Returns every scored function, accepted or not, in the order of `files` and then in source
    /// order. Rankings use a stable sort, so that order breaks their ties.
    pub fn list_entries<'a>(
        &self,
        files: impl Iterator<Item = &'a ScoredFile>,
    ) -> impl Iterator<Item = RankedFunction<'a>> {
        files.flat_map(|file| {
            let churn = self.churn.get_file_churn(&file.path);
            file.analysis.list_scored_functions().map(move |(function_index, _)| RankedFunction {
                score: file.score_function(function_index),
                function_index,
                churn,
            })
        })
    }

    pub fn accepts_entry(&self, entry: &RankedFunction) -> bool {
        let ccn = entry.score.function.ccn();
        let is_hotspot = self.churn.hot_weight.is_some_and(|weight| entry.churn.weight >= weight);
        (self.has_coverage && entry.score.is_over_ceiling())
            || ccn >= self.min_ccn
            || (is_hotspot && ccn >= MIN_HOTSPOT_CCN)
    }

    /// Returns the accepted functions by descending risk, then complexity, then commit count.
    pub fn build_worklist<'a>(
        &self,
        files: impl Iterator<Item = &'a ScoredFile>,
    ) -> Vec<RankedFunction<'a>> {
        let mut entries: Vec<_> =
            self.list_entries(files).filter(|entry| self.accepts_entry(entry)).collect();
        entries.sort_by_cached_key(|entry| {
            Reverse((entry.compute_risk_units(), entry.score.function.ccn(), entry.churn.commits))
        });
        entries
    }
}
