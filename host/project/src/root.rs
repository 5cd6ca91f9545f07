//! Finds the directory that contains a project's config.

use std::path::{Component, Path, PathBuf};

use crapgate_git::Repository;

use crate::config::CONFIG_FILE_NAMES;
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::util::fs::{canonicalize, expand_home, find_symlink_below};
use crate::util::text::format_truncated_list;

/// Where crapgate keeps its store, logs and locks, relative to the root.
pub const STATE_DIRECTORY: &str = ".crapgate";
pub const MAX_SEARCH_DEPTH: usize = 64;

/// A directory that contains a config.
#[derive(Clone)]
pub struct ConfigRoot {
    /// Canonical.
    pub directory: PathBuf,
    pub config_name: &'static str,
}

impl ConfigRoot {
    /// Uses `explicit_root`, or else the nearest root at or above the working directory.
    pub fn find(explicit_root: Option<&Path>, observer: &dyn Observer) -> Result<Self> {
        let start = canonicalize(&explicit_root.map_or_else(|| ".".into(), expand_home))?;
        let max_depth = if explicit_root.is_some() { 1 } else { MAX_SEARCH_DEPTH };
        let root = Self::find_at_or_above(&start, max_depth)
            .ok_or_else(|| create_missing_config_error(&start))?;
        if root.directory != start {
            observer.note(&format!("using the root {}", root.directory.display()));
        }
        Ok(root)
    }

    /// Resolves `output_path` for a project that failed to open. `None` if it contains `..`, or if
    /// `is_sandbox` and it passes through a symbolic link.
    pub fn locate_previous_output(&self, output_path: &Path, is_sandbox: bool) -> Option<PathBuf> {
        let path = self.directory.join(output_path);
        let repository_root =
            self.directory.ancestors().find(|directory| directory.join(".git").exists());
        let has_symlink = is_sandbox
            && find_symlink_below(repository_root.unwrap_or(&self.directory), &path).is_some();
        let has_parent_component =
            output_path.components().any(|component| component == Component::ParentDir);
        (!has_symlink && !has_parent_component).then_some(path)
    }

    pub fn read_config_bytes(&self) -> Result<Vec<u8>> {
        let name = self.config_name;
        std::fs::read(self.directory.join(name))
            .map_err(|error| Error::config(format!("cannot read {name}: {error}")))
    }

    /// Searches at most `max_depth` directories, from `start` up to the repository root.
    pub fn find_at_or_above(start: &Path, max_depth: usize) -> Option<Self> {
        for directory in start.ancestors().take(max_depth) {
            if let Some(config_name) =
                CONFIG_FILE_NAMES.into_iter().find(|name| directory.join(name).is_file())
            {
                return Some(Self { directory: directory.into(), config_name });
            }
            if directory.join(".git").exists() {
                break;
            }
        }
        None
    }
}

/// The paths of the tracked config files, relative to the directory that `repository` was opened
/// at.
pub fn list_tracked_configs(repository: &Repository) -> Result<Vec<String>> {
    let names = repository
        .list_tracked_paths()?
        .into_iter()
        .map(|path| String::from_utf8_lossy(&path.path).into_owned());
    Ok(names
        .filter(|name| CONFIG_FILE_NAMES.contains(&crapgate_core::paths::file_name(name)))
        .collect())
}

pub(crate) fn create_missing_config_error(start: &Path) -> Error {
    let nested_configs = Repository::open(start)
        .ok()
        .and_then(|repository| list_tracked_configs(&repository).ok())
        .unwrap_or_default();
    let next_step = if nested_configs.is_empty() {
        "run `crapgate init` to write one, or use `crapgate score`, which needs none".into()
    } else {
        format!("pass --repo with the directory of {}", format_truncated_list(nested_configs))
    };
    Error::config(format!("no {} for {}; {next_step}", CONFIG_FILE_NAMES[0], start.display()))
}
