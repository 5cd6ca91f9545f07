//! Advice for one function: where its complexity is, what to extract and what to test.

mod extract;
mod function_outline;
mod tests_to_add;

use crapgate_core::lines::LineIndex;
use crapgate_core::score::{Remedy, ScoredFile};
use crapgate_core::syntax::{Decision, DecisionKind, Outline};
use crapgate_core::uncovered::UncoveredLines;
pub use extract::{CrossingJump, Extraction};
use function_outline::FunctionOutline;
use serde::Serialize;
pub use tests_to_add::{CoverageUnit, TestsToAdd};

#[derive(Debug, Default, Serialize)]
pub struct Advice {
    pub decisions: Vec<DecisionDetail>,
    /// Best first. They do not overlap, and the complexities of each assume that it is the only one
    /// applied. Empty unless the remedy is `Decompose`.
    pub extractions: Vec<Extraction>,
    /// The function is too complex, and no extraction would leave both parts simpler than the
    /// whole.
    #[serde(rename = "one_piece")]
    pub is_indivisible: bool,
    /// `None` unless the remedy is `AddTests`.
    pub tests: Option<TestsToAdd>,
}

#[derive(Debug, Serialize)]
pub struct DecisionDetail {
    pub line: u32,
    pub kind: DecisionKind,
    /// What the decision adds to the gated ccn.
    pub cost: u32,
    pub cognitive: u32,
    /// `None` if the coverage report does not show it.
    pub taken: Option<DecisionCoverage>,
}

/// Whether tests took the branches of a decision.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DecisionCoverage {
    Yes,
    Partly,
    No,
}

/// `outline`, `lines` and `uncovered_lines` must describe the text from which `file` was analyzed.
pub fn build_advice(
    file: &ScoredFile,
    function_index: usize,
    outline: &Outline,
    lines: &LineIndex,
    uncovered_lines: Option<&UncoveredLines>,
) -> Advice {
    let score = file.score_function(function_index);
    let metrics = score.function.metrics;
    let outline = FunctionOutline::new(outline, function_index, lines);
    let is_ccn_mod_gated = metrics.ccn_mod < metrics.ccn_std;
    let decisions = (outline.decisions.iter())
        .map(|decision| DecisionDetail {
            line: lines.get_line(decision.at),
            kind: decision.kind,
            cost: if is_ccn_mod_gated { decision.ccn_mod } else { decision.ccn_std },
            cognitive: decision.cognitive,
            taken: uncovered_lines
                .and_then(|uncovered| get_decision_coverage(decision, &outline, uncovered)),
        })
        .collect();

    let mut advice = Advice { decisions, ..Advice::default() };
    match score.remedy {
        Remedy::Decompose => {
            advice.extractions = extract::find_best_extractions(&outline, metrics);
            advice.is_indivisible = advice.extractions.is_empty();
        }
        Remedy::AddTests => {
            let tests = tests_to_add::plan_tests(file, function_index, &outline, uncovered_lines);
            advice.tests = Some(tests);
        }
        Remedy::Ok | Remedy::SplitLines => {}
    }
    advice
}

/// Uses the branch counts of the decision's line. If the report has none, or the decision is an
/// `else` or a `catch` clause, it uses whether that line and the first statement of the body
/// executed.
fn get_decision_coverage(
    decision: &Decision,
    outline: &FunctionOutline,
    uncovered_lines: &UncoveredLines,
) -> Option<DecisionCoverage> {
    let line = outline.lines.get_line(decision.at);
    let is_clause = matches!(decision.kind, DecisionKind::Else | DecisionKind::Catch);
    if !is_clause && let Some(tally) = uncovered_lines.branches.get(&line) {
        return Some(match tally.covered {
            0 => DecisionCoverage::No,
            covered if covered < tally.total => DecisionCoverage::Partly,
            _ => DecisionCoverage::Yes,
        });
    }
    if uncovered_lines.unexecuted.contains(&line) {
        return Some(DecisionCoverage::No);
    }
    // A body on the decision's line cannot be told apart from the condition.
    let body_line = outline.find_body_line(decision).filter(|&body_line| body_line > line)?;
    if uncovered_lines.unexecuted.contains(&body_line) {
        Some(DecisionCoverage::No)
    } else {
        Some(DecisionCoverage::Yes)
    }
}
