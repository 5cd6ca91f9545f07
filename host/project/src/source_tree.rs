//! Where a project's current sources are read from.

use std::fs;
use std::path::PathBuf;

use crapgate_git::Repository;

use crate::error::Result;
use crate::plugins::read_file_start;

/// Paths are relative to the project's root.
pub enum SourceTree {
    /// The user's files on disk.
    WorkTree { root: PathBuf },
    /// The objects of the commit `head`, which may come from an untrusted author. `base` is the commit
    /// that it is compared with.
    Commit { head: String, base: String },
}

impl SourceTree {
    /// Whether git's filters may run, and symbolic links in the checkout may be followed.
    pub fn is_trusted(&self) -> bool {
        matches!(self, Self::WorkTree { .. })
    }

    pub fn list_files(&self, repository: &Repository) -> Result<Vec<String>> {
        match self {
            Self::WorkTree { .. } => list_tracked_files(repository),
            Self::Commit { head, .. } => {
                let entries = repository.diff_commits(None, head)?;
                Ok(entries.into_iter().map(|entry| entry.path).collect())
            }
        }
    }

    /// `None` if `path` is not a regular file of at most `max_bytes`.
    pub fn read_file(
        &self,
        repository: &Repository,
        path: &str,
        max_bytes: u64,
    ) -> Option<Vec<u8>> {
        match self {
            Self::WorkTree { root } => {
                let file = root.join(path);
                let metadata = file.symlink_metadata().ok()?;
                if metadata.is_file() && metadata.len() <= max_bytes {
                    fs::read(file).ok()
                } else {
                    None
                }
            }
            Self::Commit { head, .. } => repository
                .read_committed_file(head, path)
                .ok()?
                .filter(|bytes| bytes.len() as u64 <= max_bytes),
        }
    }

    /// At least the first line of `path`. A file that the commit deletes is read from the base.
    pub(crate) fn read_start(&self, repository: &Repository, path: &str) -> Option<Vec<u8>> {
        match self {
            Self::WorkTree { root } => read_file_start(&root.join(path)),
            Self::Commit { head, base } => [head, base]
                .into_iter()
                .find_map(|commit| repository.read_committed_file(commit, path).ok()?),
        }
    }

    /// In a commit, a symbolic link or a submodule counts as a file.
    pub fn has_file(&self, repository: &Repository, path: &str) -> bool {
        match self {
            Self::WorkTree { root } => root.join(path).is_file(),
            Self::Commit { head, .. } => {
                repository.find_object_id(head, path).is_ok_and(|id| id.is_some())
            }
        }
    }

    /// For a source that is no longer scored: whether it still exists, as a symbolic link or as a file
    /// larger than `max_bytes`, rather than having been deleted.
    pub fn has_unscorable_file(
        &self,
        repository: &Repository,
        path: &str,
        max_bytes: Option<u64>,
    ) -> bool {
        match self {
            Self::WorkTree { root } => root.join(path).symlink_metadata().is_ok_and(|metadata| {
                metadata.is_symlink()
                    || max_bytes.is_some_and(|max_bytes| metadata.len() > max_bytes)
            }),
            // Every other source in a commit is scored.
            Self::Commit { .. } => self.has_file(repository, path),
        }
    }
}

/// Sorted by path. Omits symbolic links, submodules and names that are not UTF-8.
pub fn list_tracked_files(repository: &Repository) -> Result<Vec<String>> {
    let files = repository.list_tracked_paths()?.into_iter().filter(|path| path.is_file);
    Ok(files.filter_map(|path| String::from_utf8(path.path).ok()).collect())
}
