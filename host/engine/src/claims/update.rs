//! Updates the current worktree's claims from the result of a run.

use crapgate_core::score::ScoredFile;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

use super::claim::Claim;
use super::claim_store::ClaimStore;

/// Which claims a run closes.
#[derive(Clone, Copy, PartialEq)]
pub enum ClosePolicy {
    /// Those whose function no longer exists.
    RemovedOnly,
    /// Also those whose function is within its ceiling, or whose commit is not an ancestor of HEAD.
    RemovedOrFinished,
}

/// The state of a claimed function in a run.
enum FunctionState {
    Removed,
    WithinCeiling,
    /// It exceeds its ceiling, or its file does not parse.
    Unfinished,
}

/// Points each of this worktree's open claims at its function in `files`, and closes those that
/// `policy` selects. An error is only a warning.
pub fn update_claims_after_run(
    project: &Project,
    files: &[ScoredFile],
    policy: ClosePolicy,
    observer: &dyn Observer,
) {
    if let Err(error) = update_claims(project, files, policy) {
        observer.warn(&error.message);
    }
}

fn update_claims(project: &Project, files: &[ScoredFile], policy: ClosePolicy) -> Result<()> {
    // Most runs have no claim to update, and must not lock or create the file.
    if !ClaimStore::read(project)?.list_open_claims(project).any(|claim| claim.is_from(project)) {
        return Ok(());
    }
    let closes_finished = policy == ClosePolicy::RemovedOrFinished;
    ClaimStore::edit(project, |store| {
        let head = project.repository.get_head_commit()?;
        let mut closed_ids = Vec::new();
        for (index, location) in store.locate_claims(project, files) {
            let claim = &mut store.claims[index];
            if !claim.is_from(project) {
                continue;
            }
            let should_close = match relocate_claim(claim, files, location) {
                FunctionState::Removed => true,
                FunctionState::WithinCeiling => closes_finished,
                FunctionState::Unfinished => {
                    !project.repository.is_ancestor(&claim.commit, &head)? && closes_finished
                }
            };
            if should_close {
                closed_ids.push(claim.id);
            }
        }
        store.close_claims(&closed_ids);
        Ok(())
    })
}

/// `location` is the file index and function index of the claimed function, if `files` has it.
fn relocate_claim(
    claim: &mut Claim,
    files: &[ScoredFile],
    location: Option<(usize, usize)>,
) -> FunctionState {
    let Some((file_index, function_index)) = location else {
        // A file that is being edited may temporarily fail to parse.
        let has_parse_error = files
            .iter()
            .any(|file| file.path == claim.latest.path && !file.analysis.lost_spans.is_empty());
        return if has_parse_error { FunctionState::Unfinished } else { FunctionState::Removed };
    };
    let file = &files[file_index];
    claim.set_function(file, function_index);
    if file.score_function(function_index).is_over_ceiling() {
        FunctionState::Unfinished
    } else {
        FunctionState::WithinCeiling
    }
}
