//! The outputs of `hook-precommit` and `hook install`.

use std::borrow::Cow;

use crapgate_app::gate::precommit::PrecommitCheck;
use crapgate_project::error::Result;
use crapgate_project::root::ConfigRoot;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;
use super::finding::{FindingJson, GatePreviewJson};
use super::ratchet::{RatchetStepJson, list_steps};

#[derive(Serialize, JsonSchema)]
pub struct PrecommitOutput<'a> {
    /// Whether every project passed.
    ok: bool,
    /// The result for each project that was checked.
    roots: Vec<PrecommitRootJson<'a>>,
}

impl<'a> PrecommitOutput<'a> {
    pub fn new(results: &'a [(ConfigRoot, Result<PrecommitCheck>)]) -> Self {
        let ok = results
            .iter()
            .all(|(_, result)| result.as_ref().is_ok_and(|check| check.preview.is_passing()));
        Self { ok, roots: convert_all(results) }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum PrecommitRootJson<'a> {
    Checked(CheckedRootJson<'a>),
    Failed(FailedRootJson<'a>),
}

#[derive(Serialize, JsonSchema)]
struct CheckedRootJson<'a> {
    /// The project's root directory.
    root: Cow<'a, str>,
    /// The commit that the index was compared with. Null before the first commit, or if nothing is
    /// staged.
    base_commit: Option<&'a str>,
    #[serde(flatten)]
    preview: GatePreviewJson<'a>,
    /// The findings that `CRAPGATE_OVERRIDE_REASON` accepted.
    overridden: Vec<FindingJson<'a>>,
    /// The resulting edits of the ratchet file.
    ratchet_steps: Vec<RatchetStepJson<'a>>,
}

/// A project, among several, whose check ended with an error.
#[derive(Serialize, JsonSchema)]
struct FailedRootJson<'a> {
    /// The project's root directory.
    root: Cow<'a, str>,
    /// False.
    ok: bool,
    /// The error message.
    error: String,
}

impl<'a> From<&'a (ConfigRoot, Result<PrecommitCheck>)> for PrecommitRootJson<'a> {
    fn from((root, result): &'a (ConfigRoot, Result<PrecommitCheck>)) -> Self {
        let root = root.directory.to_string_lossy();
        match result {
            Ok(check) => Self::Checked(CheckedRootJson {
                root,
                base_commit: check.base_commit.as_deref(),
                preview: GatePreviewJson::from(&check.preview),
                overridden: convert_all(&check.overridden),
                ratchet_steps: list_steps(check.ratchet_edit.as_ref()),
            }),
            Err(error) => {
                Self::Failed(FailedRootJson { root, ok: false, error: error.to_full_text() })
            }
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct HookInstallOutput<'a> {
    /// Whether `--dry-run` prevented the changes.
    pub dry_run: bool,
    /// The changes, as sentences. Empty if everything is installed.
    pub steps: &'a [String],
}
