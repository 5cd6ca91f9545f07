//! A project: a root directory with its config, repository and plugins.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crapgate_core::paths::{is_absolute, normalize};
use crapgate_git::{FilteredBlobReader, Repository};

use crate::config::{CONFIG_FILE_NAMES, Config};
use crate::error::{Error, Result};
use crate::plugins::{Builtins, CompileCache, LanguagePlugin, PluginRegistry};
use crate::source_tree::SourceTree;
use crate::util::fs::{canonicalize, create_parent_directory, find_symlink_below};
use crate::util::text::to_normalized_path;

/// Gives read access to a project's sources and history. It is not enough to open the store or to
/// run a command: those take a [`LocalProject`](crate::local_project::LocalProject), which
/// `verify --sandbox` never has.
pub struct Project {
    /// Canonical. Every path in a result is relative to it.
    pub root: PathBuf,
    pub config: Config,
    pub repository: Repository,
    pub plugins: PluginRegistry,
    pub tree: SourceTree,
}

impl Project {
    /// The root's path relative to the repository root, with a trailing `/` unless it is empty.
    pub fn get_prefix(&self) -> String {
        self.repository.prefix()
    }

    /// The top-level directory of the work tree.
    pub fn repository_root(&self) -> &Path {
        let depth = self.repository.prefix().split_terminator('/').count();
        self.root.ancestors().nth(depth).unwrap_or(&self.root)
    }

    /// `path` relative to the root, or `None` if it is outside the root.
    pub fn to_relative_path(&self, path: &Path) -> Option<String> {
        Some(to_normalized_path(path.strip_prefix(&self.root).ok()?))
    }

    /// Converts a command-line path to a path relative to the root. The file need not exist.
    pub fn resolve_path_argument(&self, argument: &Path) -> Result<String> {
        let absolute = std::path::absolute(argument).unwrap_or_else(|_| argument.into());
        // Resolves symbolic links in the nearest ancestor that exists, but not in the file name.
        let resolved = absolute.ancestors().skip(1).find_map(|directory| {
            Some(canonicalize(directory).ok()?.join(absolute.strip_prefix(directory).ok()?))
        });
        resolved
            .and_then(|path| self.to_relative_path(Path::new(&to_normalized_path(&path))))
            .ok_or_else(|| {
                Error::config(format!(
                    "{} is outside the root; name a file below it",
                    argument.display()
                ))
            })
    }

    /// Converts `arguments`, which must be existing files, to sorted, unique paths relative to the
    /// root.
    pub fn resolve_file_arguments(
        &self,
        arguments: impl Iterator<Item = PathBuf>,
    ) -> Result<Vec<String>> {
        let mut paths = BTreeSet::new();
        for file in arguments {
            if !file.is_file() {
                let reason = if file.is_dir() { "is a directory" } else { "does not exist" };
                return Err(Error::config(format!(
                    "{} {reason}; name files below the root",
                    file.display()
                )));
            }
            paths.insert(self.resolve_path_argument(&file)?);
        }
        Ok(paths.into_iter().collect())
    }

    /// git's configured author, or else the login name.
    pub fn get_user_name(&self) -> String {
        let variables = ["GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER", "USERNAME"];
        let name = self
            .repository
            .get_author()
            .or_else(|| variables.iter().find_map(|name| std::env::var(name).ok()));
        name.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| "unknown".into())
    }

    /// The language of `path`, which is relative to the root, by its extension or its shebang line.
    pub fn detect_language(&self, path: &str) -> Option<LanguagePlugin<'_>> {
        self.plugins
            .detect_language_with(Path::new(path), || self.tree.read_start(&self.repository, path))
    }

    /// Every tracked path in the source tree, source or not.
    pub fn list_files(&self) -> Result<Vec<String>> {
        self.tree.list_files(&self.repository)
    }

    /// `None` if `path` is not a regular file in the source tree, or exceeds `limits.source_bytes`.
    pub fn read_file(&self, path: &str) -> Option<Vec<u8>> {
        self.tree.read_file(&self.repository, path, self.config.limits.source_bytes.into())
    }

    /// Reads blobs as a checkout would write them. git's filters are commands, so they run only for
    /// a trusted source tree.
    pub fn create_blob_reader(&self) -> FilteredBlobReader<'_> {
        self.repository.create_blob_reader(self.tree.is_trusted())
    }

    /// The unvalidated config at `commit`. `None` if it is missing or does not parse.
    pub fn read_config_at(&self, commit: &str) -> Result<Option<Config>> {
        Ok(read_committed_config(&self.repository, commit)?
            .and_then(|(_, bytes)| Config::parse_historical(&bytes)))
    }

    /// Validates `output_path` and creates its parent directory, so that an invalid path fails
    /// before any test runs.
    pub fn prepare_output_path(&self, output_path: &Path) -> Result<PathBuf> {
        let normalized = normalize(&output_path.to_string_lossy());
        let path = self.root.join(output_path);
        if !is_absolute(&normalized) && normalized.split('/').next() == Some("..") {
            return Err(Error::config(format!(
                "{normalized} leaves the root; give an absolute path to write there"
            )));
        }
        if !self.tree.is_trusted()
            && let Some(link) = find_symlink_below(self.repository_root(), &path)
        {
            return Err(Error::config(format!(
                "{} is a symbolic link, which a sandboxed run does not write through; name another path",
                link.display()
            )));
        }
        if path.is_dir() {
            return Err(Error::config(format!(
                "{} is a directory; name a file to write",
                path.display()
            )));
        }
        create_parent_directory(&path).map_err(|error| {
            Error::config(format!(
                "cannot create the parent directory of {}: {error}",
                path.display()
            ))
        })?;
        Ok(path)
    }
}

/// The file name and bytes of the config at `commit`.
pub fn read_committed_config(
    repository: &Repository,
    commit: &str,
) -> Result<Option<(&'static str, Vec<u8>)>> {
    for name in CONFIG_FILE_NAMES {
        if let Some(bytes) = repository.read_committed_file(commit, name)? {
            return Ok(Some((name, bytes)));
        }
    }
    Ok(None)
}

/// Parses `bytes`, loads the pinned plugins through `read_plugin`, and validates the config against
/// the loaded plugins.
pub fn load_config(
    builtins: Builtins,
    root: &Path,
    name: &str,
    bytes: &[u8],
    cache: Option<&CompileCache>,
    read_plugin: impl Fn(&str) -> std::result::Result<Vec<u8>, String>,
) -> Result<(Config, PluginRegistry)> {
    let mut config = Config::parse(name, bytes)?;
    let mut plugins =
        PluginRegistry::with_builtins(builtins, config.limits, config.settings.get_worker_limit())?;
    plugins.add_pinned(&config.plugins, cache, |path| read_plugin(&normalize(path)))?;
    config.validate(root, &plugins).map_err(|error| error.with_prefix(&format!("{name}:")))?;
    Ok((config, plugins))
}

pub fn create_disk_reader(root: &Path) -> impl Fn(&str) -> std::result::Result<Vec<u8>, String> {
    |path| std::fs::read(root.join(path)).map_err(|error| error.to_string())
}
