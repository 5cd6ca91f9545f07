//! Queries on local and remote-tracking branches.

use crate::error::{Error, Result};
use crate::repository::Repository;

const LOCAL_REF_PREFIX: &str = "refs/heads/";
const REMOTE_REF_PREFIX: &str = "refs/remotes/";

/// A local or remote-tracking branch.
pub struct Branch {
    /// The name without a remote, such as `main`.
    pub name: String,
    /// The short name of the ref that points to `commit`, such as `origin/main`.
    pub ref_name: String,
    pub commit: String,
}

impl Repository {
    /// Returns `None` if HEAD is detached.
    pub fn get_current_branch(&self) -> Result<Option<String>> {
        let ref_name = self.repo.to_thread_local().head_name().map_err(Error::from_gix)?;
        Ok(ref_name.map(|name| name.shorten().to_string()))
    }

    /// Returns the branch that the primary remote's `HEAD` names, or else the first of `main`,
    /// `master` and `init.defaultBranch` that exists. A remote-tracking branch takes precedence over
    /// the local branch of the same name.
    pub fn find_default_branch(&self) -> Option<Branch> {
        if let Some(name) = self.find_remote_head_name()
            && let Some(branch) = self.find_remote_branch(&name)
        {
            return Some(branch);
        }
        let configured_name = self.get_config_value("init.defaultBranch");
        let mut names = ["main", "master"].into_iter().chain(configured_name.as_deref());
        names
            .find_map(|name| self.find_remote_branch(name).or_else(|| self.find_local_branch(name)))
    }

    pub fn find_local_branch(&self, name: &str) -> Option<Branch> {
        let commit = self.resolve_full_ref(&format!("{LOCAL_REF_PREFIX}{name}"))?;
        Some(Branch { name: name.into(), ref_name: name.into(), commit })
    }

    /// Returns the branch `name` on the remote that the local branch `name` tracks, or else on the
    /// primary remote. `HEAD` is not a branch name.
    pub fn find_remote_branch(&self, name: &str) -> Option<Branch> {
        if name == "HEAD" {
            return None;
        }
        let tracked_remote = self.get_config_value(&format!("branch.{name}.remote"));
        tracked_remote.into_iter().chain([self.get_primary_remote()]).find_map(|remote| {
            let ref_name = format!("{remote}/{name}");
            let commit = self.resolve_full_ref(&format!("{REMOTE_REF_PREFIX}{ref_name}"))?;
            Some(Branch { name: name.into(), ref_name, commit })
        })
    }

    /// Unlike [`Self::resolve_commit`], this accepts no revision syntax, such as `~1`.
    fn resolve_full_ref(&self, full_name: &str) -> Option<String> {
        let repo = self.repo.to_thread_local();
        let commit_id = repo.find_reference(full_name).ok()?.peel_to_commit().ok()?.id;
        Some(commit_id.to_string())
    }

    /// Returns the name of the only remote, or else `origin`.
    fn get_primary_remote(&self) -> String {
        let repo = self.repo.to_thread_local();
        let names = repo.remote_names();
        match names.first() {
            Some(name) if names.len() == 1 => name.to_string(),
            _ => "origin".into(),
        }
    }

    fn find_remote_head_name(&self) -> Option<String> {
        let prefix = format!("{REMOTE_REF_PREFIX}{}/", self.get_primary_remote());
        let repo = self.repo.to_thread_local();
        let remote_head = repo.find_reference(format!("{prefix}HEAD").as_str()).ok()?;
        let target = remote_head.target().try_name()?.as_bstr().to_string();
        target.strip_prefix(&prefix).map(String::from)
    }

    pub fn has_one_branch_and_no_remote(&self) -> bool {
        let repo = self.repo.to_thread_local();
        if !repo.remote_names().is_empty() {
            return false;
        }
        let Ok(references) = repo.references() else { return false };
        references.local_branches().is_ok_and(|branches| branches.count() == 1)
    }

    /// Returns the name of the first local branch that contains `commit`.
    pub fn find_branch_containing(&self, commit: &str) -> Option<String> {
        let repo = self.repo.to_thread_local();
        let references = repo.references().ok()?;
        for branch in references.local_branches().ok()?.flatten() {
            if let Some(tip) = branch.try_id()
                && self.is_ancestor(commit, &tip.to_string()).unwrap_or(false)
            {
                return Some(branch.name().shorten().to_string());
            }
        }
        None
    }
}
