//! Finds the ref that a change is to be merged into, and the merge base with it.

use crapgate_git::Repository;
use crapgate_project::error::{Error, Result};
use crapgate_project::util::env::get_variable;

use super::ancestry::{
    SHALLOW_CLONE_ADVICE, list_work_tree_parents, require_commit, require_merge_base,
};

/// The environment variables that name the target branch of a pull request, in order of precedence.
const CI_BASE_VARIABLES: [&str; 7] = [
    "CRAPGATE_BASE_REF",
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
];

pub(super) struct Target {
    /// The ref that was used, such as `origin/main` for a stale `main`.
    pub ref_name: String,
    pub merge_base: String,
}

/// Returns the merge base of `ref_name` and the work tree. During a merge, that is the merge base
/// that the merge commit will have.
pub fn find_merge_base(repository: &Repository, ref_name: &str) -> Result<String> {
    Ok(resolve_target(repository, ref_name)?.merge_base)
}

/// Like [`find_merge_base`], for a caller that reads HEAD's commit: an uncommitted merge is ignored.
pub fn find_committed_merge_base(repository: &Repository, ref_name: &str) -> Result<String> {
    let parents = [repository.get_head_commit()?];
    Ok(resolve_target_for(repository, ref_name, &parents)?.merge_base)
}

/// Resolves a `ref_name` that the user gave.
pub(super) fn resolve_target(repository: &Repository, ref_name: &str) -> Result<Target> {
    resolve_target_for(repository, ref_name, &list_work_tree_parents(repository)?)
}

/// If `ref_name` is a local branch that lacks commits which `parents` share with its remote-tracking
/// branch, the remote-tracking branch is used. Those commits are not part of the change.
fn resolve_target_for(
    repository: &Repository,
    ref_name: &str,
    parents: &[String],
) -> Result<Target> {
    let tip = require_commit(repository, ref_name)?;
    let merge_base = require_merge_base(repository, &tip, ref_name, parents)?;
    if repository.find_local_branch(ref_name).is_some_and(|local| local.commit == tip)
        && let Some(remote) = repository.find_remote_branch(ref_name)
        && remote.commit != tip
        && let Ok(Some(remote_base)) = repository.find_merge_base_with_any(&remote.commit, parents)
        && !repository.is_ancestor(&remote_base, &merge_base)?
        && !is_detached_at(repository, &remote_base)?
    {
        return Ok(Target { ref_name: remote.ref_name, merge_base: remote_base });
    }
    Ok(Target { ref_name: ref_name.into(), merge_base })
}

/// Returns the target of a pull request, or else the default branch. Returns `None` if HEAD is on the
/// default branch, or if that branch is unknown.
pub(super) fn detect_target(repository: &Repository) -> Result<Option<Target>> {
    let parents = list_work_tree_parents(repository)?;
    for variable in CI_BASE_VARIABLES {
        if let Some(value) = get_variable(variable) {
            return resolve_ci_target(repository, variable, &value, &parents).map(Some);
        }
    }
    let Some(branch) = repository.find_default_branch() else { return Ok(None) };
    if repository.get_current_branch()?.as_ref() == Some(&branch.name) {
        return Ok(None);
    }
    let merge_base = require_merge_base(repository, &branch.commit, &branch.ref_name, &parents)?;
    // CI checks the default branch out as a detached HEAD, so a detached HEAD that the default branch
    // contains counts as being on that branch. A rebase onto it detaches HEAD too, but does not count.
    if is_detached_at(repository, &merge_base)? && !repository.is_operation_in_progress() {
        return Ok(None);
    }
    Ok(Some(Target { ref_name: branch.ref_name, merge_base }))
}

/// `value` is that of the environment variable `variable`. The remote-tracking branch takes
/// precedence, since a CI checkout has a stale local branch of that name or none.
fn resolve_ci_target(
    repository: &Repository,
    variable: &str,
    value: &str,
    parents: &[String],
) -> Result<Target> {
    let (ref_name, tip) =
        match repository.find_remote_branch(value.trim_start_matches("refs/heads/")) {
            Some(branch) => (branch.ref_name, branch.commit),
            None => (value.to_owned(), require_commit(repository, value)?),
        };
    let merge_base = require_merge_base(repository, &tip, &ref_name, parents)?;
    for parent in parents {
        if !repository.is_ancestor(parent, &merge_base)? {
            return Ok(Target { ref_name, merge_base });
        }
    }
    Err(Error::git(format!(
        "the pull request's base is HEAD, so no commit would be evaluated: {variable} names {ref_name}, which contains HEAD; check out the pull request's commit, or pass --base REF"
    )))
}

fn is_detached_at(repository: &Repository, commit: &str) -> Result<bool> {
    Ok(repository.get_current_branch()?.is_none() && repository.get_head_commit()? == commit)
}

/// When the default branch is unknown, HEAD counts as being on it only in a complete clone that has
/// one branch and no remote. Anywhere else HEAD may be on a feature branch, whose own stored runs
/// would then become its base.
pub(super) fn require_default_branch(repository: &Repository) -> Result<()> {
    if repository.find_default_branch().is_some() {
        return Ok(());
    }
    if repository.is_shallow() {
        return Err(Error::git(format!(
            "cannot select a base commit: there is no default branch, and {SHALLOW_CLONE_ADVICE}; or pass --base REF"
        )));
    }
    if !repository.has_one_branch_and_no_remote() {
        return Err(Error::git(
            "cannot select a base commit: the default branch is unknown; pass --base REF, or name that branch with `git remote set-head origin NAME` or `git config init.defaultBranch NAME`",
        ));
    }
    Ok(())
}
