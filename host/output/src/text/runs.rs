//! The text of `runs` and `overrides`.

use crapgate_app::measure::runs::{PruneSummary, RunList};
use crapgate_store::{GrantedOverride, Run};

use crate::derived::list_lane_names;
use crate::escape::join_lines;
use crate::format::abbreviate_commit;

pub fn render_run_list(listing: &RunList) -> String {
    join_lines(listing.runs.iter().map(|run| format_run(run, listing.baseline == Some(run.id))))
}

fn format_run(run: &Run, is_baseline: bool) -> String {
    let verdict = match run.verdict_ok {
        Some(true) => "ok",
        Some(false) => "FAILED",
        None => "-",
    };
    format!(
        "run {:3} @ {} {} {:<9} verdict={verdict:<6} lanes={}{}",
        run.id,
        abbreviate_commit(&run.commit),
        run.created_at,
        run.kind.name(),
        list_lane_names(run).join(","),
        if is_baseline { "  baseline" } else { "" }
    )
}

pub fn render_pruned_runs(pruned: &PruneSummary) -> String {
    format!(
        "pruned {} run(s), kept {}, freed {} bytes\n",
        pruned.pruned_runs, pruned.kept_runs, pruned.freed_bytes
    )
}

pub fn render_overrides(overrides: &[GrantedOverride]) -> String {
    if overrides.is_empty() {
        return join_lines(["no overrides"]);
    }
    join_lines(overrides.iter().map(format_override))
}

fn format_override(record: &GrantedOverride) -> String {
    let GrantedOverride { created_at, until, path, function, crap, reason, author, .. } = record;
    format!("{created_at:.10} until {until}  {path}  {function}: {crap:.1}  {reason} ({author})")
}
