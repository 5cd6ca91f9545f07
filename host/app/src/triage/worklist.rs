//! `worklist`: ranks functions by risk, which combines complexity and churn.

use crapgate_analytics::churn::CouplingThresholds;
use crapgate_analytics::history::find_coupled_pairs;
use crapgate_analytics::query::run_view::RunView;
use crapgate_analytics::ranking::{RankedFunction, WorklistFilter, split_into_batches};
use crapgate_core::names::build_handle;
use crapgate_engine::ratchet::RatchetFile;
use crapgate_project::error::Result;
use crapgate_project::util::parallel::join_threads;

const MAX_DORMANT_ITEMS: usize = 10;

#[derive(Default)]
pub struct WorklistRequest<'a> {
    /// The maximum number of active items. `None` selects the config's `worklist_top`.
    pub top: Option<usize>,
    /// If empty, all scopes are selected.
    pub scopes: &'a [String],
    /// If set, the number of batches to split the active items into.
    pub batches: Option<usize>,
}

pub struct Worklist<'a> {
    /// The first `top` functions whose file has a commit in the churn window, by descending risk.
    pub active: Vec<WorklistItem<'a>>,
    pub active_total: usize,
    /// The first `MAX_DORMANT_ITEMS` functions whose file has no such commit.
    pub dormant: Vec<WorklistItem<'a>>,
    pub dormant_total: usize,
    /// For each batch, its indices into `active`.
    pub batches: Option<Vec<Vec<usize>>>,
}

pub struct WorklistItem<'a> {
    pub entry: RankedFunction<'a>,
    pub handle: String,
    pub mark: Option<f64>,
}

pub fn build_worklist<'a>(
    run_view: &'a RunView,
    request: &WorklistRequest,
) -> Result<Worklist<'a>> {
    let project = run_view.project;
    let (ratchet_file, entries) =
        join_threads(|| RatchetFile::load(project), || rank_functions(run_view, request.scopes));
    let ratchet_file = ratchet_file?;
    let (mut active, dormant): (Vec<RankedFunction>, Vec<RankedFunction>) =
        entries?.into_iter().partition(RankedFunction::has_recent_commits);
    let active_total = active.len();
    active.truncate(request.top.unwrap_or(project.config.settings.worklist_top.get()));
    let batches = request.batches.map(|batch_count| {
        let thresholds = CouplingThresholds::default();
        let coupled_pairs = find_coupled_pairs(project, &run_view.churn_log, thresholds, |_| true);
        split_into_batches(&active, &coupled_pairs, batch_count)
    });
    let build_item = |&entry: &RankedFunction<'a>| WorklistItem {
        handle: build_handle(&entry.score.file.analysis, entry.function_index),
        mark: ratchet_file
            .ratchet
            .find_function_mark(entry.score.file, entry.function_index)
            .map(|mark| mark.crap),
        entry,
    };
    Ok(Worklist {
        batches,
        active: active.iter().map(build_item).collect(),
        active_total,
        dormant: dormant.iter().take(MAX_DORMANT_ITEMS).map(build_item).collect(),
        dormant_total: dormant.len(),
    })
}

fn rank_functions<'a>(run_view: &'a RunView, scopes: &[String]) -> Result<Vec<RankedFunction<'a>>> {
    let filter = WorklistFilter {
        churn: &run_view.build_churn_index()?,
        min_ccn: run_view.project.config.settings.worklist_floor.get(),
        has_coverage: run_view.is_scored(),
    };
    let files = run_view.select_files_in_scopes(scopes)?.map(|(_, file)| file);
    Ok(filter.build_worklist(files))
}
