//! The commits of the churn window, in a form that is cached and extended incrementally.

use std::cmp::Reverse;
use std::collections::HashMap;

use crapgate_git::{LogEntry, LogReader, ObjectId};
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::changes::{ChangedPath, list_changed_paths};
use crate::churn::{ChurnCommit, ChurnLog, is_fix_subject};

/// Each parallel task diffs this many consecutive commits, since adjacent commits share trees.
const COMMITS_PER_TASK: usize = 512;

/// Cached with postcard, so the order of the fields here and in [`Commit`] must not change.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct CommitWindow {
    head: String,
    months: u32,
    /// The interned paths and authors, which `commits` refer to by index.
    names: Vec<String>,
    /// Newest first, including merges.
    commits: Vec<Commit>,
}

#[derive(Serialize, Deserialize)]
struct Commit {
    id: Vec<u8>,
    parents: Vec<Vec<u8>>,
    commit_seconds: i64,
    author_seconds: i64,
    author: u32,
    is_fix: bool,
    /// Each changed path, with its old path if it was renamed.
    files: Vec<(u32, Option<u32>)>,
}

/// A commit whose changed files have not been read yet.
struct PendingDiff {
    commit_index: usize,
    /// `None` for a root commit.
    parent_tree: Option<ObjectId>,
    tree: ObjectId,
}

type TreesByCommit = FxHashMap<ObjectId, ObjectId>;

struct NameInterner(FxHashMap<String, u32>);

impl NameInterner {
    fn new(names: Vec<String>) -> Self {
        Self(names.into_iter().zip(0..).collect())
    }

    fn intern(&mut self, name: String) -> u32 {
        let next_index = self.0.len() as u32;
        *self.0.entry(name).or_insert(next_index)
    }

    fn into_names(self) -> Vec<String> {
        let mut names: Vec<_> = self.0.into_iter().collect();
        names.sort_unstable_by_key(|&(_, index)| index);
        names.into_iter().map(|(name, _)| name).collect()
    }
}

impl CommitWindow {
    pub(super) fn is_current(&self, head: &str, months: u32) -> bool {
        self.head == head && self.months == months
    }

    /// Moves the window to the `months` that end at `head`. Only commits that it lacks are diffed.
    pub(super) fn update_to_head(
        &mut self,
        project: &Project,
        head: String,
        months: u32,
    ) -> Result<()> {
        self.head = head;
        self.months = months;
        let mut names = NameInterner::new(std::mem::take(&mut self.names));
        let pending_diffs = {
            let mut log = project.repository.create_log_reader()?;
            let new_trees = self.walk_commits(&mut log, &mut names)?;
            self.list_pending_diffs(&mut log, &new_trees)?
        };
        let chunks: Result<Vec<_>> = project.plugins.run_in_pool(|| {
            let chunks = pending_diffs.par_chunks(COMMITS_PER_TASK);
            chunks.map(|diffs| read_diffs(project, diffs)).collect()
        });
        for (diff, changed_paths) in pending_diffs.iter().zip(chunks?.into_iter().flatten()) {
            let files = &mut self.commits[diff.commit_index].files;
            files.reserve_exact(changed_paths.len());
            for ChangedPath { path, old_path } in changed_paths {
                files.push((names.intern(path), old_path.map(|path| names.intern(path))));
            }
        }
        self.names = names.into_names();
        Ok(())
    }

    /// Sets `self.commits` to the commits that `git log --since` would list, reusing the cached ones.
    /// Returns the trees of the commits that were not cached.
    fn walk_commits(
        &mut self,
        log: &mut LogReader,
        names: &mut NameInterner,
    ) -> Result<TreesByCommit> {
        let mut cached_commits: HashMap<Vec<u8>, Commit> = std::mem::take(&mut self.commits)
            .into_iter()
            .map(|commit| (commit.id.clone(), commit))
            .collect();
        let head = log.get_head_id()?;
        let start_seconds = subtract_months(log.read_commit(head)?.commit_seconds, self.months);
        let mut pending_ids = vec![head];
        let mut seen_ids = FxHashSet::from_iter([head]);
        let mut new_trees = TreesByCommit::default();
        while let Some(id) = pending_ids.pop() {
            let commit = match cached_commits.remove(id.as_bytes()) {
                Some(commit) => commit,
                None => {
                    let entry = log.read_commit(id)?;
                    new_trees.insert(id, entry.tree);
                    Commit::new(entry, names)
                }
            };
            if start_seconds.is_none_or(|start| commit.commit_seconds >= start) {
                pending_ids.extend(commit.parent_ids().filter(|&parent| seen_ids.insert(parent)));
                self.commits.push(commit);
            }
        }
        // The sort is stable, so a child stays before a parent that has the same commit time.
        self.commits.sort_by_key(|commit| Reverse(commit.commit_seconds));
        Ok(new_trees)
    }

    /// Lists the commits in `new_trees`, except merges, which count as changing no file.
    fn list_pending_diffs(
        &self,
        log: &mut LogReader,
        new_trees: &TreesByCommit,
    ) -> Result<Vec<PendingDiff>> {
        let mut diffs = Vec::new();
        for (commit_index, commit) in self.commits.iter().enumerate() {
            if commit.parents.len() < 2
                && let Ok(id) = ObjectId::try_from(&commit.id[..])
                && let Some(&tree) = new_trees.get(&id)
            {
                let parent_tree = match commit.parent_ids().next() {
                    Some(parent) if new_trees.contains_key(&parent) => Some(new_trees[&parent]),
                    Some(parent) => Some(log.read_commit(parent)?.tree),
                    None => None,
                };
                diffs.push(PendingDiff { commit_index, parent_tree, tree });
            }
        }
        Ok(diffs)
    }

    /// Returns the commits that change a file, with each file under its current path.
    pub(super) fn into_churn_log(self, is_tracked: impl Fn(&str) -> bool) -> ChurnLog {
        let mut current_paths = self.map_untracked_old_paths(is_tracked);
        let mut commits = Vec::with_capacity(self.commits.len());
        for Commit { id, author_seconds, author, is_fix, files, .. } in self.commits {
            if files.is_empty() {
                continue;
            }
            let mut path_indices: Vec<u32> =
                files.iter().map(|&(path, _)| current_paths[path as usize]).collect();
            // In older commits, the old path of a rename refers to the renamed file.
            for (&(_, old_path), &current_path) in files.iter().zip(&path_indices) {
                if let Some(old_path) = old_path {
                    current_paths[old_path as usize] = current_path;
                }
            }
            path_indices.sort_unstable();
            path_indices.dedup();
            commits.push(ChurnCommit {
                id,
                author_seconds,
                author_id: author,
                path_indices,
                is_fix,
            });
        }
        ChurnLog { commits, paths: self.names }
    }

    /// Maps each index into `self.names` to itself, except that the old path of a rename maps to the
    /// new path if it is no longer tracked. One branch may edit a file under its old path after another
    /// renamed it, so that mapping must also apply to commits that are newer than the rename.
    fn map_untracked_old_paths(&self, is_tracked: impl Fn(&str) -> bool) -> Vec<u32> {
        let mut current_paths: Vec<u32> = (0..self.names.len() as u32).collect();
        for &(path, old_path) in self.commits.iter().flat_map(|commit| &commit.files) {
            if let Some(old_path) = old_path
                && current_paths[old_path as usize] == old_path
                && !is_tracked(&self.names[old_path as usize])
            {
                current_paths[old_path as usize] = current_paths[path as usize];
            }
        }
        current_paths
    }
}

impl Commit {
    fn new(entry: LogEntry, names: &mut NameInterner) -> Self {
        Self {
            id: entry.id.as_bytes().into(),
            parents: entry.parents.iter().map(|parent| parent.as_bytes().into()).collect(),
            commit_seconds: entry.commit_seconds,
            author_seconds: entry.author_time.0,
            author: names.intern(entry.author),
            is_fix: is_fix_subject(entry.message.lines().next().unwrap_or_default()),
            files: Vec::new(),
        }
    }

    fn parent_ids(&self) -> impl Iterator<Item = ObjectId> {
        self.parents.iter().filter_map(|parent| ObjectId::try_from(&parent[..]).ok())
    }
}

/// Returns the changed paths of each of `diffs`.
fn read_diffs(project: &Project, diffs: &[PendingDiff]) -> Result<Vec<Vec<ChangedPath>>> {
    let mut log = project.repository.create_log_reader()?;
    diffs
        .iter()
        .map(|diff| list_changed_paths(project, &mut log, diff.parent_tree, diff.tree))
        .collect()
}

/// Subtracts `months` from the Unix time `seconds`, in UTC. A day that the resulting month lacks rolls
/// over into the next month. Returns `None` on overflow.
fn subtract_months(seconds: i64, months: u32) -> Option<i64> {
    let time = Offset::UTC.to_datetime(Timestamp::from_second(seconds).ok()?);
    let span = jiff::Span::new().try_months(months).ok()?;
    let month_start = time.first_of_month().checked_sub(span).ok()?;
    let earlier_time = month_start.checked_add((time.day() - 1).days()).ok()?;
    Some(Offset::UTC.to_timestamp(earlier_time).ok()?.as_second())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_seconds(time: &str) -> i64 {
        time.parse::<Timestamp>().unwrap().as_second()
    }

    fn create_commit(files: &[(u32, Option<u32>)]) -> Commit {
        Commit {
            id: Vec::new(),
            parents: Vec::new(),
            commit_seconds: 0,
            author_seconds: 0,
            author: 0,
            is_fix: false,
            files: files.to_vec(),
        }
    }

    #[test]
    fn missing_day_rolls_over_into_the_next_month() {
        let seconds = parse_seconds("2026-03-31T12:00:00Z");
        assert_eq!(subtract_months(seconds, 1), Some(parse_seconds("2026-03-03T12:00:00Z")));
        assert_eq!(subtract_months(seconds, 12), Some(parse_seconds("2025-03-31T12:00:00Z")));
        assert_eq!(subtract_months(seconds, u32::MAX), None);
    }

    #[test]
    fn old_path_maps_to_the_renamed_file_in_newer_commits_only_if_untracked() {
        for (is_old_path_tracked, expected) in [(false, [[1], [1], [1]]), (true, [[0], [1], [1]])] {
            let window = CommitWindow {
                names: vec!["old.py".into(), "new.py".into()],
                commits: vec![
                    create_commit(&[(0, None)]),
                    create_commit(&[(1, Some(0))]),
                    create_commit(&[]),
                    create_commit(&[(0, None)]),
                ],
                ..CommitWindow::default()
            };
            let log = window.into_churn_log(|_| is_old_path_tracked);
            let indices: Vec<_> =
                log.commits.into_iter().map(|commit| commit.path_indices).collect();
            assert_eq!(indices, expected);
        }
    }
}
