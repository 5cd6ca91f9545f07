//! Predicts the gate's result without running tests, for the quick checks.
//!
//! A score is never below the function's complexity. So a touched function whose complexity alone
//! exceeds its limit fails with any coverage, and the preview rejects only what a full evaluation
//! is certain to reject. A change that passes the preview can still fail the full evaluation.

use std::cmp::Reverse;

use super::evaluate::collect_unreadable_files;
use super::finding::FunctionFinding;
use crate::change::FunctionDiff;
use crate::ratchet::EffectiveMarks;
use crate::score::{CoverageState, compute_required_coverage};

/// A required coverage up to this value is a floating-point error, and means that none is required.
const COVERAGE_EPSILON: f64 = 1e-9;

/// A touched function that passes only with enough coverage, whether or not it already has that.
#[derive(Debug)]
pub struct CoverageRequirement {
    pub finding: FunctionFinding,
    /// From 0 to 1.
    pub min_coverage: f64,
}

#[derive(Debug, Default)]
pub struct GatePreview {
    /// The number of functions that the change touched.
    pub touched_count: usize,
    /// The touched functions that fail even with full coverage. Highest complexity first.
    pub violations: Vec<FunctionFinding>,
    /// The path and the reason for each changed file that could not be read or parsed.
    pub unreadable_files: Vec<(String, String)>,
    /// These are advice, and do not fail the preview.
    pub coverage_requirements: Vec<CoverageRequirement>,
}

impl GatePreview {
    pub fn is_passing(&self) -> bool {
        self.violations.is_empty() && self.unreadable_files.is_empty()
    }
}

/// Compares each touched function with its limit: the higher of its ceiling and a mark that exempts
/// it. `marks` must have been computed from `diff`.
pub fn preview_gate(diff: &FunctionDiff, marks: &EffectiveMarks) -> GatePreview {
    let mut preview =
        GatePreview { unreadable_files: collect_unreadable_files(diff), ..GatePreview::default() };
    for (diff_index, function) in diff.functions.iter().enumerate() {
        if !function.is_touched {
            continue;
        }
        preview.touched_count += 1;
        let score = diff.score_function(function);
        let mark = marks.by_function.get(&diff_index);
        let ceiling = f64::from(score.file.ceiling);
        let limit = match mark {
            Some(mark) if mark.is_exempt => mark.limit.max(ceiling),
            _ => ceiling,
        };
        let min_coverage = compute_required_coverage(function.ccn, limit);
        let is_coverage_scored = score.file.coverage != CoverageState::ComplexityOnly
            && !score.function.coverage_ignored;
        let create_finding = || FunctionFinding::new(diff_index, function, &score, mark, false);
        if f64::from(function.ccn) > limit {
            preview.violations.push(create_finding());
        } else if is_coverage_scored && min_coverage > COVERAGE_EPSILON {
            let requirement = CoverageRequirement { finding: create_finding(), min_coverage };
            preview.coverage_requirements.push(requirement);
        }
    }
    preview.violations.sort_by_key(|finding| Reverse(finding.ccn));
    preview
}
