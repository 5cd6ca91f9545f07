//! `coupling`: finds files that change together.

use crapgate_analytics::churn::{ChurnLog, CoupledPair, CouplingThresholds};
use crapgate_analytics::history::{drop_commits_since, find_coupled_pairs, load_churn_log};
use crapgate_engine::change::base::find_merge_base;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{Result, require_fraction};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

pub struct CouplingRequest<'a> {
    pub thresholds: CouplingThresholds,
    /// If set, only the change since the merge base of HEAD and this ref is checked.
    pub base: Option<&'a str>,
}

pub struct Coupling {
    /// Strongest first. With a base, only the pairs of which the change modifies exactly one file.
    pub pairs: Vec<CoupledPair>,
    /// With a base: the merge base, and for each pair, the index of its unmodified file.
    pub unchanged_files: Option<(String, Vec<usize>)>,
}

pub fn find_coupling(
    project: &LocalProject,
    request: &CouplingRequest,
    observer: &dyn Observer,
) -> Result<Coupling> {
    let repository = &project.repository;
    let thresholds = request.thresholds;
    require_fraction("confidence", thresholds.min_confidence)?;
    let base_commit =
        request.base.map(|base_ref| find_merge_base(repository, base_ref)).transpose()?;
    if repository.is_shallow() {
        observer.warn("this clone is shallow, so only the commits that it has are counted");
    }
    let state = StateDirectory::open_existing(&project.config_root, repository, observer)?;
    let log = load_churn_log(project, state.as_ref().map(|state| &state.store))?;
    match base_commit {
        Some(base_commit) => find_partly_changed_pairs(project, log, thresholds, base_commit),
        None => Ok(Coupling {
            pairs: find_coupled_pairs(project, &log, thresholds, |_| true),
            unchanged_files: None,
        }),
    }
}

/// Returns the pairs of which the change since `base_commit` modifies exactly one file.
fn find_partly_changed_pairs(
    project: &Project,
    mut log: ChurnLog,
    thresholds: CouplingThresholds,
    base_commit: String,
) -> Result<Coupling> {
    let repository = &project.repository;
    // The change's own commits would lower the confidence of the pairs that they modify partly.
    drop_commits_since(project, &mut log, &base_commit)?;
    let mut changed_paths = repository.list_uncommitted_paths()?.changed;
    let index_changes = repository.diff_index(Some(&base_commit))?;
    changed_paths.extend(index_changes.into_iter().map(|change| change.path));
    let mut pairs = Vec::new();
    let mut unchanged_indices = Vec::new();
    for pair in find_coupled_pairs(project, &log, thresholds, |path| changed_paths.contains(path)) {
        let is_changed = pair.files.each_ref().map(|path| changed_paths.contains(path));
        let (changed_index, unchanged_index) = match is_changed {
            [true, false] => (0, 1),
            [false, true] => (1, 0),
            _ => continue,
        };
        if pair.file_confidences[changed_index] >= thresholds.min_confidence {
            pairs.push(pair);
            unchanged_indices.push(unchanged_index);
        }
    }
    Ok(Coupling { pairs, unchanged_files: Some((base_commit, unchanged_indices)) })
}
