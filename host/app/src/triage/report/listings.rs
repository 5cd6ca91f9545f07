//! Selects the functions whose source the report includes: those of the worklist, then the worst
//! ones, until `SOURCE_BUDGET` is used.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_analytics::advice::Advice;
use crapgate_analytics::query::file_view::FileView;
use crapgate_analytics::query::run_view::RunView;
use crapgate_core::names::build_handle;
use crapgate_core::ratchet::Ratchet;
use crapgate_core::score::{ScoredFile, ScoredFunction};
use crapgate_core::uncovered::UncoveredLines;
use crapgate_project::error::OrUnavailable;
use crapgate_project::observer::Observer;
use crapgate_project::util::shell::quote_argument;
use rayon::prelude::*;

use super::scoring::has_scores;
use crate::triage::advice::build_advice_for_each;
use crate::triage::worklist::Worklist;

/// The maximum total size of the listed sources, in bytes.
pub const SOURCE_BUDGET: usize = 1_000_000;
/// Prevents a few generated functions from using the entire budget.
const MAX_FUNCTION_BYTES: usize = SOURCE_BUDGET / 10;
/// The maximum number of worst functions that are considered in addition to the worklist.
pub const MAX_LISTED_FUNCTIONS: usize = 200;

/// The index of a file in the run, and of a function in that file.
pub type FunctionIndex = (usize, usize);

/// The current source of one function.
pub struct SourceListing {
    pub long_name: String,
    /// The function's handle, quoted as a shell argument.
    pub handle_argument: String,
    pub first_line: u32,
    pub source: String,
    /// Whether the function has changed since the run measured it.
    pub is_edited: bool,
    pub mark: Option<f64>,
    pub uncovered_lines: OrUnavailable<UncoveredLines>,
    pub advice: OrUnavailable<Advice>,
}

/// A file, with those of its functions that fit in the budget.
struct SelectedFile<'a> {
    file_view: FileView<'a>,
    has_scores: bool,
    functions: Vec<SelectedFunction>,
}

struct SelectedFunction {
    /// The index in the run's version of the file.
    stored_index: usize,
    /// The index in the current version of the file.
    current_index: usize,
    source: String,
}

pub(super) fn build_listings(
    run_view: &RunView,
    files: &[ScoredFile],
    worklist: &Worklist,
    ratchet: &Ratchet,
    observer: &dyn Observer,
) -> BTreeMap<FunctionIndex, SourceListing> {
    let candidates = list_candidates(run_view, files, worklist);
    let selected_files = select_within_budget(run_view, files, candidates, observer);
    run_view.project.plugins.run_in_pool(|| {
        selected_files
            .into_par_iter()
            .flat_map_iter(|(file_index, file)| file.into_listings(file_index, ratchet))
            .collect()
    })
}

/// Returns the functions in order of priority, without duplicates.
fn list_candidates(
    run_view: &RunView,
    files: &[ScoredFile],
    worklist: &Worklist,
) -> Vec<FunctionIndex> {
    let mut over_ceiling: Vec<(ScoredFunction, FunctionIndex)> = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        let has_scores = has_scores(run_view, file);
        for (function_index, _) in file.analysis.list_scored_functions() {
            let score = file.score_function(function_index);
            if (has_scores && score.is_over_ceiling()) || score.function.ccn() > file.ceiling {
                over_ceiling.push((score, (file_index, function_index)));
            }
        }
    }
    over_ceiling.sort_by(|(left, _), (right, _)| left.cmp_worst_first(right));
    let worklist_indices = worklist.active.iter().filter_map(|item| {
        Some((run_view.find_file_index(&item.entry.score.file.path)?, item.entry.function_index))
    });
    let worst_indices = over_ceiling.iter().take(MAX_LISTED_FUNCTIONS).map(|&(_, index)| index);
    let mut seen = BTreeSet::new();
    worklist_indices.chain(worst_indices).filter(|&index| seen.insert(index)).collect()
}

/// Returns each file that has a selected function, with its index in `files`. A candidate is skipped
/// if it no longer exists, or if its file cannot be read.
fn select_within_budget<'a>(
    run_view: &RunView<'a>,
    files: &[ScoredFile],
    candidates: Vec<FunctionIndex>,
    observer: &dyn Observer,
) -> Vec<(usize, SelectedFile<'a>)> {
    let mut files_by_index = BTreeMap::new();
    let mut remaining_bytes = SOURCE_BUDGET;
    for (file_index, stored_index) in candidates {
        let file = files_by_index
            .entry(file_index)
            .or_insert_with(|| SelectedFile::read(run_view, &files[file_index], observer));
        let Some(file) = file else { continue };
        let Some(current_index) = file.file_view.find_current_index(stored_index) else { continue };
        let source = file.file_view.get_function_source(current_index);
        if source.len() <= remaining_bytes.min(MAX_FUNCTION_BYTES) {
            remaining_bytes -= source.len();
            file.functions.push(SelectedFunction { stored_index, current_index, source });
        }
    }
    files_by_index
        .into_iter()
        .filter_map(|(file_index, file)| Some((file_index, file?)))
        .filter(|(_, file)| !file.functions.is_empty())
        .collect()
}

impl<'a> SelectedFile<'a> {
    fn read(run_view: &RunView<'a>, file: &ScoredFile, observer: &dyn Observer) -> Option<Self> {
        let file_view = run_view.read_file_view(&file.path, observer).ok()?;
        Some(Self { file_view, has_scores: has_scores(run_view, file), functions: Vec::new() })
    }

    fn into_listings(
        self,
        file_index: usize,
        ratchet: &Ratchet,
    ) -> Vec<(FunctionIndex, SourceListing)> {
        let Self { file_view, has_scores, functions } = self;
        let file = &file_view.file;
        let indices: Vec<usize> = functions.iter().map(|function| function.current_index).collect();
        let advice = build_advice_for_each(&file_view, &indices);
        let mut listings = Vec::with_capacity(functions.len());
        for (selected, mut advice) in functions.into_iter().zip(advice) {
            let index = selected.current_index;
            let function = &file.analysis.functions[index];
            // Without coverage, it is unknown which tests are missing.
            if !has_scores && let Ok(advice) = &mut advice {
                advice.tests = None;
            }
            let listing = SourceListing {
                long_name: function.long_name(),
                handle_argument: quote_argument(&build_handle(&file.analysis, index)),
                first_line: function.start_line,
                source: selected.source,
                is_edited: file_view.get_measured_function(index).is_err(),
                mark: ratchet.find_function_mark(file, index).map(|mark| mark.crap),
                uncovered_lines: if has_scores {
                    file_view.get_uncovered_lines(index)
                } else {
                    Err("this run has no coverage for it".into())
                },
                advice,
            };
            listings.push(((file_index, selected.stored_index), listing));
        }
        listings
    }
}
