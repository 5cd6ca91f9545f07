//! Loads the stored run from which `ratchet seed` and `ratchet prune --run` take their functions.

use crapgate_core::score::ScoredFile;
use crapgate_engine::storage::runs::require_trusted_run;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_store::Run;

/// Returns the run `run_id`, or else the newest trusted run, with its files. Fails if a language was
/// scored under a version of its counting rules that is not the current one.
pub fn load_stored_run(
    project: &LocalProject,
    run_id: Option<i64>,
    observer: &dyn Observer,
) -> Result<(Run, Vec<ScoredFile>)> {
    let state = StateDirectory::open_required(&project.config_root, &project.repository, observer)?;
    let run = require_trusted_run(&state.store.list_runs()?, run_id, &project.repository)?.clone();
    let stamps = project.plugins.get_language_stamps();
    let has_current_rules = run.tool_versions.as_ref().is_some_and(|versions| {
        versions
            .languages
            .iter()
            .all(|(language, stored)| stamps.get(language).is_none_or(|current| current == stored))
    });
    if !has_current_rules {
        return Err(Error::state(format!(
            "run {} was scored under other rules; run `crapgate coverage` again",
            run.id
        )));
    }
    let files = state.store.load_run_files(&run, None)?;
    Ok((run, files))
}
