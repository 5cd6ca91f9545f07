//! `hook-precommit`: evaluates the staged change by complexity alone, fast enough for every commit.

mod grant;
mod request;
mod roots;

use std::collections::BTreeSet;

use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::EffectiveMarks;
use crapgate_core::verdict::{FunctionFinding, GatePreview, preview_gate};
use crapgate_engine::change::current_files::CurrentFiles;
use crapgate_engine::change::source_set::{check_scopes, require_scopes_after_removal};
use crapgate_engine::ratchet::{RatchetEdit, RatchetFile};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_git::PathChange;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::clock;
use crapgate_project::util::text::decode_source;
pub use request::PrecommitRequest;
use request::StagedChange;
pub use roots::find_roots;

use super::quick_check::{
    CoverageSource, FileInput, QuickCheck, QuickCheckRequest, run_quick_check,
};

#[derive(Default)]
pub struct PrecommitCheck {
    pub preview: GatePreview,
    /// `None` before the first commit, or if every tracked file was evaluated.
    pub base_commit: Option<String>,
    pub covers_all_files: bool,
    pub overridden: Vec<FunctionFinding>,
    pub ratchet_edit: Option<RatchetEdit>,
}

pub fn check_staged(
    project: &LocalProject,
    request: &PrecommitRequest,
    observer: &dyn Observer,
) -> Result<PrecommitCheck> {
    let StagedChange { base_commit, entries, covers_all_files } =
        StagedChange::read(&project.repository, request)?;
    if covers_all_files {
        let preview = preview_all_files(project, observer)?;
        return Ok(PrecommitCheck { preview, covers_all_files: true, ..PrecommitCheck::default() });
    }
    let mut quick_check = check_entries(project, base_commit.as_deref(), &entries, observer)?;
    check_staged_scopes(project, &entries, observer)?;
    drop_findings_from_merge_head(project, &mut quick_check.preview, observer)?;
    note_unstaged_edits(project, &quick_check, observer);
    let ratchet_edit =
        grant::grant_if_requested(project, &quick_check, request.is_dry_run, observer)?;
    let mut preview = quick_check.preview;
    let overridden =
        if ratchet_edit.is_some() { std::mem::take(&mut preview.violations) } else { Vec::new() };
    Ok(PrecommitCheck { preview, base_commit, covers_all_files: false, overridden, ratchet_edit })
}

fn check_entries(
    project: &LocalProject,
    base: Option<&str>,
    entries: &[PathChange],
    observer: &dyn Observer,
) -> Result<QuickCheck> {
    let request = QuickCheckRequest {
        input: FileInput::Staged(entries),
        base,
        coverage: CoverageSource::None,
    };
    run_quick_check(project, &request, observer)
}

/// Evaluates every function in git's index against its mark, as if it had been edited.
fn preview_all_files(project: &LocalProject, observer: &dyn Observer) -> Result<GatePreview> {
    let state = StateDirectory::open_existing(&project.config_root, &project.repository, observer)
        .ok()
        .flatten();
    let analyzer =
        Analyzer::new(&project.plugins, state.as_ref().map(|state| &state.store), observer);
    let ratchet_file = RatchetFile::load_current(project, observer)?;
    let entries = project.repository.diff_index(None)?;
    let files = CurrentFiles::from_blobs(project, &analyzer, &entries, None)?.files;
    check_scopes(project, &files, observer)?;
    let mut diff = FunctionDiff::new(&files, &[]);
    let marks = EffectiveMarks::from_trusted_marks(
        &diff,
        &ratchet_file.ratchet.marks,
        clock::get_current_date()?,
    );
    for function in &mut diff.functions {
        function.is_touched = true;
    }
    let unreadable_files = files.iter().filter_map(|file| {
        Some((file.path.clone(), file.analysis.lost_spans.first()?.reason.clone()))
    });
    Ok(GatePreview {
        coverage_requirements: Vec::new(),
        unreadable_files: unreadable_files.collect(),
        ..preview_gate(&diff, &marks)
    })
}

/// Fails if the commit removes a scope's last file, and warns of staged sources that no scope owns.
fn check_staged_scopes(
    project: &Project,
    entries: &[PathChange],
    observer: &dyn Observer,
) -> Result<()> {
    let removed = entries.iter().filter(|entry| entry.new_id.is_none());
    require_scopes_after_removal(project, removed.map(|entry| &entry.path))?;
    let selector = SourceSelector::new(project)?;
    let unscoped =
        entries.iter().filter(|entry| entry.new_id.is_some() && selector.is_unscoped(&entry.path));
    observer.warn_with_list(
        "staged, and in no scope, so not evaluated",
        unscoped.map(|entry| &entry.path),
    );
    Ok(())
}

/// During a merge, keeps only the findings that also fail against `MERGE_HEAD`. The others were
/// evaluated on that branch.
fn drop_findings_from_merge_head(
    project: &LocalProject,
    preview: &mut GatePreview,
    observer: &dyn Observer,
) -> Result<()> {
    if preview.is_passing() {
        return Ok(());
    }
    let Some(merge_head) = project.repository.resolve_commit("MERGE_HEAD") else { return Ok(()) };
    let entries = project.repository.diff_index(Some(&merge_head))?;
    let merge_head_preview = check_entries(project, Some(&merge_head), &entries, observer)?.preview;
    preview.violations.retain(|finding| {
        merge_head_preview
            .violations
            .iter()
            .any(|other| other.path == finding.path && other.key == finding.key)
    });
    preview.unreadable_files.retain(|file| merge_head_preview.unreadable_files.contains(file));
    Ok(())
}

/// Notes each rejected file whose text on disk differs from the staged text.
fn note_unstaged_edits(project: &Project, quick_check: &QuickCheck, observer: &dyn Observer) {
    let QuickCheck { change, preview, .. } = quick_check;
    let mut rejected_paths: BTreeSet<&String> =
        preview.violations.iter().map(|finding| &finding.path).collect();
    rejected_paths.extend(preview.unreadable_files.iter().map(|(path, _)| path));
    for file_change in &change.changes {
        let Some(index) = file_change.file_index else { continue };
        let path = &change.files[index].path;
        if rejected_paths.contains(path)
            && std::fs::read(project.root.join(path))
                .is_ok_and(|bytes| decode_source(&bytes) != file_change.text)
        {
            observer.note(&format!(
                "{path} was evaluated as staged, and differs on disk; `git add` it if it is fixed"
            ));
        }
    }
}
