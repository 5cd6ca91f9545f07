//! Reads long sequences of commits and their diffs, with shared caches and buffers.

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::diff::tree::recorder::Change;
use gix::diff::tree::{Recorder, State};
use gix::objs::{CommitRef, FindExt, TreeRefIter};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use crate::error::{Error, Result};
use crate::repository::Repository;

// Consecutive commits share most of their trees, so both caches have a high hit rate.
const OBJECT_CACHE_BYTES: usize = 8 << 20;
const DELTA_CACHE_BYTES: usize = 32 << 20;

/// Reads commits, trees and blobs. Create one reader for each thread.
pub struct LogReader<'a> {
    repository: &'a Repository,
    repo: gix::Repository,
    /// In a shallow clone, the commits whose parents are missing.
    shallow_commits: Vec<ObjectId>,
    diff_state: State,
    buffers: [Vec<u8>; 2],
}

/// The metadata of one commit.
pub struct LogEntry {
    pub id: ObjectId,
    pub tree: ObjectId,
    /// Empty for a commit at the boundary of a shallow clone.
    pub parents: Vec<ObjectId>,
    /// The author's name, without the email address.
    pub author: String,
    /// The author date: seconds since the Unix epoch, and the UTC offset in seconds.
    pub author_time: (i64, i32),
    /// The committer date, in seconds since the Unix epoch.
    pub commit_seconds: i64,
    pub message: String,
}

/// A file or symbolic link below the project root that differs between two trees.
pub struct ChangedFile {
    pub path: String,
    /// `None` if the file was added.
    pub old_id: Option<ObjectId>,
    /// `None` if the file was deleted.
    pub new_id: Option<ObjectId>,
}

impl Repository {
    pub fn create_log_reader(&self) -> Result<LogReader<'_>> {
        let mut repo = self.repo.to_thread_local();
        repo.object_cache_size_if_unset(OBJECT_CACHE_BYTES);
        repo.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        let shallow_commits = repo.shallow_commits().map_err(Error::from_gix)?;
        Ok(LogReader {
            repository: self,
            shallow_commits: shallow_commits.map_or_default(|ids| ids.iter().copied().collect()),
            repo,
            diff_state: State::default(),
            buffers: Default::default(),
        })
    }
}

impl LogReader<'_> {
    pub fn get_head_id(&self) -> Result<ObjectId> {
        self.repository.get_head_id()
    }

    pub fn read_commit(&mut self, id: ObjectId) -> Result<LogEntry> {
        let commit: CommitRef =
            self.repo.objects.find_commit(&id, &mut self.buffers[0]).map_err(Error::from_gix)?;
        let author = commit.author().map_err(Error::from_gix)?;
        let author_time = author.time().unwrap_or_default();
        let parents = if self.shallow_commits.contains(&id) {
            Vec::new()
        } else {
            commit.parents().collect()
        };
        Ok(LogEntry {
            id,
            tree: commit.tree(),
            parents,
            author: author.name.to_str_lossy().into(),
            author_time: (author_time.seconds, author_time.offset),
            commit_seconds: commit.committer().map_err(Error::from_gix)?.seconds(),
            message: commit.message.to_str_lossy().into(),
        })
    }

    /// Returns the id of the blob or tree at `path` in `tree_id`, which is a commit's root tree.
    pub fn find_object_id(&self, tree_id: ObjectId, path: &str) -> Result<Option<ObjectId>> {
        self.repository.find_in_tree(&self.repo, tree_id, path)
    }

    pub fn read_blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        Ok(self.repo.find_blob(id).map_err(Error::from_gix)?.take_data())
    }

    /// Diffs the root trees of two commits below the project root, and omits submodules. If
    /// `old_tree` is `None`, every file is new.
    pub fn diff_trees(
        &mut self,
        old_tree: Option<ObjectId>,
        new_tree: ObjectId,
    ) -> Result<Vec<ChangedFile>> {
        let old_project_tree = match old_tree {
            Some(old_tree) => self.find_object_id(old_tree, "")?,
            None => None,
        };
        let new_project_tree = self.find_object_id(new_tree, "")?;

        let [old_buffer, new_buffer] = &mut self.buffers;
        let old_entries = read_tree(&self.repo, old_project_tree, old_buffer)?;
        let new_entries = read_tree(&self.repo, new_project_tree, new_buffer)?;
        let mut recorder = Recorder::default();
        let objects = &self.repo.objects;
        gix::diff::tree(old_entries, new_entries, &mut self.diff_state, objects, &mut recorder)
            .map_err(Error::from_gix)?;
        Ok(recorder.records.into_iter().filter_map(to_changed_file).collect())
    }
}

/// Reads the tree `tree_id` into `buffer`. `None` reads as the empty tree.
fn read_tree<'buffer>(
    repo: &gix::Repository,
    tree_id: Option<ObjectId>,
    buffer: &'buffer mut Vec<u8>,
) -> Result<TreeRefIter<'buffer>> {
    match tree_id {
        Some(tree_id) => repo.objects.find_tree_iter(&tree_id, buffer).map_err(Error::from_gix),
        None => Ok(TreeRefIter::from_bytes(&[], repo.object_hash())),
    }
}

/// Returns `None` for a directory or a submodule.
fn to_changed_file(change: Change) -> Option<ChangedFile> {
    let (mode, path, old_id, new_id) = match change {
        Change::Addition { entry_mode, oid, path, .. } => (entry_mode, path, None, Some(oid)),
        Change::Deletion { entry_mode, oid, path, .. } => (entry_mode, path, Some(oid), None),
        Change::Modification { previous_entry_mode, previous_oid, entry_mode, oid, path } => {
            let old_id = previous_entry_mode.is_blob_or_symlink().then_some(previous_oid);
            (entry_mode, path, old_id, Some(oid))
        }
    };
    mode.is_blob_or_symlink().then(|| ChangedFile { path: path.to_string(), old_id, new_id })
}
