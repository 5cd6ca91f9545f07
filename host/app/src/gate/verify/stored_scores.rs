//! Looks up the score that a function had in a stored run.

use std::collections::HashMap;

use crapgate_core::matching::{FunctionIdentity, list_identities};
use crapgate_engine::storage::runs::has_committed_sources;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_store::Run;

/// The CRAP scores of a stored run, by path and function key.
#[derive(Default)]
pub struct StoredScores(HashMap<(String, String), f64>);

impl StoredScores {
    /// Loads the scores of the files at `paths`. The result is empty if `run` is `None` or measured
    /// uncommitted files.
    pub fn load(state: &StateDirectory, run: Option<&Run>, paths: &[&str]) -> Result<Self> {
        let Some(run) = run else { return Ok(Self::default()) };
        if paths.is_empty() || !has_committed_sources(run) {
            return Ok(Self::default());
        }
        let mut scores = HashMap::new();
        for file in &state.store.load_run_files(run, Some(paths))? {
            for (index, identity) in list_identities(&file.path, &file.analysis) {
                let crap = file.score_function(index).crap;
                scores.insert((file.path.clone(), identity.to_key()), crap);
            }
        }
        Ok(Self(scores))
    }

    pub fn get_score(&self, function: &FunctionIdentity) -> Option<f64> {
        self.0.get(&(function.path.into(), function.to_key())).copied()
    }
}
