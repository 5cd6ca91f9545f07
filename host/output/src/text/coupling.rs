//! The text of `coupling`.

use crapgate_analytics::churn::CoupledPair;
use crapgate_app::review::coupling::Coupling;
use crapgate_project::config::Config;
use crapgate_project::util::text::format_count;

use crate::escape::join_lines;
use crate::format::abbreviate_commit;

pub fn render_coupling(coupling: &Coupling, config: &Config, max_pairs: usize) -> String {
    let pairs = &coupling.pairs;
    let mut lines = Vec::new();
    if let Some((base, omitted_indices)) = &coupling.unchanged_files {
        let base = abbreviate_commit(base);
        lines.push(format!(
            "the change since {base} breaks {}",
            format_count(pairs.len(), "coupled pair")
        ));
        for (pair, &omitted_index) in pairs.iter().zip(omitted_indices).take(max_pairs) {
            lines.push(format_omitted_file(pair, omitted_index));
        }
    } else {
        let months = config.settings.churn_window_months;
        lines.push(format!(
            "{} changed together in {months} months",
            format_count(pairs.len(), "pair")
        ));
        lines.extend(pairs.iter().take(max_pairs).map(format_pair));
    }
    join_lines(lines)
}

fn format_pair(pair: &CoupledPair) -> String {
    let [left, right] = &pair.files;
    format!("  {:4} commits  {:3.0}%  {left}  {right}", pair.support, pair.confidence * 100.0)
}

/// `omitted_index` selects the file of `pair` that the change does not touch.
fn format_omitted_file(pair: &CoupledPair, omitted_index: usize) -> String {
    let changed_index = 1 - omitted_index;
    format!(
        "  LEFT OUT  {}: it is in {:.0}% of the commits to {} ({})",
        pair.files[omitted_index],
        pair.file_confidences[changed_index] * 100.0,
        pair.files[changed_index],
        format_count(pair.support as usize, "commit")
    )
}
