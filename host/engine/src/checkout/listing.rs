//! Lists the files that git tracks or would track, in the whole repository, with their digests.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};

use crapgate_core::paths::{join, make_relative_path};
use crapgate_core::run::TreeStatus;
use crapgate_git::Repository;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::root::STATE_DIRECTORY;
use crapgate_project::sources::select::{SourceSelector, TestFileMatcher};
use crapgate_project::util::text::to_normalized_path;
use crapgate_test_runners::checkout_copy::is_cache_directory;
use rayon::prelude::*;

use crate::change::work_tree::{WorkTreeStatus, classify_edit};

/// The directories of git, crapkit and crapgate, which are never listed or copied.
const SKIPPED_NAMES: [&str; 3] = [".git", ".crapkit", STATE_DIRECTORY];

pub struct Checkout {
    pub tree: WorkTreeStatus,
    /// Repository paths. A directory comes before its subdirectories.
    pub directories: Vec<PathBuf>,
    /// Regular files and symbolic links.
    pub files: Vec<CheckoutFile>,
    /// The repository paths of the outermost files and directories that git ignores.
    pub ignored: Vec<PathBuf>,
}

pub struct CheckoutFile {
    pub repository_path: PathBuf,
    /// Relative to the project root.
    pub path: String,
    pub digest: blake3::Hash,
    pub metadata: Metadata,
    pub role: FileRole,
    pub is_test: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileRole {
    /// In a language that a plugin analyzes.
    Code,
    /// Not code, and either tracked or among the tests.
    Data,
    /// Untracked, not code and not among the tests: probably a note or a log.
    Unrelated,
    /// Written by a lane or by crapgate.
    Output,
}

/// The paths that git does not ignore.
struct GitPaths {
    /// Repository paths.
    tracked: BTreeSet<String>,
    /// Repository paths.
    untracked: BTreeSet<String>,
    /// The untracked files that no lane wrote, relative to the project root.
    untracked_by_user: BTreeSet<String>,
    /// The repository paths of the directories that contain a tracked or untracked file.
    directories: BTreeSet<String>,
}

impl Checkout {
    pub fn read(project: &Project, tree: WorkTreeStatus) -> Result<Self> {
        let repository_root = project.repository_root();
        let git_paths = GitPaths::read(project, &tree)?;
        let mut checkout =
            Self { tree, directories: Vec::new(), files: Vec::new(), ignored: Vec::new() };
        let mut files = Vec::new();
        checkout.walk_directory(repository_root, Path::new(""), &git_paths, &mut files)?;
        let project_root = to_normalized_path(&project.root);
        let test_names = TestFileMatcher::new(&project.plugins);
        let files = files.into_par_iter().map(|(repository_path, metadata)| {
            let absolute_path = repository_root.join(&repository_path);
            let path = make_relative_path(&project_root, &to_normalized_path(&absolute_path));
            let is_test = test_names.is_test(project, &path);
            CheckoutFile {
                digest: compute_digest(&absolute_path, &metadata),
                role: git_paths.classify_file(
                    project,
                    &to_normalized_path(&repository_path),
                    &path,
                    is_test,
                ),
                is_test,
                repository_path,
                path,
                metadata,
            }
        });
        checkout.files = project.plugins.run_in_pool(|| files.collect());
        Ok(checkout)
    }

    /// Lists the repository paths of the files that a scope scores.
    pub fn list_scored_sources(&self, project: &Project) -> Result<Vec<&Path>> {
        let selector = SourceSelector::new(project)?;
        let sources = self.files.iter().filter(|file| selector.find_owner(&file.path).is_some());
        Ok(sources.map(|file| file.repository_path.as_path()).collect())
    }

    /// Adds `directory` and what is below it to `self.directories`, `self.ignored` and `files`.
    fn walk_directory(
        &mut self,
        repository_root: &Path,
        directory: &Path,
        git_paths: &GitPaths,
        files: &mut Vec<(PathBuf, Metadata)>,
    ) -> Result<()> {
        let absolute_path = repository_root.join(directory);
        let entries = list_entries(&absolute_path).map_err(|error| {
            Error::config(format!("cannot read {}: {error}", absolute_path.display()))
        })?;
        self.directories.push(directory.into());
        for (name, metadata) in entries {
            if is_cache_directory(&name) {
                continue;
            }
            let path = directory.join(name);
            if !git_paths.contains_path(&to_normalized_path(&path)) {
                self.ignored.push(path);
            } else if metadata.is_dir() {
                self.walk_directory(repository_root, &path, git_paths, files)?;
            } else {
                files.push((path, metadata));
            }
        }
        Ok(())
    }
}

impl GitPaths {
    fn read(project: &Project, tree: &WorkTreeStatus) -> Result<Self> {
        let prefix = to_normalized_path(Path::new(&project.repository.prefix()));
        let untracked: BTreeSet<String> =
            tree.all_untracked.iter().map(|path| join(&prefix, path)).collect();
        let tracked: BTreeSet<String> = Repository::open(project.repository_root())?
            .list_tracked_paths()?
            .iter()
            .map(|entry| to_normalized_path(Path::new(&*String::from_utf8_lossy(&entry.path))))
            .collect();
        let directories: BTreeSet<&str> = tracked
            .iter()
            .chain(&untracked)
            .flat_map(|path| list_directory_prefixes(path))
            .collect();
        Ok(Self {
            directories: directories.into_iter().map(String::from).collect(),
            untracked_by_user: tree.list_untracked_paths().cloned().collect(),
            tracked,
            untracked,
        })
    }

    /// git lists a submodule as one entry, so every path below a listed one is included.
    fn contains_path(&self, repository_path: &str) -> bool {
        self.directories.contains(repository_path)
            || list_directory_prefixes(repository_path)
                .chain([repository_path])
                .any(|path| self.tracked.contains(path) || self.untracked.contains(path))
    }

    /// `path` is `repository_path` relative to the project root.
    fn classify_file(
        &self,
        project: &Project,
        repository_path: &str,
        path: &str,
        is_test: bool,
    ) -> FileRole {
        let is_untracked = self.untracked.contains(repository_path);
        if (is_untracked && !self.untracked_by_user.contains(path))
            || classify_edit(project, path) == TreeStatus::Marks
        {
            FileRole::Output
        } else if project.detect_language(path).is_some() {
            FileRole::Code
        } else if is_untracked && !is_test {
            FileRole::Unrelated
        } else {
            FileRole::Data
        }
    }
}

/// Lists `a` and `a/b` for `a/b/c`.
fn list_directory_prefixes(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(index, _)| &path[..index])
}

/// Lists the files, directories and symbolic links in `directory`, sorted by name, without
/// [`SKIPPED_NAMES`].
pub(super) fn list_entries(directory: &Path) -> std::io::Result<Vec<(PathBuf, Metadata)>> {
    let mut entries: Vec<(PathBuf, Metadata)> = fs::read_dir(directory)?
        .flatten()
        .filter(|entry| SKIPPED_NAMES.iter().all(|name| entry.file_name() != *name))
        .filter_map(|entry| Some((entry.file_name().into(), entry.metadata().ok()?)))
        .filter(|(_, metadata)| metadata.is_file() || metadata.is_dir() || metadata.is_symlink())
        .collect();
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(entries)
}

/// Hashes the content of a file, or the target of a symbolic link. An unreadable `path` is hashed as
/// if it were empty.
pub(super) fn compute_digest(path: &Path, metadata: &Metadata) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    if metadata.is_symlink() {
        hasher.update(fs::read_link(path).unwrap_or_default().as_os_str().as_encoded_bytes());
    } else if let Ok(file) = File::open(path) {
        let _ = hasher.update_reader(file);
    }
    hasher.finalize()
}
