//! Relates a candidate base commit to HEAD, and explains why it cannot be used.

use crapgate_git::Repository;
use crapgate_project::error::{Error, Result};

pub(super) const SHALLOW_CLONE_ADVICE: &str = "this clone is shallow; fetch the whole history (`git fetch --unshallow`, or fetch-depth: 0 in GitHub Actions)";

/// Returns the commit that `ref_name` resolves to.
pub(super) fn require_commit(repository: &Repository, ref_name: &str) -> Result<String> {
    repository.resolve_commit(ref_name).ok_or_else(|| {
        let advice = if repository.is_shallow() {
            SHALLOW_CLONE_ADVICE
        } else {
            "check its spelling, or fetch it"
        };
        Error::git(format!("`{ref_name}` names no commit here; {advice}"))
    })
}

/// Returns the parents that a commit of the work tree would have: HEAD, and the other sides of an
/// uncommitted merge.
pub(super) fn list_work_tree_parents(repository: &Repository) -> Result<Vec<String>> {
    let mut parents = vec![repository.get_head_commit()?];
    parents.extend(repository.list_merge_heads());
    Ok(parents)
}

/// Returns the merge base of the commit `tip` and a commit that has `parents`. `ref_name` identifies
/// `tip` in an error.
pub(super) fn require_merge_base(
    repository: &Repository,
    tip: &str,
    ref_name: &str,
    parents: &[String],
) -> Result<String> {
    match repository.find_merge_base_with_any(tip, parents) {
        Ok(Some(merge_base)) => Ok(merge_base),
        _ if repository.is_shallow() => Err(Error::git(format!(
            "cannot find the merge base with {ref_name}: {SHALLOW_CLONE_ADVICE}"
        ))),
        Ok(None) => {
            Err(Error::git(format!("HEAD shares no history with {ref_name}; pass another --base")))
        }
        Err(error) => Err(error.into()),
    }
}

/// Fails unless `commit` is HEAD or an ancestor of it. A diff against any other commit would include
/// the reverse of changes that HEAD never had.
pub(super) fn require_ancestor_of_head(repository: &Repository, commit: &str) -> Result<()> {
    if repository.is_ancestor(commit, &repository.get_head_commit()?)? {
        Ok(())
    } else {
        Err(create_not_ancestor_error(repository, commit))
    }
}

pub(super) fn create_not_ancestor_error(repository: &Repository, commit: &str) -> Error {
    let reason = match repository.find_branch_containing(commit) {
        Some(branch) => format!("it is on another branch, {branch}"),
        None if repository.is_shallow() => SHALLOW_CLONE_ADVICE.into(),
        None if repository.resolve_commit(commit).is_none() => {
            "this clone lacks it; fetch it".into()
        }
        None => "history was rewritten".into(),
    };
    Error::git(format!(
        "the baseline's commit {commit:.11} is not an ancestor of HEAD: {reason}; or pass --base REF"
    ))
}
