//! Lists untracked files without a full status, which would run the clean filters of changed files.

use gix::bstr::ByteSlice;
use gix::dir::entry::{Kind, Status};
use gix::dir::walk::EmissionMode;

use crate::error::{Error, Result};
use crate::repository::Repository;

impl Repository {
    /// Returns the untracked files below the project root, sorted. Omits ignored files, symbolic
    /// links and paths that are not UTF-8.
    pub fn list_untracked_files(&self) -> Result<Vec<String>> {
        let repo = self.repo.to_thread_local();
        let options =
            repo.dirwalk_options().map_err(Error::from_gix)?.emit_untracked(EmissionMode::Matching);
        let index = repo.index_or_empty().map_err(Error::from_gix)?;
        let mut paths = Vec::new();
        // Without the pathspec `:/`, gix searches only below the current directory.
        for item in repo.dirwalk_iter(index, [":/"], || false, options).map_err(Error::from_gix)? {
            let entry = item.map_err(Error::from_gix)?.entry;
            if entry.status == Status::Untracked
                && entry.disk_kind == Some(Kind::File)
                && let Some(path) = entry.rela_path.strip_prefix(self.prefix.as_slice())
                && let Ok(path) = path.to_str()
            {
                paths.push(path.to_owned());
            }
        }
        paths.sort();
        Ok(paths)
    }
}
