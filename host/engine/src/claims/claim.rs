//! One claim, and the identity of its function. The field names are those of the claims file.

use std::path::PathBuf;

use crapgate_core::matching::FunctionIdentity;
use crapgate_core::names::build_handle;
use crapgate_core::score::ScoredFile;
use crapgate_project::project::Project;
use serde::{Deserialize, Serialize};

/// Times are RFC 3339 strings in UTC, so their lexical order is chronological.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub id: u64,
    pub owner: String,
    /// HEAD when the claim was created.
    pub commit: String,
    pub created_at: String,
    pub expires_at: String,
    pub(super) closed_at: Option<String>,
    pub handle: String,
    pub long_name: String,
    /// The function when it was claimed, which is how other worktrees still have it.
    pub first: FunctionId,
    /// The function in the last run of the worktree that created the claim.
    pub latest: FunctionId,
    /// The project root, relative to the repository root.
    pub(super) prefix: String,
    /// The project root in the worktree that created the claim.
    pub(super) root: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FunctionId {
    pub path: String,
    pub key: String,
    #[serde(rename = "body")]
    body_hash: Option<u64>,
}

impl Claim {
    /// Whether `name` is the handle, key, qualified name or unqualified name of the claimed function
    /// in `path`, ignoring whitespace.
    pub fn matches_name(&self, path: &str, name: &str) -> bool {
        let remove_whitespace = |text: &str| text.replace(char::is_whitespace, "");
        [&self.latest, &self.first].into_iter().filter(|id| id.path == path).any(|id| {
            let qualified_name = id.to_identity().qualified_name;
            let unqualified_name = qualified_name.rsplit('.').next().unwrap_or_default();
            [&self.handle, &id.key, qualified_name, unqualified_name]
                .map(remove_whitespace)
                .contains(&remove_whitespace(name))
        })
    }

    /// Returns when the claim was closed or expired, or `None` if it is open at `current_time`.
    pub(super) fn get_end_time(&self, current_time: &str) -> Option<&String> {
        match &self.closed_at {
            Some(closed_at) => Some(closed_at),
            None if self.expires_at.as_str() <= current_time => Some(&self.expires_at),
            None => None,
        }
    }

    /// Whether the claim was created in the worktree of `project`.
    pub(super) fn is_from(&self, project: &Project) -> bool {
        self.root == project.root
    }

    /// Points the claim at the function at `index` in `file`.
    pub(super) fn set_function(&mut self, file: &ScoredFile, index: usize) {
        self.latest = FunctionId::new(file, index);
        self.handle = build_handle(&file.analysis, index);
        self.long_name = file.analysis.functions[index].long_name();
    }
}

impl FunctionId {
    pub(super) fn new(file: &ScoredFile, index: usize) -> Self {
        let identity = file.get_function_identity(index);
        Self { path: file.path.clone(), key: identity.to_key(), body_hash: identity.body_hash }
    }

    pub(super) fn to_identity(&self) -> FunctionIdentity<'_> {
        FunctionIdentity::from_key(&self.path, &self.key, self.body_hash)
    }
}
