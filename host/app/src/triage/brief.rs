//! `brief`: collects the information that is needed to fix one function.

use crapgate_analytics::advice::Advice;
use crapgate_analytics::churn::{ChurnIndex, CouplingThresholds, FileChurn};
use crapgate_analytics::history::find_coupled_pairs;
use crapgate_analytics::query::file_view::FileView;
use crapgate_analytics::query::run_view::RunView;
use crapgate_analytics::query::score_history::{HistoricalScore, ScoreHistory};
use crapgate_analytics::review::duplicates;
use crapgate_core::names::build_handle;
use crapgate_core::ratchet::Mark;
use crapgate_core::review::FunctionLocation;
use crapgate_engine::claims::ClaimStore;
use crapgate_engine::ratchet::{RatchetFile, timeline};
use crapgate_project::config::Lane;
use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::observer::Observer;
use crapgate_project::sources::select::TestFileMatcher;
use crapgate_project::util::clock;
use crapgate_project::util::parallel::join_threads;
use crapgate_project::util::shell::quote_path_argument;

use crate::triage::queue::{build_queue, remove_claimed_entries, remove_missing_entries};

const MAX_COUPLED_FILES: usize = 5;

pub struct Brief<'a> {
    pub file_view: FileView<'a>,
    /// The function's index in `file_view`.
    pub function_index: usize,
    pub handle: String,
    pub advice: OrUnavailable<Advice>,
    /// The most similar functions, each with its similarity.
    pub similar_functions: OrUnavailable<Vec<(FunctionLocation, f64)>>,
    pub context: FunctionContext<'a>,
}

/// The data about a function that comes from the config, the git history and the store.
pub struct FunctionContext<'a> {
    pub lane: Option<&'a Lane>,
    pub mark: Option<f64>,
    pub mark_age_days: Option<i64>,
    pub churn: Option<FileChurn>,
    pub coupled_files: Vec<CoupledFile>,
    /// The start time of each claim on the function, and its end time if it has ended.
    pub attempts: Vec<(String, Option<String>)>,
    pub history: Vec<HistoricalScore>,
    /// The file's path, quoted as a shell argument.
    pub path_argument: String,
    pub has_scoped_tests: bool,
}

pub struct CoupledFile {
    pub path: String,
    pub support: u32,
    pub confidence: f64,
    pub is_test: bool,
}

pub struct BriefBatch<'a> {
    pub briefs: Vec<Brief<'a>>,
    pub skipped_claimed: usize,
    pub skipped_missing: usize,
}

/// The data that is loaded once for all briefs of a command.
struct BriefContext<'s, 'a> {
    run_view: &'s RunView<'a>,
    churn: ChurnIndex<'s>,
    ratchet_file: RatchetFile,
    claim_store: ClaimStore,
}

pub fn build_brief<'a>(
    run_view: &RunView<'a>,
    path: &str,
    name: &str,
    observer: &dyn Observer,
) -> Result<Brief<'a>> {
    let file_view = run_view.read_file_view(path, observer)?;
    let index = file_view.resolve_unique_name(name)?;
    Brief::new(
        run_view,
        file_view,
        index,
        |file_view| BriefContext::new(run_view)?.build_function_context(file_view, index),
        observer,
    )
}

/// Builds briefs for the first `max_count` queued functions that are unclaimed and still exist.
pub fn build_brief_batch<'a>(
    run_view: &RunView<'a>,
    max_count: usize,
    observer: &dyn Observer,
) -> Result<BriefBatch<'a>> {
    let context = BriefContext::new(run_view)?;
    let mut entries = build_queue(run_view, &[], &[])?.entries;
    let skipped_missing = remove_missing_entries(run_view, &mut entries);
    let skipped_claimed = remove_claimed_entries(run_view, &context.claim_store, &mut entries)?;
    let mut briefs = Vec::new();
    for entry in entries {
        if briefs.len() == max_count {
            break;
        }
        if let Ok(file_view) = run_view.read_file_view(&entry.score.file.path, observer)
            && let Some(index) = file_view.find_current_index(entry.function_index)
        {
            briefs.push(Brief::new(
                run_view,
                file_view,
                index,
                |file_view| context.build_function_context(file_view, index),
                observer,
            )?);
        }
    }
    Ok(BriefBatch { briefs, skipped_claimed, skipped_missing })
}

impl<'a> Brief<'a> {
    /// Runs `build_context` concurrently with the plugin calls for the advice and similar functions.
    fn new(
        run_view: &RunView,
        file_view: FileView<'a>,
        index: usize,
        build_context: impl FnOnce(&FileView<'a>) -> Result<FunctionContext<'a>>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let ((advice, similar_functions), context) = join_threads(
            || {
                run_view.project.plugins.run_in_pool(|| {
                    rayon::join(
                        || file_view.build_function_advice(index),
                        || {
                            duplicates::find_similar_functions(
                                run_view, &file_view, index, observer,
                            )
                        },
                    )
                })
            },
            || build_context(&file_view),
        );
        let handle = build_handle(&file_view.file.analysis, index);
        Ok(Self {
            file_view,
            function_index: index,
            handle,
            advice,
            similar_functions: similar_functions?,
            context: context?,
        })
    }
}

impl<'s, 'a> BriefContext<'s, 'a> {
    fn new(run_view: &'s RunView<'a>) -> Result<Self> {
        let project = run_view.project;
        Ok(Self {
            run_view,
            churn: run_view.build_churn_index()?,
            ratchet_file: RatchetFile::load(project)?,
            claim_store: ClaimStore::read(project)?,
        })
    }

    fn build_function_context(
        &self,
        file_view: &FileView<'a>,
        index: usize,
    ) -> Result<FunctionContext<'a>> {
        let RunView { project, state, runs, .. } = self.run_view;
        let FileView { file, scope, .. } = file_view;
        let path = &file.path;
        let name = &file.analysis.functions[index].qualified_name;
        let mark = self.ratchet_file.ratchet.find_function_mark(file, index);
        Ok(FunctionContext {
            lane: project.config.list_lanes_for(&scope.name).next(),
            mark: mark.map(|mark| mark.crap),
            mark_age_days: mark.map(|mark| self.get_mark_age_days(mark)).transpose()?,
            churn: Some(self.churn.get_file_churn(path)).filter(|churn| churn.commits > 0),
            coupled_files: self.find_coupled_files(path),
            attempts: self.claim_store.list_attempts(project, path, name),
            history: ScoreHistory::load(project, &state.store, runs, path)?
                .trace_functions(file, &[index])
                .remove(0),
            path_argument: quote_path_argument(path),
            has_scoped_tests: project.config.settings.scoped_tests.contains_key(&scope.name),
        })
    }

    /// Returns 0 if `mark` is not committed yet.
    fn get_mark_age_days(&self, mark: &Mark) -> Result<i64> {
        let RunView { project, state, .. } = self.run_view;
        match timeline::load_timeline(project, Some(&state.store))?.get_first_marked_time(mark) {
            Some(first_marked_time) => clock::count_days_since(first_marked_time),
            None => Ok(0),
        }
    }

    fn find_coupled_files(&self, path: &str) -> Vec<CoupledFile> {
        let RunView { project, churn_log, .. } = self.run_view;
        let thresholds = CouplingThresholds::default();
        find_coupled_pairs(project, churn_log, thresholds, |candidate| candidate == path)
            .into_iter()
            .take(MAX_COUPLED_FILES)
            .map(|pair| {
                let [first_path, second_path] = pair.files;
                let coupled_path = if first_path == path { second_path } else { first_path };
                CoupledFile {
                    is_test: TestFileMatcher::new(&project.plugins).is_test(project, &coupled_path),
                    path: coupled_path,
                    support: pair.support,
                    confidence: pair.confidence,
                }
            })
            .collect()
    }
}
