//! Decides what a copy of the checkout contains. Ignored files are copied and never linked, because
//! a build or a package manager would modify the user's files through a link.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use crapgate_core::paths::join;
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::util::fs::{canonicalize, get_change_time};
use crapgate_project::util::text::to_normalized_path;

use super::listing::{Checkout, CheckoutFile, list_entries};

/// Each entry counts as at least this many bytes against the size limit, since creating it takes
/// time too.
const MIN_ENTRY_BYTES: u64 = 4096;

pub struct CopyPlan<'a> {
    /// The directories and regular files that git does not ignore. They are restored before each run.
    pub(super) managed: Vec<PlanEntry<'a>>,
    /// Ignored files, symbolic links and `.git`. A run's changes to them are kept.
    pub(super) unmanaged: Vec<PlanEntry<'a>>,
    /// The path of every entry.
    pub(super) paths: HashSet<PathBuf>,
    /// The repository paths of the ignored files and directories, and of the symbolic links, that are
    /// left out because they exceed the size limit. The caller should report them.
    pub oversized_paths: Vec<&'a Path>,
}

pub(super) struct PlanEntry<'a> {
    /// A repository path.
    pub path: PathBuf,
    pub content: EntryContent<'a>,
}

pub(super) enum EntryContent<'a> {
    Directory,
    /// The link's target.
    Symlink(PathBuf),
    Text(String),
    /// The original's absolute path, and its description.
    ManagedFile(PathBuf, &'a CheckoutFile),
    /// The original's absolute path, and its [`hash_metadata`].
    UnmanagedFile(PathBuf, u64),
}

/// Collects the unmanaged entries of a plan.
struct UnmanagedPlanner<'a> {
    repository_root: &'a Path,
    /// Skipped, so that a copy never contains the copies.
    pool_directory: &'a Path,
    /// Each canonical path that is copied, with its repository path in the copy. The first is
    /// `repository_root`; the others are targets of symbolic links that leave the checkout.
    copied_roots: Vec<(PathBuf, PathBuf)>,
    entries: Vec<PlanEntry<'static>>,
    /// What is left of the current tree's size limit. `None` once the tree has exceeded it.
    remaining_bytes: Option<u64>,
}

impl<'a> CopyPlan<'a> {
    /// `max_tree_bytes` limits the size of each ignored file or directory, and of what each symbolic
    /// link points to.
    pub fn new(
        project: &Project,
        checkout: &'a Checkout,
        pool_directory: &Path,
        max_tree_bytes: u64,
    ) -> Result<Self> {
        let repository_root = project.repository_root();
        let mut managed = Vec::new();
        for path in &checkout.directories {
            managed.push(PlanEntry { path: path.clone(), content: EntryContent::Directory });
        }
        let mut symlinks = Vec::new();
        for file in &checkout.files {
            let path = &file.repository_path;
            if file.metadata.is_symlink() {
                symlinks.push(path);
            } else {
                let content = EntryContent::ManagedFile(repository_root.join(path), file);
                managed.push(PlanEntry { path: path.clone(), content });
            }
        }
        let mut planner = UnmanagedPlanner {
            repository_root,
            pool_directory,
            copied_roots: vec![(repository_root.into(), PathBuf::new())],
            entries: Vec::new(),
            remaining_bytes: None,
        };
        let mut oversized_paths = Vec::new();
        for path in symlinks.into_iter().chain(&checkout.ignored) {
            if !planner.try_add_tree(&repository_root.join(path), path, max_tree_bytes) {
                oversized_paths.push(path.as_path());
            }
        }
        planner.add_git_directory(&project.repository)?;
        let unmanaged = planner.entries;
        let paths = managed.iter().chain(&unmanaged).map(|entry| entry.path.clone()).collect();
        Ok(Self { managed, unmanaged, paths, oversized_paths })
    }
}

impl UnmanagedPlanner<'_> {
    /// Adds `original` and everything below it at `path`. If that exceeds `max_bytes`, adds nothing
    /// and returns false.
    fn try_add_tree(&mut self, original: &Path, path: &Path, max_bytes: u64) -> bool {
        let entry_count = self.entries.len();
        let root_count = self.copied_roots.len();
        self.remaining_bytes = Some(max_bytes);
        if let Ok(metadata) = original.symlink_metadata() {
            self.add_path(original, path, &metadata);
        }
        if self.remaining_bytes.is_none() {
            self.entries.truncate(entry_count);
            self.copied_roots.truncate(root_count);
        }
        self.remaining_bytes.is_some()
    }

    fn add_path(&mut self, original: &Path, path: &Path, metadata: &Metadata) {
        let size = metadata.len().max(MIN_ENTRY_BYTES);
        self.remaining_bytes = self.remaining_bytes.and_then(|bytes| bytes.checked_sub(size));
        if self.remaining_bytes.is_none() || original == self.pool_directory {
            return;
        }
        if metadata.is_symlink() {
            self.add_symlink(original, path);
        } else if metadata.is_dir() {
            self.add_entry(path, EntryContent::Directory);
            for (name, metadata) in list_entries(original).unwrap_or_default() {
                self.add_path(&original.join(&name), &path.join(&name), &metadata);
            }
        } else {
            self.add_entry(
                path,
                EntryContent::UnmanagedFile(original.into(), hash_metadata(metadata)),
            );
        }
    }

    /// A link to a copied path becomes a relative link inside the copy. Any other target is copied in
    /// place of the link, except for a parent of the checkout, which is left out, and for executables
    /// and devices, which stay linked: an interpreter finds its library relative to its real path.
    fn add_symlink(&mut self, link: &Path, path: &Path) {
        let Some(target) = resolve_symlink(link) else { return };
        let target_in_copy = self.copied_roots.iter().find_map(|(original_root, root_in_copy)| {
            Some(root_in_copy.join(target.strip_prefix(original_root).ok()?))
        });
        if let Some(target_in_copy) = target_in_copy {
            let to_copy_root = Path::new(".").join("../".repeat(path.iter().count() - 1));
            self.add_entry(path, EntryContent::Symlink(to_copy_root.join(target_in_copy)));
            return;
        }
        let Ok(metadata) = target.metadata() else { return };
        if is_executable_or_device(&metadata) {
            self.add_entry(path, EntryContent::Symlink(target));
        } else if !self.repository_root.starts_with(&target) {
            self.copied_roots.push((target.clone(), path.into()));
            self.add_path(&target, path, &metadata);
        }
    }

    /// Adds a separate `.git` that reads the objects of `repository`, for suites that ask git for a
    /// version or for the top directory.
    fn add_git_directory(&mut self, repository: &Repository) -> Result<()> {
        let git_directory = Path::new(".git");
        let common_directory = canonicalize(repository.common_directory())?;
        for directory in ["", "objects", "objects/info", "refs"] {
            self.add_entry(&git_directory.join(directory), EntryContent::Directory);
        }
        self.add_entry(
            &git_directory.join("HEAD"),
            EntryContent::Text(repository.get_head_commit()? + "\n"),
        );
        let alternates = format!("{}\n", common_directory.join("objects").display());
        self.add_entry(
            &git_directory.join("objects/info/alternates"),
            EntryContent::Text(alternates),
        );
        for name in ["refs/tags", "packed-refs", "shallow"] {
            self.try_add_tree(&common_directory.join(name), &git_directory.join(name), u64::MAX);
        }
        let index = repository.git_directory().join("index");
        self.try_add_tree(&index, &git_directory.join("index"), u64::MAX);
        Ok(())
    }

    fn add_entry(&mut self, path: &Path, content: EntryContent<'static>) {
        self.entries.push(PlanEntry { path: path.into(), content });
    }
}

/// Returns the canonical target of `link`, or the normalized absolute one if the link is dangling.
fn resolve_symlink(link: &Path) -> Option<PathBuf> {
    if let Ok(target) = dunce::canonicalize(link) {
        return Some(target);
    }
    let directory = to_normalized_path(link.parent().unwrap_or(link));
    Some(join(&directory, &to_normalized_path(&fs::read_link(link).ok()?)).into())
}

/// Hashes a file's size and times, which change whenever the file does.
pub(super) fn hash_metadata(metadata: &Metadata) -> u64 {
    let fields = (metadata.len(), metadata.modified().ok(), get_change_time(metadata));
    BuildHasherDefault::<DefaultHasher>::new().hash_one(fields)
}

fn is_executable_or_device(metadata: &Metadata) -> bool {
    #[cfg(unix)]
    if metadata.is_file() {
        return std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0;
    }
    !metadata.is_dir() && !metadata.is_file()
}
