//! Assembles the comment. The most important blocks come first, since the end may be truncated.

use crapgate_project::util::text::{format_count, format_truncated_list};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::block::{Block, format_missing_result};
use super::findings::format_findings;
use super::saved::{SavedFailureKind, SavedResults, Verdict};
use super::score::format_score;
use super::table::format_table;
use crate::escape::join_lines;
use crate::exit_code::ExitCode;
use crate::format::abbreviate_commit;
use crate::markdown::to_code_span;

const MAX_BULLETS: usize = 50;
/// The limit for each list if the comment is too long. The lists shrink before the table is
/// truncated.
const REDUCED_MAX_BULLETS: usize = 3;
/// A longer label is hashed for the marker.
const MAX_LABEL_BYTES: usize = 200;
const TRUNCATION_NOTICE: &str = "\n_The rest does not fit in a comment. The job's log has it._\n";

pub struct CommentOptions<'a> {
    /// Distinguishes several comments on one pull request.
    pub label: Option<&'a str>,
    /// The table has more rows only if findings name more functions.
    pub max_rows: usize,
    pub max_bytes: usize,
}

pub fn render_comment(results: &SavedResults, options: &CommentOptions) -> String {
    let mut text = String::new();
    for max_bullets in [MAX_BULLETS, REDUCED_MAX_BULLETS] {
        text = render_blocks(results, options, max_bullets);
        if text.len() <= options.max_bytes {
            return text;
        }
    }
    let prefix = &text[..text.floor_char_boundary(options.max_bytes - TRUNCATION_NOTICE.len())];
    let complete_lines = &prefix[..prefix.rfind('\n').map_or(0, |index| index + 1)];
    format!("{complete_lines}{TRUNCATION_NOTICE}")
}

fn render_blocks(results: &SavedResults, options: &CommentOptions, max_bullets: usize) -> String {
    let mut blocks = vec![format_heading(options.label)];
    blocks.push(match &results.verdict {
        Ok(verdict) => vec![format_verdict(verdict)],
        Err(missing) => format_missing_result("**No verdict.**", "verify", missing),
    });
    blocks.extend(format_score(results));
    if let Ok(verdict) = &results.verdict {
        blocks.push(vec![format_counts(verdict)]);
        blocks.extend(format_findings(verdict, max_bullets));
    }
    blocks.extend(format_table(results, options.max_rows));
    blocks.retain(|block| !block.is_empty());
    blocks.into_iter().map(join_lines).collect::<Vec<_>>().join("\n")
}

/// The first line is the marker by which a later CI run finds the comment to update.
fn format_heading(label: Option<&str>) -> Block {
    let Some(label) = label else {
        return vec!["<!-- crapgate-action -->".into(), "## crapgate".into()];
    };
    let marker_id = if label.len() <= MAX_LABEL_BYTES {
        utf8_percent_encode(label, NON_ALPHANUMERIC).to_string()
    } else {
        blake3::hash(label.as_bytes()).to_string()
    };
    vec![
        format!("<!-- crapgate-action {marker_id} -->"),
        format!("## crapgate: {}", to_code_span(label)),
    ]
}

fn format_verdict(verdict: &Verdict) -> String {
    if !verdict.ok {
        return format_failure(verdict);
    }
    if verdict.evaluated_count > 0 {
        return "**Passed.**".into();
    }
    let reason = if verdict.changed_paths.is_empty() {
        "no file differs from the base"
    } else {
        "the change touches none that is scored"
    };
    format!(
        "**No changed function was evaluated**, as {reason}. No mark is exceeded, and no test newly fails."
    )
}

fn format_failure(verdict: &Verdict) -> String {
    let (exit_code, reason) = match verdict.breach {
        Some(SavedFailureKind::Gate) => (ExitCode::Gate, "the gate rejects the change".into()),
        Some(SavedFailureKind::Ratchet) => (ExitCode::Ratchet, "marked debt grew".into()),
        Some(SavedFailureKind::Tests) => (ExitCode::Tests, "tests fail".into()),
        Some(SavedFailureKind::DiffCoverage) => {
            let limit =
                format_count(verdict.diff_uncovered_max.unwrap_or_default(), "changed line");
            (ExitCode::DiffCoverage, format!("more than {limit} never ran"))
        }
        Some(SavedFailureKind::Unknown) | None => {
            return "**Failed.** The job's log says why.".into();
        }
    };
    format!("**Failed with exit {}: {reason}.**", exit_code as u8)
}

fn format_counts(verdict: &Verdict) -> String {
    let run = verdict.run_id.map_or_default(|id| format!(" in run {id}"));
    let mut changed_files = format_count(verdict.changed_paths.len(), "changed file");
    if !verdict.changed_paths.is_empty() {
        let paths =
            format_truncated_list(verdict.changed_paths.iter().map(|path| to_code_span(path)));
        changed_files += &format!(": {paths}");
    }
    format!(
        "Evaluated {} and {} at {} against {}{run}. {changed_files}.",
        format_count(verdict.evaluated_count, "touched function"),
        format_count(verdict.marked, "mark"),
        to_code_span(abbreviate_commit(&verdict.commit)),
        to_code_span(abbreviate_commit(&verdict.base_commit))
    )
}
