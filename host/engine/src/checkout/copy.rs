//! One copy of the checkout, which is kept between runs and updated incrementally. Each write
//! creates a new file in a directory that was just checked not to be a symbolic link, so no write
//! follows a link out of the copy.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use crapgate_project::util::fs::{copy_with_mtime, set_mtime};
use crapgate_runner::InterruptGuard;
use crapgate_test_runners::checkout_copy::list_cache_files;
use serde::{Deserialize, Serialize};

use super::listing::{CheckoutFile, FileRole, compute_digest};
use super::plan::{CopyPlan, EntryContent, PlanEntry, hash_metadata};

const RECORD_EXTENSION: &str = "record.json";

pub struct CheckoutCopy<'a> {
    /// The copy's top directory.
    pub root: PathBuf,
    plan: &'a CopyPlan<'a>,
    record: CopyRecord,
}

/// What the copy contains, by repository path. It is stored as JSON beside the copy. A stale or
/// missing entry only causes its file to be copied again.
#[derive(Default, Serialize, Deserialize)]
struct CopyRecord {
    /// For each managed file: the original's digest and permissions, and the copy's metadata hash.
    #[serde(rename = "own")]
    managed_files: HashMap<String, (String, u64)>,
    /// For each unmanaged entry: the original's metadata hash, or 0 if it is not a copied file.
    #[serde(rename = "borrowed")]
    unmanaged_entries: HashMap<String, u64>,
    /// The paths that a run on unedited sources created in managed directories, such as build output.
    #[serde(rename = "products")]
    generated_paths: BTreeSet<String>,
}

impl<'a> CheckoutCopy<'a> {
    /// Creates the copy at `root`, or updates an existing one, so that it matches `plan`.
    pub fn open(
        root: PathBuf,
        plan: &'a CopyPlan<'a>,
        interrupts: &InterruptGuard,
    ) -> io::Result<Self> {
        let record = fs::read(root.with_added_extension(RECORD_EXTENSION))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default();
        let mut copy = Self { root, plan, record };
        copy.restore_managed_entries(None)?;
        copy.sync_unmanaged_entries(interrupts)?;
        copy.save_record()?;
        Ok(copy)
    }

    /// Restores every managed file, and then replaces the one at `repository_path` with `content`
    /// and the permissions of `original`. That file gets a new modification time even if its content
    /// is unchanged, so that it is built again.
    pub fn restore_and_write(
        &mut self,
        repository_path: &Path,
        content: &[u8],
        original: &Path,
    ) -> io::Result<()> {
        self.restore_managed_entries(Some(repository_path))?;
        let destination = self.root.join(repository_path);
        replace_source(&destination, SystemTime::now(), || {
            fs::write(&destination, content)?;
            fs::set_permissions(&destination, original.metadata()?.permissions())
        })
    }

    /// Records the paths that the last run created, so that restoring the copy keeps them. Call it
    /// only after a run on unedited sources.
    pub fn keep_generated_paths(&mut self) -> io::Result<()> {
        self.record.generated_paths =
            self.list_unplanned_paths()?.iter().map(|path| to_record_key(path)).collect();
        self.save_record()
    }

    fn save_record(&self) -> io::Result<()> {
        fs::write(
            self.root.with_added_extension(RECORD_EXTENSION),
            serde_json::to_vec(&self.record)?,
        )
    }

    /// Reverts the last run's changes to managed entries, so that they cannot make the next run
    /// fail. `skipped_path` is left as it is, because the caller overwrites it.
    fn restore_managed_entries(&mut self, skipped_path: Option<&Path>) -> io::Result<()> {
        let now = SystemTime::now();
        for PlanEntry { path, content } in &self.plan.managed {
            if Some(path.as_path()) == skipped_path {
                continue;
            }
            match content {
                EntryContent::ManagedFile(original, file) => {
                    self.restore_file(original, file, now)?
                }
                _ => write_entry(&self.root.join(path), content)?,
            }
        }
        for path in self.list_unplanned_paths()? {
            if !self.record.generated_paths.contains(&to_record_key(&path)) {
                remove_path(&self.root.join(path))?;
            }
        }
        Ok(())
    }

    fn restore_file(
        &mut self,
        original: &Path,
        file: &CheckoutFile,
        now: SystemTime,
    ) -> io::Result<()> {
        let destination = self.root.join(&file.repository_path);
        let key = to_record_key(&file.repository_path);
        let read_state = || {
            let metadata = destination.symlink_metadata().ok()?;
            let origin = format!("{:.32} {:?}", file.digest.to_hex(), file.metadata.permissions());
            Some((origin, hash_metadata(&metadata)))
        };
        if read_state().is_some_and(|state| self.record.managed_files.get(&key) == Some(&state)) {
            return Ok(());
        }
        replace_source(&destination, now, || fs::copy(original, &destination).map(drop))
            .or_else(ignore_unreadable_original)?;
        if file.role == FileRole::Code
            && compute_digest(&destination, &file.metadata) != file.digest
        {
            return Err(io::Error::other(format!(
                "{} changed after the command started",
                file.path
            )));
        }
        if let Some(state) = read_state() {
            self.record.managed_files.insert(key, state);
        }
        Ok(())
    }

    /// Lists the entries of the copy's managed directories that are not in the plan.
    fn list_unplanned_paths(&self) -> io::Result<Vec<PathBuf>> {
        let mut unplanned_paths = Vec::new();
        for PlanEntry { path: directory, content } in &self.plan.managed {
            if !matches!(content, EntryContent::Directory) {
                continue;
            }
            for entry in fs::read_dir(self.root.join(directory))?.flatten() {
                let path = directory.join(entry.file_name());
                if !self.plan.paths.contains(&path) {
                    unplanned_paths.push(path);
                }
            }
        }
        Ok(unplanned_paths)
    }

    /// Copies the unmanaged entries whose original has changed, and removes those that have left the
    /// plan. Modification times are preserved, so that incremental builds stay valid.
    fn sync_unmanaged_entries(&mut self, interrupts: &InterruptGuard) -> io::Result<()> {
        let mut previous_hashes = std::mem::take(&mut self.record.unmanaged_entries);
        for PlanEntry { path, content } in &self.plan.unmanaged {
            if interrupts.is_interrupted() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            let destination = self.root.join(path);
            let key = to_record_key(path);
            let previous_hash = previous_hashes.remove(&key);
            let hash = match content {
                EntryContent::UnmanagedFile(_, hash) => Some(*hash),
                _ => None,
            };
            let is_up_to_date = hash.is_some()
                && hash == previous_hash
                && destination.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
            if !is_up_to_date {
                write_entry(&destination, content)?;
            }
            self.record.unmanaged_entries.insert(key, hash.unwrap_or_default());
        }
        for path in previous_hashes.keys().map(Path::new) {
            let obsolete = self.root.join(path);
            if !self.plan.paths.contains(path) && !self.has_symlink_parent(&obsolete) {
                remove_path(&obsolete)?;
            }
        }
        Ok(())
    }

    /// Whether a directory between the copy's root and `path` is a symbolic link.
    fn has_symlink_parent(&self, path: &Path) -> bool {
        path.ancestors().skip(1).take_while(|parent| *parent != self.root).any(Path::is_symlink)
    }
}

fn to_record_key(path: &Path) -> String {
    path.to_string_lossy().into()
}

/// Replaces `destination` with `content`, unless it already is that directory or symbolic link.
fn write_entry(destination: &Path, content: &EntryContent) -> io::Result<()> {
    let is_up_to_date = match content {
        EntryContent::Directory => {
            destination.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
        }
        EntryContent::Symlink(target) => {
            fs::read_link(destination).is_ok_and(|actual| actual == *target)
        }
        _ => false,
    };
    if is_up_to_date {
        return Ok(());
    }
    remove_path(destination)?;
    match content {
        EntryContent::Directory => fs::create_dir_all(destination),
        EntryContent::Symlink(target) => create_symlink(target, destination),
        EntryContent::Text(text) => fs::write(destination, text),
        EntryContent::ManagedFile(original, _) | EntryContent::UnmanagedFile(original, _) => {
            copy_with_mtime(original, destination).or_else(ignore_unreadable_original)
        }
    }
}

/// A missing or unreadable file is left out of the copy: tests could not read it in the work tree
/// either.
fn ignore_unreadable_original(error: io::Error) -> io::Result<()> {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => Ok(()),
        _ => Err(error),
    }
}

/// Replaces `source` by calling `write`, so that no build cache mistakes it for an earlier version.
/// If its cache files are known, they are removed and its modification time is `now`.
fn replace_source(
    source: &Path,
    now: SystemTime,
    write: impl FnOnce() -> io::Result<()>,
) -> io::Result<()> {
    let mut modified = now;
    if let Some(cache_files) = list_cache_files(source) {
        for cache_file in cache_files {
            remove_path(&cache_file)?;
        }
    } else if let Ok(previous) = source.symlink_metadata().and_then(|metadata| metadata.modified())
    {
        modified = wait_for_distinct_time(previous);
    }
    remove_path(source)?;
    write()?;
    set_mtime(source, modified)
}

/// Returns a modification time in a later second than `previous` and than every finished build,
/// because some caches compare only whole seconds. Sleeps for at most one second.
fn wait_for_distinct_time(previous: SystemTime) -> SystemTime {
    const SECOND: Duration = Duration::from_secs(1);
    let delay = truncate_to_seconds(previous).duration_since(SystemTime::now()).unwrap_or_default();
    std::thread::sleep(delay.min(SECOND));
    truncate_to_seconds(SystemTime::now()) + SECOND
}

fn truncate_to_seconds(time: SystemTime) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs())
}

/// Removes a file, a symbolic link or a whole directory. A missing `path` is not an error.
pub(super) fn remove_path(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

#[cfg(unix)]
fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
    if link.with_file_name(target).is_file() {
        std::os::windows::fs::symlink_file(target, link)
    } else {
        std::os::windows::fs::symlink_dir(target, link)
    }
}
