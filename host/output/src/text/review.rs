//! The text of `duplication` and `deadcode`. `verify` prints the same lines for their findings.

use crapgate_analytics::review::dead_code::DeadCode;
use crapgate_app::review::duplication::Duplication;
use crapgate_core::review::{DuplicatePair, FunctionLocation, UnmeasuredFile};
use crapgate_project::util::text::format_count;

use crate::escape::join_lines;
use crate::format::abbreviate_commit;

pub fn render_duplication(duplication: &Duplication, max_pairs: usize) -> String {
    let mut heading =
        format!("{} of similar functions", format_count(duplication.pairs.len(), "pair"));
    if let Some(base) = &duplication.base_commit {
        heading += &format!(", new since {}", abbreviate_commit(base));
    }
    if duplication.pairs.len() > max_pairs {
        heading += &format!("; here are the first {max_pairs}");
    }
    let mut lines = vec![heading];
    lines.extend(duplication.pairs.iter().take(max_pairs).map(format_duplicate));
    lines.extend(duplication.unmeasured.iter().map(format_unmeasured_file));
    join_lines(lines)
}

pub fn render_dead_code(dead_code: &DeadCode) -> String {
    let mut lines = vec![format!(
        "{} added since {}, and nothing outside tests references {} of them",
        format_count(dead_code.added_count, "function"),
        abbreviate_commit(&dead_code.base_commit),
        dead_code.dead_functions.len()
    )];
    lines.extend(dead_code.dead_functions.iter().map(format_dead_function));
    lines.extend(dead_code.unmeasured.iter().map(format_unmeasured_file));
    join_lines(lines)
}

pub(super) fn format_duplicate(pair: &DuplicatePair) -> String {
    let [left, right] = pair.functions.each_ref().map(format_location);
    format!("  DUPLICATE  {:3.0}%  {left}  ~  {right}", (pair.similarity * 100.0).floor())
}

pub(super) fn format_dead_function(function: &FunctionLocation) -> String {
    format!("  DEAD  {}", format_location(function))
}

fn format_unmeasured_file(file: &UnmeasuredFile) -> String {
    format!("  UNMEASURED  {}: {}", file.path, file.reason)
}

fn format_location(function: &FunctionLocation) -> String {
    format!("{}:{} {}", function.path, function.start, function.long_name)
}
