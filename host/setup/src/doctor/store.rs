//! Reads the store without creating or changing any file.

use crapgate_engine::storage::state_directory::{STORE_FILE, StateDirectory};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::root::{ConfigRoot, STATE_DIRECTORY};
use crapgate_store::Run;

use super::findings::Findings;

#[derive(Default)]
pub struct StoreStatus {
    /// Relative to the root.
    pub path: String,
    /// `None` if there is no store.
    pub size_bytes: Option<u64>,
}

pub fn read_store_status(root: &ConfigRoot) -> StoreStatus {
    let path = format!("{STATE_DIRECTORY}/{STORE_FILE}");
    let size_bytes = root.directory.join(&path).metadata().ok().map(|metadata| metadata.len());
    StoreStatus { path, size_bytes }
}

/// Returns `None` if the store cannot be opened, or if opening it would write: that creates the tables
/// of an empty store, and a missing `.gitignore`.
pub fn open_existing_state(project: &LocalProject, findings: &Findings) -> Option<StateDirectory> {
    if read_store_status(&project.config_root).size_bytes? == 0 {
        return None;
    }
    if !project.root.join(STATE_DIRECTORY).join(".gitignore").exists() {
        findings.warn(&format!(
            "{STATE_DIRECTORY} has no .gitignore, so its store was not read; the next run restores it"
        ));
        return None;
    }
    StateDirectory::open_existing(&project.config_root, &project.repository, findings)
        .unwrap_or_else(|error| {
            findings.report_failure(&error);
            None
        })
}

pub fn read_newest_run(state: &StateDirectory, findings: &Findings) -> Option<Run> {
    match state.store.list_runs() {
        Ok(mut runs) => runs.pop(),
        Err(error) => {
            findings.report_failure(&error.into());
            None
        }
    }
}
