//! The text of `mutate` and `clean`.

use std::path::Path;

use crapgate_engine::checkout::pool::{CleanupStatus, StalePool};
use crapgate_mutation::mutate::{MutantVerdict, MutationRun};
use crapgate_project::util::text::format_count;

use crate::escape::join_lines;
use crate::format::abbreviate_commit;

const LISTED_VERDICTS: [MutantVerdict; 5] = [
    MutantVerdict::Survived,
    MutantVerdict::Uncovered,
    MutantVerdict::TimedOut,
    MutantVerdict::Unbuilt,
    MutantVerdict::NoTestRan,
];

/// With `include_gate`, the last line is the result of `--gate`.
pub fn render_mutation(mutation: &MutationRun, include_gate: bool) -> String {
    let mut lines = vec![format_summary(mutation)];
    for (mutant, verdict) in mutation.select_mutants(&LISTED_VERDICTS) {
        let label = verdict.name().to_uppercase();
        let code = mutant.mutated.trim().replace('\t', " ");
        lines.push(format!("  {label}  {}:{}  [{}]  {code}", mutant.path, mutant.line, mutant.op));
    }
    for (path, reason) in &mutation.unmeasured {
        lines.push(format!("  UNMEASURED  {path}: {reason}"));
    }
    if include_gate {
        lines.push(match &mutation.list_gate_failures()[..] {
            [] => "gate OK".into(),
            reasons => format!("gate FAILED: {}", reasons.join("; ")),
        });
    }
    join_lines(lines)
}

fn format_summary(mutation: &MutationRun) -> String {
    let killed = mutation.count_mutants(MutantVerdict::KILLS);
    let score = match killed + mutation.count_mutants(&[MutantVerdict::Survived]) {
        _ if mutation.mutants.is_empty() => "nothing to mutate".into(),
        0 => format!("no score for {}", format_count(mutation.mutants.len(), "mutant")),
        tested => format!("{killed}/{tested} killed ({}%)", killed * 100 / tested),
    };
    let since =
        mutation.base.as_ref().map_or_default(|base| format!(" since {}", abbreviate_commit(base)));
    let mut summary = format!("mutation{since}: {score}");
    for (count, label) in [
        (mutation.count_mutants(&[MutantVerdict::Uncovered]), "uncovered"),
        (mutation.count_mutants(MutantVerdict::UNDECIDED), "with no verdict"),
        (mutation.count_mutants(&[MutantVerdict::Unloaded]), "in files that are not loaded"),
        (mutation.skipped_count, "left out by --max-mutants"),
        (mutation.reused_count, "known from earlier runs"),
    ] {
        if count > 0 {
            summary += &format!(", {count} {label}");
        }
    }
    summary
}

pub fn render_dropped_pool(removed_directory: Option<&Path>) -> String {
    join_lines([match removed_directory {
        Some(directory) => format!("removed {}", directory.display()),
        None => "no copies are kept".into(),
    }])
}

pub fn render_clean(copies: &[StalePool]) -> String {
    if copies.is_empty() {
        return join_lines(["nothing to clean"]);
    }
    join_lines(copies.iter().map(format_temporary_copy))
}

fn format_temporary_copy(copy: &StalePool) -> String {
    let action = match copy.status {
        CleanupStatus::Recovered => "removed",
        CleanupStatus::Planned => "would remove",
        CleanupStatus::Active | CleanupStatus::Unproven => "kept",
        CleanupStatus::Failed => "cannot remove",
    };
    format!("{action} {}: {}", copy.path, copy.reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clean_says_what_happened_to_each_copy() {
        use CleanupStatus::*;
        let copies = [Recovered, Planned, Active, Unproven, Failed].map(|status| StalePool {
            path: "p".into(),
            status,
            reason: "r".into(),
        });
        let expected =
            "removed p: r\nwould remove p: r\nkept p: r\nkept p: r\ncannot remove p: r\n";
        assert_eq!(render_clean(&copies), expected);
    }
}
