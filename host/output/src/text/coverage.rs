//! The text of `coverage`.

use crapgate_app::measure::coverage::CoverageRun;
use crapgate_core::run::RunKind;
use crapgate_project::config::Config;
use crapgate_project::util::text::format_truncated_list;

use crate::derived::{list_custom_ceilings, sum_totals};
use crate::escape::join_lines;
use crate::format::{abbreviate_commit, format_totals};

/// `ratchet_action` is the `ratchet` subcommand to suggest next, if any.
pub fn render_coverage(
    coverage: &CoverageRun,
    config: &Config,
    ratchet_action: Option<&str>,
) -> String {
    let totals = format_totals(
        &sum_totals(coverage.files()),
        &coverage.compute_evaluated_totals(),
        &format_ceilings(config),
    );
    let commit = abbreviate_commit(&coverage.inventory.sources.commit);
    let mut lines = vec![format!("run {} @ {commit}: {totals}", coverage.inventory.run_id)];
    if coverage.kind == RunKind::Partial {
        lines.push(format_partial_run(coverage));
    }
    for (name, lane) in &coverage.lanes {
        if let Some(tests) = &lane.tests
            && !tests.failures.is_empty()
        {
            lines.push(format!(
                "lane {name} has failing tests: {}",
                format_truncated_list(&tests.failures)
            ));
        } else if let Some(code) = lane.exit_code
            && code != 0
        {
            lines.push(format!("lane {name} exited {code}"));
        }
    }
    if let Some(action) = ratchet_action {
        lines.push(format!("-> next: crapgate ratchet {action}"));
    }
    join_lines(lines)
}

fn format_ceilings(config: &Config) -> String {
    let target = config.settings.target;
    let custom: Vec<String> =
        list_custom_ceilings(config).map(|(scope, ceiling)| format!("{scope} {ceiling}")).collect();
    if custom.is_empty() {
        format!("ceiling {target}")
    } else {
        format!("their ceilings ({target}; {})", custom.join(", "))
    }
}

fn format_partial_run(coverage: &CoverageRun) -> String {
    let mut parts = vec![format!("lane {}", format_truncated_list(coverage.lanes.keys()))];
    parts.extend(coverage.lane_failures.keys().map(|lane| format!("lane {lane} failed")));
    parts.extend(coverage.unmeasured_scopes.iter().map(|scope| format!("{scope} unmeasured")));
    format!("partial run ({}; not a baseline)", parts.join("; "))
}
