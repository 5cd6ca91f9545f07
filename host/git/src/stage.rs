//! Stages a file. No other module writes the index.

use std::io::Write;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::BStr;
use gix::index::entry::{Flags, Mode};
use gix::lock::acquire::Fail;

use crate::error::{Error, Result};
use crate::repository::Repository;

impl Repository {
    /// Stages `path`, as `git add` does. In a hook, the file becomes part of the commit in progress.
    pub fn stage_file(&self, path: &str) -> Result<()> {
        let repo = self.repo.to_thread_local();
        let path = self.to_repository_path(path);
        let (id, mode) = write_blob(&repo, path.as_ref())?;
        let index_path = repo.index_path();
        // `git commit PATH` gives hooks a temporary index. The index that git installs after the
        // commit is in `index.lock`, so the entry must be written to both.
        let is_temporary_index = index_path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"next-index-"));
        if is_temporary_index {
            write_index_entry(&repo, &repo.git_dir().join("index.lock"), path.as_ref(), id, mode)?;
        }
        write_index_entry(&repo, &index_path, path.as_ref(), id, mode)
    }
}

/// Writes the work tree's file at `path` to the object database, and returns its id and index mode.
fn write_blob(repo: &gix::Repository, path: &BStr) -> Result<(ObjectId, Mode)> {
    let (mut filters, index) = repo.filter_pipeline(None).map_err(Error::from_gix)?;
    let object = filters.worktree_file_to_object(path, &index).map_err(Error::from_gix)?;
    let Some((id, kind, _metadata)) = object else {
        return Err(Error::Other(format!("{path} does not exist in the work tree")));
    };
    let mode = gix::objs::tree::EntryMode::from(kind);
    // With `core.fileMode = false`, git ignores the execute bit on disk and keeps the staged mode.
    if mode.is_blob() && !repo.filesystem_options().map_err(Error::from_gix)?.executable_bit {
        return Ok((id, index.entry_by_path(path).map_or(Mode::FILE, |entry| entry.mode)));
    }
    Ok((id, mode.into()))
}

/// Adds or replaces the entry for `path` in the index file at `index_path`.
fn write_index_entry(
    repo: &gix::Repository,
    index_path: &Path,
    path: &BStr,
    id: ObjectId,
    mode: Mode,
) -> Result<()> {
    // Lock the index before reading it, so that a concurrent writer's entry is not lost.
    let permissions = repo.refs.shared_repository_permissions;
    let mut lock = gix::lock::File::acquire(index_path, Fail::Immediately, None, permissions, None)
        .map_err(Error::from_gix)?;
    let mut index = gix::index::File::at(index_path, repo.object_hash(), false, Default::default())
        .map_err(Error::from_gix)?;

    smudge_racy_entries(&mut index);
    index.remove_entries(|_, entry_path, _| entry_path == path);
    index.dangerously_push_entry(Default::default(), id, Flags::empty(), mode, path);
    index.sort_entries();
    index.remove_tree();

    let mut bytes = Vec::new();
    index.write_to(&mut bytes, Default::default()).map_err(Error::from_gix)?;
    lock.write_all(&bytes).map_err(Error::from_gix)?;
    lock.commit().map_err(Error::from_gix)?;
    Ok(())
}

/// An entry is racily clean if its file is not older than the index: its timestamps may hide an
/// edit, so git compares the content. Rewriting the index would make the file older than the index.
/// This sets the entry's size to 0, as git does, so that git still compares the content.
fn smudge_racy_entries(index: &mut gix::index::State) {
    let index_seconds = index.timestamp().unix_seconds();
    for entry in index.entries_mut() {
        if i64::from(entry.stat.mtime.secs) >= index_seconds {
            entry.stat.size = 0;
        }
    }
}
