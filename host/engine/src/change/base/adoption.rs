//! Finds the adoption commit: the one that added the ratchet file or, if the work tree has none, the
//! config. Every later commit was subject to the gate.
//!
//! A later edit of either file does not count, since a refused change could make that edit itself.

use crapgate_project::config::CONFIG_FILE_NAMES;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;

use crate::ratchet::history::list_revisions;
use crate::ratchet::list_ratchet_paths;

/// Follows first parents from `head`. Returns `None` if the file is not committed yet.
pub(super) fn find_adoption_commit(project: &Project, head: &str) -> Result<Option<String>> {
    find_oldest_adopted_commit(project, head, None)
}

/// Whether the first parent of `commit` already has the file. This reads no older commit.
pub(super) fn is_after_adoption(project: &Project, commit: &str) -> Result<bool> {
    let Some(parent) = project.repository.find_first_parent(commit) else { return Ok(false) };
    Ok(find_oldest_adopted_commit(project, &parent, Some(&parent))?.is_some())
}

/// Searches from `tip` to `stop_commit`, inclusive.
fn find_oldest_adopted_commit(
    project: &Project,
    tip: &str,
    stop_commit: Option<&str>,
) -> Result<Option<String>> {
    let ratchet_paths = list_ratchet_paths(Some(&project.config));
    if ratchet_paths.iter().any(|path| project.root.join(path).is_file()) {
        let (revisions, _) = list_revisions(project, tip, stop_commit)?;
        let first_revision = revisions.into_iter().find(|revision| revision.blob.is_some());
        return Ok(first_revision.map(|revision| revision.commit));
    }
    let mut oldest_commit = None;
    project.repository.walk_first_parents::<Error>(tip, |commit| {
        for name in CONFIG_FILE_NAMES {
            if commit.find_object_id(name)?.is_some() {
                oldest_commit = Some(commit.hash.clone());
                return Ok(stop_commit != Some(&commit.hash));
            }
        }
        Ok(false)
    })?;
    Ok(oldest_commit)
}
