//! Lists the paths that differ between HEAD and the index or the work tree, as `git status` does.

use std::collections::BTreeSet;

use gix::bstr::{BString, ByteSlice};
use gix::status::UntrackedFiles;
use gix::status::index_worktree::Item;

use crate::error::{Error, Result};
use crate::repository::Repository;

/// The paths that differ from HEAD in the whole repository. A path outside the project root starts
/// with `../`.
#[derive(Debug, Default)]
pub struct UncommittedPaths {
    /// Tracked paths with staged or unstaged changes.
    pub changed: BTreeSet<String>,
    pub untracked: BTreeSet<String>,
}

impl Repository {
    pub fn list_uncommitted_paths(&self) -> Result<UncommittedPaths> {
        let repo = self.repo.to_thread_local();
        let mut paths = UncommittedPaths::default();
        let head = repo.head().map_err(Error::from_gix)?.id().map(|id| id.to_string());
        for repository_path in self.diff_index_entries(head.as_deref())?.keys() {
            paths.changed.insert(to_project_path(&self.prefix, repository_path));
        }

        let items = repo
            .status(gix::progress::Discard)
            .map_err(Error::from_gix)?
            .untracked_files(UntrackedFiles::Files)
            .index_worktree_rewrites(None)
            // Without the pathspec `:/`, gix searches only below the current directory.
            .into_index_worktree_iter([BString::from(":/")])
            .map_err(Error::from_gix)?;
        for item in items {
            let item = item.map_err(Error::from_gix)?;
            if item.summary().is_none() {
                continue;
            }
            let path = to_project_path(&self.prefix, item.rela_path());
            if matches!(item, Item::DirectoryContents { .. }) {
                paths.untracked.insert(path);
            } else {
                paths.changed.insert(path);
            }
        }
        Ok(paths)
    }
}

/// Makes `repository_path` relative to the project root, whose path is `prefix`.
fn to_project_path(prefix: &[u8], repository_path: &[u8]) -> String {
    match repository_path.strip_prefix(prefix) {
        Some(path) => path.to_str_lossy().into(),
        None => "../".repeat(prefix.find_iter("/").count()) + &repository_path.to_str_lossy(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_below_the_project_root_loses_the_prefix() {
        assert_eq!(to_project_path(b"", b"src/a.rs"), "src/a.rs");
        assert_eq!(to_project_path(b"apps/web/", b"apps/web/src/a.rs"), "src/a.rs");
    }

    #[test]
    fn a_path_outside_the_project_root_goes_through_the_repository_root() {
        assert_eq!(to_project_path(b"apps/web/", b"apps/web2/a.rs"), "../../apps/web2/a.rs");
    }
}
