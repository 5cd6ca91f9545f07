//! The queue of `next-item`: the functions that are over their ceiling, and why others were
//! skipped.

use std::cmp::Reverse;

use crapgate_core::score::{CoverageFlag, ScoredFile, ScoredFunction};
use serde::Serialize;

use super::worklist::{MIN_HOTSPOT_CCN, RankedFunction, WorklistFilter};

pub struct RepairQueue<'a> {
    /// By descending score, and then by descending commit count.
    pub entries: Vec<RankedFunction<'a>>,
    /// The number of functions that the worklist accepts, but that no lane measures.
    pub skipped_no_lane: usize,
    pub skip_counts: SkipCounts,
}

/// The number of functions that are not in the queue, by reason.
#[derive(Debug, Default, Serialize)]
pub struct SkipCounts {
    /// The complexity is too low for the worklist.
    pub below_floor: usize,
    /// No lane measures the function.
    pub no_lane: usize,
    /// Those of `no_lane` that are over their ceiling.
    pub no_lane_over_target: usize,
    /// The caller's `is_excluded` returned true.
    pub excluded_by_flag: usize,
    /// Within the ceiling, and in a file with no commit in the churn window.
    pub no_churn_in_window: usize,
    /// Within the ceiling, although the worklist accepts it.
    #[serde(skip_serializing_if = "is_zero")]
    pub all_remaining_at_or_under_target: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl<'a> RepairQueue<'a> {
    pub fn new(
        filter: &WorklistFilter,
        files: impl Iterator<Item = &'a ScoredFile> + Clone,
        is_excluded: impl Fn(&ScoredFunction) -> bool,
    ) -> Self {
        // Below this complexity the filter accepts no function for any reason. With no coverage, a
        // function scores `ccn * ccn + ccn`.
        let min_ceiling = files.clone().map(|file| file.ceiling).min().unwrap_or(0);
        let min_relevant_ccn = (1..MIN_HOTSPOT_CCN)
            .find(|ccn| ccn * ccn + ccn > min_ceiling)
            .unwrap_or(MIN_HOTSPOT_CCN)
            .min(filter.min_ccn);

        let mut entries = Vec::new();
        let mut skipped_no_lane = 0;
        let mut skip_counts = SkipCounts::default();
        for entry in filter.list_entries(files) {
            let score = &entry.score;
            if score.function.ccn() < min_relevant_ccn {
                skip_counts.below_floor += 1;
            } else if score.flag == CoverageFlag::NoLane {
                skip_counts.no_lane += 1;
                skip_counts.no_lane_over_target += usize::from(score.is_over_ceiling());
                skipped_no_lane += usize::from(filter.accepts_entry(&entry));
            } else if is_excluded(score) {
                skip_counts.excluded_by_flag += 1;
            } else if score.is_over_ceiling() {
                entries.push(entry);
            } else if !entry.has_recent_commits() {
                skip_counts.no_churn_in_window += 1;
            } else if filter.accepts_entry(&entry) {
                skip_counts.all_remaining_at_or_under_target += 1;
            } else {
                skip_counts.below_floor += 1;
            }
        }
        entries.sort_by_cached_key(|entry| {
            Reverse(((entry.score.crap * 1e4).round() as u128, entry.churn.commits))
        });
        Self { entries, skipped_no_lane, skip_counts }
    }
}

/// Estimates into how many functions this one must be split so that the complexity of each is
/// within the ceiling. Returns 0 if its complexity already is.
pub fn estimate_splits(score: &ScoredFunction) -> u32 {
    let ccn = score.function.ccn();
    let ceiling = score.file.ceiling;
    if ccn > ceiling { ccn.div_ceil(ceiling) } else { 0 }
}

/// Returns `(1 - coverage) * ccn`, rounded half to even.
pub fn estimate_uncovered_paths(score: &ScoredFunction) -> u32 {
    let path_count = (1.0 - score.coverage) * f64::from(score.function.ccn());
    // A ratio such as 5/6 is not exact in binary. Rounding to nine decimals first restores a half.
    ((path_count * 1e9).round() / 1e9).round_ties_even() as u32
}
