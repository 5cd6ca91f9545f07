//! The repository's configuration: config values, the author, hooks and ignore rules.

use std::path::{Path, PathBuf};

use gix::index::entry::Mode;

use crate::error::{Error, Result};
use crate::repository::Repository;

impl Repository {
    /// Returns the author that a new commit would have, as `Name <email>`.
    pub fn get_author(&self) -> Option<String> {
        let repo = self.repo.to_thread_local();
        let author = repo.author()?.ok()?;
        Some(format!("{} <{}>", author.name, author.email))
    }

    /// Returns the canonical directory that git runs hooks from. Linked work trees share the default
    /// one. A relative `core.hooksPath` is resolved against the repository root, where hooks run.
    pub fn find_hooks_directory(&self) -> Result<PathBuf> {
        let repo = self.repo.to_thread_local();
        let hooks_path =
            repo.config_snapshot().trusted_path("core.hooksPath").map_err(Error::from_gix)?;
        let repository_root = repo.workdir().unwrap_or(repo.git_dir());
        if let Some(hooks_path) = hooks_path
            && let Some(directory) = hooks_path
                .to_absolute_path_with_bases([repository_root])
                .map_err(Error::from_gix)?
        {
            return gix::path::realpath(directory).map_err(Error::from_gix);
        }
        gix::path::realpath(self.get_default_hooks_directory()).map_err(Error::from_gix)
    }

    /// Returns the directory that git runs hooks from if `core.hooksPath` is not set.
    pub fn get_default_hooks_directory(&self) -> PathBuf {
        self.repo.to_thread_local().common_dir().join("hooks")
    }

    /// Returns false if `absolute_path` is not tracked.
    pub fn is_staged_without_execute_bit(&self, absolute_path: &Path) -> Result<bool> {
        let repo = self.repo.to_thread_local();
        let repository_root = gix::path::realpath(repo.workdir().unwrap_or(repo.git_dir()))
            .map_err(Error::from_gix)?;
        let Ok(path) = absolute_path.strip_prefix(repository_root) else { return Ok(false) };
        let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let index = repo.index_or_empty().map_err(Error::from_gix)?;
        Ok(index.entry_by_path(path.as_str().into()).is_some_and(|entry| entry.mode == Mode::FILE))
    }

    /// Whether git's ignore rules match a file at `path`. The file does not have to exist.
    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        let repo = self.repo.to_thread_local();
        let index = repo.index_or_empty().map_err(Error::from_gix)?;
        let mut excludes =
            repo.excludes(&index, None, Default::default()).map_err(Error::from_gix)?;
        let path = self.to_repository_path(path).to_string();
        Ok(excludes.at_path(path, Some(Mode::FILE)).map_err(Error::from_gix)?.is_excluded())
    }

    pub fn get_config_value(&self, key: &str) -> Option<String> {
        self.repo.to_thread_local().config_snapshot().string(key).map(|value| value.to_string())
    }

    /// Writes `key` to the repository's config file, as `git config --local` does.
    pub fn set_config_value(&self, key: &str, value: &str) -> Result<()> {
        let repo = self.repo.to_thread_local();
        let config_path = repo.common_dir().join("config");
        let mut config_file = repo.config_file_mut(config_path).map_err(Error::from_gix)?;
        config_file.set_raw_value(key, value).map_err(Error::from_gix)?;
        config_file.commit().map_err(Error::from_gix)
    }
}
