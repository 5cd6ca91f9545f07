//! The text of `rescore` and `watch`.

use std::cmp::Reverse;

use crapgate_app::gate::rescore::RescoredFiles;
use crapgate_core::score::{ScoredFile, ScoredFunction};
use crapgate_core::verdict::GatePreview;
use crapgate_project::util::text::format_count;

use super::gate_preview::format_gate_preview;
use super::shared::format_status;
use super::table::render_score_table;
use crate::escape::join_lines;
use crate::format::abbreviate_commit;
use crate::next_step::RESCORE_NOTE;

pub fn render_rescore(rescored: &RescoredFiles) -> String {
    let mut rows: Vec<ScoredFunction> =
        rescored.files.iter().flat_map(ScoredFile::score_all_functions).collect();
    rows.sort_by_key(|row| Reverse(row.function.ccn()));
    let footer = format!(
        "{}, with run {} @ {}. {RESCORE_NOTE}",
        format_count(rows.len(), "function"),
        rescored.run.id,
        abbreviate_commit(&rescored.run.commit)
    );
    render_score_table(&rows) + &join_lines([footer])
}

pub fn render_rescore_gate(preview: &GatePreview) -> String {
    let status = format_status(preview.is_passing());
    let functions = format_count(preview.touched_count, "changed function");
    let mut lines = vec![format!("gate {status}: evaluated {functions} against HEAD")];
    lines.extend(format_gate_preview(preview));
    join_lines(lines)
}

pub fn render_watch_start(file_count: usize) -> String {
    join_lines([format!("watching {} in scope", format_count(file_count, "file"))])
}

pub fn render_changed_paths(paths: &[String]) -> String {
    join_lines([format!("--- changed: {}", paths.join(", "))])
}
