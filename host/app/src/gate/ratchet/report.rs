//! `ratchet report`: how old the debt is, and how fast it is repaid.

use crapgate_core::ratchet::debt::MarkHistory;
use crapgate_core::ratchet::{Mark, Ratchet, plan};
use crapgate_engine::ratchet::{RatchetFile, timeline};
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::util::clock;
use crapgate_project::util::clock::SECONDS_PER_DAY;
use jiff::civil::Date;

const DAYS_PER_MONTH: i64 = 30;
const MAX_LISTED_MARKS: usize = 20;

pub struct DebtReport {
    /// The number of marks in the work tree's ratchet file.
    pub open: usize,
    /// The number of rows that differ from HEAD's file.
    pub uncommitted: usize,
    pub dropped_total: usize,
    pub dropped_last_30d: usize,
    pub dropped_last_90d: usize,
    /// The time at which the ages are computed, in Unix seconds.
    pub anchor_ts: i64,
    pub shallow: bool,
    pub oldest: Vec<MarkAge>,
    pub expired_overrides: Vec<ExpiredOverride>,
    /// `None` if no policy was evaluated.
    pub policy_violations: Option<Vec<String>>,
}

pub struct MarkAge {
    pub path: String,
    pub long_name: String,
    pub age_days: i64,
}

pub struct ExpiredOverride {
    pub path: String,
    pub long_name: String,
    pub until: String,
}

/// With `enforce`, the report also lists the violations of the debt policy.
pub fn build_debt_report(project: &Project, enforce: bool) -> Result<DebtReport> {
    let now = clock::get_current_time()?.as_second();
    let today = clock::get_current_date()?;
    let file = RatchetFile::load(project)?.require_migrated()?;
    let mut history = timeline::replay_history(project, |_, _| {})?;
    // An uncommitted removal does not count as a repayment.
    let removal_times = history.removal_times.clone();
    let mut uncommitted = 0;
    if file.ratchet != Ratchet::default() {
        uncommitted = plan::diff_ratchets(&history.current, file.ratchet.clone()).edits.len();
        history.apply_version(file.ratchet, now);
    }
    let marks = &history.current.marks;
    let mut report = DebtReport {
        open: marks.len(),
        uncommitted,
        dropped_total: removal_times.len(),
        dropped_last_30d: count_recent_times(&removal_times, now, 30),
        dropped_last_90d: count_recent_times(&removal_times, now, 90),
        anchor_ts: now,
        shallow: project.repository.is_shallow(),
        oldest: list_mark_ages(&history, now),
        expired_overrides: list_expired_overrides(marks, today),
        policy_violations: None,
    };
    if enforce {
        let has_overrides = marks.iter().any(|mark| mark.grant.is_some());
        report.policy_violations = evaluate_policy(project, &report, has_overrides)?;
    }
    report.oldest.truncate(MAX_LISTED_MARKS);
    Ok(report)
}

/// Counts the `times` that are at most `day_count` days before `now`. Times are Unix seconds.
fn count_recent_times(times: &[i64], now: i64, day_count: i64) -> usize {
    times.iter().filter(|&&time| now - time <= day_count * SECONDS_PER_DAY).count()
}

/// Oldest first.
fn list_mark_ages(history: &MarkHistory, now: i64) -> Vec<MarkAge> {
    let mut ages = Vec::new();
    for (mark, created_at) in history.current.marks.iter().zip(&history.creation_times) {
        ages.push(MarkAge {
            path: mark.path.clone(),
            long_name: mark.key.clone(),
            age_days: (now - created_at).max(0) / SECONDS_PER_DAY,
        });
    }
    ages.sort_by_key(|age| -age.age_days);
    ages
}

fn list_expired_overrides(marks: &[Mark], today: Date) -> Vec<ExpiredOverride> {
    let mut overrides = Vec::new();
    for mark in marks {
        if let Some(grant) = &mark.grant
            && mark.is_expired(today)
        {
            overrides.push(ExpiredOverride {
                path: mark.path.clone(),
                long_name: mark.key.clone(),
                until: grant.until.to_string(),
            });
        }
    }
    overrides
}

/// Returns a message for each violation, or `None` if there is neither a debt policy nor an override.
/// `report.oldest` must list every mark.
fn evaluate_policy(
    project: &Project,
    report: &DebtReport,
    has_overrides: bool,
) -> Result<Option<Vec<String>>> {
    let settings = &project.config.settings;
    let has_policy = settings.has_debt_policy();
    if !has_policy && !has_overrides {
        return Ok(None);
    }
    if has_policy && report.shallow {
        return Err(Error::git(
            "this clone is shallow, so the age of its debt is unknown; run `git fetch --unshallow`",
        ));
    }
    let mut violations = Vec::new();
    if let Some(max_months) = settings.debt_max_age_months {
        for MarkAge { path, long_name, age_days } in &report.oldest {
            if *age_days > i64::from(max_months) * DAYS_PER_MONTH {
                violations.push(format!(
                    "{path} {long_name} is {age_days} days old, past {max_months} months"
                ));
            }
        }
    }
    if let Some(min_repaid) = settings.repayment_min_per_30d
        && report.open > 0
        && report.dropped_last_30d < min_repaid
    {
        violations.push(format!(
            "{} marks were repaid in the last 30 days, short of {min_repaid}",
            report.dropped_last_30d
        ));
    }
    for ExpiredOverride { path, long_name, until } in &report.expired_overrides {
        violations.push(format!("the override for {path} {long_name} expired after {until}"));
    }
    Ok(Some(violations))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 100 * SECONDS_PER_DAY;

    #[test]
    fn time_at_start_of_window_is_recent() {
        let window_start = 70 * SECONDS_PER_DAY;
        assert_eq!(count_recent_times(&[window_start - 1, window_start, NOW], NOW, 30), 2);
    }

    #[test]
    fn ages_are_sorted_rounded_down_and_never_negative() {
        let mut history = MarkHistory {
            creation_times: vec![NOW + SECONDS_PER_DAY, 1],
            ..MarkHistory::default()
        };
        for key in ["future", "old"] {
            let mark = Mark {
                path: "a.py".into(),
                key: key.into(),
                crap: 42.0,
                body_hash: None,
                grant: None,
            };
            history.current.marks.push(mark);
        }
        let ages = list_mark_ages(&history, NOW);
        let ages: Vec<_> = ages.iter().map(|age| (age.long_name.as_str(), age.age_days)).collect();
        assert_eq!(ages, [("old", 99), ("future", 0)]);
    }
}
