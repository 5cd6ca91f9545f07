//! A file's current text and analysis, joined with the coverage of a stored run.

use crapgate_core::analysis::Function;
use crapgate_core::lines::LineIndex;
use crapgate_core::names;
use crapgate_core::score::{CoverageFlag, CoverageState, ScoredFile};
use crapgate_core::syntax::Outline;
use crapgate_core::uncovered::UncoveredLines;
use crapgate_project::config::Scope;
use crapgate_project::error::{Error, OrUnavailable, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::source_tree::list_tracked_files;
use crapgate_project::sources::analyze::{Analyzer, SourceFile};
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::fs::compute_content_digest;
use crapgate_project::util::text::{decode_source, suggest_nearest};
use crapgate_store::{Run, Store};

use super::stored_coverage::{CoverageLookup, StoredCoverage};
use crate::advice::{Advice, build_advice};

/// The error for an ambiguous name lists at most this many handles.
const MAX_LISTED_HANDLES: usize = 20;

pub struct FileView<'a> {
    pub text: String,
    /// Has the current complexity, and the run's coverage.
    pub file: ScoredFile,
    /// Whether `text` differs from what the run measured, or the run lacks the file.
    pub is_edited: bool,
    pub scope: &'a Scope,
    project: &'a Project,
    source: SourceFile<'a>,
    stored: StoredCoverage,
}

impl<'a> FileView<'a> {
    /// Reads the file from disk. `path` is relative to the project root.
    pub fn read(
        project: &'a Project,
        run: Option<(&Store, &Run)>,
        path: &str,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let disk_path = project.root.join(path);
        if !disk_path.is_file() {
            return Err(create_unknown_file_error(project, path));
        }
        let bytes = std::fs::read(disk_path)
            .map_err(|error| Error::config(format!("cannot read {path}: {error}")))?;
        let (source, scope) = SourceSelector::new(project)?
            .find_owner(path)
            .ok_or_else(|| create_unscored_error(path))?;
        let text = decode_source(&bytes);
        let digest = compute_content_digest(&bytes);
        let analyzer = Analyzer::new(&project.plugins, run.map(|(store, _)| store), observer);
        let analysis = analyzer.analyze_text(&source, bytes)?;
        let mut file = project.config.create_unmeasured_file(scope, path.into(), analysis);
        let stored =
            CoverageLookup::new(project, run).apply_stored_coverage(&mut file, digest, None)?;
        Ok(Self::new(project, (source, scope), text, file, stored))
    }

    /// `file` is the analysis of `text`, and `stored` is what [`CoverageLookup`] returned for it.
    pub fn new(
        project: &'a Project,
        (source, scope): (SourceFile<'a>, &'a Scope),
        text: String,
        file: ScoredFile,
        stored: StoredCoverage,
    ) -> Self {
        Self { text, file, is_edited: !stored.is_same_content, scope, project, source, stored }
    }

    /// Returns the indices of the functions that `name` matches. If there are none, fails with the
    /// most similar names.
    pub fn resolve_name(&self, name: &str) -> Result<Vec<usize>> {
        let ScoredFile { path, analysis, .. } = &self.file;
        let indices = names::resolve_function_name(&self.file, name);
        if !indices.is_empty() {
            return Ok(indices);
        }
        if let Some(lost_span) = analysis.lost_spans.first() {
            return Err(Error::state(format!(
                "no function `{name}` was found in {path}, which does not parse: {}; fix the file",
                lost_span.reason
            )));
        }
        let function_names =
            analysis.list_scored_functions().map(|(_, function)| function.qualified_name.as_str());
        Err(Error::state(format!(
            "{path} has no function `{name}`; {}",
            suggest_nearest(name, function_names)
        )))
    }

    /// Like [`Self::resolve_name`], but also fails if `name` matches several functions.
    pub fn resolve_unique_name(&self, name: &str) -> Result<usize> {
        let indices = self.resolve_name(name)?;
        if let [index] = indices[..] {
            return Ok(index);
        }
        let handles: Vec<String> = indices
            .iter()
            .take(MAX_LISTED_HANDLES)
            .map(|&index| names::build_handle(&self.file.analysis, index))
            .collect();
        Err(Error::state(format!(
            "`{name}` matches {} functions in {}; name one, such as {}",
            indices.len(),
            self.file.path,
            handles.join(", ")
        )))
    }

    /// Returns the current index of the function at `stored_index` in the run's version of the
    /// file.
    pub fn find_current_index(&self, stored_index: usize) -> Option<usize> {
        self.stored.function_indices.iter().position(|&index| index == Some(stored_index))
    }

    /// Whether the run has coverage for the function at `index`, possibly for an older body.
    pub fn is_measured(&self, index: usize) -> bool {
        self.stored.function_indices[index].is_some()
            && matches!(self.file.coverage, CoverageState::Measured(_))
    }

    /// Whether the file is measured, but the run lacks the function at `index`.
    pub fn is_unmeasured(&self, index: usize) -> bool {
        self.stored.function_indices[index].is_none()
            && matches!(self.file.coverage, CoverageState::Measured(_))
    }

    /// Returns the name of each parameter, and its type if it has one.
    pub fn list_parameters(&self, index: usize) -> Vec<(&str, Option<String>)> {
        let plugin = self.project.detect_language(&self.file.path);
        let language = plugin.as_ref().map_or("", |plugin| &plugin.language.name);
        names::parse_parameters(&self.file.analysis.functions[index].parameters, language)
    }

    pub fn get_function_source(&self, index: usize) -> String {
        let function = &self.file.analysis.functions[index];
        let lines = self.text.lines().take(function.end.line as usize);
        lines.skip(function.start_line as usize - 1).collect::<Vec<_>>().join("\n")
    }

    /// Returns the run's version of the function at `index`, unless the function has changed since.
    pub fn get_measured_function(&self, index: usize) -> OrUnavailable<&Function> {
        let stored = self.stored.file.as_ref().zip(self.stored.function_indices[index]);
        let measured = stored.map(|(file, index)| &file.analysis.functions[index]);
        measured
            .filter(|measured| {
                !self.is_edited || measured.has_same_layout(&self.file.analysis.functions[index])
            })
            .ok_or_else(|| "the function is new or was edited since it was measured".into())
    }

    /// Returns the uncovered lines and branches of the function at `index`, with current line
    /// numbers.
    pub fn get_uncovered_lines(&self, index: usize) -> OrUnavailable<UncoveredLines> {
        match (self.get_measured_function(index), &self.stored.uncovered_lines) {
            (Ok(measured), Some(lines)) => Ok(lines
                .extract_function_lines(measured, self.file.analysis.functions[index].start_line)),
            (Err(reason), _) if matches!(self.file.coverage, CoverageState::Measured(_)) => {
                Err(reason)
            }
            _ => Err(explain_missing_lines(self.file.score_function(index).flag).into()),
        }
    }

    pub fn list_unexecuted_lines(&self, index: usize) -> OrUnavailable<Vec<u32>> {
        self.get_uncovered_lines(index).map(|lines| Vec::from_iter(lines.unexecuted))
    }

    pub fn build_function_advice(&self, index: usize) -> OrUnavailable<Advice> {
        Ok(self.build_advice(&[index])?.remove(0))
    }

    /// Returns the advice for each of `indices`. Each call parses the file again, so callers should
    /// batch.
    pub fn build_advice(&self, indices: &[usize]) -> OrUnavailable<Vec<Advice>> {
        let plugin = self.source.language_plugin.plugin;
        let source = self.source.to_plugin_input(self.text.clone());
        let outline: Outline = self
            .project
            .plugins
            .run_in_pool(|| plugin.extract_outline(&source))
            .map_err(|error| error.to_string())?;
        let lines = LineIndex::new(&self.text);
        let build_for_index = |&index: &usize| {
            build_advice(
                &self.file,
                index,
                &outline,
                &lines,
                self.get_uncovered_lines(index).ok().as_ref(),
            )
        };
        Ok(indices.iter().map(build_for_index).collect())
    }
}

pub fn explain_missing_lines(flag: CoverageFlag) -> &'static str {
    match flag {
        CoverageFlag::NoLane => "no lane measures its scope",
        CoverageFlag::ComplexityOnly => "its scope is scored by complexity alone",
        _ => "no report lists this text of its file",
    }
}

pub fn create_unscored_error(path: &str) -> Error {
    Error::state(format!(
        "{path} is not scored: it is a test, is excluded, or is in no scope; name a scored source"
    ))
}

fn create_unknown_file_error(project: &Project, path: &str) -> Error {
    let tracked = list_tracked_files(&project.repository).unwrap_or_default();
    let paths = tracked.iter().map(String::as_str);
    Error::state(format!("there is no file {path}; {}", suggest_nearest(path, paths)))
}
