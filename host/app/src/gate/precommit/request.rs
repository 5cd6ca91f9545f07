//! What the pre-commit hook is asked to evaluate.

use crapgate_engine::change::base::find_merge_base;
use crapgate_git::{PathChange, Repository};
use crapgate_project::error::Result;

pub struct PrecommitRequest<'a> {
    /// Compare with the merge base of HEAD and this revision, rather than with HEAD.
    pub base: Option<&'a str>,
    pub is_dry_run: bool,
}

pub struct StagedChange {
    /// `None` before the first commit.
    pub base_commit: Option<String>,
    /// The entries of git's index that differ from `base_commit`.
    pub entries: Vec<PathChange>,
    /// Nothing is staged and no commit is in progress, as under `pre-commit run --all-files`, so every
    /// tracked file is to be evaluated.
    pub covers_all_files: bool,
}

impl StagedChange {
    pub fn read(repository: &Repository, request: &PrecommitRequest) -> Result<Self> {
        let base_commit = match request.base {
            Some(revision) => Some(find_merge_base(repository, revision)?),
            None => repository.resolve_commit("HEAD"),
        };
        let entries = repository.diff_index(base_commit.as_deref())?;
        // git sets GIT_INDEX_FILE for the hooks of a commit.
        let covers_all_files = entries.is_empty()
            && request.base.is_none()
            && std::env::var_os("GIT_INDEX_FILE").is_none();
        Ok(Self { base_commit, entries, covers_all_files })
    }
}
