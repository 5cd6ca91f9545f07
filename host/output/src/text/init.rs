//! The text of `init`.

use crapgate_project::util::text::format_count;
use crapgate_setup::init::{InitPlan, PlannedScope};

use super::shared::DRY_RUN_NOTICE;
use crate::escape::join_lines;

/// With `is_dry_run`, the content of each write is included, since no file is written.
pub fn render_init(plan: &InitPlan, is_dry_run: bool) -> String {
    let mut lines = Vec::new();
    for write in &plan.writes {
        lines.push(format!("{} {}", if write.is_new { "write" } else { "add to" }, write.path));
        if is_dry_run {
            lines.extend(write.text.lines().map(|line| format!("  | {line}").trim_end().into()));
        }
    }
    lines.extend(plan.scopes.iter().map(|scope| format_scope(plan, scope)));
    if !plan.excluded.is_empty() {
        lines.push(format!("left out: {}", plan.excluded.join(" ")));
    }
    if plan.scopes.iter().any(|scope| scope.lane.is_none()) {
        lines.push("note: to count coverage where no runner was found, declare a [[lane]]; the config's last lines say how".into());
    }
    lines.extend(plan.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(plan.to_do.iter().map(|step| format!("to do: {step}")));
    lines.push(if is_dry_run { DRY_RUN_NOTICE } else { "-> next: crapgate doctor" }.into());
    join_lines(lines)
}

fn format_scope(plan: &InitPlan, scope: &PlannedScope) -> String {
    let measurement = match plan.lanes.iter().find(|lane| Some(&lane.name) == scope.lane.as_ref()) {
        Some(lane) => format!("lane {} ({})", lane.name, lane.runner),
        None => "complexity only".into(),
    };
    let files = format_count(scope.file_count, "file");
    let languages = scope.languages.join(", ");
    format!("scope {}: {files} ({languages}) in {}, {measurement}", scope.name, scope.path)
}
