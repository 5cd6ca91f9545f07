//! The objects about files and runs that several outputs contain.

use crapgate_analytics::query::run_view::RunView;
use crapgate_core::review::UnmeasuredFile;
use crapgate_core::score::{ScoreTotals, ScoredFile};
use crapgate_project::error::OrUnavailable;
use schemars::JsonSchema;
use serde::Serialize;

use super::enums::GradeJson;
use crate::next_step::REFRESH_COMMAND;

/// Converts each of `items` to its JSON struct.
pub fn convert_all<T, U: From<T>>(items: impl IntoIterator<Item = T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

/// Returns the reason that `value` could not be measured, for its `_note` field.
pub fn get_note<T>(value: &OrUnavailable<T>) -> Option<&str> {
    value.as_ref().err().map(String::as_str)
}

pub(super) fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Serialize, JsonSchema)]
pub struct ScoreTotalsJson {
    /// The number of functions.
    pub(super) functions: usize,
    /// The number of functions over their ceiling.
    over_target: usize,
    /// The sum of the scores.
    crap_load: f64,
    /// Null if no function was scored.
    grade: Option<GradeJson>,
}

impl From<&ScoreTotals> for ScoreTotalsJson {
    fn from(totals: &ScoreTotals) -> Self {
        Self {
            functions: totals.function_count,
            over_target: totals.over_ceiling_count,
            crap_load: totals.compute_crap_load(),
            grade: GradeJson::from_totals(totals),
        }
    }
}

/// A file that could not be analyzed completely.
#[derive(Serialize, JsonSchema)]
pub struct UnreadFileJson<'a> {
    /// The file's path.
    pub(super) path: &'a str,
    /// Why it could not be analyzed.
    pub(super) reason: &'a str,
}

impl<'a> From<&'a (String, String)> for UnreadFileJson<'a> {
    fn from((path, reason): &'a (String, String)) -> Self {
        Self { path, reason }
    }
}

impl<'a> From<&'a UnmeasuredFile> for UnreadFileJson<'a> {
    fn from(file: &'a UnmeasuredFile) -> Self {
        Self { path: &file.path, reason: &file.reason }
    }
}

/// Lists each of `files` that has a parse error, with its first error.
pub(super) fn list_unread_files(files: &[ScoredFile]) -> Vec<UnreadFileJson<'_>> {
    files
        .iter()
        .filter_map(|file| {
            Some(UnreadFileJson {
                path: &file.path,
                reason: &file.analysis.lost_spans.first()?.reason,
            })
        })
        .collect()
}

// The stored run that a command read, and how current it is.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunFreshnessJson<'a> {
    /// The id of the stored run that was read.
    run_id: i64,
    /// The commit of that run.
    commit: &'a str,
    /// Whether HEAD has moved since that run.
    stale: bool,
    /// The number of scored files that have changed on disk since that run.
    scored_changes: usize,
    /// Whether the clone is shallow, so that churn omits older commits.
    shallow: bool,
}

impl<'a> From<&'a RunView<'_>> for RunFreshnessJson<'a> {
    fn from(run_view: &'a RunView<'_>) -> Self {
        Self {
            run_id: run_view.run.id,
            commit: &run_view.run.commit,
            stale: run_view.freshness.is_stale,
            scored_changes: run_view.freshness.changed_file_count,
            shallow: run_view.freshness.is_shallow,
        }
    }
}

// The first fields of an output that is based on a stored run.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunHeaderJson<'a> {
    #[serde(flatten)]
    freshness: RunFreshnessJson<'a>,
    /// Shell commands for the next step.
    commands: RunCommandsJson,
}

#[derive(Serialize, JsonSchema)]
struct RunCommandsJson {
    /// Measures again, and stores a new run.
    refresh: &'static str,
}

impl<'a> From<&'a RunView<'_>> for RunHeaderJson<'a> {
    fn from(run_view: &'a RunView<'_>) -> Self {
        Self { freshness: run_view.into(), commands: RunCommandsJson { refresh: REFRESH_COMMAND } }
    }
}
