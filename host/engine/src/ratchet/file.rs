//! Finds, reads, validates and replaces the ratchet file.

use std::fs::File;
use std::io;
use std::path::Path;

use crapgate_core::paths::file_name;
use crapgate_core::ratchet::Ratchet;
use crapgate_core::ratchet::plan::{MarkEdit, RatchetPlan};
use crapgate_project::config::Config;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::fs::{read_if_present, replace_file, replace_file_via};

use super::crapkit;
use super::encoding::{encode_ratchet, parse_ratchet};
use super::paths::{DEFAULT_FILE_NAME, list_ratchet_paths};
use super::stamps::is_newer_stamp;

pub struct RatchetFile {
    /// Relative to the project root.
    pub path: String,
    /// `None` if the file does not exist, in which case `ratchet` is empty.
    pub bytes: Option<Vec<u8>>,
    pub ratchet: Ratchet,
    /// The path of crapkit's file, if that exists and crapgate's does not.
    pub crapkit_path: Option<String>,
}

/// What a command did to the ratchet file or, in a dry run, would do.
pub struct RatchetEdit {
    pub path: String,
    pub mark_edits: Vec<MarkEdit>,
    /// The number of marks after the edit.
    pub mark_count: usize,
    pub changes_file: bool,
    pub is_dry_run: bool,
}

impl RatchetFile {
    /// Reads the work tree's file, and fails unless its marks are comparable with current scores. The
    /// gates and every command that adds a mark need that.
    pub fn load_current(project: &Project, observer: &dyn Observer) -> Result<Self> {
        Self::load(project)?.require_current_rules(project, observer)
    }

    /// Reads the work tree's file without checking its stamps.
    pub fn load(project: &Project) -> Result<Self> {
        Self::read(&project.root, Some(&project.config))
    }

    /// Like [`Self::load`], for a caller that has no [`Project`].
    pub fn read(root: &Path, config: Option<&Config>) -> Result<Self> {
        Self::read_with(config, |path| read_if_present(&root.join(path)))
    }

    /// Reads the file in `commit`, at the path that the current config gives.
    pub fn load_at(project: &Project, commit: &str) -> Result<Self> {
        Self::read_with(Some(&project.config), |path| {
            Ok(project.repository.read_committed_file(commit, path)?)
        })
    }

    /// Selects the first candidate path that exists, or else the first candidate. A configured path
    /// whose content is in crapkit's format is crapkit's file, and not a candidate.
    fn read_with(
        config: Option<&Config>,
        read_file: impl Fn(&str) -> Result<Option<Vec<u8>>>,
    ) -> Result<Self> {
        let mut crapkit_path = crapkit::get_expected_path(config);
        let mut candidates = Vec::new();
        for path in list_ratchet_paths(config) {
            let bytes = read_file(&path)?;
            if file_name(&path) != DEFAULT_FILE_NAME
                && bytes.as_deref().is_some_and(crapkit::has_crapkit_format)
            {
                crapkit_path = path;
            } else {
                candidates.push((path, bytes));
            }
        }
        let index = candidates.iter().position(|(_, bytes)| bytes.is_some()).unwrap_or(0);
        let (path, bytes) = candidates.swap_remove(index);
        if bytes.as_deref().is_some_and(crapkit::has_crapkit_format) {
            return Err(crapkit::create_renamed_file_error(&path));
        }
        let needs_migration = bytes.is_none() && matches!(read_file(&crapkit_path), Ok(Some(_)));
        let ratchet = parse_ratchet(&path, bytes.as_deref().unwrap_or_default())?;
        Ok(Self { path, bytes, ratchet, crapkit_path: needs_migration.then_some(crapkit_path) })
    }

    /// Fails if the marks are still in crapkit's file, or if a stamp differs from the current one.
    /// Warns if the file has marks and no stamps.
    pub fn require_current_rules(self, project: &Project, observer: &dyn Observer) -> Result<Self> {
        let file = self.require_migrated()?;
        if let Some(language) = file.list_outdated_languages(project)?.first() {
            return Err(Error::config(format!(
                "{} was scored under other rules for {language}; run `crapgate ratchet migrate`",
                file.path
            )));
        }
        if file.ratchet.analysis_versions.is_empty() && !file.ratchet.marks.is_empty() {
            observer.warn(&format!(
                "{} does not say which rules scored it; `crapgate ratchet seed` adds that",
                file.path
            ));
        }
        Ok(file)
    }

    /// Fails if the marks are still in crapkit's file.
    pub fn require_migrated(self) -> Result<Self> {
        match &self.crapkit_path {
            Some(crapkit_path) => Err(crapkit::create_unmigrated_error(crapkit_path, &self.path)),
            None => Ok(self),
        }
    }

    /// Returns the languages whose stamp differs from the current one. Fails if a stamp is newer,
    /// since a migration would then downgrade the file.
    pub fn list_outdated_languages(&self, project: &Project) -> Result<Vec<&str>> {
        let current_stamps = project.plugins.get_language_stamps();
        let mut languages = Vec::new();
        for (language, stamp) in &self.ratchet.analysis_versions {
            let Some(current_stamp) = current_stamps.get(language) else { continue };
            if is_newer_stamp(stamp, current_stamp) {
                return Err(Error::config(format!(
                    "{} was scored under newer rules for {language}; upgrade crapgate",
                    self.path
                )));
            }
            if stamp != current_stamp {
                languages.push(language.as_str());
            }
        }
        Ok(languages)
    }

    /// Writes `plan.ratchet` to the file, unless `is_dry_run` is set or nothing would change.
    pub fn apply_plan(
        &self,
        project: &Project,
        plan: RatchetPlan,
        is_dry_run: bool,
    ) -> Result<RatchetEdit> {
        let changes_file = plan.ratchet != self.ratchet;
        if changes_file && !is_dry_run {
            self.replace_content(project, &plan.ratchet)?;
        }
        Ok(RatchetEdit {
            path: self.path.clone(),
            mark_edits: plan.edits,
            mark_count: plan.ratchet.marks.len(),
            changes_file,
            is_dry_run,
        })
    }

    /// Replaces the file atomically, under a lock. Fails if it no longer has `self.bytes`, so that a
    /// concurrent edit is not lost.
    fn replace_content(&self, project: &Project, ratchet: &Ratchet) -> Result<()> {
        let path = project.root.join(&self.path);
        let create_write_error = |error: io::Error| {
            Error::config(format!("cannot write {}: {error}; the file is unchanged", self.path))
        };
        let git_directory = project.repository.git_directory();
        let lock_file = File::create(git_directory.join("crapgate-ratchet.lock"))
            .map_err(create_write_error)?;
        lock_file.lock().map_err(create_write_error)?;
        if read_if_present(&path)? != self.bytes {
            return Err(Error::config(format!(
                "{} changed while crapgate was running, so it was not overwritten; run the command again",
                self.path
            )));
        }
        // The temporary file goes in the git directory, because one that a crash left in the work tree
        // would make the tree dirty. The rename fails if that directory is on another file system.
        let content = encode_ratchet(ratchet, self.bytes.as_deref());
        replace_file_via(Some(git_directory), &path, &content)
            .or_else(|_| replace_file(&path, &content))
            .map_err(create_write_error)
    }
}
