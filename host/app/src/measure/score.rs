//! `score`: scores any paths against any reports, and needs no config, repository or state.

use std::path::{Path, PathBuf};

use crapgate_core::score::{CoverageState, ScoredFile};
use crapgate_engine::coverage::reports;
use crapgate_engine::coverage::reports::{
    LocalFileSystem, ReportHints, ReportReader, ReportSummary,
};
use crapgate_project::config::Limits;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::plugins::{Builtins, PluginRegistry};
use crapgate_project::sources::analyze::{AnalysisOutcome, Analyzer};
use crapgate_project::sources::walk;
use crapgate_project::util::fs::canonicalize;
use crapgate_project::util::text::to_normalized_path;

pub struct ScoreRequest<'a> {
    /// Relative to the current directory, like the reports and plugins.
    pub paths: &'a [PathBuf],
    pub reports: &'a [PathBuf],
    pub plugins: &'a [PathBuf],
    pub ceiling: u32,
    pub limits: Limits,
}

pub struct ScoredSources {
    /// In order of path.
    pub files: Vec<ScoredFile>,
    pub reports: Vec<ReportSummary>,
}

impl ScoredSources {
    /// Whether no function is over the ceiling. A lost span also fails, since it may contain one.
    pub fn passes(&self) -> bool {
        self.files.iter().all(|file| {
            file.analysis.lost_spans.is_empty()
                && !file.score_all_functions().any(|function| function.is_over_ceiling())
        })
    }
}

pub fn score_paths(
    builtins: Builtins,
    request: &ScoreRequest,
    observer: &dyn Observer,
) -> Result<ScoredSources> {
    let mut plugins = PluginRegistry::with_builtins(builtins, request.limits, 0)?;
    plugins.add_files(request.plugins)?;
    score_in_directory(&canonicalize(Path::new("."))?, request, &plugins, observer)
}

/// `directory` is canonical, and the request's reports are relative to it.
pub(crate) fn score_in_directory(
    directory: &Path,
    request: &ScoreRequest,
    plugins: &PluginRegistry,
    observer: &dyn Observer,
) -> Result<ScoredSources> {
    let mut files = analyze_sources(request, &to_normalized_path(directory), plugins, observer)?;
    if request.reports.is_empty() {
        return Ok(ScoredSources { files, reports: Vec::new() });
    }
    let coverage = ReportReader::new(directory, &LocalFileSystem, &files, plugins, observer)
        .read(request.reports, ReportHints::default())?;
    if let Some(unmatched) = coverage.summaries.iter().find(|summary| summary.matched_count == 0) {
        return Err(unmatched.create_no_match_error(&files[0].path));
    }
    reports::apply_coverage(&mut files, [&coverage].into_iter(), plugins);
    Ok(ScoredSources { files, reports: coverage.summaries })
}

fn analyze_sources(
    request: &ScoreRequest,
    directory: &str,
    plugins: &PluginRegistry,
    observer: &dyn Observer,
) -> Result<Vec<ScoredFile>> {
    let sources = walk::find_sources(directory, request.paths, plugins, observer)?;
    let analyzer = Analyzer::new(plugins, None, observer);
    let outcomes = analyzer.analyze_sources(&sources.iter().collect::<Vec<_>>())?;
    let initial_coverage = if request.reports.is_empty() {
        CoverageState::ComplexityOnly
    } else {
        CoverageState::Measured(Vec::new())
    };
    let mut files = Vec::new();
    for (source, outcome) in sources.into_iter().zip(outcomes) {
        if let AnalysisOutcome::Analyzed(analyzed) = outcome {
            files.push(ScoredFile {
                path: source.path,
                scope: String::new(),
                ceiling: request.ceiling,
                analysis: analyzed.analysis,
                coverage: initial_coverage.clone(),
            });
        }
    }
    if files.is_empty() {
        let languages: Vec<_> =
            plugins.list_languages().map(|plugin| plugin.language.name.as_str()).collect();
        let hint = "tests, dependencies and ignored files are left out unless they are named";
        return Err(Error::config(format!("found no source in {}; {hint}", languages.join(", "))));
    }
    if files.iter().all(|file| file.analysis.is_unreadable()) {
        return Err(Error::tool("no source could be read, so nothing is scored"));
    }
    Ok(files)
}
