//! `explain`: collects a function's score history, mark, uncovered lines and advice.

mod covering_tests;

use crapgate_analytics::advice::Advice;
use crapgate_analytics::history::lines;
pub use crapgate_analytics::history::lines::LineCommit;
use crapgate_analytics::query::file_view::FileView;
use crapgate_analytics::query::score_history::{HistoricalScore, ScoreHistory};
use crapgate_core::analysis::Function;
use crapgate_core::names;
use crapgate_core::score::ScoredFile;
use crapgate_engine::ratchet::RatchetFile;
use crapgate_engine::storage::runs;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

use crate::triage::advice::build_advice_for_each;

const REMOVED_REASON: &str = "the function is no longer in the file";

pub struct ExplainRequest<'a> {
    pub path: &'a str,
    pub name: &'a str,
    pub with_commits: bool,
    pub with_tests: bool,
}

pub struct Explanation {
    pub long_name: String,
    /// The first and last line. `None` if the function is no longer in the file.
    pub span: Option<(u32, u32)>,
    /// Oldest first.
    pub history: Vec<HistoricalScore>,
    pub mark: OrUnavailable<Option<f64>>,
    pub uncovered_lines: OrUnavailable<Vec<u32>>,
    pub advice: OrUnavailable<Advice>,
    /// `None` unless the request sets `with_commits`.
    pub commits: Option<OrUnavailable<Vec<LineCommit>>>,
    /// `None` unless the request sets `with_tests`.
    pub tests: Option<OrUnavailable<Vec<String>>>,
}

struct Explainer<'a> {
    project: &'a Project,
    request: &'a ExplainRequest<'a>,
    score_history: ScoreHistory,
    ratchet_file: RatchetFile,
}

/// Explains each function of the current file that `request.name` matches. If there is none, explains
/// the matches in the newest run that has any.
pub fn explain_functions(
    project: &LocalProject,
    request: &ExplainRequest,
    observer: &dyn Observer,
) -> Result<Vec<Explanation>> {
    let state = StateDirectory::open_required(&project.config_root, &project.repository, observer)?;
    let store = &state.store;
    let runs = store.list_runs()?;
    let explainer = Explainer {
        project,
        request,
        score_history: ScoreHistory::load(project, store, &runs, request.path)?,
        ratchet_file: RatchetFile::load(project)?,
    };
    let run = runs::require_trusted_run(&runs, None, &project.repository).ok();
    let resolved = FileView::read(project, run.map(|run| (store, run)), request.path, observer)
        .and_then(|file_view| Ok((file_view.resolve_name(request.name)?, file_view)));
    match resolved {
        Ok((indices, file_view)) => explainer.explain_current_functions(&file_view, &indices),
        Err(error) => explainer.explain_removed_functions().ok_or(error),
    }
}

impl Explainer<'_> {
    fn explain_current_functions(
        &self,
        file_view: &FileView,
        indices: &[usize],
    ) -> Result<Vec<Explanation>> {
        let file = &file_view.file;
        let advice = build_advice_for_each(file_view, indices);
        let histories = self.score_history.trace_functions(file, indices);
        let mut explanations = Vec::with_capacity(indices.len());
        for ((&index, history), advice) in indices.iter().zip(histories).zip(advice) {
            let function = &file.analysis.functions[index];
            let commits = if self.request.with_commits {
                Some(self.find_commits(file_view, function)?)
            } else {
                None
            };
            explanations.push(Explanation {
                long_name: function.long_name(),
                span: Some((function.start_line, function.end.line)),
                history,
                mark: self.find_mark(file, index),
                uncovered_lines: file_view.list_unexecuted_lines(index),
                advice,
                commits,
                tests: self
                    .request
                    .with_tests
                    .then(|| covering_tests::find_covering_tests(self.project, file_view, index)),
            });
        }
        Ok(explanations)
    }

    /// Returns `None` if no stored version of the file has a matching function.
    fn explain_removed_functions(&self) -> Option<Vec<Explanation>> {
        let (file, indices) = self
            .score_history
            .list_versions()
            .map(|file| (file, names::resolve_function_name(file, self.request.name)))
            .find(|(_, indices)| !indices.is_empty())?;
        let histories = self.score_history.trace_functions(file, &indices);
        let explanations = indices.iter().zip(histories).map(|(&index, history)| Explanation {
            long_name: file.analysis.functions[index].long_name(),
            span: None,
            history,
            mark: self.find_mark(file, index),
            uncovered_lines: Err(REMOVED_REASON.into()),
            advice: Err(REMOVED_REASON.into()),
            commits: self.request.with_commits.then(|| Err(REMOVED_REASON.into())),
            tests: self.request.with_tests.then(|| Err(REMOVED_REASON.into())),
        });
        Some(explanations.collect())
    }

    fn find_mark(&self, file: &ScoredFile, function_index: usize) -> OrUnavailable<Option<f64>> {
        if self.ratchet_file.bytes.is_none() {
            return Err(format!("there is no {}", self.ratchet_file.path));
        }
        Ok(self.ratchet_file.ratchet.find_function_mark(file, function_index).map(|mark| mark.crap))
    }

    fn find_commits(
        &self,
        file_view: &FileView,
        function: &Function,
    ) -> Result<OrUnavailable<Vec<LineCommit>>> {
        let line_range = function.start_line - 1..function.end.line;
        let commits =
            lines::find_line_commits(self.project, self.request.path, &file_view.text, line_range)?;
        Ok(commits.ok_or_else(|| "no commit has the function yet".into()))
    }
}
