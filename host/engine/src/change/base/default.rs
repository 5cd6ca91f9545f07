//! Selects the base on the default branch. The parent module lists the rules.

use crapgate_core::run::RunKind;
use crapgate_git::Repository;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_store::Run;

use super::adoption::{find_adoption_commit, is_after_adoption};
use super::ancestry::{SHALLOW_CLONE_ADVICE, create_not_ancestor_error};
use super::selected::{Base, has_run_committed_tests};
use crate::storage::runs::{find_baseline_run, is_trusted};

/// Selects the newest baseline run that is an ancestor of HEAD, or else the older of the first such
/// `coverage` run and the adoption commit.
pub(super) fn select_default_branch_base(project: &Project, runs: &[Run]) -> Result<Base> {
    let repository = &project.repository;
    let head = repository.get_head_commit()?;
    let run_base = match find_baseline_run(runs, repository)? {
        Some(run) if is_known_pass(runs, run) => {
            return select_base_from_baseline_run(repository, runs, run);
        }
        Some(run) if run.is_baseline => Some(select_base_from_baseline_run(repository, runs, run)?),
        Some(run) => Some(select_base_from_coverage_run(repository, runs, run, &head)?),
        None => None,
    };
    let latest_commit = run_base.as_ref().map_or(&head, |base| &base.commit);
    if let Some(adoption_commit) = find_adoption_commit(project, &head)?
        && !repository.is_ancestor(latest_commit, &adoption_commit)?
    {
        return select_base_from_adoption(repository, runs, adoption_commit);
    }
    run_base.ok_or_else(|| create_no_base_run_error(repository, runs))
}

/// Whether `run` is a baseline that passed `verify`. The oldest carried run may stand for the first
/// `coverage` run instead, since the journal records that commit too.
fn is_known_pass(runs: &[Run], run: &Run) -> bool {
    let oldest_carried_run = runs.iter().find(|run| run.kind == RunKind::Carried);
    run.is_baseline && oldest_carried_run.is_none_or(|carried_run| carried_run.id != run.id)
}

/// Fails if `commit` is the oldest of a shallow clone, since the adoption commit may then be older.
fn select_base_from_adoption(
    repository: &Repository,
    runs: &[Run],
    commit: String,
) -> Result<Base> {
    if repository.is_shallow() && repository.find_first_parent(&commit).is_none() {
        return Err(Error::git(format!(
            "cannot select a base commit: no passing run is stored, and {SHALLOW_CLONE_ADVICE}; or pass --base REF"
        )));
    }
    let origin = "the commit that adopted crapgate, as no passing run is stored".into();
    Base::from_commit(repository, runs, commit, None, origin)
}

fn select_base_from_baseline_run(repository: &Repository, runs: &[Run], run: &Run) -> Result<Base> {
    let description = if is_trusted(run) {
        "the last to pass on a clean tree"
    } else {
        "carried over from a lost store"
    };
    let origin = format!("run {}, {description}", run.id);
    Base::from_commit(repository, runs, run.commit.clone(), Some(run), origin)
}

/// `run` is the oldest `coverage` run whose commit is an ancestor of `head`.
fn select_base_from_coverage_run(
    repository: &Repository,
    runs: &[Run],
    run: &Run,
    head: &str,
) -> Result<Base> {
    // If an amend or a rebase replaced the commit of the very first run, `run` is a later one and may
    // already contain unevaluated changes. The merge base with the first run's commit excludes them.
    if let Some(first_run) = find_first_coverage_run(runs)
        && first_run.id != run.id
        && repository.resolve_commit(&first_run.commit).is_some()
        && let Some(merge_base) = repository.find_merge_base(&first_run.commit, head)?
    {
        let name = format!("run {}", first_run.id);
        return Base::from_merge_base(repository, runs, merge_base, &name);
    }
    // A run of a modified work tree still selects the commit, but its failures are not forgiven.
    let results_run = has_run_committed_tests(run).then_some(run);
    let origin = format!("run {}, the first `coverage` run", run.id);
    let base = Base::from_commit(repository, runs, run.commit.clone(), results_run, origin)?;
    Ok(Base { run: Some(run.clone()), ..base })
}

fn find_first_coverage_run(runs: &[Run]) -> Option<&Run> {
    runs.iter().find(|run| run.kind == RunKind::Coverage)
}

fn create_no_base_run_error(repository: &Repository, runs: &[Run]) -> Error {
    match runs.iter().rfind(|run| run.is_baseline).or(find_first_coverage_run(runs)) {
        Some(run) => create_not_ancestor_error(repository, &run.commit),
        None => Error::state(
            "on the default branch the base is a stored run, and there is none; run `crapgate coverage` before the change, or pass --base REF",
        ),
    }
}

/// Whether a run that passes against `base` may become the default branch's baseline.
///
/// It may if `base` is the commit that the default branch would select, or an ancestor of it. With a
/// later `base`, the commits between the two would never be evaluated. If the default branch would
/// select no commit, it may too.
pub fn can_advance_baseline(project: &Project, runs: &[Run], base: &Base) -> Result<bool> {
    let repository = &project.repository;
    if let Some(run) = find_baseline_run(runs, repository)?
        && is_known_pass(runs, run)
    {
        return Ok(repository.is_ancestor(&base.commit, &run.commit)?);
    }
    // This is the usual case on a branch, and needs no walk to the adoption commit.
    if is_after_adoption(project, &base.commit)? {
        return Ok(false);
    }
    match select_default_branch_base(project, runs) {
        Ok(baseline) => Ok(repository.is_ancestor(&base.commit, &baseline.commit)?),
        Err(_) => Ok(true),
    }
}

/// Fails if the clone is shallow, `base` is HEAD, and its run is not a `verify` that passed.
///
/// In a fresh shallow clone, as CI makes, the first `coverage` run measures HEAD. With that run as the
/// base the change would be empty, and the gate would always pass.
pub fn require_history(repository: &Repository, base: &Base) -> Result<()> {
    let is_unverified = base.run.as_ref().is_some_and(|run| run.verdict_ok != Some(true));
    if is_unverified && repository.is_shallow() && base.commit == repository.get_head_commit()? {
        return Err(Error::git(format!(
            "cannot select a base commit: the only candidate is HEAD, since {SHALLOW_CLONE_ADVICE}, and pass --base REF"
        )));
    }
    Ok(())
}
