//! `next-item`: selects the worst unclaimed functions that are over their ceiling.

use crapgate_analytics::query::file_view::explain_missing_lines;
use crapgate_analytics::query::run_view::RunView;
use crapgate_analytics::ranking::{RankedFunction, RepairQueue, SkipCounts};
use crapgate_core::names::build_handle;
use crapgate_core::score::ScoredFunction;
use crapgate_engine::claims::{Claim, ClaimOptions, ClaimStore};
use crapgate_project::error::{OrUnavailable, Result};

use crate::triage::queue::{build_queue, remove_claimed_entries, remove_missing_entries};

#[derive(Default)]
pub struct NextItemRequest<'a> {
    /// The maximum number of items.
    pub top: usize,
    /// A function is skipped if its path or long name contains one of these.
    pub excluded: &'a [String],
    /// If empty, all scopes are selected.
    pub scopes: &'a [String],
    /// If set, each returned item is claimed.
    pub claim: Option<ClaimOptions<'a>>,
}

pub struct NextItems<'a> {
    pub items: Vec<NextItem<'a>>,
    pub skipped_no_lane: usize,
    pub skipped_claimed: usize,
    pub skipped_missing: usize,
    pub skip_counts: SkipCounts,
}

pub struct NextItem<'a> {
    pub entry: RankedFunction<'a>,
    pub handle: String,
    pub uncovered_lines: OrUnavailable<Vec<u32>>,
    pub claim: Option<Claim>,
}

pub fn select_next_items<'a>(
    run_view: &'a RunView,
    request: &NextItemRequest,
) -> Result<NextItems<'a>> {
    let project = run_view.project;
    let RepairQueue { mut entries, skipped_no_lane, skip_counts } =
        build_queue(run_view, request.scopes, request.excluded)?;
    let skipped_missing = remove_missing_entries(run_view, &mut entries);
    let select_unclaimed = move |claim_store: &ClaimStore| -> Result<NextItems<'a>> {
        let skipped_claimed = remove_claimed_entries(run_view, claim_store, &mut entries)?;
        let items = entries
            .iter()
            .take(request.top)
            .map(|&entry| NextItem::new(run_view, entry))
            .collect::<Result<_>>()?;
        Ok(NextItems { items, skipped_no_lane, skipped_claimed, skipped_missing, skip_counts })
    };
    let Some(options) = &request.claim else {
        return select_unclaimed(&ClaimStore::read(project)?);
    };
    // One edit both selects and claims, so that concurrent commands get different items.
    ClaimStore::edit(project, |claim_store| {
        let mut selection = select_unclaimed(claim_store)?;
        for NextItem { entry, claim, .. } in &mut selection.items {
            let file = entry.score.file;
            *claim = Some(claim_store.add_claim(project, file, entry.function_index, options)?);
        }
        Ok(selection)
    })
}

impl<'a> NextItem<'a> {
    fn new(run_view: &RunView, entry: RankedFunction<'a>) -> Result<Self> {
        Ok(Self {
            uncovered_lines: load_unexecuted_lines(run_view, &entry.score)?,
            handle: build_handle(&entry.score.file.analysis, entry.function_index),
            claim: None,
            entry,
        })
    }
}

fn load_unexecuted_lines(
    run_view: &RunView,
    score: &ScoredFunction,
) -> Result<OrUnavailable<Vec<u32>>> {
    let file_index = run_view.find_file_index(&score.file.path);
    let Some(file_index) = file_index.filter(|&index| !run_view.is_changed[index]) else {
        return Ok(Err("its file was edited since it was measured".into()));
    };
    let Some(file_lines) = run_view.load_uncovered_lines(file_index)? else {
        return Ok(Err(explain_missing_lines(score.flag).into()));
    };
    let lines = file_lines.extract_function_lines(score.function, score.function.start_line);
    Ok(Ok(Vec::from_iter(lines.unexecuted)))
}
