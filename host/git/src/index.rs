//! Lists the paths in the index, and diffs a commit against the index or another commit.

use std::collections::{BTreeMap, HashMap, HashSet};

use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stage};
use gix::index::extension::Tree as CacheTree;

use crate::error::{Error, Result};
use crate::repository::{Repository, get_tree_id};

pub struct TrackedPath {
    /// The path's bytes, which may not be UTF-8.
    pub path: Vec<u8>,
    /// False for a symbolic link or a submodule.
    pub is_file: bool,
    /// git does not compare the path with the work tree, because it is outside the sparse checkout
    /// or is marked `assume-unchanged`.
    pub skips_work_tree: bool,
}

/// A path that differs between a commit (the old side) and the index or a second commit (the new
/// side).
pub struct PathChange {
    /// The path, converted lossily to UTF-8.
    pub path: String,
    /// The path's bytes, if they are not UTF-8.
    pub raw_path: Option<Vec<u8>>,
    /// The blob id on the old side, or `None` if the path is not a regular file there.
    pub old_id: Option<ObjectId>,
    /// The blob id on the new side, or `None` if the path is not a regular file there.
    pub new_id: Option<ObjectId>,
    /// The path is outside the sparse checkout, so its absence from the work tree is not a deletion.
    pub is_sparse: bool,
}

/// A file, symbolic link or submodule in a tree or in the index.
#[derive(Clone, Copy)]
struct Entry {
    id: ObjectId,
    is_file: bool,
    is_sparse: bool,
}

impl Entry {
    fn to_file_id(self) -> Option<ObjectId> {
        self.is_file.then_some(self.id)
    }
}

/// The entries of one path on both sides of a diff.
#[derive(Default)]
pub(crate) struct EntryPair {
    old: Option<Entry>,
    new: Option<Entry>,
}

impl EntryPair {
    /// A change of only the execute bit or the sparse flag does not count.
    fn is_changed(&self) -> bool {
        match (self.old, self.new) {
            (Some(old), Some(new)) => old.id != new.id || old.is_file != new.is_file,
            (old, new) => old.is_some() || new.is_some(),
        }
    }
}

// The keys of both maps are paths relative to the repository root.
type EntryMap = BTreeMap<BString, Entry>;
type EntryDiff = BTreeMap<BString, EntryPair>;

/// Whether `tracked_paths`, the sorted result of [`Repository::list_tracked_paths`], contains `path`.
pub fn is_tracked(tracked_paths: &[TrackedPath], path: &str) -> bool {
    tracked_paths.binary_search_by(|tracked| tracked.path.as_slice().cmp(path.as_bytes())).is_ok()
}

fn is_regular_file(mode: Mode) -> bool {
    matches!(mode, Mode::FILE | Mode::FILE_EXECUTABLE)
}

impl Repository {
    /// Returns the index's paths below the project root, sorted and without duplicates.
    pub fn list_tracked_paths(&self) -> Result<Vec<TrackedPath>> {
        let repo = self.repo.to_thread_local();
        let index = repo.index_or_empty().map_err(Error::from_gix)?;
        let mut tracked_paths = Vec::with_capacity(index.entries().len());
        let mut add_path = |repository_path: &[u8], is_file, skips_work_tree| {
            if let Some(path) = repository_path.strip_prefix(self.prefix.as_slice()) {
                tracked_paths.push(TrackedPath { path: path.to_vec(), is_file, skips_work_tree });
            }
        };
        for entry in index.entries() {
            // A sparse index has a single entry for each directory outside the sparse checkout.
            if entry.mode.is_sparse() {
                let mut directory = FlatTree::new(&repo, None);
                directory.add_tree(entry.id, entry.path(&index).into(), true)?;
                for (path, child) in &directory.entries {
                    add_path(path, child.is_file, true);
                }
            } else {
                let skips_work_tree =
                    entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID);
                add_path(entry.path(&index), is_regular_file(entry.mode), skips_work_tree);
            }
        }
        // A path with a merge conflict has one entry for each stage.
        tracked_paths.dedup_by(|next, previous| next.path == previous.path);
        Ok(tracked_paths)
    }

    /// Returns the object id that the index has for `path`.
    pub fn find_staged_id(&self, path: &str) -> Result<Option<ObjectId>> {
        let index = self.repo.to_thread_local().index_or_empty().map_err(Error::from_gix)?;
        Ok(index.entry_by_path(self.to_repository_path(path).as_ref()).map(|entry| entry.id))
    }

    /// Returns the changes from `commit` to the index below the project root, sorted by path. If
    /// `commit` is `None`, every path is new.
    pub fn diff_index(&self, commit: Option<&str>) -> Result<Vec<PathChange>> {
        Ok(self.select_project_changes(self.diff_index_entries(commit)?))
    }

    /// Returns the changes from `old_commit` to `new_commit` below the project root, sorted by path.
    /// If `old_commit` is `None`, every path is new.
    pub fn diff_commits(
        &self,
        old_commit: Option<&str>,
        new_commit: &str,
    ) -> Result<Vec<PathChange>> {
        let repo = self.repo.to_thread_local();
        let mut old_tree = FlatTree::new(&repo, None);
        if let Some(old_commit) = old_commit {
            old_tree.add_commit(old_commit)?;
        }
        let mut new_tree = FlatTree::new(&repo, None);
        new_tree.add_commit(new_commit)?;
        Ok(self.select_project_changes(diff_entries(old_tree.entries, new_tree.entries)))
    }

    fn select_project_changes(&self, diff: EntryDiff) -> Vec<PathChange> {
        let mut changes = Vec::new();
        for (repository_path, EntryPair { old, new }) in diff {
            let Some(path) = repository_path.strip_prefix(self.prefix.as_slice()) else { continue };
            changes.push(PathChange {
                path: path.to_str_lossy().into(),
                raw_path: (!path.is_utf8()).then(|| path.to_vec()),
                old_id: old.and_then(Entry::to_file_id),
                new_id: new.and_then(Entry::to_file_id),
                is_sparse: new.is_some_and(|entry| entry.is_sparse),
            });
        }
        changes
    }

    /// Diffs `commit` against the index in the whole repository. The index's cache tree has the
    /// tree id of each directory with no staged change, so most of a large commit is never read.
    pub(crate) fn diff_index_entries(&self, commit: Option<&str>) -> Result<EntryDiff> {
        let repo = self.repo.to_thread_local();
        let index = repo.index_or_empty().map_err(Error::from_gix)?;
        let mut committed = FlatTree::new(&repo, index.tree());
        if let Some(commit) = commit {
            committed.add_commit(commit)?;
        }
        let mut staged = FlatTree::new(&repo, None);
        for entry in index.entries() {
            let path = entry.path(&index);
            if entry.flags.contains(Flags::INTENT_TO_ADD) || committed.is_skipped(path) {
                continue;
            }
            if entry.mode.is_sparse() {
                staged.add_tree(entry.id, path.into(), true)?;
            } else if matches!(entry.stage(), Stage::Unconflicted | Stage::Ours) {
                let is_file = is_regular_file(entry.mode);
                let is_sparse = entry.flags.contains(Flags::SKIP_WORKTREE);
                staged.entries.insert(path.into(), Entry { id: entry.id, is_file, is_sparse });
            }
        }
        Ok(diff_entries(committed.entries, staged.entries))
    }
}

fn diff_entries(old_entries: EntryMap, new_entries: EntryMap) -> EntryDiff {
    let mut diff = EntryDiff::new();
    for (path, entry) in old_entries {
        diff.entry(path).or_default().old = Some(entry);
    }
    for (path, entry) in new_entries {
        diff.entry(path).or_default().new = Some(entry);
    }
    diff.retain(|_, pair| pair.is_changed());
    diff
}

/// The entries of git trees, listed recursively by full path. A directory's path ends in `/`, and
/// the repository root's path is empty.
struct FlatTree<'a> {
    repo: &'a gix::Repository,
    entries: EntryMap,
    /// The tree id that the index's cache tree has for each directory.
    cached_tree_ids: HashMap<BString, ObjectId>,
    /// The directories that were not read, because their ids equal those in `cached_tree_ids`.
    skipped_directories: HashSet<BString>,
}

impl<'a> FlatTree<'a> {
    /// Directories that are identical in `cache_tree` will be left out of `entries`.
    fn new(repo: &'a gix::Repository, cache_tree: Option<&CacheTree>) -> Self {
        let mut cached_tree_ids = HashMap::new();
        if let Some(cache_tree) = cache_tree {
            collect_cached_tree_ids(cache_tree, BString::default(), &mut cached_tree_ids);
        }
        Self {
            repo,
            entries: EntryMap::new(),
            cached_tree_ids,
            skipped_directories: HashSet::new(),
        }
    }

    fn add_commit(&mut self, commit: &str) -> Result<()> {
        self.add_tree(get_tree_id(self.repo, commit)?, BString::default(), false)
    }

    /// Adds the entries of the tree `tree_id`, whose path is `directory`.
    fn add_tree(&mut self, tree_id: ObjectId, directory: BString, is_sparse: bool) -> Result<()> {
        let mut pending = vec![(tree_id, directory)];
        while let Some((tree_id, directory)) = pending.pop() {
            if self.cached_tree_ids.get(&directory) == Some(&tree_id) {
                self.skipped_directories.insert(directory);
                continue;
            }
            let tree = self.repo.find_tree(tree_id).map_err(Error::from_gix)?;
            for entry in tree.decode().map_err(Error::from_gix)?.entries {
                let mut path = BString::from([&directory[..], entry.filename].concat());
                let id = entry.oid.to_owned();
                if entry.mode.is_tree() {
                    path.push(b'/');
                    pending.push((id, path));
                } else {
                    let is_file = entry.mode.is_blob();
                    self.entries.insert(path, Entry { id, is_file, is_sparse });
                }
            }
        }
        Ok(())
    }

    fn is_skipped(&self, path: &BStr) -> bool {
        iter_ancestor_directories(path)
            .any(|directory| self.skipped_directories.contains(directory))
    }
}

/// Yields each directory that contains `path`, from the repository root down.
fn iter_ancestor_directories(path: &BStr) -> impl Iterator<Item = &BStr> {
    let lengths = path.find_iter("/").map(|slash_index| slash_index + 1);
    std::iter::once(0).chain(lengths).map(|length| &path[..length])
}

fn collect_cached_tree_ids(
    cache_tree: &CacheTree,
    directory: BString,
    tree_ids: &mut HashMap<BString, ObjectId>,
) {
    for child in &cache_tree.children {
        let child_directory = [&directory, &child.name[..], b"/"].concat().into();
        collect_cached_tree_ids(child, child_directory, tree_ids);
    }
    // git invalidates a directory by clearing its entry count.
    if cache_tree.num_entries.is_some() {
        tree_ids.insert(directory, cache_tree.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_entry(id_byte: u8) -> Entry {
        Entry { id: ObjectId::from([id_byte; 20]), is_file: true, is_sparse: false }
    }

    #[test]
    fn a_diff_lists_additions_deletions_edits_and_type_changes() {
        let file = create_entry(1);
        let old_entries = ["deleted", "edited", "link", "sparse", "unchanged"]
            .map(|path| (BString::from(path), file));
        let new_entries = [
            ("added", file),
            ("edited", create_entry(2)),
            ("link", Entry { is_file: false, ..file }),
            ("sparse", Entry { is_sparse: true, ..file }),
            ("unchanged", file),
        ]
        .map(|(path, entry)| (BString::from(path), entry));
        let diff = diff_entries(old_entries.into(), new_entries.into());
        assert_eq!(Vec::from_iter(diff.into_keys()), ["added", "deleted", "edited", "link"]);
    }

    #[test]
    fn ancestor_directories_start_at_the_root_and_end_in_a_slash() {
        assert_eq!(
            Vec::from_iter(iter_ancestor_directories("a/b/c.rs".into())),
            ["", "a/", "a/b/"]
        );
        assert_eq!(Vec::from_iter(iter_ancestor_directories("c.rs".into())), [""]);
    }

    #[test]
    fn a_directory_is_not_a_tracked_path() {
        let tracked_paths = ["a.rs", "a/b.rs", "c.rs"].map(|path| TrackedPath {
            path: path.into(),
            is_file: true,
            skips_work_tree: false,
        });
        assert!(is_tracked(&tracked_paths, "a/b.rs"));
        assert!(!is_tracked(&tracked_paths, "a"));
    }
}
