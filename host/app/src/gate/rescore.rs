//! `rescore`: scores the current text of a few files, with the coverage of the last run.

use crapgate_analytics::query::stored_coverage::StoredCoverage;
use crapgate_core::score::{CoverageState, ScoredFile};
use crapgate_core::verdict::GatePreview;
use crapgate_engine::change::source_set::require_scopes_after_removal;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_store::Run;

use super::quick_check::{
    CoverageSource, FileInput, QuickCheckRequest, run_quick_check, score_change,
};

pub struct RescoreRequest<'a> {
    /// Sorted, and relative to the root.
    pub paths: &'a [String],
    pub gate: bool,
}

pub struct RescoredFiles {
    pub run: Run,
    /// In order of path.
    pub files: Vec<ScoredFile>,
    /// For each file, the indices of the functions that the run lacks.
    pub unmeasured_functions: Vec<Vec<usize>>,
    pub gate: Option<GatePreview>,
    pub untracked: Vec<String>,
}

pub fn rescore_files(
    project: &LocalProject,
    request: &RescoreRequest,
    observer: &dyn Observer,
) -> Result<RescoredFiles> {
    let head = project.repository.get_head_commit()?;
    let check_request = QuickCheckRequest {
        input: FileInput::Disk(request.paths),
        base: Some(&head),
        coverage: CoverageSource::RequiredRun,
    };
    let (change, gate) = if request.gate {
        let check = run_quick_check(project, &check_request, observer)?;
        require_scopes_after_removal(project, check.change.removed_paths.iter())?;
        (check.change, Some(check.preview))
    } else {
        (score_change(project, &check_request, observer)?, None)
    };
    let paths = change.files.iter().map(|file| &file.path);
    let untracked =
        paths.filter(|path| project.repository.find_staged_id(path).is_ok_and(|id| id.is_none()));
    Ok(RescoredFiles {
        run: change.run.expect("the request requires a run"),
        unmeasured_functions: change
            .stored_coverage
            .iter()
            .map(list_unmeasured_functions)
            .collect(),
        untracked: untracked.cloned().collect(),
        files: change.files,
        gate,
    })
}

/// The indices of the current functions for which the run has no coverage.
fn list_unmeasured_functions(stored: &StoredCoverage) -> Vec<usize> {
    let has_coverage = stored
        .file
        .as_ref()
        .is_some_and(|file| matches!(file.coverage, CoverageState::Measured(_)));
    let indices = 0..stored.function_indices.len();
    indices.filter(|&index| !has_coverage || stored.function_indices[index].is_none()).collect()
}
