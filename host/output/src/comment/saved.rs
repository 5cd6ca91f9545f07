//! The parts of the JSON of `verify`, `coverage` and `worklist` that a comment uses.
//!
//! These types are separate from those in `json`, because they must also read what other versions
//! wrote. A field is required wherever its absence could be mistaken for a pass.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::score::CoverageFlag;
use serde::Deserialize;

use crate::json::comment::CommentOutcomeJson;

/// The inputs of a comment. A file that is unusable is not an error, since the comment reports it.
pub struct SavedResults {
    pub verdict: Saved<Verdict>,
    pub coverage: Option<Saved<Score>>,
    pub worklist: Option<Saved<Worklist>>,
}

impl SavedResults {
    pub fn outcome(&self) -> CommentOutcomeJson {
        match &self.verdict {
            Err(_) => CommentOutcomeJson::NoVerdict,
            Ok(verdict) if !verdict.ok => CommentOutcomeJson::Failed,
            Ok(verdict) if verdict.evaluated_count == 0 => CommentOutcomeJson::NothingEvaluated,
            Ok(_) => CommentOutcomeJson::Passed,
        }
    }

    /// Returns the project's totals from `coverage`, or else those in `verdict`.
    pub(super) fn find_score(&self) -> Option<&Score> {
        match &self.coverage {
            Some(Ok(score)) => Some(score),
            _ => self.verdict.as_ref().ok()?.score.as_ref(),
        }
    }
}

pub type Saved<T> = Result<T, MissingResult>;

#[derive(Debug)]
pub enum MissingResult {
    /// The command printed an error object.
    CommandFailed(CommandError),
    /// Why the file contains neither a result nor an error object.
    InvalidFile(String),
}

#[derive(Debug, Deserialize)]
pub struct CommandError {
    pub exit: u8,
    pub message: String,
}

#[derive(Deserialize)]
pub struct Verdict {
    pub ok: bool,
    pub breach: Option<SavedFailureKind>,
    pub run_id: Option<i64>,
    pub commit: String,
    pub base_commit: String,
    pub changed_paths: BTreeSet<String>,
    #[serde(rename = "judged")]
    pub evaluated_count: usize,
    pub marked: usize,
    pub score: Option<Score>,
    pub gate_violations: Vec<Finding>,
    pub unread_files: Vec<UnreadFile>,
    #[serde(default)]
    pub new_duplicates: Vec<Duplicate>,
    #[serde(default)]
    pub dead_functions: Vec<Location>,
    pub ratchet_regressions: Vec<Finding>,
    #[serde(rename = "unearned_marks")]
    pub unauthorized_marks: Vec<Finding>,
    pub new_failures: Vec<String>,
    pub red_lanes: Vec<FailedLane>,
    pub diff_uncovered: Vec<UncoveredLine>,
    pub diff_uncovered_count: usize,
    pub diff_uncovered_max: Option<usize>,
    pub overridden: Vec<Finding>,
    pub new_overrides: Vec<Mark>,
    pub deleted_marks: Vec<Mark>,
    pub config_loosened: Vec<String>,
    pub not_obeyed: Vec<String>,
    pub untracked_in_scope: Vec<String>,
    pub changed_in_no_scope: Vec<String>,
    pub unreadable_names: Vec<String>,
    pub forgiven_failures: Vec<String>,
    pub retried_passes: Vec<String>,
    pub lanes_without_results: Vec<String>,
    pub lanes_without_baseline_results: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SavedFailureKind {
    Gate,
    Ratchet,
    Tests,
    DiffCoverage,
    /// A rule that a newer version added.
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
pub struct Location {
    pub path: String,
    #[serde(alias = "function")]
    pub long_name: String,
    pub start: u32,
}

#[derive(Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub location: Location,
    pub ccn: u32,
    pub cov: f64,
    flag: Option<String>,
    pub crap: f64,
    pub ceiling: u32,
    pub mark: Option<f64>,
    pub remedy: String,
    pub action: String,
}

impl Finding {
    /// An absent or unknown flag is read as `Measured`, so that `cov` is shown.
    pub(super) fn flag(&self) -> CoverageFlag {
        let name = self.flag.as_deref();
        CoverageFlag::ALL
            .into_iter()
            .find(|flag| name == Some(flag.as_str()))
            .unwrap_or(CoverageFlag::Measured)
    }
}

#[derive(Deserialize)]
pub struct UnreadFile {
    pub path: String,
    pub reason: String,
}

#[derive(Deserialize)]
pub struct Duplicate {
    pub similarity: f64,
    pub functions: Vec<Location>,
}

#[derive(Deserialize)]
pub struct FailedLane {
    pub lane: String,
    pub exit_code: i64,
}

#[derive(Deserialize)]
pub struct UncoveredLine {
    pub path: String,
    pub line: u32,
}

#[derive(Deserialize)]
pub struct Mark {
    pub path: String,
    pub long_name: String,
    #[serde(rename = "override")]
    pub mark_override: Option<Override>,
}

#[derive(Deserialize)]
pub struct Override {
    pub reason: String,
    pub author: String,
    pub until: String,
}

/// The output of `coverage`, or the `score` field of `verify`.
#[derive(Deserialize)]
pub struct Score {
    pub functions: usize,
    pub files: usize,
    pub over_target: usize,
    pub crap_load: f64,
    pub grade: Option<String>,
    pub ceilings: BTreeMap<String, u32>,
    #[serde(default)]
    pub empty_scopes: BTreeMap<String, usize>,
    #[serde(default)]
    pub lane_failures: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Worklist {
    pub commit: String,
    pub active: Vec<WorklistEntry>,
    pub active_total: usize,
}

#[derive(Deserialize)]
pub struct WorklistEntry {
    #[serde(flatten)]
    pub location: Location,
    pub ccn: u32,
    pub crap: Option<f64>,
    pub risk: f64,
    pub remedy: Option<String>,
    pub ratchet_mark: Option<f64>,
}
