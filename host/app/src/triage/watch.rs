//! `watch`: detects changes to the content of scored sources.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::source_tree::list_tracked_files;
use crapgate_project::sources::select::{SourceSelector, is_skipped_directory};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

/// A scan starts after this long without an event, since one save or checkout causes many events.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(40);
/// A scan starts this long after the first event, even if events continue.
const MAX_DEBOUNCE_DURATION: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
struct FileState {
    size: u64,
    modified_time: Option<SystemTime>,
    digest: blake3::Hash,
}

pub struct Watcher<'a> {
    project: &'a Project,
    watcher: RecommendedWatcher,
    events: Receiver<()>,
    files: BTreeMap<String, FileState>,
}

fn build_watch_error(error: notify::Error) -> Error {
    Error::tool(format!("cannot watch for changes: {error}"))
}

impl<'a> Watcher<'a> {
    pub fn new(project: &'a Project) -> Result<Self> {
        let (sender, events) = mpsc::sync_channel(1);
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Access events are ignored, since each scan causes them.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = sender.try_send(());
            }
        })
        .map_err(build_watch_error)?;
        let mut source_watcher = Self { project, watcher, events, files: BTreeMap::new() };
        source_watcher.scan_for_changes()?;
        Ok(source_watcher)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Waits up to `timeout` for an event. Returns the paths that were edited, added or removed, which
    /// can be none.
    pub fn wait_for_changes(&mut self, timeout: Duration) -> Result<Vec<String>> {
        if self.events.recv_timeout(timeout).is_err() {
            return Ok(Vec::new());
        }
        let first_event_time = Instant::now();
        while first_event_time.elapsed() < MAX_DEBOUNCE_DURATION
            && self.events.recv_timeout(DEBOUNCE_INTERVAL).is_ok()
        {}
        self.scan_for_changes()
    }

    /// Updates `self.files`, and returns the paths whose content differs from the previous scan.
    fn scan_for_changes(&mut self) -> Result<Vec<String>> {
        let selector = SourceSelector::new(self.project)?;
        let mut current_files = BTreeMap::new();
        for path in self.list_and_watch_files()? {
            if selector.find_owner(&path).is_some()
                && let Some(state) = self.read_file_state(&path)
            {
                current_files.insert(path, state);
            }
        }
        let changed_paths = list_changed_paths(&self.files, &current_files);
        self.files = current_files;
        Ok(changed_paths)
    }

    /// Reuses the previous digest if the file's size and modification time are unchanged.
    fn read_file_state(&self, path: &str) -> Option<FileState> {
        let disk_path = self.project.root.join(path);
        let metadata = disk_path.metadata().ok().filter(std::fs::Metadata::is_file)?;
        let size = metadata.len();
        let modified_time = metadata.modified().ok();
        if let Some(&previous) = self.files.get(path)
            && previous.size == size
            && previous.modified_time == modified_time
        {
            return Some(previous);
        }
        Some(FileState {
            size,
            modified_time,
            digest: blake3::hash(&std::fs::read(disk_path).ok()?),
        })
    }

    /// Returns the tracked files, and the files under the scopes' paths that git does not ignore.
    /// Watches each visited directory separately, since a recursive watch would include ignored
    /// directories, which can exceed the system's watch limit.
    fn list_and_watch_files(&mut self) -> Result<BTreeSet<String>> {
        let project = self.project;
        let mut paths = BTreeSet::from_iter(list_tracked_files(&project.repository)?);
        let scope_paths = project.config.scopes.iter().flat_map(|scope| &scope.paths);
        let scope_roots: BTreeSet<PathBuf> =
            scope_paths.map(|path| project.root.join(path)).collect();
        for scope_root in scope_roots {
            // If `scope_root` itself is replaced, only its parent gets an event.
            if let Some(parent) = scope_root.parent()
                && parent.starts_with(&project.root)
            {
                self.visit_path(parent, &mut paths)?;
            }
            let mut walker = ignore::WalkBuilder::new(&scope_root);
            walker.hidden(false).ignore(false).filter_entry(|entry| {
                !(entry.path().is_dir()
                    && is_skipped_directory(&entry.file_name().to_string_lossy()))
            });
            for entry in walker.build().flatten() {
                self.visit_path(entry.path(), &mut paths)?;
            }
        }
        Ok(paths)
    }

    /// Watches `path` if it is a directory, and otherwise adds it to `file_paths`.
    fn visit_path(&mut self, path: &Path, file_paths: &mut BTreeSet<String>) -> Result<()> {
        if !path.is_dir() {
            file_paths.extend(self.project.to_relative_path(path));
            return Ok(());
        }
        match self.watcher.watch(path, RecursiveMode::NonRecursive) {
            Err(error) if path.is_dir() => Err(build_watch_error(error)),
            // A failure is expected if the directory was deleted concurrently.
            _ => Ok(()),
        }
    }
}

fn list_changed_paths(
    previous_files: &BTreeMap<String, FileState>,
    current_files: &BTreeMap<String, FileState>,
) -> Vec<String> {
    let paths: BTreeSet<&String> = previous_files.keys().chain(current_files.keys()).collect();
    paths
        .into_iter()
        .filter(|&path| {
            previous_files.get(path).map(|state| state.digest)
                != current_files.get(path).map(|state| state.digest)
        })
        .cloned()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_file(path: &str, content: &str, modified_seconds: u64) -> (String, FileState) {
        let state = FileState {
            size: content.len() as u64,
            modified_time: Some(SystemTime::UNIX_EPOCH + Duration::from_secs(modified_seconds)),
            digest: blake3::hash(content.as_bytes()),
        };
        (path.into(), state)
    }

    #[test]
    fn only_a_content_difference_is_a_change() {
        let previous_files = BTreeMap::from([
            create_file("edited", "a", 1),
            create_file("removed", "a", 1),
            create_file("touched", "a", 1),
        ]);
        let current_files = BTreeMap::from([
            create_file("added", "a", 2),
            create_file("edited", "b", 2),
            create_file("touched", "a", 2),
        ]);
        assert_eq!(
            list_changed_paths(&previous_files, &current_files),
            ["added", "edited", "removed"]
        );
    }
}
