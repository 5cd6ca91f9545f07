//! Opens the `.crapgate/` directory, which contains the store, logs and lock files.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crapgate_git::Repository;
use crapgate_project::error::{Error, Result, WRITE_ADVICE};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::root::{ConfigRoot, STATE_DIRECTORY};
use crapgate_store::Store;
use tempfile::TempDir;

use super::store_file::{OpenOutcome, StoreFile, create_open_error};

pub const STORE_FILE: &str = "crap.sqlite";

pub struct StateDirectory {
    pub path: PathBuf,
    pub store: Store,
    pub store_path: PathBuf,
    /// Owns `path` if it is a temporary replacement for an untrusted directory.
    _temporary_directory: Option<TempDir>,
}

/// What a read-only command finds in the state directory.
enum ExistingState {
    Missing,
    /// The store is left in place. Only a command that writes replaces it.
    Damaged(Error),
    Opened(StateDirectory),
}

impl StateDirectory {
    /// Like [`Self::open_in_root`], but fails without creating anything if the repository has no commit,
    /// because no run could be stored.
    pub fn open(
        project: &LocalProject,
        store_path: Option<PathBuf>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        project.repository.get_head_commit()?;
        Self::open_in_root(&project.config_root, &project.repository, store_path, observer)
    }

    /// Opens or creates the state directory in `root`. `store_path` overrides the store's default
    /// path. A damaged store is replaced only if it is at the default path.
    pub fn open_in_root(
        root: &ConfigRoot,
        repository: &Repository,
        store_path: Option<PathBuf>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (path, temporary_directory) = prepare_directory(&root.directory, repository, observer)?;
        let default_store_path = path.join(STORE_FILE);
        let store = match &store_path {
            // The user's path could name any of their files, so that file is never renamed.
            Some(path) => Store::open(path).map_err(|error| create_open_error(path, &error))?,
            None => StoreFile::new(&default_store_path).open_or_replace(observer)?,
        };
        let store_path = store_path.unwrap_or(default_store_path);
        Ok(Self { path, store, store_path, _temporary_directory: temporary_directory })
    }

    /// For a read-only command. Returns `None` if the store is missing or, with a warning, damaged.
    pub fn open_existing(
        root: &ConfigRoot,
        repository: &Repository,
        observer: &dyn Observer,
    ) -> Result<Option<Self>> {
        match Self::find_existing(root, repository, observer)? {
            ExistingState::Opened(state) => Ok(Some(state)),
            ExistingState::Missing => Ok(None),
            ExistingState::Damaged(error) => {
                observer.warn(&error.message);
                Ok(None)
            }
        }
    }

    /// For a read-only command. Fails if the store is missing or damaged.
    pub fn open_required(
        root: &ConfigRoot,
        repository: &Repository,
        observer: &dyn Observer,
    ) -> Result<Self> {
        match Self::find_existing(root, repository, observer)? {
            ExistingState::Opened(state) => Ok(state),
            ExistingState::Missing => Err(Error::state(format!(
                "no run is stored in {}; run `crapgate coverage` first",
                root.directory.display()
            ))),
            ExistingState::Damaged(error) => Err(error),
        }
    }

    fn find_existing(
        root: &ConfigRoot,
        repository: &Repository,
        observer: &dyn Observer,
    ) -> Result<ExistingState> {
        if !root.directory.join(STATE_DIRECTORY).join(STORE_FILE).exists() {
            return Ok(ExistingState::Missing);
        }
        let (path, temporary_directory) = prepare_directory(&root.directory, repository, observer)?;
        let store_path = path.join(STORE_FILE);
        match StoreFile::new(&store_path).open()? {
            OpenOutcome::Opened(store) => Ok(ExistingState::Opened(Self {
                path,
                store,
                store_path,
                _temporary_directory: temporary_directory,
            })),
            OpenOutcome::Damaged { reason } => {
                let reason = format!(
                    "it is damaged ({reason}); run `crapgate coverage`, which renames it and creates a new one"
                );
                Ok(ExistingState::Damaged(create_open_error(&store_path, &reason)))
            }
        }
    }

    /// Acquires the lock that must be held while lanes run, or while rows are deleted from the store.
    pub fn lock(&self) -> Result<File> {
        lock_file(&self.path.join("measure.lock"))
    }
}

/// Creates the state directory in `root`, with its `.gitignore`, and returns its path. If git tracks
/// files in it, a temporary directory is used instead, and its guard is returned too.
fn prepare_directory(
    root: &Path,
    repository: &Repository,
    observer: &dyn Observer,
) -> Result<(PathBuf, Option<TempDir>)> {
    let create_write_error = |error| {
        Error::state(format!(
            "cannot write {STATE_DIRECTORY} in {}: {error}; {WRITE_ADVICE}",
            root.display()
        ))
    };
    // Anyone who can commit could add forged cache entries, or symbolic links that redirect writes.
    let is_tracked = repository
        .list_tracked_paths()?
        .iter()
        .any(|entry| is_state_path(&entry.path, entry.is_file));
    let (directory, temporary_directory) = if is_tracked {
        observer.warn(&format!(
            "git tracks files in {STATE_DIRECTORY}, so it is not trusted and this run is not kept; run `git rm -r --cached {STATE_DIRECTORY}`"
        ));
        let temporary_directory = TempDir::new().map_err(create_write_error)?;
        (temporary_directory.path().to_owned(), Some(temporary_directory))
    } else {
        (root.join(STATE_DIRECTORY), None)
    };
    // A crash or a full disk can leave the file empty, so its existence is not sufficient.
    let ignore_path = directory.join(".gitignore");
    if !ignore_path.metadata().is_ok_and(|metadata| metadata.len() > 0) {
        fs::create_dir_all(&directory).map_err(create_write_error)?;
        fs::write(ignore_path, "*\n").map_err(create_write_error)?;
    }
    Ok((directory, temporary_directory))
}

/// Returns whether `path` is the state directory or is below it, ignoring case. The directory's own
/// `.gitignore` is exempt if `is_regular_file`.
fn is_state_path(path: &[u8], is_regular_file: bool) -> bool {
    let first_component = path.split(|&byte| byte == b'/').next().unwrap_or_default();
    let is_ignore_file = is_regular_file && &path[first_component.len()..] == b"/.gitignore";
    first_component.eq_ignore_ascii_case(STATE_DIRECTORY.as_bytes()) && !is_ignore_file
}

/// Locks `path` exclusively, and fails instead of waiting if it is already locked. The lock is
/// released when the file is dropped or the process exits.
pub(crate) fn lock_file(path: &Path) -> Result<File> {
    let create_lock_error =
        |error| Error::state(format!("cannot lock {}: {error}; {WRITE_ADVICE}", path.display()));
    let file = File::options().append(true).create(true).open(path).map_err(create_lock_error)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::tool(format!(
            "another crapgate is measuring here and has locked {}; wait for it to end",
            path.display()
        ))),
        Err(TryLockError::Error(error)) => Err(create_lock_error(error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn state_path_matches_first_component_in_any_case() {
        assert!(is_state_path(b".crapgate", false));
        assert!(is_state_path(b".CrapGate/crap.sqlite", true));
        assert!(!is_state_path(b".crapgate.toml", true));
        assert!(!is_state_path(b"app/.crapgate/crap.sqlite", true));
    }

    #[test]
    fn only_regular_top_level_gitignore_is_exempt() {
        assert!(!is_state_path(b".crapgate/.gitignore", true));
        assert!(is_state_path(b".crapgate/.gitignore", false));
        assert!(is_state_path(b".crapgate/aside/.gitignore", true));
    }

    #[test]
    fn locked_file_cannot_be_locked_again() {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("measure.lock");
        let _lock = lock_file(&path).unwrap();
        assert!(lock_file(&path).is_err());
    }
}
