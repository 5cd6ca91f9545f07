//! The output of `next-item`.

use crapgate_analytics::query::run_view::RunView;
use crapgate_analytics::ranking::SkipCounts;
use crapgate_app::triage::next_item::{NextItem, NextItems};
use schemars::JsonSchema;
use serde::Serialize;

use super::claims::ClaimJson;
use super::common::{RunHeaderJson, convert_all, is_zero};
use super::function::{FunctionScoreJson, FunctionSummaryJson, FunctionTaskJson};

#[derive(Serialize, JsonSchema)]
pub struct NextItemOutput<'a> {
    #[serde(flatten)]
    header: RunHeaderJson<'a>,
    /// Whether no function was selected.
    empty: bool,
    /// The number of functions skipped because no lane measures them.
    skipped_no_lane: usize,
    /// The number of functions skipped because they are claimed. Absent if 0.
    #[serde(skip_serializing_if = "is_zero")]
    skipped_claimed: usize,
    /// The number of functions skipped because they no longer exist. Absent if 0.
    #[serde(skip_serializing_if = "is_zero")]
    skipped_missing: usize,
    /// The selected function, if `--top` is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<WorkItemJson<'a>>,
    /// The selected functions, if `--top` is more than 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Vec<WorkItemJson<'a>>>,
    /// If `empty`: why functions were not selected.
    #[serde(skip_serializing_if = "Option::is_none")]
    reasons: Option<EmptyQueueReasonsJson>,
}

impl<'a> NextItemOutput<'a> {
    /// `requested_count` is the value of `--top`.
    pub fn new(run_view: &'a RunView, selection: &'a NextItems, requested_count: usize) -> Self {
        let mut output = Self {
            header: run_view.into(),
            empty: selection.items.is_empty(),
            skipped_no_lane: selection.skipped_no_lane,
            skipped_claimed: selection.skipped_claimed,
            skipped_missing: selection.skipped_missing,
            item: None,
            items: None,
            reasons: None,
        };
        match &selection.items[..] {
            [] => {
                let months = run_view.project.config.settings.churn_window_months.get();
                output.reasons = Some(EmptyQueueReasonsJson::new(&selection.skip_counts, months));
            }
            [item] if requested_count == 1 => output.item = Some(item.into()),
            items => output.items = Some(convert_all(items)),
        }
        output
    }
}

#[derive(Serialize, JsonSchema)]
struct WorkItemJson<'a> {
    #[serde(flatten)]
    summary: FunctionSummaryJson<'a>,
    #[serde(flatten)]
    score: FunctionScoreJson,
    #[serde(flatten)]
    task: FunctionTaskJson<'a>,
    /// The cognitive complexity.
    cognitive: u32,
    /// The maximum nesting depth.
    nesting: u32,
    /// The number of commits in the churn window that changed the file.
    commits: u32,
    /// The number of authors of those commits.
    authors: u32,
    /// With `--claim`: the new claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<ClaimJson<'a>>,
}

impl<'a> From<&'a NextItem<'_>> for WorkItemJson<'a> {
    fn from(item: &'a NextItem<'_>) -> Self {
        let row = &item.entry.score;
        Self {
            summary: row.into(),
            score: row.into(),
            task: FunctionTaskJson::new(row, &item.handle, item.uncovered_lines.clone()),
            cognitive: row.function.metrics.cognitive,
            nesting: row.function.metrics.nesting,
            commits: item.entry.churn.commits,
            authors: item.entry.churn.authors,
            claim: item.claim.as_ref().map(ClaimJson::from),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct EmptyQueueReasonsJson {
    /// The number of functions that are too simple for the worklist.
    below_floor: usize,
    /// The number of functions that no lane measures.
    no_lane: usize,
    /// How many of those are over their ceiling.
    no_lane_over_target: usize,
    /// The number of functions that `--exclude` matches.
    excluded_by_flag: usize,
    /// The number of functions that are not over their ceiling, in files with no commit in the
    /// churn window.
    no_churn_in_window: usize,
    /// The number of other functions, none of which is over its ceiling. Absent if 0.
    #[serde(skip_serializing_if = "is_zero")]
    all_remaining_at_or_under_target: usize,
    /// The length of the churn window.
    churn_window_months: u32,
}

impl EmptyQueueReasonsJson {
    fn new(reasons: &SkipCounts, churn_window_months: u32) -> Self {
        Self {
            below_floor: reasons.below_floor,
            no_lane: reasons.no_lane,
            no_lane_over_target: reasons.no_lane_over_target,
            excluded_by_flag: reasons.excluded_by_flag,
            no_churn_in_window: reasons.no_churn_in_window,
            all_remaining_at_or_under_target: reasons.all_remaining_at_or_under_target,
            churn_window_months,
        }
    }
}
