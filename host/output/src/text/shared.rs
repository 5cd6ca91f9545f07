//! The lines that several commands print.

use crapgate_core::ratchet::plan::MarkEdit;

pub const DRY_RUN_NOTICE: &str = "dry run: nothing was written";

/// Formats the edit of one mark. A dry run prints the same line.
pub fn format_ratchet_step(step: &MarkEdit) -> String {
    let scores = match (step.before, step.after) {
        (Some(before), Some(after)) if before != after => format!("{before} -> {after}"),
        (before, after) => after.or(before).unwrap_or_default().to_string(),
    };
    let old_name =
        step.from.as_ref().map_or_default(|(path, key)| format!("  (was {path}  {key})"));
    format!("  {:<10}  {}  {}: {scores}{old_name}", step.action.as_str(), step.path, step.long_name)
}

pub fn format_status(passes: bool) -> &'static str {
    if passes { "OK" } else { "FAILED" }
}
