//! The outputs of `runs` and `overrides`.

use crapgate_app::measure::runs::{PruneSummary, RunList};
use crapgate_core::run::TreeStatus;
use crapgate_store::{GrantedOverride, Run};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;
use super::enums::RunKindJson;
use crate::derived::list_lane_names;

#[derive(Serialize, JsonSchema)]
pub struct RunListOutput<'a> {
    /// The stored runs, oldest first.
    runs: Vec<StoredRunJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct StoredRunJson<'a> {
    /// The run's id.
    id: i64,
    /// What created it.
    kind: RunKindJson,
    /// Whether it passed. Null if it has no verdict.
    verdict_ok: Option<bool>,
    /// The number of its findings.
    findings: u32,
    /// Whether `verify` compares with this run on the default branch.
    baseline: bool,
    /// The commit at HEAD when it ran.
    commit: &'a str,
    /// When it was stored, in UTC.
    created_at: &'a str,
    /// How the work tree differed from that commit.
    tree: TreeStatusJson,
    /// The names of the lanes that it measured.
    lanes: Vec<String>,
}

impl<'a> From<&'a RunList> for RunListOutput<'a> {
    fn from(listing: &'a RunList) -> Self {
        let runs = listing.runs.iter().map(|run| StoredRunJson {
            id: run.id,
            kind: run.into(),
            verdict_ok: run.verdict_ok,
            findings: run.finding_count,
            baseline: listing.baseline == Some(run.id),
            commit: &run.commit,
            created_at: &run.created_at,
            tree: run.into(),
            lanes: list_lane_names(run),
        });
        Self { runs: runs.collect() }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum TreeStatusJson {
    /// Nothing differed.
    Clean,
    /// Only the ratchet file differed.
    Marks,
    /// The config, `.gitignore` or `.gitattributes` differed.
    Setup,
    /// There were untracked files, but none in a language that could contain a test.
    Stray,
    /// There were other untracked files.
    Untracked,
    /// Other tracked files differed.
    Changed,
    /// An `inventory` run does not compare the work tree with its commit.
    Unknown,
}

impl From<&Run> for TreeStatusJson {
    fn from(run: &Run) -> Self {
        match run.tree_status {
            TreeStatus::Clean => Self::Clean,
            TreeStatus::Marks => Self::Marks,
            TreeStatus::Setup => Self::Setup,
            TreeStatus::Stray => Self::Stray,
            TreeStatus::Untracked => Self::Untracked,
            TreeStatus::Changed => Self::Changed,
            TreeStatus::Unknown => Self::Unknown,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RunPruneOutput {
    /// The number of runs that were removed.
    pruned_runs: usize,
    /// The number of runs that remain.
    kept_runs: usize,
    /// How much smaller the database is.
    freed_bytes: u64,
}

impl From<&PruneSummary> for RunPruneOutput {
    fn from(pruned: &PruneSummary) -> Self {
        Self {
            pruned_runs: pruned.pruned_runs,
            kept_runs: pruned.kept_runs,
            freed_bytes: pruned.freed_bytes,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct OverridesOutput<'a> {
    /// The overrides that were granted.
    overrides: Vec<OverrideRecordJson<'a>>,
}

impl<'a> OverridesOutput<'a> {
    pub fn new(overrides: &'a [GrantedOverride]) -> Self {
        Self { overrides: convert_all(overrides) }
    }
}

#[derive(Serialize, JsonSchema)]
struct OverrideRecordJson<'a> {
    /// The run that granted the override. Null if that was in another clone.
    run_id: Option<i64>,
    /// The commit of that run.
    commit: Option<&'a str>,
    /// When it was granted.
    created_at: &'a str,
    /// The function's file.
    path: &'a str,
    /// The function's name in the ratchet file.
    function: &'a str,
    /// The score that it allows.
    crap: f64,
    /// The reason that was given.
    reason: &'a str,
    /// Who granted it.
    author: &'a str,
    /// The last day on which it applies.
    until: &'a str,
}

impl<'a> From<&'a GrantedOverride> for OverrideRecordJson<'a> {
    fn from(record: &'a GrantedOverride) -> Self {
        Self {
            run_id: record.run_id,
            commit: record.commit.as_deref(),
            created_at: &record.created_at,
            path: &record.path,
            function: &record.function,
            crap: record.crap,
            reason: &record.reason,
            author: &record.author,
            until: &record.until,
        }
    }
}
