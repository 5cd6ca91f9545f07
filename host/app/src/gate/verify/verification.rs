//! The result of `verify`.

use std::collections::BTreeSet;

use crapgate_core::baseline::PortableBaseline;
use crapgate_core::ratchet::Mark;
use crapgate_core::run::ToolVersions;
use crapgate_core::score::ScoredFile;
use crapgate_core::verdict::{FunctionFinding, Verdict};
use crapgate_engine::ratchet::RatchetEdit;
use crapgate_test_runners::test_selection::is_test_in_file;
use sha2::{Digest, Sha256};

pub struct Verification {
    pub verdict: Verdict,
    pub change: ChangeSummary,
    /// The ways in which the change's config is less strict than the base's.
    pub loosened: Vec<String>,
    /// `None` if the base has no ratchet file.
    pub base_ratchet_sha256: Option<String>,
    /// Every scored file, in order of path.
    pub files: Vec<ScoredFile>,
    /// Names that are not UTF-8, and that no scope would own.
    pub unreadable_names: Vec<String>,
    pub mode: VerificationMode,
}

/// What was evaluated, against which base, and with which versions.
pub struct ChangeSummary {
    pub base_commit: String,
    /// How the base was chosen, such as "the merge base with main".
    pub base_origin: String,
    /// The id and commit of the run that the base's test results come from.
    pub base_run: Option<(i64, String)>,
    pub changed_paths: BTreeSet<String>,
    /// Changed sources that no scope owns.
    pub changed_in_no_scope: Vec<String>,
    /// Overrides that the change adds to the ratchet file.
    pub new_overrides: Vec<Mark>,
    /// Marks that the change deletes, and that still limit their functions.
    pub deleted_marks: Vec<Mark>,
    /// This run, as a portable baseline.
    pub baseline: PortableBaseline,
    pub tool_versions: ToolVersions,
    pub analysis_version: u32,
}

pub enum VerificationMode {
    WorkTree(WorkTreeRun),
    Sandbox {
        /// The config, plugin and ratchet files that the change edits. The base's versions were used.
        not_obeyed: Vec<String>,
    },
}

/// What only a run on the work tree has: a sandbox stores nothing and sees only commits.
pub struct WorkTreeRun {
    /// `None` in a dry run.
    pub run_id: Option<i64>,
    /// The findings that `--override` accepted.
    pub overridden: Vec<FunctionFinding>,
    pub ratchet_edit: Option<RatchetEdit>,
    /// Of the ratchet file before `ratchet_edit`.
    pub ratchet_sha256: Option<String>,
    /// Paths that were modified or untracked when the command started.
    pub uncommitted_paths: BTreeSet<String>,
    /// Untracked sources that a scope would own.
    pub untracked_in_scope: Vec<String>,
    /// Whether the measured sources and tests are those of HEAD.
    pub has_measured_head: bool,
}

impl Verification {
    pub fn as_work_tree_run(&self) -> Option<&WorkTreeRun> {
        match &self.mode {
            VerificationMode::WorkTree(run) => Some(run),
            VerificationMode::Sandbox { .. } => None,
        }
    }

    /// The findings that `--override` accepted.
    pub fn get_overridden(&self) -> &[FunctionFinding] {
        self.as_work_tree_run().map_or(&[], |run| &run.overridden)
    }

    pub fn get_ratchet_edit(&self) -> Option<&RatchetEdit> {
        self.as_work_tree_run()?.ratchet_edit.as_ref()
    }

    /// The config, plugin and ratchet files whose edits a sandbox ignored.
    pub fn get_not_obeyed(&self) -> &[String] {
        match &self.mode {
            VerificationMode::WorkTree(_) => &[],
            VerificationMode::Sandbox { not_obeyed } => not_obeyed,
        }
    }

    pub fn is_uncommitted(&self, path: &str) -> bool {
        self.as_work_tree_run().is_some_and(|run| run.uncommitted_paths.contains(path))
    }

    fn list_uncommitted_paths(&self) -> impl Iterator<Item = &String> {
        self.as_work_tree_run().into_iter().flat_map(|run| &run.uncommitted_paths)
    }

    /// Whether the measured sources and tests are those of HEAD.
    pub fn has_measured_head(&self) -> bool {
        self.as_work_tree_run().is_none_or(|run| run.has_measured_head)
    }

    /// Whether the test `id` is in an uncommitted file.
    pub fn is_dirty_test(&self, id: &str) -> bool {
        self.list_uncommitted_paths().any(|path| is_test_in_file(id, path))
    }
}

pub(super) fn format_sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
