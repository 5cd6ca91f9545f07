//! The file systems against which a report's paths are resolved: the local one, or a commit's tree.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crapgate_core::paths::{FileSystem, join};
use crapgate_git::{ObjectId, PathChange, Repository};
use crapgate_project::util::text::{decode_source, to_normalized_path};

use super::file::HEAD_BYTES;

/// All paths are absolute.
pub trait ReportFileSystem: FileSystem + Sync {
    /// Returns the decoded first 64 KiB of the file at `path`, or `None` if it cannot be read.
    fn read_head(&self, path: &str) -> Option<String>;
}

pub struct LocalFileSystem;

impl FileSystem for LocalFileSystem {
    fn exists(&self, path: &str) -> bool {
        Path::new(path).is_file()
    }

    fn is_directory(&self, path: &str) -> bool {
        Path::new(path).is_dir()
    }

    fn has_same_content(&self, left: &str, right: &str) -> bool {
        let get_size = |path| fs::metadata(path).map(|metadata| metadata.len()).ok();
        get_size(left) == get_size(right) && fs::read(left).ok() == fs::read(right).ok()
    }
}

impl ReportFileSystem for LocalFileSystem {
    fn read_head(&self, path: &str) -> Option<String> {
        // Opening anything but a regular file, such as a FIFO, could block.
        if !self.exists(path) {
            return None;
        }
        let mut head = Vec::new();
        File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        Some(decode_source(&head))
    }
}

/// Contains only the files of one commit, so a path in a report cannot access the local file system.
pub struct CommitFileSystem<'a> {
    repository: &'a Repository,
    files: BTreeMap<String, ObjectId>,
}

impl<'a> CommitFileSystem<'a> {
    pub fn new(root: &Path, repository: &'a Repository, entries: &[PathChange]) -> Self {
        let root = to_normalized_path(root);
        Self {
            repository,
            files: entries
                .iter()
                .filter_map(|entry| Some((join(&root, &entry.path), entry.new_id?)))
                .collect(),
        }
    }
}

impl FileSystem for CommitFileSystem<'_> {
    fn exists(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    fn is_directory(&self, path: &str) -> bool {
        let prefix = format!("{}/", path.trim_end_matches('/'));
        self.files
            .range(prefix.clone()..)
            .next()
            .is_some_and(|(file_path, _)| file_path.starts_with(&prefix))
    }

    fn has_same_content(&self, left: &str, right: &str) -> bool {
        self.files.get(left) == self.files.get(right)
    }
}

impl ReportFileSystem for CommitFileSystem<'_> {
    fn read_head(&self, path: &str) -> Option<String> {
        let bytes = self.repository.read_blob(*self.files.get(path)?).ok()?;
        Some(decode_source(&bytes[..bytes.len().min(HEAD_BYTES as usize)]))
    }
}
