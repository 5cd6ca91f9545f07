//! Loads the churn log, and answers queries that need both the log and the repository.

use std::cell::LazyCell;

use crapgate_git::is_tracked;
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_store::Store;
use rustc_hash::FxHashSet;

use super::window::CommitWindow;
use crate::churn::{ChurnLog, CoupledPair, CouplingThresholds};

const CACHE_KEY: &str = "history/1";

/// Returns the commits of the last `churn_window_months` up to HEAD, with each file under its current
/// path. They are cached in `store`, so that a later call reads only new commits.
pub fn load_churn_log(project: &Project, store: Option<&Store>) -> Result<ChurnLog> {
    let head = project.repository.get_head_commit()?;
    let months = project.config.settings.churn_window_months.get();
    // A later fetch can add history to a shallow clone without changing HEAD.
    let store = store.filter(|_| !project.repository.is_shallow());
    let mut window = match store {
        Some(store) => store.get_cache_entry(CACHE_KEY)?.unwrap_or_default(),
        None => CommitWindow::default(),
    };
    if !window.is_current(&head, months) {
        window.update_to_head(project, head, months)?;
        if let Some(store) = store {
            store.put_cache_entries([(CACHE_KEY, &window)]);
        }
    }
    let tracked = LazyCell::new(|| project.repository.list_tracked_paths().unwrap_or_default());
    Ok(window.into_churn_log(|path| is_tracked(&tracked, path)))
}

/// Removes from `log` the commits that are reachable from HEAD and not from `base`.
pub fn drop_commits_since(project: &Project, log: &mut ChurnLog, base: &str) -> Result<()> {
    let new_commits = project.repository.list_commits_since(base)?;
    let new_ids: FxHashSet<&[u8]> = new_commits.iter().map(|id| id.as_bytes()).collect();
    log.commits.retain(|commit| !new_ids.contains(&commit.id[..]));
    Ok(())
}

/// Returns the pairs of tracked files that reach `thresholds`, and in which `is_selected` returns true
/// for at least one path.
pub fn find_coupled_pairs(
    project: &Project,
    log: &ChurnLog,
    thresholds: CouplingThresholds,
    is_selected: impl Fn(&str) -> bool,
) -> Vec<CoupledPair> {
    let tracked = LazyCell::new(|| project.repository.list_tracked_paths().unwrap_or_default());
    log.find_coupled_pairs(thresholds, |path| is_tracked(&tracked, path), is_selected)
}
