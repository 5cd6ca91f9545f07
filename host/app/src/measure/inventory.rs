//! `inventory`: records the complexity of every function in a project's scopes.

use std::path::PathBuf;

use crapgate_core::run::RunKind;
use crapgate_engine::change::source_set::SourceSet;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;

pub struct Inventory {
    pub run_id: i64,
    pub store_path: PathBuf,
    pub sources: SourceSet,
}

pub fn take_inventory(
    project: &LocalProject,
    store_path: Option<PathBuf>,
    observer: &dyn Observer,
) -> Result<Inventory> {
    let state = StateDirectory::open(project, store_path, observer)?;
    let sources = SourceSet::scan(project, &state, observer)?;
    let run_id = state.store.add_run(&sources.to_new_run(project, RunKind::Inventory))?;
    Ok(Inventory { run_id, store_path: state.store_path, sources })
}
