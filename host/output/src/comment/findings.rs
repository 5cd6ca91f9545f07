//! The comment's bulleted lists: one for each kind of finding or notice.

use crapgate_core::score::round_to_decimals;

use super::block::Block;
use super::saved::{Duplicate, Finding, Location, Mark, Verdict};
use crate::format::{format_coverage, format_line_numbers};
use crate::markdown::{to_code_span, to_safe_prose};

const MAX_UNCOVERED_LINES: usize = 20;

pub fn format_findings(verdict: &Verdict, max_bullets: usize) -> Vec<Block> {
    let mut lists = ListBuilder { max_bullets, blocks: Vec::new() };
    lists.add_findings(verdict);
    lists.blocks.push(format_uncovered_lines(verdict));
    lists.add_notices(verdict);
    lists.blocks
}

struct ListBuilder {
    max_bullets: usize,
    blocks: Vec<Block>,
}

impl ListBuilder {
    fn add_list<T>(&mut self, title: &str, items: &[T], format_item: impl Fn(&T) -> String) {
        let listed = &items[..items.len().min(self.max_bullets)];
        let bullets = listed.iter().map(format_item);
        self.blocks.push(format_list(title, bullets, listed.len(), items.len()));
    }

    fn add_findings(&mut self, verdict: &Verdict) {
        self.add_list("Over the ceiling", &verdict.gate_violations, format_gate_violation);
        self.add_list("Changed and unread", &verdict.unread_files, |file| {
            format!("{}: {}", to_code_span(&file.path), to_code_span(&file.reason))
        });
        self.add_list("New duplicates", &verdict.new_duplicates, format_duplicate);
        self.add_list("Dead functions", &verdict.dead_functions, format_location);
        self.add_list("Above their marks", &verdict.ratchet_regressions, format_regression);
        self.add_list("Marks raised with no override", &verdict.unauthorized_marks, |finding| {
            format!("{}: {}", format_location(&finding.location), to_safe_prose(&finding.action))
        });
        self.add_list("New test failures", &verdict.new_failures, |id| to_code_span(id));
        self.add_list("Red lanes", &verdict.red_lanes, |failure| {
            let lane = to_code_span(&failure.lane);
            format!("{lane} exited {}, and no failed test explains it", failure.exit_code)
        });
    }

    /// Adds the information for a reviewer that does not affect the verdict.
    fn add_notices(&mut self, verdict: &Verdict) {
        self.add_list("Overridden in this run", &verdict.overridden, |finding| {
            format_location(&finding.location)
        });
        self.add_list("Overrides that the change brings", &verdict.new_overrides, format_mark);
        self.add_list("Deleted marks, which still apply", &verdict.deleted_marks, format_mark);
        for (title, names) in [
            ("The change loosens the config", &verdict.config_loosened),
            ("Edited, but taken from the base", &verdict.not_obeyed),
            ("Untracked, so not evaluated", &verdict.untracked_in_scope),
            ("In no scope, so not evaluated", &verdict.changed_in_no_scope),
            ("Not evaluated, as the name is not UTF-8", &verdict.unreadable_names),
            ("Tests that fail in the base too", &verdict.forgiven_failures),
            ("Tests that passed on a retry", &verdict.retried_passes),
            ("Lanes with no test results to check", &verdict.lanes_without_results),
            (
                "Lanes with no results from the base, so every failure is new",
                &verdict.lanes_without_baseline_results,
            ),
        ] {
            self.add_list(title, names, |name| to_code_span(name));
        }
    }
}

/// `bullets` describes `listed_count` of the list's `total_count` items.
fn format_list(
    title: &str,
    bullets: impl Iterator<Item = String>,
    listed_count: usize,
    total_count: usize,
) -> Block {
    if total_count == 0 {
        return Block::new();
    }
    let mut block = vec![format!("{title} ({total_count}):")];
    block.extend(bullets.map(|bullet| format!("- {bullet}")));
    if total_count > listed_count {
        block.push(format!("- and {} more", total_count - listed_count));
    }
    block
}

fn format_location(location: &Location) -> String {
    let position = format!("{}:{}", location.path, location.start);
    format!("{} {}", to_code_span(&position), to_code_span(&location.long_name))
}

fn format_gate_violation(finding: &Finding) -> String {
    format!(
        "{}: CRAP {:.1} over {} (ccn {}, cov {}); {}",
        format_location(&finding.location),
        finding.crap,
        finding.ceiling,
        finding.ccn,
        format_coverage(finding.flag(), finding.cov),
        to_safe_prose(&finding.action)
    )
}

fn format_regression(finding: &Finding) -> String {
    format!(
        "{}: marked at {}, now {}; {}",
        format_location(&finding.location),
        finding.mark.unwrap_or_default(),
        round_to_decimals(finding.crap, 4),
        to_safe_prose(&finding.action)
    )
}

fn format_duplicate(pair: &Duplicate) -> String {
    let locations: Vec<String> = pair.functions.iter().map(format_location).collect();
    format!("{}: {:.0}% alike", locations.join(" and "), pair.similarity * 100.0)
}

fn format_mark(mark: &Mark) -> String {
    let function = format!("{} {}", to_code_span(&mark.path), to_code_span(&mark.long_name));
    let Some(mark_override) = &mark.mark_override else { return function };
    format!(
        "{function}: {} by {}, until {}",
        to_code_span(&mark_override.reason),
        to_code_span(&mark_override.author),
        to_safe_prose(&mark_override.until)
    )
}

fn format_uncovered_lines(verdict: &Verdict) -> Block {
    let listed = &verdict.diff_uncovered[..verdict.diff_uncovered.len().min(MAX_UNCOVERED_LINES)];
    let bullets = listed.chunk_by(|left, right| left.path == right.path).map(|file_lines| {
        let numbers = format_line_numbers(file_lines.iter().map(|uncovered| uncovered.line));
        format!("{}: {numbers}", to_code_span(&file_lines[0].path))
    });
    format_list("Changed lines that never ran", bullets, listed.len(), verdict.diff_uncovered_count)
}
