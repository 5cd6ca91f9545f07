//! The text of `score`.

use crapgate_app::measure::score::ScoredSources;
use crapgate_core::score::ScoreTotals;

use super::table::render_score_table;
use crate::derived::list_rows_worst_first;
use crate::escape::join_lines;
use crate::format::format_totals;

pub fn render_scores(scores: &ScoredSources, ceiling: u32, max_rows: usize) -> String {
    let mut rows = list_rows_worst_first(&scores.files);
    let totals: ScoreTotals = rows.iter().copied().collect();
    rows.truncate(max_rows);
    let mut footer = Vec::new();
    if rows.len() < totals.over_ceiling_count {
        let unlisted_count = totals.over_ceiling_count - rows.len();
        footer.push(format!("... and {unlisted_count} more over the ceiling; --top shows more"));
    }
    if !rows.is_empty() {
        footer.push(String::new());
    }
    footer.push(format_totals(&totals, &totals, &format!("ceiling {ceiling}")));
    for report in &scores.reports {
        footer.push(format!(
            "{} ({}): {} of its {} files matched",
            report.path, report.format, report.matched_count, report.file_count
        ));
    }
    let unread_count =
        scores.files.iter().filter(|file| !file.analysis.lost_spans.is_empty()).count();
    if unread_count > 0 {
        footer.push(format!(
            "{unread_count} of {} files could not be read completely",
            scores.files.len()
        ));
    }
    if scores.reports.is_empty() {
        footer.push(
            "These scores are complexity alone; add --coverage FILE to count missing tests.".into(),
        );
    }
    render_score_table(&rows) + &join_lines(footer)
}
