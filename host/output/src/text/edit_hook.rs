//! The text that `claude-hook` gives a coding agent after an edit.

use crapgate_app::gate::edit_hook::Advisory;
use crapgate_core::verdict::GatePreview;
use crapgate_project::util::text::format_count;

use super::gate_preview::format_gate_preview;
use crate::escape::join_lines;

const MAX_LISTED_FILES: usize = 25;

/// Returns an empty string if `advisories` is empty.
pub fn render_advisories(advisories: &[Advisory]) -> String {
    if advisories.is_empty() {
        return String::new();
    }
    let mut lines: Vec<String> =
        advisories.iter().take(MAX_LISTED_FILES).flat_map(format_advisory).collect();
    if advisories.len() > MAX_LISTED_FILES {
        let unlisted_count = advisories.len() - MAX_LISTED_FILES;
        lines.push(format!("and findings in {}", format_count(unlisted_count, "more file")));
    }
    lines.push(
        "The commit gate will evaluate this. `crapgate brief PATH NAME` says how to fix a function."
            .into(),
    );
    join_lines(lines)
}

fn format_advisory(Advisory { path, preview }: &Advisory) -> Vec<String> {
    let (summary, details) = match preview {
        Ok(preview) => (summarize_preview(preview), format_gate_preview(preview)),
        Err(error) => ("it was not evaluated".into(), vec![format!("  {}", error.message)]),
    };
    let mut lines = vec![format!(
        "crapgate advisory: your edit of {path} is kept and nothing is blocked, but {summary}"
    )];
    lines.extend(details);
    lines
}

fn summarize_preview(preview: &GatePreview) -> String {
    let mut clauses = Vec::new();
    if let Some(finding) = preview.violations.first() {
        let functions = format_count(preview.violations.len(), "function");
        clauses.push(format!("it leaves {functions} too complex for ceiling {}", finding.ceiling));
    }
    if !preview.coverage_requirements.is_empty() {
        let functions = format_count(preview.coverage_requirements.len(), "marked function");
        clauses.push(format!("it makes {functions} more complex"));
    }
    if !preview.unreadable_files.is_empty() {
        clauses.push("it does not parse, so it was not evaluated".into());
    }
    clauses.join(", and ")
}
