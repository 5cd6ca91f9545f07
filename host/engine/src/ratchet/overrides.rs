//! Creates overrides, plans their marks, and sends their alerts.

use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::plan::{MarkAction, RatchetPlan, grant_overrides};
use crapgate_core::ratchet::{EffectiveMarks, Mark, Override, Ratchet};
use crapgate_core::verdict::FunctionFinding;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::util::clock;
use jiff::ToSpan;
use jiff::civil::Date;

use crate::storage::state_directory::StateDirectory;

const DEFAULT_DURATION_DAYS: i32 = 90;

/// Validates `reason` and `until`, so that a command can fail before any lane runs. `granted` is 0
/// until `plan_override` sets it for each function.
pub fn create_override(project: &Project, reason: &str, until: Option<&str>) -> Result<Override> {
    let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
    if reason.is_empty() {
        return Err(Error::config("an override needs a reason; say why the debt is accepted"));
    }
    let date = clock::get_current_date()?;
    let until = parse_expiry_date(until, date)?;
    Ok(Override { granted: 0.0, date, until, author: project.get_user_name(), reason })
}

fn parse_expiry_date(until: Option<&str>, current_date: Date) -> Result<Date> {
    let Some(input) = until else {
        return Ok(current_date.saturating_add(DEFAULT_DURATION_DAYS.days()));
    };
    match input.parse::<Date>() {
        Ok(date) if date >= current_date => Ok(date),
        _ => Err(Error::config(format!(
            "--until is `{input}`; give today or a later day, as YYYY-MM-DD"
        ))),
    }
}

/// Plans a mark for the function of each of `findings`, at its current score, with the dates,
/// author and reason of `template`.
pub fn plan_override(
    ratchet: &Ratchet,
    diff: &FunctionDiff,
    effective_marks: &EffectiveMarks,
    findings: &[FunctionFinding],
    template: &Override,
) -> RatchetPlan {
    let scores: Vec<_> =
        findings.iter().map(|finding| (finding.diff_index, finding.rounded_crap)).collect();
    grant_overrides(ratchet, diff, effective_marks, &scores, template)
}

/// Returns the marks that `plan` overrides.
pub fn list_granted_marks(plan: &RatchetPlan) -> Vec<&Mark> {
    let edits = plan.edits.iter().filter(|edit| edit.action == MarkAction::Overridden);
    edits
        .filter_map(|edit| {
            plan.ratchet
                .marks
                .iter()
                .find(|mark| mark.path == edit.path && mark.key == edit.long_name)
        })
        .collect()
}

/// Writes one line to the stdin of `alert_command`, if one is configured. If this fails, the caller
/// must not grant the override.
pub fn send_override_alert(
    project: &Project,
    state: &StateDirectory,
    reason: &str,
    findings: &[FunctionFinding],
) -> Result<()> {
    if !project.config.settings.has_alert() {
        return Ok(());
    }
    let descriptions: Vec<_> = findings
        .iter()
        .map(|finding| {
            format!(
                "{}:{} {} crap={:.1}",
                finding.path, finding.start_line, finding.long_name, finding.crap
            )
        })
        .collect();
    let line = format!("crapgate OVERRIDE ({reason}): {}", descriptions.join("; "))
        .replace(char::is_control, " ");
    crate::alert::send_alert(project, state, &(line + "\n"), "no override is granted")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expiry_date_defaults_to_ninety_days_and_is_never_past() {
        let current_date = Date::constant(2026, 1, 1);
        assert_eq!(parse_expiry_date(None, current_date).ok(), Some(Date::constant(2026, 4, 1)));
        assert_eq!(parse_expiry_date(Some("2026-01-01"), current_date).ok(), Some(current_date));
        assert!(parse_expiry_date(Some("2025-12-31"), current_date).is_err());
        assert!(parse_expiry_date(Some("soon"), current_date).is_err());
    }
}
