//! The `Repository` type, and the object lookups that the other modules share.

use std::path::Path;

use gix::ObjectId;
use gix::bstr::{BString, ByteSlice};
use gix::state::InProgress;

use crate::error::{Error, Result};

/// A git repository, together with the project root inside its work tree.
pub struct Repository {
    pub(crate) repo: gix::ThreadSafeRepository,
    /// See [`Self::prefix`].
    pub(crate) prefix: BString,
}

impl Repository {
    /// Returns the full hash of the commit at HEAD.
    pub fn get_head_commit(&self) -> Result<String> {
        Ok(self.get_head_id()?.to_string())
    }

    pub(crate) fn get_head_id(&self) -> Result<ObjectId> {
        let repo = self.repo.to_thread_local();
        let head = repo.head().map_err(Error::from_gix)?;
        Ok(head.id().ok_or(Error::NoCommit)?.detach())
    }

    /// Whether a merge, rebase, cherry-pick, revert or `git am` is in progress. The work tree then
    /// contains changes from other commits.
    pub fn is_operation_in_progress(&self) -> bool {
        self.repo.to_thread_local().state().is_some_and(|state| state != InProgress::Bisect)
    }

    /// Returns the blob as stored, with no filter applied.
    pub fn read_blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        Ok(self.repo.to_thread_local().find_blob(id).map_err(Error::from_gix)?.take_data())
    }

    /// Whether `content` hashes to the blob id `id`. This is faster than reading the blob.
    pub fn matches_blob(&self, id: ObjectId, content: &[u8]) -> bool {
        gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, content)
            .is_ok_and(|content_id| content_id == id)
    }

    /// `$GIT_DIR`. Files in it belong to this work tree only, and cannot be tracked.
    pub fn git_directory(&self) -> &Path {
        self.repo.git_dir()
    }

    /// `$GIT_COMMON_DIR`. Files in it are shared by all work trees, and cannot be tracked.
    pub fn common_directory(&self) -> &Path {
        self.repo.common_dir()
    }

    /// The path from the repository root to the project root. It is empty or ends in `/`.
    pub fn prefix(&self) -> String {
        self.prefix.to_string()
    }

    /// Converts `path` from relative to the project root to relative to the repository root.
    pub(crate) fn to_repository_path(&self, path: &str) -> BString {
        [self.prefix.as_slice(), path.as_bytes()].concat().into()
    }

    /// Returns the id of the blob or tree at `path` in `tree_id`, which is a commit's root tree.
    /// An empty `path` is the project root. `repo` is a parameter so that its caches are reused.
    pub(crate) fn find_in_tree(
        &self,
        repo: &gix::Repository,
        tree_id: ObjectId,
        path: &str,
    ) -> Result<Option<ObjectId>> {
        let path = self.to_repository_path(path);
        let mut segments = path.split_str("/").filter(|segment| !segment.is_empty()).peekable();
        if segments.peek().is_none() {
            return Ok(Some(tree_id));
        }
        let tree = repo.find_tree(tree_id).map_err(Error::from_gix)?;
        let entry = tree.lookup_entry(segments).map_err(Error::from_gix)?;
        Ok(entry.map(|entry| entry.object_id()))
    }
}

/// Parses a full hexadecimal hash.
pub(crate) fn parse_object_id(hash: &str) -> Result<ObjectId> {
    hash.parse().map_err(Error::from_gix)
}

/// Returns the id of the root tree of `commit`, which is a full hash.
pub(crate) fn get_tree_id(repo: &gix::Repository, commit: &str) -> Result<ObjectId> {
    let commit = repo.find_commit(parse_object_id(commit)?).map_err(Error::from_gix)?;
    Ok(commit.tree_id().map_err(Error::from_gix)?.detach())
}
