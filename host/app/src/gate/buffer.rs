//! Scores the text of one source file, which may be unsaved, and previews the gate's verdict on it.

use crapgate_analytics::query::file_view::{FileView, create_unscored_error};
use crapgate_core::verdict::GatePreview;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::text::decode_source;

use super::quick_check::{
    CoverageSource, FileInput, QuickCheck, QuickCheckRequest, run_quick_check,
};

pub struct BufferCheck<'a> {
    pub file_view: FileView<'a>,
    /// Against HEAD. Before the first commit, everything is new.
    pub preview: GatePreview,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BufferCoverage {
    /// From the last run behind HEAD, if there is one.
    Stored,
    /// The store is not opened.
    None,
}

/// Whether a scope owns `path`, which is relative to the root. The file's size is not considered.
pub fn is_scored(project: &Project, path: &str) -> Result<bool> {
    Ok(SourceSelector::new(project)?.find_owner(path).is_some())
}

pub fn require_scored(project: &Project, path: &str) -> Result<()> {
    if is_scored(project, path)? { Ok(()) } else { Err(create_unscored_error(path)) }
}

/// `bytes` need not be on disk, and nothing is written.
pub fn check_buffer<'a>(
    project: &'a LocalProject,
    path: &str,
    bytes: &[u8],
    coverage: BufferCoverage,
    observer: &dyn Observer,
) -> Result<BufferCheck<'a>> {
    let owner = SourceSelector::new(project)?
        .find_owner(path)
        .ok_or_else(|| create_unscored_error(path))?;
    let head = project.repository.get_head_commit().ok();
    let coverage = if coverage == BufferCoverage::Stored && head.is_some() {
        CoverageSource::OptionalRun
    } else {
        CoverageSource::AssumeUntested
    };
    let request = QuickCheckRequest {
        input: FileInput::Buffer { path, bytes },
        base: head.as_deref(),
        coverage,
    };
    let QuickCheck { mut change, preview, .. } = run_quick_check(project, &request, observer)?;
    let file = change.files.remove(0);
    let stored = change.stored_coverage.remove(0);
    Ok(BufferCheck {
        file_view: FileView::new(project, owner, decode_source(bytes), file, stored),
        preview,
    })
}
