//! The findings of one evaluation, and what follows from them: the kind of failure, and whether an
//! override is allowed.

use serde::{Deserialize, Serialize};

use super::finding::FunctionFinding;
use super::test_failures::TestVerdict;
use crate::review::ReviewFindings;

/// One function can be in `gate_violations`, `regressions` and `unauthorized_marks` at once.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The number of functions that the change touched.
    pub touched_count: usize,
    /// The number of functions, touched or not, to which a mark applies.
    pub marked_count: usize,
    /// The touched functions that are over their ceiling and not exempt. Highest score first.
    pub gate_violations: Vec<FunctionFinding>,
    /// The path and the reason for each changed file that could not be read or parsed.
    pub unreadable_files: Vec<(String, String)>,
    /// The functions that score above their mark. Largest excess first.
    pub regressions: Vec<FunctionFinding>,
    /// The rows that the change raised or added without authorization, each with the score in the
    /// row. That score has no effect on this verdict. It fails the change because, once merged, the
    /// row would be the base's and would be trusted.
    pub unauthorized_marks: Vec<(FunctionFinding, f64)>,
    pub tests: TestVerdict,
    /// The findings of the optional gates that the config enables.
    pub review: ReviewFindings,
    /// The path and the 1-based line of each changed line that no test executed. Sorted.
    pub uncovered_lines: Vec<(String, u32)>,
    /// The change fails if `uncovered_lines` has more elements than this.
    pub max_uncovered_lines: Option<usize>,
    /// The number of functions, touched or not, that are over their ceiling and have no mark.
    pub unmarked_over_ceiling_count: usize,
}

/// The kind of rule that a change broke, which selects the exit code. If it broke several, the
/// first variant that applies is reported.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    Gate,
    Ratchet,
    Tests,
    DiffCoverage,
}

/// A kind of finding that prevents an override. An override records an accepted score for a
/// function, so it cannot resolve a finding that is not about a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OverrideBlocker {
    UnreadableFile,
    ReviewFinding,
    /// A regression whose row the change has not raised.
    Regression,
    TestFailure,
}

impl Verdict {
    pub fn has_too_many_uncovered_lines(&self) -> bool {
        self.max_uncovered_lines.is_some_and(|max_count| self.uncovered_lines.len() > max_count)
    }

    /// Returns `None` if the change passes.
    pub fn get_failure_kind(&self) -> Option<FailureKind> {
        if !self.gate_violations.is_empty()
            || !self.unreadable_files.is_empty()
            || !self.review.is_empty()
        {
            Some(FailureKind::Gate)
        } else if !self.regressions.is_empty() || !self.unauthorized_marks.is_empty() {
            Some(FailureKind::Ratchet)
        } else if self.tests.count_findings() > 0 {
            Some(FailureKind::Tests)
        } else if self.has_too_many_uncovered_lines() {
            Some(FailureKind::DiffCoverage)
        } else {
            None
        }
    }

    /// Returns one path for each finding, so a path can repeat. Test findings have no path.
    /// Uncovered lines are findings only if there are too many.
    pub fn list_finding_paths(&self) -> impl Iterator<Item = &str> {
        let uncovered_lines: &[_] =
            if self.has_too_many_uncovered_lines() { &self.uncovered_lines } else { &[] };
        (self.gate_violations.iter())
            .chain(&self.regressions)
            .chain(self.unauthorized_marks.iter().map(|(finding, _)| finding))
            .map(|finding| &finding.path)
            .chain(self.unreadable_files.iter().map(|(path, _)| path))
            .chain(self.review.list_paths())
            .chain(uncovered_lines.iter().map(|(path, _)| path))
            .map(String::as_str)
    }

    pub fn count_findings(&self) -> usize {
        self.list_finding_paths().count() + self.tests.count_findings()
    }

    /// Returns the reasons why an override is not allowed. It is allowed if there are none.
    pub fn list_override_blockers(&self) -> Vec<OverrideBlocker> {
        let mut blockers = Vec::new();
        if !self.unreadable_files.is_empty() {
            blockers.push(OverrideBlocker::UnreadableFile);
        }
        if !self.review.is_empty() {
            blockers.push(OverrideBlocker::ReviewFinding);
        }
        if !self.regressions.iter().all(|regression| self.can_override_regression(regression)) {
            blockers.push(OverrideBlocker::Regression);
        }
        if self.tests.count_findings() > 0 {
            blockers.push(OverrideBlocker::TestFailure);
        }
        blockers
    }

    /// The user must first raise the function's row to at least its current score, so that an
    /// override meant for another finding does not accept a regression by accident. A historical
    /// mark has no row to raise.
    fn can_override_regression(&self, regression: &FunctionFinding) -> bool {
        regression.is_mark_historical
            || self.unauthorized_marks.iter().any(|(finding, row_score)| {
                finding.diff_index == regression.diff_index && *row_score >= regression.rounded_crap
            })
    }

    /// Removes the gate violations, regressions and unauthorized marks, which an override resolves,
    /// and returns one finding for each of their functions. The caller must first check
    /// [`Self::list_override_blockers`].
    pub fn take_overridable_findings(&mut self) -> Vec<FunctionFinding> {
        let mut findings = std::mem::take(&mut self.gate_violations);
        let unauthorized = self.unauthorized_marks.drain(..).map(|(finding, _)| finding);
        for candidate in self.regressions.drain(..).chain(unauthorized) {
            if findings.iter().all(|finding| finding.diff_index != candidate.diff_index) {
                findings.push(candidate);
            }
        }
        findings
    }
}
