//! The advice on one function, for `brief`, `explain`, editors and the HTML report.

use crapgate_analytics::advice::{
    Advice, CoverageUnit, CrossingJump, DecisionCoverage, DecisionDetail, Extraction, TestsToAdd,
};
use crapgate_core::syntax::{DecisionKind, JumpKind};
use crapgate_project::error::OrUnavailable;

use crate::format::{format_line_numbers, format_required_coverage};

/// Formats the table of decisions, followed by the steps to take.
pub fn format_advice(advice: &OrUnavailable<Advice>) -> Vec<String> {
    let advice = match advice {
        Ok(advice) => advice,
        Err(reason) => return vec![format!("no advice: {reason}")],
    };
    let mut lines = Vec::new();
    if !advice.decisions.is_empty() {
        lines.push("  line  decision  ccn  cognitive  taken".into());
    }
    lines.extend(advice.decisions.iter().map(format_decision));
    lines.extend(format_steps(advice));
    lines
}

/// Formats the steps to take, best first.
pub fn format_steps(advice: &Advice) -> Vec<String> {
    let mut lines: Vec<String> = advice.extractions.iter().map(format_extraction).collect();
    if advice.is_indivisible {
        lines.push("no run of statements is worth extracting: move a part of an expression into a function, or turn the cases into a table".into());
    }
    if let Some(tests) = &advice.tests {
        lines.push(format_tests_to_add(tests));
    }
    lines
}

fn format_decision(decision: &DecisionDetail) -> String {
    let DecisionDetail { line, cost, cognitive, .. } = decision;
    let taken = match decision.taken {
        Some(DecisionCoverage::Yes) => "yes",
        Some(DecisionCoverage::Partly) => "partly",
        Some(DecisionCoverage::No) => "no",
        None => "-",
    };
    format!(
        "{line:6}  {:8}  {cost:+3}  {cognitive:+9}  {taken}",
        format_decision_kind(decision.kind)
    )
}

pub fn format_decision_kind(kind: DecisionKind) -> &'static str {
    match kind {
        DecisionKind::If => "if",
        DecisionKind::ElseIf => "else if",
        DecisionKind::Else => "else",
        DecisionKind::Loop => "loop",
        DecisionKind::Catch => "catch",
        DecisionKind::Switch => "switch",
        DecisionKind::Label => "case",
        DecisionKind::Logical => "and/or",
        DecisionKind::Shortcut => "shortcut",
        DecisionKind::Jump => "jump",
    }
}

fn format_extraction(extraction: &Extraction) -> String {
    let Extraction { start, end, columns, extracted_ccn, remaining_ccn, jumps_out } = extraction;
    let group_key = |jump: &&CrossingJump| (jump.kind, jump.needs_result_check);
    let mut jumps: Vec<&CrossingJump> = jumps_out.iter().collect();
    jumps.sort_by_key(group_key);
    let groups = jumps.chunk_by(|left, right| group_key(left) == group_key(right));
    let jump_notes: String = groups.map(format_jump_group).collect();
    let columns =
        columns.map_or_default(|[first, last]| format!(", from column {first} to {last}"));
    format!(
        "extract {}{columns}: the new function has ccn {extracted_ccn}, and {remaining_ccn} stays{jump_notes}",
        format_line_numbers(*start..=*end)
    )
}

/// `jumps` is not empty, and its elements have the same `kind` and `needs_result_check`.
fn format_jump_group(jumps: &[&CrossingJump]) -> String {
    const CALLER_CHECKS: &str = "so the caller must test for it, which is counted";
    let (keyword, consequence) = match (jumps[0].kind, jumps[0].needs_result_check) {
        (JumpKind::Return, false) => ("return", "so return the call's result"),
        (JumpKind::Continue, false) => ("continue", "which becomes a return"),
        (JumpKind::Return, true) => ("return", CALLER_CHECKS),
        (JumpKind::Continue, true) => ("continue", CALLER_CHECKS),
        (JumpKind::Break, _) => ("break", CALLER_CHECKS),
        (JumpKind::Yield, _) => ("yield", "so the caller must pass the values on"),
        (JumpKind::Goto, _) => ("goto", "which must be removed first"),
        (JumpKind::Defer, _) => ("defer", "which would then run sooner"),
    };
    let lines = format_line_numbers(jumps.iter().map(|jump| jump.line));
    format!("; `{keyword}` jumps out on {lines}, {consequence}")
}

fn format_tests_to_add(tests: &TestsToAdd) -> String {
    let goal = format!("{} coverage", format_required_coverage(tests.coverage_needed));
    let Some((count, unit)) = tests.count.zip(tests.unit) else {
        return format!("add tests: it needs {goal}");
    };
    let unit = match (unit, count) {
        (CoverageUnit::Branches, 1) => "branch",
        (CoverageUnit::Branches, _) => "branches",
        (CoverageUnit::Statements, 1) => "statement",
        (CoverageUnit::Statements, _) => "statements",
    };
    let location = match &tests.lines[..] {
        [] => String::new(),
        lines => format!(", on {}", format_line_numbers(lines.iter().copied())),
    };
    format!("add tests: cover {count} more {unit}{location}, to reach {goal}")
}
