//! The outputs of `ratchet`, and the edits of the ratchet file that other outputs contain.

use crapgate_app::gate::ratchet::migrate::Migration;
use crapgate_app::gate::ratchet::report::{DebtReport, ExpiredOverride, MarkAge};
use crapgate_core::ratchet::plan::{MarkAction, MarkEdit};
use crapgate_engine::ratchet::RatchetEdit;
use crapgate_store::Run;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;
use crate::derived::count_steps;

// The output of `seed`, `prune`, `move` and `merge`.
#[derive(Serialize, JsonSchema)]
pub struct RatchetOutput<'a> {
    #[serde(flatten)]
    edit: RatchetEditJson<'a>,
    /// For `seed`: the run that the scores come from.
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<i64>,
    /// For `seed`: the commit of that run.
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<&'a str>,
}

impl<'a> RatchetOutput<'a> {
    pub fn new(edit: &'a RatchetEdit, seed_run: Option<&'a Run>) -> Self {
        Self {
            edit: edit.into(),
            run_id: seed_run.map(|run| run.id),
            commit: seed_run.map(|run| run.commit.as_str()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct MigrateOutput<'a> {
    #[serde(flatten)]
    edit: RatchetEditJson<'a>,
    /// The file that the marks come from.
    source: &'a str,
    /// The number of marks whose functions were found.
    found: usize,
    /// The marks whose functions were not found.
    not_found: Vec<RatchetStepJson<'a>>,
}

impl<'a> From<&'a Migration> for MigrateOutput<'a> {
    fn from(Migration { source, edit }: &'a Migration) -> Self {
        Self {
            edit: edit.into(),
            source,
            found: count_steps(edit, MarkAction::Rescored) + count_steps(edit, MarkAction::Dropped),
            not_found: convert_all(
                edit.mark_edits.iter().filter(|step| step.action == MarkAction::Pruned),
            ),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RatchetEditJson<'a> {
    /// The ratchet file.
    file: &'a str,
    /// Whether `--dry-run` prevented the write.
    dry_run: bool,
    /// Whether the edit changes the file.
    changed: bool,
    /// The number of marks after the edit.
    marks: usize,
    /// The edit of each mark, in order of path and name.
    steps: Vec<RatchetStepJson<'a>>,
    /// The number of steps with this action.
    added: usize,
    /// The number of steps with this action.
    tightened: usize,
    /// The number of steps with this action.
    rescored: usize,
    /// The number of steps with this action.
    overridden: usize,
    /// The number of steps with this action.
    moved: usize,
    /// The number of steps with this action.
    dropped: usize,
    /// The number of steps with this action.
    pruned: usize,
}

impl<'a> From<&'a RatchetEdit> for RatchetEditJson<'a> {
    fn from(edit: &'a RatchetEdit) -> Self {
        Self {
            file: &edit.path,
            dry_run: edit.is_dry_run,
            changed: edit.changes_file,
            marks: edit.mark_count,
            steps: convert_all(&edit.mark_edits),
            added: count_steps(edit, MarkAction::Added),
            tightened: count_steps(edit, MarkAction::Tightened),
            rescored: count_steps(edit, MarkAction::Rescored),
            overridden: count_steps(edit, MarkAction::Overridden),
            moved: count_steps(edit, MarkAction::Moved),
            dropped: count_steps(edit, MarkAction::Dropped),
            pruned: count_steps(edit, MarkAction::Pruned),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct RatchetStepJson<'a> {
    /// What happens to the mark.
    action: RatchetActionJson,
    /// The function's file.
    path: &'a str,
    /// The function's name in the ratchet file.
    long_name: &'a str,
    /// The old mark. Null if there was none.
    before: Option<f64>,
    /// The new mark. Null if it is removed.
    after: Option<f64>,
    /// The old path and name, if they change.
    from: Option<&'a (String, String)>,
}

impl<'a> From<&'a MarkEdit> for RatchetStepJson<'a> {
    fn from(step: &'a MarkEdit) -> Self {
        Self {
            action: step.action.into(),
            path: &step.path,
            long_name: &step.long_name,
            before: step.before,
            after: step.after,
            from: step.from.as_ref(),
        }
    }
}

pub(super) fn list_steps(edit: Option<&RatchetEdit>) -> Vec<RatchetStepJson<'_>> {
    edit.map_or_default(|edit| convert_all(&edit.mark_edits))
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum RatchetActionJson {
    /// The mark is new.
    Added,
    /// The mark is lowered to the current score.
    Tightened,
    /// The mark is recomputed under the current counting rules.
    Rescored,
    /// An override sets the mark.
    Overridden,
    /// The mark gets a new path or name.
    Moved,
    /// The mark is removed, because the function is no longer over its ceiling.
    Dropped,
    /// The mark is removed, because the function no longer exists.
    Pruned,
}

impl From<MarkAction> for RatchetActionJson {
    fn from(action: MarkAction) -> Self {
        match action {
            MarkAction::Added => Self::Added,
            MarkAction::Tightened => Self::Tightened,
            MarkAction::Rescored => Self::Rescored,
            MarkAction::Overridden => Self::Overridden,
            MarkAction::Moved => Self::Moved,
            MarkAction::Dropped => Self::Dropped,
            MarkAction::Pruned => Self::Pruned,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RatchetReportOutput<'a> {
    /// The number of marks.
    open: usize,
    /// The number of rows that differ from the ratchet file at HEAD.
    uncommitted: usize,
    /// The number of marks that were ever removed.
    dropped_total: usize,
    /// The number removed in the 30 days before `anchor_ts`.
    dropped_last_30d: usize,
    /// The number removed in the 90 days before `anchor_ts`.
    dropped_last_90d: usize,
    /// The time at which ages are measured, in Unix seconds.
    anchor_ts: i64,
    /// Whether the clone is shallow, so that marks may be older than shown.
    shallow: bool,
    /// The oldest marks.
    oldest: Vec<MarkAgeJson<'a>>,
    /// The marks whose overrides have expired.
    expired_overrides: Vec<ExpiredOverrideJson<'a>>,
    /// The violations of the debt policy. Null if no policy was evaluated.
    policy_violations: Option<&'a [String]>,
}

impl<'a> From<&'a DebtReport> for RatchetReportOutput<'a> {
    fn from(report: &'a DebtReport) -> Self {
        Self {
            open: report.open,
            uncommitted: report.uncommitted,
            dropped_total: report.dropped_total,
            dropped_last_30d: report.dropped_last_30d,
            dropped_last_90d: report.dropped_last_90d,
            anchor_ts: report.anchor_ts,
            shallow: report.shallow,
            oldest: convert_all(&report.oldest),
            expired_overrides: convert_all(&report.expired_overrides),
            policy_violations: report.policy_violations.as_deref(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct MarkAgeJson<'a> {
    /// The function's file.
    path: &'a str,
    /// The function's name in the ratchet file.
    long_name: &'a str,
    /// The number of days since the mark was first committed.
    age_days: i64,
}

impl<'a> From<&'a MarkAge> for MarkAgeJson<'a> {
    fn from(mark: &'a MarkAge) -> Self {
        Self { path: &mark.path, long_name: &mark.long_name, age_days: mark.age_days }
    }
}

#[derive(Serialize, JsonSchema)]
struct ExpiredOverrideJson<'a> {
    /// The function's file.
    path: &'a str,
    /// The function's name in the ratchet file.
    long_name: &'a str,
    /// The last day on which the override applied.
    until: &'a str,
}

impl<'a> From<&'a ExpiredOverride> for ExpiredOverrideJson<'a> {
    fn from(mark: &'a ExpiredOverride) -> Self {
        Self { path: &mark.path, long_name: &mark.long_name, until: &mark.until }
    }
}
