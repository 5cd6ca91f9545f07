//! Opens the project's store. A damaged store is renamed, never deleted, and replaced by a new one.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_store::Store;

/// The store that is currently at `path`. Its replacement at the same path needs a new `StoreFile`.
pub struct StoreFile<'a> {
    path: &'a Path,
    /// The first unused `PATH.damaged-N`, to which the store is renamed if it is damaged.
    quarantine_path: PathBuf,
}

pub enum OpenOutcome {
    Opened(Store),
    Damaged { reason: String },
}

impl<'a> StoreFile<'a> {
    pub fn new(path: &'a Path) -> Self {
        let quarantine_path = (1..)
            .map(|number| path.with_added_extension(format!("damaged-{number}")))
            .find(|candidate| !candidate.exists())
            .expect("the range is unbounded");
        Self { path, quarantine_path }
    }

    /// Returns the path of the file in which any command that detects damage records the reason.
    fn get_damage_record_path(&self) -> PathBuf {
        self.quarantine_path.with_added_extension("why")
    }

    /// Opens or creates the store. `Err` is for failures other than damage.
    pub fn open(&self) -> Result<OpenOutcome> {
        let record_path = self.get_damage_record_path();
        if let Ok(reason) = fs::read_to_string(&record_path)
            && self.path.exists()
        {
            return Ok(OpenOutcome::Damaged { reason });
        }
        // The record of a store that was deleted must not apply to the new one.
        let _ = fs::remove_file(&record_path);
        match Store::open(self.path) {
            Ok(store) => Ok(OpenOutcome::Opened(store.with_damage_record(record_path))),
            Err(error) if error.is_damage() => {
                Ok(OpenOutcome::Damaged { reason: error.to_string() })
            }
            Err(error) => Err(create_open_error(self.path, &error)),
        }
    }

    /// Opens the store. If it is damaged, quarantines it with a warning and creates a new one.
    pub fn open_or_replace(&self, observer: &dyn Observer) -> Result<Store> {
        let reason = match self.open()? {
            OpenOutcome::Opened(store) => return Ok(store),
            OpenOutcome::Damaged { reason } => reason,
        };
        self.quarantine().map_err(|error| {
            Error::state(format!(
                "the store {} is damaged ({reason}) and cannot be renamed: {error}; move it to another directory",
                self.path.display()
            ))
        })?;
        observer.warn(&format!(
            "the store is damaged ({reason}), so it is kept as {} and a new one is created; marks and the baseline's commit are unaffected",
            self.quarantine_path.display()
        ));
        match Self::new(self.path).open()? {
            OpenOutcome::Opened(store) => Ok(store),
            OpenOutcome::Damaged { reason } => Err(create_open_error(self.path, &reason)),
        }
    }

    /// Renames the store to `quarantine_path`, together with its SQLite journal if there is one.
    fn quarantine(&self) -> io::Result<()> {
        let lock = File::create(self.path.with_added_extension("lock"))?;
        lock.lock()?;
        // If it exists, another process has renamed the damaged store, and `path` is a new one.
        if !self.quarantine_path.exists() {
            let _ =
                fs::rename(get_journal_path(self.path), get_journal_path(&self.quarantine_path));
            fs::rename(self.path, &self.quarantine_path)?;
        }
        let _ = fs::remove_file(self.get_damage_record_path());
        Ok(())
    }
}

fn get_journal_path(store_path: &Path) -> PathBuf {
    let mut path = store_path.as_os_str().to_owned();
    path.push("-journal");
    path.into()
}

pub fn create_open_error(path: &Path, reason: &impl Display) -> Error {
    Error::state(format!("cannot open the store {}: {reason}", path.display()))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    #[test]
    fn quarantine_moves_store_and_journal_to_first_unused_name() {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("store");
        for name in ["store", "store-journal", "store.damaged-1"] {
            fs::write(directory.path().join(name), name).unwrap();
        }
        StoreFile::new(&path).quarantine().unwrap();
        let read_file = |name| fs::read_to_string(directory.path().join(name)).unwrap();
        assert!(!path.exists());
        assert_eq!(read_file("store.damaged-1"), "store.damaged-1");
        assert_eq!(read_file("store.damaged-2"), "store");
        assert_eq!(read_file("store.damaged-2-journal"), "store-journal");
    }

    #[test]
    fn second_quarantine_of_one_store_keeps_its_replacement() {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("store");
        fs::write(&path, "damaged").unwrap();
        let (first, second) = (StoreFile::new(&path), StoreFile::new(&path));
        first.quarantine().unwrap();
        fs::write(&path, "replacement").unwrap();
        second.quarantine().unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "replacement");
    }

    #[test]
    fn open_reports_recorded_damage() {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("store");
        fs::write(&path, "").unwrap();
        fs::write(directory.path().join("store.damaged-1.why"), "bad checksum").unwrap();
        let outcome = StoreFile::new(&path).open().unwrap();
        assert!(matches!(outcome, OpenOutcome::Damaged { reason } if reason == "bad checksum"));
    }
}
