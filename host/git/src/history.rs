//! Queries on commits. A commit passed or returned as a string is its full hash.

use gix::ObjectId;

use crate::error::{Error, Result};
use crate::repository::{Repository, get_tree_id, parse_object_id};

const OBJECT_CACHE_BYTES: usize = 4 << 20;

/// A commit that [`Repository::walk_first_parents`] visits.
pub struct Commit<'a> {
    pub hash: String,
    /// The author date, in seconds since the Unix epoch.
    pub author_seconds: i64,
    repository: &'a Repository,
    repo: &'a gix::Repository,
    tree_id: ObjectId,
}

impl Commit<'_> {
    /// Returns the id of the blob or tree at `path` in this commit.
    pub fn find_object_id(&self, path: &str) -> Result<Option<ObjectId>> {
        self.repository.find_in_tree(self.repo, self.tree_id, path)
    }
}

impl Repository {
    /// Returns the commit that `revision` names, in any syntax that `git rev-parse` accepts.
    pub fn resolve_commit(&self, revision: &str) -> Option<String> {
        let repo = self.repo.to_thread_local();
        let commit = repo.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?;
        Some(commit.id.to_string())
    }

    /// Returns `None` for a root commit, or if this clone lacks the parent.
    pub fn find_first_parent(&self, commit: &str) -> Option<String> {
        self.resolve_commit(&format!("{commit}^"))
    }

    /// Returns the commits that an uncommitted merge is merging into HEAD.
    pub fn list_merge_heads(&self) -> Vec<String> {
        let text = std::fs::read_to_string(self.git_directory().join("MERGE_HEAD"));
        text.unwrap_or_default().lines().filter_map(|hash| self.resolve_commit(hash)).collect()
    }

    pub fn is_shallow(&self) -> bool {
        self.repo.to_thread_local().is_shallow().unwrap_or(false)
    }

    /// Returns `None` if the two commits have no common ancestor.
    pub fn find_merge_base(&self, left: &str, right: &str) -> Result<Option<String>> {
        let repo = self.repo.to_thread_local();
        let merge_base = repo
            .merge_base(parse_object_id(left)?, parse_object_id(right)?)
            .map_err(Error::from_gix)?;
        Ok(merge_base.map(|id| id.to_string()))
    }

    /// Returns the merge base of `tip` and a hypothetical commit that has `parents`.
    pub fn find_merge_base_with_any(
        &self,
        tip: &str,
        parents: &[String],
    ) -> Result<Option<String>> {
        let parent_ids: Vec<ObjectId> =
            parents.iter().map(|parent| parse_object_id(parent)).collect::<Result<_>>()?;
        let repo = self.repo.to_thread_local();
        let merge_bases =
            repo.merge_bases_many(parse_object_id(tip)?, &parent_ids).map_err(Error::from_gix)?;
        Ok(merge_bases.first().map(|id| id.to_string()))
    }

    /// Whether `commit` is `tip` or an ancestor of it. Returns false if `commit` is not a valid
    /// hash, or is missing from this clone.
    pub fn is_ancestor(&self, commit: &str, tip: &str) -> Result<bool> {
        if commit == tip {
            return Ok(true);
        }
        let Ok(commit_id) = parse_object_id(commit) else { return Ok(false) };
        let repo = self.repo.to_thread_local();
        if commit_id.kind() != repo.object_hash()
            || !repo.has_object(commit_id).map_err(Error::from_gix)?
        {
            return Ok(false);
        }
        repo.is_ancestor(commit_id, parse_object_id(tip)?).map_err(Error::from_gix)
    }

    /// Returns the commits in `base..HEAD`.
    pub fn list_commits_since(&self, base: &str) -> Result<Vec<ObjectId>> {
        let repo = self.repo.to_thread_local();
        let commits = repo
            .rev_walk([self.get_head_id()?])
            .with_hidden([parse_object_id(base)?])
            .all()
            .map_err(Error::from_gix)?;
        commits.map(|commit| Ok(commit.map_err(Error::from_gix)?.id)).collect()
    }

    /// Returns the id of the blob or tree at `path` in `commit`. A tree's id changes whenever a
    /// file below it does.
    pub fn find_object_id(&self, commit: &str, path: &str) -> Result<Option<ObjectId>> {
        let repo = self.repo.to_thread_local();
        self.find_in_tree(&repo, get_tree_id(&repo, commit)?, path)
    }

    /// Returns the stored content of `path` in `commit`, or `None` if the path does not exist there.
    pub fn read_committed_file(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        self.find_object_id(commit, path)?.map(|id| self.read_blob(id)).transpose()
    }

    /// Calls `visit` on `tip` and then on each first parent, until `visit` returns false or the
    /// clone has no older commit.
    pub fn walk_first_parents<E: From<Error>>(
        &self,
        tip: &str,
        mut visit: impl FnMut(&Commit) -> std::result::Result<bool, E>,
    ) -> std::result::Result<(), E> {
        let mut repo = self.repo.to_thread_local();
        repo.object_cache_size_if_unset(OBJECT_CACHE_BYTES);
        let walk = repo.rev_walk([parse_object_id(tip)?]).first_parent_only();
        for info in walk.all().map_err(Error::from_gix)? {
            let object = info.map_err(Error::from_gix)?.object().map_err(Error::from_gix)?;
            let commit = Commit {
                hash: object.id.to_string(),
                author_seconds: object.author().map_err(Error::from_gix)?.seconds(),
                repository: self,
                repo: &repo,
                tree_id: object.tree_id().map_err(Error::from_gix)?.detach(),
            };
            if !visit(&commit)? {
                break;
            }
        }
        Ok(())
    }
}
