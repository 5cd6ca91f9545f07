//! Applies the rules on functions and lines to a change whose coverage is known.

use std::collections::BTreeSet;

use super::finding::FunctionFinding;
use super::result::Verdict;
use super::test_failures::TestVerdict;
use crate::change::{FunctionDiff, TracedFunction};
use crate::ratchet::{EffectiveMark, EffectiveMarks};
use crate::score::{CoverageState, ScoredFunction};
use crate::uncovered::UncoveredLines;

pub struct GateInput<'a> {
    pub diff: &'a FunctionDiff<'a>,
    /// Must have been computed from `diff`.
    pub marks: &'a EffectiveMarks<'a>,
    /// Takes an index into `diff.files`. It is called only for changed files and files with
    /// findings.
    pub get_uncovered_lines: &'a dyn Fn(usize) -> UncoveredLines,
    /// Returns a function's score in the base, if a stored run has it. It only sets a finding's
    /// trend.
    pub get_base_score: &'a dyn Fn(&TracedFunction) -> Option<f64>,
    /// The config's `diff_uncovered_max`. With `None`, uncovered lines are listed but never fail.
    pub max_uncovered_lines: Option<usize>,
}

/// Computes the verdict, which includes `tests`. Its `review` is left empty for the caller to fill.
pub fn evaluate_change(input: &GateInput, tests: TestVerdict) -> Verdict {
    let mut verdict = Verdict {
        tests,
        max_uncovered_lines: input.max_uncovered_lines,
        unreadable_files: collect_unreadable_files(input.diff),
        uncovered_lines: list_uncovered_changed_lines(input),
        unauthorized_marks: list_unauthorized_marks(input),
        ..Verdict::default()
    };
    // Functions are ordered by file, so caching one file computes each file's lines at most once.
    let mut cached_lines: Option<(usize, UncoveredLines)> = None;
    for (diff_index, function) in input.diff.functions.iter().enumerate() {
        let score = input.diff.score_function(function);
        // A deleted mark applies only while its function is over the ceiling, so a change may
        // delete the mark of debt that it repays.
        let mark = (input.marks.by_function.get(&diff_index))
            .filter(|mark| !mark.is_deleted || score.is_over_ceiling());
        verdict.touched_count += usize::from(function.is_touched);
        if mark.is_some() {
            verdict.marked_count += 1;
        } else if score.is_over_ceiling() {
            verdict.unmarked_over_ceiling_count += 1;
        }

        let is_regression = mark.is_some_and(|mark| exceeds_mark(&score, mark));
        let is_violation = violates_gate(function, &score, mark);
        if !is_regression && !is_violation {
            continue;
        }
        let file_index = function.file_index;
        cached_lines.take_if(|(cached_index, _)| *cached_index != file_index);
        let (_, uncovered_lines) = cached_lines
            .get_or_insert_with(|| (file_index, (input.get_uncovered_lines)(file_index)));
        let is_score_worse = is_regression
            || (input.get_base_score)(function).is_some_and(|base_score| score.crap > base_score);
        let mut finding = FunctionFinding::new(diff_index, function, &score, mark, is_score_worse);
        finding.uncovered_ranges =
            uncovered_lines.list_ranges(finding.start_line, finding.end_line);
        if is_regression {
            verdict.regressions.push(finding.clone());
        }
        if is_violation {
            verdict.gate_violations.push(finding);
        }
    }
    verdict.gate_violations.sort_by(|left, right| right.rounded_crap.total_cmp(&left.rounded_crap));
    verdict.regressions.sort_by(|left, right| {
        right.compute_excess_over_mark().total_cmp(&left.compute_excess_over_mark())
    });
    verdict
}

/// A mark has four decimals, so the rounded score must exceed it too. Otherwise a score that was
/// rounded down when it was marked would regress against itself.
fn exceeds_mark(score: &ScoredFunction, mark: &EffectiveMark) -> bool {
    score.crap > mark.limit && score.round_crap() > mark.limit
}

fn violates_gate(
    function: &TracedFunction,
    score: &ScoredFunction,
    mark: Option<&EffectiveMark>,
) -> bool {
    function.is_touched
        && score.is_over_ceiling()
        && !mark.is_some_and(|mark| mark.is_exempt && !exceeds_mark(score, mark))
}

fn list_unauthorized_marks(input: &GateInput) -> Vec<(FunctionFinding, f64)> {
    let mut findings = Vec::new();
    for &(mark, diff_index) in &input.marks.unauthorized_marks {
        let function = &input.diff.functions[diff_index];
        let score = input.diff.score_function(function);
        let effective_mark = input.marks.by_function.get(&diff_index);
        let finding = FunctionFinding::new(diff_index, function, &score, effective_mark, false);
        findings.push((finding, mark.crap));
    }
    findings
}

/// Returns the path and the reason of each unreadable changed file, sorted and without duplicates.
pub(super) fn collect_unreadable_files(diff: &FunctionDiff) -> Vec<(String, String)> {
    let files: BTreeSet<_> = diff.list_unreadable_files().collect();
    files.into_iter().map(|(path, reason)| (path.into(), reason.into())).collect()
}

/// Only files that a lane measures count. So do only lines with a letter or a digit, because a
/// report's range for an unexecuted statement also includes blank lines and closing brackets.
fn list_uncovered_changed_lines(input: &GateInput) -> Vec<(String, u32)> {
    let mut uncovered_lines = Vec::new();
    for change in input.diff.changes {
        let Some(file_index) = change.file_index else { continue };
        let file = &input.diff.files[file_index];
        if !matches!(file.coverage, CoverageState::Measured(_)) {
            continue;
        }
        let unexecuted_lines = (input.get_uncovered_lines)(file_index).unexecuted;
        let line_texts: Vec<&str> = change.text.lines().collect();
        for line in input.diff.list_edited_lines(change) {
            if unexecuted_lines.contains(&line)
                && let Some(text) = line_texts.get(line as usize - 1)
                && text.contains(char::is_alphanumeric)
            {
                uncovered_lines.push((file.path.clone(), line));
            }
        }
    }
    uncovered_lines.sort();
    uncovered_lines
}
