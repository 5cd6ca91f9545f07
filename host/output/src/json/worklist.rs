//! The output of `worklist`.

use std::collections::BTreeSet;

use crapgate_analytics::query::run_view::RunView;
use crapgate_app::triage::worklist::{Worklist, WorklistItem};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::RunHeaderJson;
use super::enums::{CoverageFlagJson, RemedyJson};
use super::function::{ChurnJson, FunctionSummaryJson};
use crate::derived::list_batch_files;

#[derive(Serialize, JsonSchema)]
pub struct WorklistOutput<'a> {
    #[serde(flatten)]
    header: RunHeaderJson<'a>,
    /// The config's `worklist_floor`.
    floor: u32,
    /// The length of the churn window.
    churn_window_months: u32,
    /// The riskiest functions in files with a commit in that window, up to `--top`.
    active: Vec<WorklistEntryJson<'a>>,
    /// The number of active functions, including those beyond `--top`.
    active_total: usize,
    /// The first functions in files with no commit in that window.
    dormant_top: Vec<WorklistEntryJson<'a>>,
    /// The number of dormant functions.
    dormant_count: usize,
    /// With `--batches`: `active`, split so that no two batches share a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    batches: Option<Vec<WorklistBatchJson<'a>>>,
}

impl<'a> WorklistOutput<'a> {
    pub fn new(run_view: &'a RunView, worklist: &'a Worklist) -> Self {
        let settings = &run_view.project.config.settings;
        let has_scores = run_view.is_scored();
        let convert_item = |item| WorklistEntryJson::new(item, has_scores);
        let batches = worklist.batches.as_ref().map(|batches| {
            batches
                .iter()
                .map(|batch| WorklistBatchJson::new(worklist, batch, has_scores))
                .collect()
        });
        Self {
            header: run_view.into(),
            floor: settings.worklist_floor.get(),
            churn_window_months: settings.churn_window_months.get(),
            active: worklist.active.iter().map(convert_item).collect(),
            active_total: worklist.active_total,
            dormant_top: worklist.dormant.iter().map(convert_item).collect(),
            dormant_count: worklist.dormant_total,
            batches,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct WorklistBatchJson<'a> {
    /// The files of `entries`.
    files: BTreeSet<&'a str>,
    /// The batch's functions.
    entries: Vec<WorklistEntryJson<'a>>,
}

impl<'a> WorklistBatchJson<'a> {
    fn new(worklist: &'a Worklist, indices: &[usize], has_scores: bool) -> Self {
        let items = indices.iter().map(|&index| &worklist.active[index]);
        Self {
            files: list_batch_files(worklist, indices),
            entries: items.map(|item| WorklistEntryJson::new(item, has_scores)).collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct WorklistEntryJson<'a> {
    #[serde(flatten)]
    summary: FunctionSummaryJson<'a>,
    /// The qualified name, with the parameters.
    function: String,
    /// A name that selects this function in a command's arguments.
    handle: &'a str,
    /// The complexity, multiplied by `weight`.
    risk: f64,
    #[serde(flatten)]
    churn: ChurnJson,
    /// The function's mark, if it has one.
    ratchet_mark: Option<f64>,
    /// The coverage, from 0 to 1. Null for an `inventory` run.
    cov: Option<f64>,
    /// How the coverage was determined. Null for an `inventory` run.
    flag: Option<CoverageFlagJson>,
    /// The score. Null for an `inventory` run.
    crap: Option<f64>,
    /// What would bring the score down to the ceiling. Null for an `inventory` run.
    remedy: Option<RemedyJson>,
}

impl<'a> WorklistEntryJson<'a> {
    fn new(item: &'a WorklistItem, has_scores: bool) -> Self {
        let row = &item.entry.score;
        Self {
            summary: row.into(),
            function: row.function.long_name(),
            handle: &item.handle,
            risk: item.entry.compute_risk(),
            churn: item.entry.churn.into(),
            ratchet_mark: item.mark,
            cov: has_scores.then_some(row.coverage),
            flag: has_scores.then_some(row.flag.into()),
            crap: has_scores.then_some(row.crap),
            remedy: has_scores.then_some(row.remedy.into()),
        }
    }
}
