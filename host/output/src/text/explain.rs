//! The text of `explain`.

use crapgate_analytics::query::score_history::HistoricalScore;
use crapgate_app::triage::explain::{Explanation, LineCommit};
use crapgate_project::error::OrUnavailable;

use super::advice::format_advice;
use crate::escape::join_lines;
use crate::format::{abbreviate_commit, format_coverage, format_line_numbers};

pub fn render_explanations(path: &str, functions: &[Explanation]) -> String {
    join_lines(functions.iter().flat_map(|function| format_explanation(path, function)))
}

fn format_explanation(path: &str, function: &Explanation) -> Vec<String> {
    let line_suffix = function.span.map_or_default(|(start, _)| format!(":{start}"));
    let mut lines = vec![format!("{path}{line_suffix}  {}", function.long_name)];
    lines.extend(function.history.iter().map(format_historical_score));
    if let Ok(Some(mark)) = function.mark {
        lines.push(format!("mark: {mark}"));
    }
    if let Ok(uncovered) = &function.uncovered_lines
        && !uncovered.is_empty()
    {
        lines.push(format!("never run: {}", format_line_numbers(uncovered.iter().copied())));
    }
    lines.extend(format_advice(&function.advice));
    if let Some(commits) = &function.commits {
        lines.extend(format_section("commits", commits, format_commit));
    }
    if let Some(tests) = &function.tests {
        lines.extend(format_section("tests", tests, String::clone));
    }
    lines
}

fn format_historical_score(HistoricalScore { run, ccn, score }: &HistoricalScore) -> String {
    let score = score.map_or_default(|(flag, cov, crap)| {
        format!("  cov {:>4}  crap {crap:.1}", format_coverage(flag, cov))
    });
    let commit = abbreviate_commit(&run.commit);
    format!(
        "  run {:3} @ {commit} {:.10} {:9}  ccn {ccn:3}{score}",
        run.id,
        run.created_at,
        run.kind.name()
    )
}

fn format_commit(commit: &LineCommit) -> String {
    format!("{} {}  {}", commit.sha, commit.date, commit.subject)
}

fn format_section<T>(
    title: &str,
    items: &OrUnavailable<Vec<T>>,
    format_item: fn(&T) -> String,
) -> Vec<String> {
    match items {
        Ok(items) if items.is_empty() => vec![format!("{title}: none")],
        Ok(items) => {
            let mut lines = vec![format!("{title}:")];
            lines.extend(items.iter().map(|item| format!("  {}", format_item(item))));
            lines
        }
        Err(reason) => vec![format!("{title}: {reason}")],
    }
}
