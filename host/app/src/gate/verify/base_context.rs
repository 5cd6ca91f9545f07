//! What a change is compared with.

use crapgate_core::ratchet::Mark;
use crapgate_engine::change::base::{self, Base, BaseSpec};
use crapgate_engine::coverage::measurement::require_lanes;
use crapgate_engine::ratchet::{RatchetFile, RatchetVersions, history};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_store::Run;

/// The store, the base commit and its marks. They are loaded before any lane runs, so that an error
/// in them does not cost a test run.
pub struct BaseContext {
    pub state: StateDirectory,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub base: Base,
    pub ratchets: RatchetVersions,
    /// Marks that were removed at or before the base.
    pub removed_marks: Vec<Mark>,
    /// The ways in which the current config is less strict than the base's.
    pub loosened: Vec<String>,
}

impl BaseContext {
    pub fn load(
        project: &LocalProject,
        base_spec: BaseSpec,
        observer: &dyn Observer,
    ) -> Result<Self> {
        require_lanes(project)?;
        let ratchet_file = RatchetFile::load_current(project, observer)?;
        let state = StateDirectory::open(project, None, observer)?;
        let runs = state.list_runs_with_baselines()?;
        let base = base::select_base(project, &runs, base_spec, observer)?;
        let ratchets = RatchetVersions::new(project, ratchet_file, Some(&base.commit))?;
        let removed_marks = history::list_removed_marks(project, Some(&state), &base.commit)?;
        let base_config = project.read_config_at(&base.commit)?;
        let loosened =
            base_config.map_or_default(|base_config| project.config.list_loosenings(&base_config));
        Ok(Self { state, runs, base, ratchets, removed_marks, loosened })
    }
}
