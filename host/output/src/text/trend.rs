//! The text of `trend` and `digest`.

use crapgate_analytics::digest::{ScoreChange, ScoreChangeKind, list_score_changes};
use crapgate_app::triage::trend::{RunComparison, TrendPoint};

use crate::derived::sum_totals;
use crate::escape::join_lines;
use crate::format::abbreviate_commit;

const MAX_CHANGES_PER_KIND: usize = 5;

pub fn render_trend(points: &[TrendPoint]) -> String {
    if points.is_empty() {
        return join_lines(["no complete run is behind HEAD; run `crapgate coverage`"]);
    }
    join_lines(points.iter().map(format_point))
}

fn format_point(TrendPoint { run, totals, .. }: &TrendPoint) -> String {
    format!(
        "run {:3} @ {} {:.10}  {:6} functions  {:5} over  load {:10.2}  grade {}",
        run.id,
        abbreviate_commit(&run.commit),
        run.created_at,
        totals.function_count,
        totals.over_ceiling_count,
        totals.compute_crap_load(),
        totals.compute_grade().unwrap_or("-")
    )
}

/// Returns no lines if the two runs of `comparison` have the same scores.
pub fn format_digest(comparison: Option<&RunComparison>) -> Vec<String> {
    let Some(RunComparison { before: (_, old_files), after: (_, new_files), .. }) = comparison
    else {
        return vec![
            "nothing to compare yet: it takes two complete runs with the same lanes".into(),
        ];
    };
    let old = sum_totals(old_files);
    let new = sum_totals(new_files);
    let changes = list_score_changes(old_files, new_files);
    let has_equal_totals = old.compute_crap_load() == new.compute_crap_load()
        && old.over_ceiling_count == new.over_ceiling_count
        && old.function_count == new.function_count;
    if has_equal_totals && changes.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![format!(
        "CRAP load {:.2} -> {:.2}; over ceiling {} -> {}; functions {} -> {}",
        old.compute_crap_load(),
        new.compute_crap_load(),
        old.over_ceiling_count,
        new.over_ceiling_count,
        old.function_count,
        new.function_count
    )];
    for group in changes.chunk_by(|left, right| left.kind == right.kind) {
        lines.extend(group.iter().take(MAX_CHANGES_PER_KIND).map(format_score_change));
    }
    lines
}

fn format_score_change(ScoreChange { kind, score, magnitude }: &ScoreChange) -> String {
    let label = match kind {
        ScoreChangeKind::Regressed => format!("regressed +{magnitude:.1}"),
        ScoreChangeKind::NewOverCeiling => "new over ceiling".into(),
        ScoreChangeKind::NewlyScored => {
            format!("newly scored over ceiling in scope {}", score.file.scope)
        }
        ScoreChangeKind::Improved => format!("improved -{magnitude:.1}"),
    };
    format!("{label}: {} {} (crap {:.1})", score.file.path, score.function.long_name(), score.crap)
}
