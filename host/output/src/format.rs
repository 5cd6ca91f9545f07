//! Formats single values for the text, Markdown and HTML outputs.

use crapgate_core::score::{CoverageFlag, ScoreTotals};
use crapgate_core::uncovered::group_into_ranges;
use crapgate_project::util::text::format_count;

const ABBREVIATED_COMMIT_LENGTH: usize = 11;

pub fn abbreviate_commit(commit: &str) -> &str {
    commit.get(..ABBREVIATED_COMMIT_LENGTH).unwrap_or(commit)
}

/// Formats `ratio` as a percentage, or as `-` if coverage does not count for `flag`.
pub fn format_coverage(flag: CoverageFlag, ratio: f64) -> String {
    if flag.counts_coverage() { format!("{:.0}%", ratio * 100.0) } else { "-".into() }
}

/// Formats `ratio` as a percentage. It is rounded up, so that reaching the percentage is
/// sufficient.
pub fn format_required_coverage(ratio: f64) -> String {
    format!("{:.0}%", (ratio * 100.0 - 1e-9).ceil())
}

/// Formats ascending line numbers as `line 3` or `lines 3-5, 9`.
pub fn format_line_numbers(lines: impl IntoIterator<Item = u32>) -> String {
    match &group_into_ranges(lines)[..] {
        [(first, last)] if first == last => format!("line {first}"),
        line_ranges => {
            let formatted: Vec<String> = line_ranges.iter().map(format_line_range).collect();
            format!("lines {}", formatted.join(", "))
        }
    }
}

/// Formats an inclusive range as `3` or `3-5`.
pub fn format_line_range(&(first, last): &(u32, u32)) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// Summarizes a run in one line. `graded` is `all` without the scopes that no lane measured, and
/// `ceilings` is a phrase such as `ceiling 6`.
pub fn format_totals(all: &ScoreTotals, graded: &ScoreTotals, ceilings: &str) -> String {
    let function_count = format_count(all.function_count, "function");
    let Some(grade) = graded.compute_grade() else {
        return format!("{function_count} found and none scored, so there is no grade");
    };
    let flag_counts: Vec<String> = CoverageFlag::ALL
        .into_iter()
        .filter(|&flag| all.get_flag_count(flag) > 0)
        .map(|flag| format!("{} {}", all.get_flag_count(flag), flag.as_str()))
        .collect();
    format!(
        "{function_count} scored: {}, {} over {ceilings}, CRAP load {:.2}, grade {grade}",
        flag_counts.join(" / "),
        graded.over_ceiling_count,
        graded.compute_crap_load()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consecutive_lines_become_ranges() {
        assert_eq!(format_line_numbers([3]), "line 3");
        assert_eq!(format_line_numbers([3, 4, 5, 9]), "lines 3-5, 9");
    }

    #[test]
    fn required_coverage_is_rounded_up_except_for_floating_point_error() {
        assert_eq!(format_required_coverage(0.301), "31%");
        assert_eq!(format_required_coverage(0.1 + 0.2), "30%");
    }

    #[test]
    fn coverage_that_does_not_count_is_a_dash() {
        assert_eq!(format_coverage(CoverageFlag::Measured, 0.5), "50%");
        assert_eq!(format_coverage(CoverageFlag::ComplexityOnly, 0.0), "-");
    }
}
