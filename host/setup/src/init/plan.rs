//! The result of `init`.

use std::path::{Path, PathBuf};

use crapgate_project::error::{Error, Result};
use crapgate_project::util::fs::replace_file;
use crapgate_project::util::text::append_paragraph;

/// What `init` did or, in a dry run, would do.
#[derive(Default)]
pub struct InitPlan {
    pub root: PathBuf,
    /// In the order in which they are applied.
    pub writes: Vec<FileWrite>,
    /// Empty if a config exists already.
    pub scopes: Vec<PlannedScope>,
    /// Empty if a config exists already.
    pub lanes: Vec<PlannedLane>,
    /// The globs of `[exclude]`.
    pub excluded: Vec<String>,
    /// What the user must do before the lanes can run.
    pub to_do: Vec<String>,
    pub notes: Vec<String>,
}

pub struct FileWrite {
    /// Relative to the root.
    pub path: String,
    /// The whole file if `is_new`, otherwise the text that is appended.
    pub text: String,
    pub is_new: bool,
    /// The whole file after the write.
    content: Vec<u8>,
}

pub struct PlannedScope {
    pub name: String,
    pub path: String,
    pub languages: Vec<String>,
    pub file_count: usize,
    /// `None` if no runner was found, so that the scope is scored by complexity alone.
    pub lane: Option<String>,
}

pub struct PlannedLane {
    pub name: String,
    pub runner: &'static str,
    pub cwd: String,
}

impl InitPlan {
    pub(super) fn new(root: &Path) -> Self {
        Self { root: root.into(), ..Self::default() }
    }
}

impl FileWrite {
    pub(super) fn from_new_file(path: &str, text: String) -> Self {
        Self { path: path.into(), content: text.clone().into(), text, is_new: true }
    }

    /// Appends `text` to `existing_content` as a new paragraph.
    pub(super) fn from_addition(path: &str, existing_content: &[u8], text: String) -> Self {
        Self {
            path: path.into(),
            content: append_paragraph(existing_content, &text),
            text,
            is_new: false,
        }
    }

    pub(super) fn write_to(&self, root: &Path) -> Result<()> {
        replace_file(&root.join(&self.path), &self.content)
            .map_err(|error| Error::config(format!("cannot write {}: {error}", self.path)))
    }
}
