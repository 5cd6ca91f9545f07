//! Combines the ratchet file of the work tree with that of the base commit.
//!
//! The gate needs both. A change could otherwise pass by adding or raising its own marks, so the
//! base's marks decide which of the work tree's marks are authorized.

use std::borrow::Cow;
use std::collections::HashSet;

use crapgate_core::change::{FileChange, FunctionDiff};
use crapgate_core::matching::FunctionMatch;
use crapgate_core::ratchet::{EffectiveMarks, Mark};
use crapgate_core::score::ScoredFile;
use crapgate_core::verdict::{GatePreview, preview_gate};
use crapgate_git::is_tracked;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::clock;

use super::crapkit;
use super::encoding::parse_historical_ratchet;
use super::file::RatchetFile;
use super::history::read_committed_bytes;
use super::stamps::{is_outdated, select_comparable_marks};

pub struct RatchetVersions {
    pub work_tree: RatchetFile,
    /// `None` if the base's file has the same bytes as `work_tree`.
    base: Option<BaseFile>,
    base_commit: Option<String>,
}

struct BaseFile {
    /// `None` if the base has no ratchet file.
    bytes: Option<Vec<u8>>,
    /// The marks that are not outdated.
    marks: Vec<Mark>,
}

/// The marks of both versions that can be matched with the functions of one [`FunctionDiff`].
pub struct MarkRows<'a> {
    base: Cow<'a, [Mark]>,
    pub work_tree: Cow<'a, [Mark]>,
    base_commit: Option<&'a str>,
}

impl RatchetVersions {
    /// Fails as [`RatchetFile::load_current`] does.
    pub fn read(
        project: &Project,
        base_commit: Option<&str>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        Self::new(project, RatchetFile::load_current(project, observer)?, base_commit)
    }

    /// The base has no marks if `base_commit` is `None`, or if its file does not parse.
    pub fn new(
        project: &Project,
        work_tree: RatchetFile,
        base_commit: Option<&str>,
    ) -> Result<Self> {
        let base_bytes = match base_commit {
            Some(commit) => read_committed_bytes(project, commit, work_tree.bytes.as_deref())?,
            None => None,
        };
        let base = if base_bytes.as_deref() == work_tree.bytes.as_deref() {
            None
        } else {
            let ratchet = parse_historical_ratchet(base_bytes.as_deref().unwrap_or_default());
            Some(BaseFile {
                marks: select_comparable_marks(project, ratchet.unwrap_or_default()),
                bytes: base_bytes.map(Cow::into_owned),
            })
        };
        Ok(Self { work_tree, base, base_commit: base_commit.map(String::from) })
    }

    pub fn base_bytes(&self) -> Option<&[u8]> {
        self.base.as_ref().map_or(&self.work_tree.bytes, |base| &base.bytes).as_deref()
    }

    /// Previews the gate for `files`, which may be a subset of the project's files.
    pub fn preview_gate(
        &self,
        project: &Project,
        files: &[ScoredFile],
        changes: &[FileChange],
    ) -> Result<GatePreview> {
        let diff = FunctionDiff::new(files, changes);
        let rows = self.select_rows_for(project, &diff)?;
        Ok(preview_gate(&diff, &rows.build_effective_marks(project, &diff)?))
    }

    /// Returns the rows for a diff that has every scored file.
    pub fn select_all_rows(&self) -> MarkRows<'_> {
        let work_tree = &self.work_tree.ratchet.marks;
        let base = self.base.as_ref().map_or(work_tree, |base| &base.marks);
        MarkRows {
            base: base.into(),
            work_tree: work_tree.into(),
            base_commit: self.base_commit.as_deref(),
        }
    }

    /// Returns the rows for a `diff` that has only some files.
    ///
    /// The marks of other tracked files are left out, since their functions would appear to be gone and
    /// the marks could match a similar function in `diff`. The marks of files that git does not track
    /// are kept, since their functions may have moved into the files of `diff`.
    pub fn select_rows_for(&self, project: &Project, diff: &FunctionDiff) -> Result<MarkRows<'_>> {
        let base_paths = diff.changes.iter().filter_map(|change| Some(&change.base.as_ref()?.path));
        let diff_paths: HashSet<&String> =
            diff.files.iter().map(|file| &file.path).chain(base_paths).collect();
        let tracked_paths = project.repository.list_tracked_paths()?;
        let select_marks = |marks: &[Mark]| {
            let mut selected = Vec::new();
            for file_marks in marks.chunk_by(|left, right| left.path == right.path) {
                let path = &file_marks[0].path;
                if diff_paths.contains(path) || !is_tracked(&tracked_paths, path) {
                    selected.extend_from_slice(file_marks);
                }
            }
            selected
        };
        let work_tree = select_marks(&self.work_tree.ratchet.marks);
        let base = match &self.base {
            Some(base) => select_marks(&base.marks),
            None => work_tree.clone(),
        };
        Ok(MarkRows {
            base: base.into(),
            work_tree: work_tree.into(),
            base_commit: self.base_commit.as_deref(),
        })
    }
}

impl MarkRows<'_> {
    /// Determines the mark that applies to each function of `diff`.
    pub fn build_effective_marks(
        &self,
        project: &Project,
        diff: &FunctionDiff,
    ) -> Result<EffectiveMarks<'_>> {
        let mut effective_marks =
            EffectiveMarks::new(diff, &self.base, &self.work_tree, clock::get_current_date()?);
        if let Some(base_commit) = self.base_commit
            && !effective_marks.unauthorized_marks.is_empty()
        {
            authorize_migrated_marks(project, base_commit, diff, &mut effective_marks)?;
        }
        Ok(effective_marks)
    }
}

/// The marks that `ratchet migrate` writes have no comparable mark in the base, so they appear to be
/// unauthorized. This checks them against the marks that they replace: those in crapkit's file in
/// `base_commit`, or else the outdated ones in its ratchet file.
fn authorize_migrated_marks(
    project: &Project,
    base_commit: &str,
    diff: &FunctionDiff,
    effective_marks: &mut EffectiveMarks,
) -> Result<()> {
    let Ok(base_file) = RatchetFile::load_at(project, base_commit) else { return Ok(()) };
    let (superseded_marks, matches) = match &base_file.crapkit_path {
        Some(path) => crapkit::read_and_match_marks(project, base_commit, path, diff)?,
        None => {
            let mut marks = base_file.ratchet.marks;
            let stamps = &base_file.ratchet.analysis_versions;
            marks.retain(|mark| is_outdated(project, stamps, &mark.path));
            let matches = match_marks(diff, &marks)?;
            (marks, matches)
        }
    };
    effective_marks.apply_superseded_marks(diff, &superseded_marks, &matches);
    Ok(())
}

/// Returns the function in `diff` that each of `marks` matches. Every mark counts as authorized.
pub fn match_marks(diff: &FunctionDiff, marks: &[Mark]) -> Result<Vec<FunctionMatch>> {
    Ok(EffectiveMarks::from_trusted_marks(diff, marks, clock::get_current_date()?).row_matches)
}
