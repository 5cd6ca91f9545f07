//! The text of `worklist`, and the warning that its stored run is stale.

use crapgate_analytics::query::run_view::RunView;
use crapgate_app::triage::worklist::{Worklist, WorklistItem};
use crapgate_core::score::{CoverageFlag, Remedy};
use crapgate_project::util::text::format_count;

use crate::derived::list_batch_files;
use crate::escape::join_lines;
use crate::format::{abbreviate_commit, format_coverage};
use crate::next_step::REFRESH_COMMAND;

/// `ratchet_action` is the `ratchet` subcommand that the project needs first, if any.
pub fn render_worklist(
    run_view: &RunView,
    worklist: &Worklist,
    ratchet_action: Option<&str>,
) -> String {
    let settings = &run_view.project.config.settings;
    let mut lines = vec![format!(
        "worklist @ {} (run {}, floor {}, churn of {} months): {} of {} active, {} dormant",
        abbreviate_commit(&run_view.run.commit),
        run_view.run.id,
        settings.worklist_floor,
        settings.churn_window_months,
        worklist.active.len(),
        worklist.active_total,
        worklist.dormant_total
    )];
    lines.extend(worklist.active.iter().map(|item| format_item(item, run_view.is_scored())));
    for (number, batch) in (1..).zip(worklist.batches.iter().flatten()) {
        let files = Vec::from_iter(list_batch_files(worklist, batch)).join(", ");
        lines.push(format!("batch {number}: {} in {files}", format_count(batch.len(), "function")));
    }
    let next_command = match ratchet_action {
        _ if !run_view.is_trusted() => "coverage".into(),
        Some(action) => format!("ratchet {action}"),
        None => "next-item".into(),
    };
    lines.push(format!("-> next: crapgate {next_command}"));
    join_lines(lines)
}

fn format_item(item: &WorklistItem, has_scores: bool) -> String {
    let entry = &item.entry;
    let row = &entry.score;
    let crap = if has_scores { format!("{:.1}", row.crap) } else { "-".into() };
    let coverage = if has_scores { format_coverage(row.flag, row.coverage) } else { "-".into() };
    let tag = match (row.flag, row.remedy) {
        (CoverageFlag::NoLane, _) if has_scores => "  no-lane",
        (_, Remedy::Ok) if has_scores => "  ok",
        _ => "",
    };
    format!(
        "  risk {:8.1}  ccn {:3}  crap {crap:>7}  cov {coverage:>4}  {:3}c/{}a  {}:{}  {}{tag}",
        entry.compute_risk(),
        row.function.ccn(),
        entry.churn.commits,
        entry.churn.authors,
        row.file.path,
        row.function.start_line,
        row.function.long_name()
    )
}

/// Returns `None` if neither HEAD nor a scored file has changed since the run of `run_view`.
pub fn format_stale_run_warning(run_view: &RunView) -> Option<String> {
    let reason = match run_view.freshness.changed_file_count {
        0 if run_view.freshness.is_stale => "HEAD has moved".into(),
        0 => return None,
        count => format!("{} changed", format_count(count, "scored file")),
    };
    Some(format!("{reason} since run {}; `{REFRESH_COMMAND}` measures again", run_view.run.id))
}
