//! The text of `ratchet`.

use crapgate_app::gate::ratchet::migrate::Migration;
use crapgate_app::gate::ratchet::report::DebtReport;
use crapgate_core::ratchet::plan::{MarkAction, MarkEdit};
use crapgate_engine::ratchet::RatchetEdit;
use crapgate_store::Run;

use super::shared::{DRY_RUN_NOTICE, format_ratchet_step};
use crate::derived::count_steps;
use crate::escape::join_lines;
use crate::format::abbreviate_commit;

/// Seeding a large project adds thousands of marks, which are easier to read in the ratchet file.
const MAX_LISTED_STEPS: usize = 50;

/// With `suggest_hook`, the last line suggests `hook install`.
pub fn render_seed(edit: &RatchetEdit, run: &Run, suggest_hook: bool) -> String {
    let summary = format!(
        "added {}, tightened {} - {} mark(s) vs run {} ({})",
        count_steps(edit, MarkAction::Added),
        count_steps(edit, MarkAction::Tightened),
        edit.mark_count,
        run.id,
        abbreviate_commit(&run.commit)
    );
    let mut text = render_edit(edit, &summary, &edit.mark_edits);
    if suggest_hook {
        text += "-> next: crapgate hook install\n";
    }
    text
}

pub fn render_prune(edit: &RatchetEdit) -> String {
    let summary = format!(
        "pruned {}, followed {} rename(s) - {} mark(s)",
        count_steps(edit, MarkAction::Pruned),
        count_steps(edit, MarkAction::Moved),
        edit.mark_count
    );
    render_edit(edit, &summary, &edit.mark_edits)
}

pub fn render_move(edit: &RatchetEdit) -> String {
    let summary =
        format!("moved {} - {} mark(s)", count_steps(edit, MarkAction::Moved), edit.mark_count);
    render_edit(edit, &summary, &edit.mark_edits)
}

pub fn render_merge(edit: &RatchetEdit) -> String {
    render_edit(edit, &format!("merged - {} mark(s)", edit.mark_count), &edit.mark_edits)
}

pub fn render_migration(Migration { source, edit }: &Migration) -> String {
    let summary = format!(
        "from {source}: carried {}, no longer over {}, not found {}, newly marked {} - {} mark(s)",
        count_steps(edit, MarkAction::Rescored),
        count_steps(edit, MarkAction::Dropped),
        count_steps(edit, MarkAction::Pruned),
        count_steps(edit, MarkAction::Added),
        edit.mark_count
    );
    render_edit(edit, &summary, edit.mark_edits.iter().filter(|step| step.before != step.after))
}

/// Lists every pruned mark among `steps`, since its data is lost, and up to `MAX_LISTED_STEPS`
/// others.
fn render_edit<'a>(
    edit: &RatchetEdit,
    summary: &str,
    steps: impl IntoIterator<Item = &'a MarkEdit>,
) -> String {
    let (pruned, others): (Vec<&MarkEdit>, Vec<&MarkEdit>) =
        steps.into_iter().partition(|step| step.action == MarkAction::Pruned);
    let mut lines = vec![format!("{}: {summary}", edit.path)];
    for step in pruned.iter().chain(others.iter().take(MAX_LISTED_STEPS)) {
        lines.push(format_ratchet_step(step));
    }
    if others.len() > MAX_LISTED_STEPS {
        lines
            .push(format!("  and {} more; --json lists them all", others.len() - MAX_LISTED_STEPS));
    }
    if edit.is_dry_run {
        lines.push(DRY_RUN_NOTICE.into());
    }
    join_lines(lines)
}

pub fn render_ratchet_report(report: &DebtReport) -> String {
    let mut lines = vec![format!(
        "{} open mark(s), {} uncommitted; repaid {} ({} in 30 days, {} in 90)",
        report.open,
        report.uncommitted,
        report.dropped_total,
        report.dropped_last_30d,
        report.dropped_last_90d
    )];
    if report.shallow {
        lines.push("this clone is shallow, so marks may be older than shown".into());
    }
    for mark in &report.oldest {
        lines.push(format!("  {:5} days  {}  {}", mark.age_days, mark.path, mark.long_name));
    }
    for mark in &report.expired_overrides {
        lines.push(format!(
            "  EXPIRED  {}  {}: its override ended on {}",
            mark.path, mark.long_name, mark.until
        ));
    }
    for violation in report.policy_violations.iter().flatten() {
        lines.push(format!("  POLICY  {violation}"));
    }
    join_lines(lines)
}
