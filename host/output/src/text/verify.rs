//! The text of `verify`.

use crapgate_app::gate::verify::Verification;
use crapgate_core::ratchet::plan::MarkAction;
use crapgate_core::verdict::{FunctionFinding, Verdict};
use crapgate_project::util::text::{format_count, format_truncated_list};

use super::review::{format_dead_function, format_duplicate};
use super::shared::{format_ratchet_step, format_status};
use crate::derived::{count_dirty_findings, count_steps};
use crate::escape::join_lines;
use crate::format::{abbreviate_commit, format_coverage};
use crate::next_step::{describe_fix, describe_unauthorized_mark_fix};

pub fn render_verification(verification: &Verification, is_dry_run: bool) -> String {
    let verdict = &verification.verdict;
    let mut lines = vec![format_heading(verification)];
    lines.extend(format_code_findings(verification));
    lines.extend(format_test_findings(verdict));
    lines.extend(format_notices(verification));
    if let Some(edit) = verification.get_ratchet_edit() {
        lines.extend(edit.mark_edits.iter().map(format_ratchet_step));
    }
    if verdict.count_findings() > 0 {
        let dirty = count_dirty_findings(verification);
        lines.push(format!(
            "  findings: {} committed / {dirty} dirty",
            verdict.count_findings() - dirty
        ));
    }
    lines.push(format!(
        "  evaluated {} touched and {} marked functions against {}",
        verdict.touched_count, verdict.marked_count, verification.change.base_origin
    ));
    if is_dry_run {
        lines.push("dry run: no run, mark or baseline was written".into());
    }
    join_lines(lines)
}

fn format_heading(verification: &Verification) -> String {
    let heading = format!(
        "verify {} @ {} vs baseline {} ({} changed files)",
        format_status(verification.verdict.get_failure_kind().is_none()),
        abbreviate_commit(&verification.change.baseline.commit),
        abbreviate_commit(&verification.change.base_commit),
        verification.change.changed_paths.len()
    );
    let Some(edit) = verification.get_ratchet_edit() else { return heading };
    let counts = match verification.get_overridden().len() {
        0 => format!(
            "{} dropped, {} tightened",
            count_steps(edit, MarkAction::Dropped),
            count_steps(edit, MarkAction::Tightened)
        ),
        count => format!("{count} overridden"),
    };
    format!("{heading} ratchet: {counts} -> git add {}", edit.path)
}

fn format_code_findings(verification: &Verification) -> Vec<String> {
    let verdict = &verification.verdict;
    let format_dirty_tag =
        |path: &str| if verification.is_uncommitted(path) { "  [dirty]" } else { "" };
    let mut lines = Vec::new();
    for finding in &verdict.gate_violations {
        let FunctionFinding { crap, ccn, path, start_line, long_name, .. } = finding;
        lines.push(format!(
            "  GATE  crap {crap:8.1}  ccn {ccn:3} cov {}  {path}:{start_line}  {long_name}  -> {}{}",
            format_coverage(finding.flag, finding.coverage),
            finding.remedy.as_str(),
            format_dirty_tag(path)
        ));
        lines.push(format_fix(finding));
    }
    for (path, reason) in &verdict.unreadable_files {
        lines.push(format!("  UNREAD  {path}: {reason}{}", format_dirty_tag(path)));
    }
    lines.extend(verdict.review.new_duplicates.iter().map(format_duplicate));
    lines.extend(verdict.review.dead_functions.iter().map(format_dead_function));
    for finding in &verdict.regressions {
        let FunctionFinding { path, key, rounded_crap, .. } = finding;
        let mark = finding.mark.unwrap_or_default();
        lines.push(format!(
            "  RATCHET  {path}  {key}: {mark:?} -> {rounded_crap:?}{}",
            format_dirty_tag(path)
        ));
        lines.push(format_fix(finding));
    }
    for (finding, claimed) in &verdict.unauthorized_marks {
        lines.push(format!(
            "  RAISED MARK  {}  {}: {claimed:?} does not count",
            finding.path, finding.key
        ));
        lines.push(format!("        {}", describe_unauthorized_mark_fix(finding)));
    }
    lines
}

fn format_fix(finding: &FunctionFinding) -> String {
    format!("        {}; {}", finding.trend.as_str(), describe_fix(finding))
}

fn format_test_findings(verdict: &Verdict) -> Vec<String> {
    let mut lines = Vec::new();
    for id in &verdict.tests.new_failures {
        lines.push(format!("  NEW FAILURE  {id}"));
    }
    for (lane, code) in &verdict.tests.unexplained_exits {
        lines.push(format!(
            "  RED LANE  {lane} exited {code}, and no failed test explains it; see .crapgate/lane-{lane}.log"
        ));
    }
    if !verdict.uncovered_lines.is_empty() {
        let limit = match verdict.max_uncovered_lines {
            Some(limit) => format!("the limit is {limit}"),
            None => "no limit is set".into(),
        };
        let label = if verdict.has_too_many_uncovered_lines() { "UNCOVERED" } else { "uncovered" };
        let count = format_count(verdict.uncovered_lines.len(), "changed line");
        let locations = format_truncated_list(
            verdict.uncovered_lines.iter().map(|(path, line)| format!("{path}:{line}")),
        );
        lines.push(format!("  {label}  {count} never ran, and {limit}: {locations}"));
    }
    lines
}

/// Formats the information for a reviewer that does not affect the verdict.
fn format_notices(verification: &Verification) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in verification.get_overridden() {
        lines.push(format!(
            "  OVERRIDDEN  {}:{}  {}",
            finding.path, finding.start_line, finding.long_name
        ));
    }
    for mark in &verification.change.new_overrides {
        if let Some(grant) = &mark.grant {
            lines.push(format!(
                "  OVERRIDE  {}  {}: {} ({}, until {})",
                mark.path, mark.key, grant.reason, grant.author, grant.until
            ));
        }
    }
    if !verification.change.deleted_marks.is_empty() {
        let names = format_truncated_list(
            verification
                .change
                .deleted_marks
                .iter()
                .map(|mark| format!("{} {}", mark.path, mark.key)),
        );
        lines.push(format!(
            "  DELETED MARKS still apply: {names}; `crapgate ratchet seed` restores them"
        ));
    }
    for path in verification.get_not_obeyed() {
        lines.push(format!(
            "  NOT OBEYED  the change edits {path}, and the base's version was used"
        ));
    }
    for description in &verification.loosened {
        lines.push(format!("  CONFIG LOOSENED  {description}"));
    }
    for id in &verification.verdict.tests.retried_passes {
        lines.push(format!("  FLAKY  {id} passed on a retry"));
    }
    lines
}
