//! Resolves the user's specification of the base.

use std::path::Path;

use crapgate_core::baseline::PortableBaseline;
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_store::Run;

use super::ancestry::require_ancestor_of_head;
use super::baseline_file::{read_base_results, read_baseline_file};
use super::default::select_default_branch_base;
use super::selected::Base;
use super::target::{Target, detect_target, require_default_branch, resolve_target};
use crate::storage::runs::require_trusted_run;

/// How the user named the base.
#[derive(Clone, Copy)]
pub enum BaseSpec<'a> {
    /// The user named none, so it depends on the CI variables, the branch and the stored runs.
    Default,
    /// The commit of the stored run with this id.
    Run(i64),
    /// The merge base of HEAD and this ref.
    Ref(&'a str),
    /// The test results in the file at `path`, which `verify --emit-baseline` wrote. Its commit is the
    /// base only if neither `base_ref`, a CI variable nor the current branch gives one.
    File { path: &'a Path, base_ref: Option<&'a str> },
}

/// `runs` are all stored runs, oldest first.
pub fn select_base(
    project: &Project,
    runs: &[Run],
    spec: BaseSpec,
    observer: &dyn Observer,
) -> Result<Base> {
    let repository = &project.repository;
    match spec {
        BaseSpec::Default => select_default_base(project, runs),
        BaseSpec::Run(id) => {
            let run = require_trusted_run(runs, Some(id), repository)?;
            require_ancestor_of_head(repository, &run.commit)?;
            Base::from_commit(repository, runs, run.commit.clone(), Some(run), format!("run {id}"))
        }
        BaseSpec::Ref(ref_name) => {
            select_target_base(repository, runs, resolve_target(repository, ref_name)?)
        }
        BaseSpec::File { path, base_ref } => {
            select_base_with_file(project, runs, path, base_ref, observer)
        }
    }
}

fn select_default_base(project: &Project, runs: &[Run]) -> Result<Base> {
    if let Some(target) = detect_target(&project.repository)? {
        return select_target_base(&project.repository, runs, target);
    }
    require_default_branch(&project.repository)?;
    select_default_branch_base(project, runs)
}

fn select_target_base(repository: &Repository, runs: &[Run], target: Target) -> Result<Base> {
    Base::from_merge_base(repository, runs, target.merge_base, &target.ref_name)
}

fn select_base_with_file(
    project: &Project,
    runs: &[Run],
    path: &Path,
    base_ref: Option<&str>,
    observer: &dyn Observer,
) -> Result<Base> {
    let repository = &project.repository;
    let target = match base_ref {
        Some(ref_name) => Some(resolve_target(repository, ref_name)?),
        None => detect_target(repository)?,
    };
    let Some(target) = target else {
        let PortableBaseline { commit, results } = read_baseline_file(project, path)?;
        require_ancestor_of_head(repository, &commit)?;
        return Ok(Base { commit, run: None, results, origin: path.display().to_string() });
    };
    let mut base = select_target_base(repository, runs, target)?;
    base.results.extend(read_base_results(project, path, &base.commit, observer)?);
    Ok(base)
}
