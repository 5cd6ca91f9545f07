//! The selected base commit, and the stored test results that apply to it.

use std::collections::BTreeMap;

use crapgate_core::run::TreeStatus;
use crapgate_core::test_results::TestSummary;
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_store::Run;

use crate::storage::runs::{get_test_results, is_trusted};

pub struct Base {
    /// The change is everything that differs from this commit.
    pub commit: String,
    /// The stored run that represents the base. If `commit` is a merge base that no run measured,
    /// this run is of an ancestor of `commit`.
    pub run: Option<Run>,
    /// The test results of the base, by lane name. The gate forgives the failures among them.
    pub results: BTreeMap<String, TestSummary>,
    /// Tells the user how `commit` was selected, such as "the merge base with main".
    pub origin: String,
}

impl Base {
    /// `commit` is the merge base of HEAD and `ref_name`.
    pub(super) fn from_merge_base(
        repository: &Repository,
        runs: &[Run],
        commit: String,
        ref_name: &str,
    ) -> Result<Self> {
        let origin = format!("the merge base with {ref_name}");
        Self::from_commit(repository, runs, commit, None, origin)
    }

    /// Takes each lane's test results from `base_run`. For a lane that it lacks, or if it is `None`,
    /// they come from the newest older run of `commit`, and failing that of an ancestor of `commit`.
    ///
    /// Such a run must be trusted and must have run the committed tests. Otherwise a run of an
    /// uncommitted change could record that change's failures, and the gate would forgive them.
    pub(super) fn from_commit(
        repository: &Repository,
        runs: &[Run],
        commit: String,
        base_run: Option<&Run>,
        origin: String,
    ) -> Result<Self> {
        let mut base = Self {
            commit,
            run: base_run.cloned(),
            results: base_run.map_or_default(get_test_results),
            origin,
        };
        let candidates = runs.iter().rev().filter(|run| {
            is_trusted(run)
                && has_run_committed_tests(run)
                && base_run.is_none_or(|base_run| run.id < base_run.id)
        });
        let same_commit_runs = candidates.clone().filter(|run| run.commit == base.commit);
        for run in same_commit_runs.chain(candidates) {
            let mut results = get_test_results(run);
            results.retain(|lane, _| !base.results.contains_key(lane));
            if (base.run.is_none() || !results.is_empty())
                && repository.is_ancestor(&run.commit, &base.commit)?
            {
                base.run.get_or_insert_with(|| run.clone());
                base.results.append(&mut results);
            }
        }
        Ok(base)
    }
}

/// Whether the work tree of `run` had the same sources and tests as its commit.
pub(super) fn has_run_committed_tests(run: &Run) -> bool {
    run.tree_status <= TreeStatus::Stray
}
