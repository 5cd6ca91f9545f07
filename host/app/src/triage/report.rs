//! `report`: collects the data of the HTML report for the newest run at or before HEAD.

mod caveats;
mod listings;
mod scoring;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use caveats::Caveat;
use crapgate_analytics::query::run_view::{RunSelection, RunView};
use crapgate_core::score::{ScoreTotals, ScoredFile};
pub use crapgate_engine::ratchet::timeline::DebtPoint;
use crapgate_engine::ratchet::{RatchetFile, timeline};
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::root::STATE_DIRECTORY;
use crapgate_project::util::shell::quote_path_argument;
pub use listings::{FunctionIndex, MAX_LISTED_FUNCTIONS, SOURCE_BUDGET, SourceListing};
use scoring::has_scores;

use crate::triage::trend::{TrendPoint, compute_trend};
use crate::triage::worklist::{Worklist, WorklistRequest, build_worklist};

pub struct ProjectReport<'a> {
    pub run_view: &'a RunView<'a>,
    /// Empty if the run describes the current code.
    pub caveats: Vec<Caveat>,
    /// The totals of the files that have scores.
    pub totals: ScoreTotals,
    /// The totals of each scope that has such a file.
    pub by_scope: BTreeMap<&'a str, ScoreTotals>,
    /// Ordered by path.
    pub files: &'a [ScoredFile],
    /// One element for each of `files`.
    pub file_details: Vec<FileDetails>,
    pub worklist: Worklist<'a>,
    pub listings: BTreeMap<FunctionIndex, SourceListing>,
    pub trend: Vec<TrendPoint>,
    /// The number of marks in the work tree's ratchet file. `None` if that file does not exist.
    pub mark_count: Option<usize>,
    pub burn_down: Vec<DebtPoint>,
}

pub struct FileDetails {
    /// If false, only the file's complexity is known.
    pub has_scores: bool,
    /// The file's path, quoted as a shell argument.
    pub path_argument: String,
}

pub fn get_default_path() -> PathBuf {
    Path::new(STATE_DIRECTORY).join("report.html")
}

/// Applies the current ceilings, as the trend does, so that the report's sections are consistent.
pub fn open_run_view<'a>(
    project: &'a LocalProject,
    observer: &dyn Observer,
) -> Result<RunView<'a>> {
    RunView::open(project, RunSelection::AnyWithCurrentCeilings, observer)
}

pub fn build_report<'a>(
    run_view: &'a RunView<'a>,
    observer: &dyn Observer,
) -> Result<ProjectReport<'a>> {
    let project = run_view.project;
    let store = &run_view.state.store;
    let files = run_view.load_files()?;
    let ratchet_file = RatchetFile::load(project)?;
    let worklist = build_worklist(run_view, &WorklistRequest::default())?;
    let mut totals = ScoreTotals::default();
    let mut by_scope: BTreeMap<&str, ScoreTotals> = BTreeMap::new();
    for file in files.iter().filter(|file| has_scores(run_view, file)) {
        let file_totals: ScoreTotals = file.score_all_functions().collect();
        totals.add(&file_totals);
        by_scope.entry(&file.scope).or_default().add(&file_totals);
    }
    let facts = files.iter().map(|file| FileDetails {
        has_scores: has_scores(run_view, file),
        path_argument: quote_path_argument(&file.path),
    });
    Ok(ProjectReport {
        run_view,
        caveats: caveats::list_caveats(run_view, files),
        totals,
        by_scope,
        files,
        file_details: facts.collect(),
        listings: listings::build_listings(
            run_view,
            files,
            &worklist,
            &ratchet_file.ratchet,
            observer,
        ),
        worklist,
        trend: compute_trend(project, store)?,
        mark_count: ratchet_file.bytes.is_some().then_some(ratchet_file.ratchet.marks.len()),
        burn_down: timeline::load_timeline(project, Some(store))?.points,
    })
}
