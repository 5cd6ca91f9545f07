//! Moves a lane's outputs to a backup directory before it runs, so that any output that exists
//! afterwards is new, regardless of its timestamp or content. After a crash, the next command
//! restores them.
//!
//! The backup directory contains each output as the file `N`, and its original path in `N.path`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crapgate_core::paths::is_absolute;
use crapgate_project::config::is_glob;
use crapgate_project::error::{Error, Result};
use crapgate_project::util::fs::{copy_with_mtime, create_parent_directory};

use super::outputs::LaneOutputs;
use crate::storage::state_directory::{StateDirectory, lock_file};

impl LaneOutputs<'_> {
    /// Creates the parent directory of each output that is not a glob. Returns a lock for each such
    /// output outside the root, because another project may write to the same path.
    pub fn prepare_directories(&self) -> Result<Vec<File>> {
        let mut locks = Vec::new();
        for output in self.lane.list_outputs().filter(|pattern| !is_glob(pattern)) {
            let path = self.root.join(output);
            create_parent_directory(&path).map_err(|error| {
                Error::tool(format!("cannot create the parent directory of {output}: {error}"))
            })?;
            if (is_absolute(output) && !path.starts_with(self.root)) || output.starts_with("../") {
                locks.push(lock_file(&path.with_added_extension("lock"))?);
            }
        }
        Ok(locks)
    }

    fn get_backup_directory(&self, state: &StateDirectory) -> PathBuf {
        state.path.join("aside").join(&self.lane.name)
    }

    pub fn back_up(&self, state: &StateDirectory) -> io::Result<()> {
        let backup_directory = self.get_backup_directory(state);
        fs::create_dir_all(&backup_directory)?;
        for (index, path) in self.list_existing().iter().enumerate() {
            let backup_path = backup_directory.join(index.to_string());
            fs::write(backup_path.with_extension("path"), path)?;
            move_file(&self.root.join(path), &backup_path)?;
        }
        Ok(())
    }

    /// Deletes the outputs of an attempt, so that they are not mistaken for those of another one.
    pub fn discard_new(&self) -> io::Result<()> {
        for path in self.list_existing() {
            fs::remove_file(self.root.join(path))?;
        }
        Ok(())
    }

    pub fn discard_backup(&self, state: &StateDirectory) -> io::Result<()> {
        fs::remove_dir_all(self.get_backup_directory(state))
    }

    /// Restores each output that was not written again, and deletes the rest of the backup. Returns
    /// the restored paths.
    pub fn restore_backup(&self, state: &StateDirectory) -> io::Result<Vec<String>> {
        let Ok(entries) = fs::read_dir(self.get_backup_directory(state)) else {
            return Ok(Vec::new());
        };
        let mut restored_paths = Vec::new();
        for entry in entries {
            let backup_path = entry?.path();
            if backup_path.extension().is_some() {
                continue;
            }
            let path = fs::read_to_string(backup_path.with_extension("path"))?;
            let destination = self.root.join(&path);
            if !destination.exists() {
                create_parent_directory(&destination)?;
                move_file(&backup_path, &destination)?;
                restored_paths.push(path);
            }
        }
        self.discard_backup(state)?;
        Ok(restored_paths)
    }
}

fn move_file(source: &Path, destination: &Path) -> io::Result<()> {
    match fs::rename(source, destination) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            // Staleness checks use the modification time, so the copy must preserve it.
            copy_with_mtime(source, destination)?;
            fs::remove_file(source)
        }
        result => result,
    }
}
