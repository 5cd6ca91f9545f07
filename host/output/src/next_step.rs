//! The instructions and commands that tell a user what to do next. Several formats contain them.

use crapgate_core::score::{Remedy, compute_required_coverage};
use crapgate_core::verdict::FunctionFinding;
use crapgate_project::util::text::format_truncated_list;

use crate::format::{format_line_range, format_required_coverage};

pub const REFRESH_COMMAND: &str = "crapgate coverage --reuse-unchanged";

pub(crate) const RESCORE_NOTE: &str = "Complexity is today's and coverage is the stored run's; only `crapgate verify` gives a verdict.";

/// Says how to resolve `finding`: split the function or, if its complexity allows, add tests.
pub fn describe_fix(finding: &FunctionFinding) -> String {
    let limit = finding.get_score_limit();
    let fix = if f64::from(finding.ccn) > limit {
        format!("split it: ccn {} is above {limit}, whatever the coverage", finding.ccn)
    } else if finding.remedy == Remedy::SplitLines {
        "give its body lines of its own, so that coverage can tell whether it ran".into()
    } else {
        let uncovered = if finding.uncovered_ranges.is_empty() {
            "it".into()
        } else {
            format!(
                "lines {}",
                format_truncated_list(finding.uncovered_ranges.iter().map(format_line_range))
            )
        };
        let required = format_required_coverage(compute_required_coverage(finding.ccn, limit));
        format!("cover {uncovered}: it needs {required} coverage")
    };
    match finding.override_expiry {
        Some(until) => format!("its override ended on {until}; {fix}"),
        None => fix,
    }
}

/// Says how to resolve a mark that the change raised or added with no override.
pub fn describe_unauthorized_mark_fix(finding: &FunctionFinding) -> String {
    let revert = match finding.mark {
        Some(mark) => format!("set the row back to {mark}"),
        None => "remove the row".into(),
    };
    format!("{revert}, or record an override with `crapgate verify --override REASON`")
}

/// Builds the command that checks one file. `path_argument` is quoted for a shell. If it starts
/// with the `--` separator, the flag must precede it.
pub(crate) fn build_gate_command(path_argument: &str) -> String {
    if path_argument.starts_with("-- ") {
        format!("crapgate rescore --gate {path_argument}")
    } else {
        format!("crapgate rescore {path_argument} --gate")
    }
}
