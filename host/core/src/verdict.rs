//! Evaluates a change: turns scores, marks and test results into findings.
//!
//! A change passes if it breaks none of these rules:
//!
//! | Rule | Findings in [`Verdict`] | [`FailureKind`] |
//! |---|---|---|
//! | A touched function is within its ceiling, or within a mark that exempts it | `gate_violations` | `Gate` |
//! | All changed code can be parsed | `unreadable_files` | `Gate` |
//! | The optional duplicate and dead-code gates find nothing | `review` | `Gate` |
//! | No function, touched or not, scores above its mark | `regressions` | `Ratchet` |
//! | No mark is raised or added without authorization | `unauthorized_marks` | `Ratchet` |
//! | No test newly fails, and test failures explain every nonzero exit code of a lane | `tests` | `Tests` |
//! | At most `max_uncovered_lines` changed lines are never executed | `uncovered_lines` | `DiffCoverage` |
//!
//! [`crate::change`] defines "touched", and [`crate::ratchet`] defines which marks apply. An
//! untouched function with no mark never fails a change, whatever its score.
//!
//! [`evaluate_change`] needs coverage and test results. [`preview_gate`] applies the first two
//! rules as far as that is possible without them.

mod evaluate;
mod finding;
mod preview;
mod result;
mod test_failures;

pub use evaluate::{GateInput, evaluate_change};
pub use finding::{FindingTrend, FunctionFinding};
pub use preview::{CoverageRequirement, GatePreview, preview_gate};
pub use result::{FailureKind, OverrideBlocker, Verdict};
pub use test_failures::{LaneTests, TestVerdict, evaluate_tests};

#[cfg(test)]
mod tests;
