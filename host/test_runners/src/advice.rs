//! Runner-specific advice for the messages of other crates.

use std::path::Path;

use crate::runners::RUNNERS;

/// Returns advice on recovering a report that a lane's command did not write, if a runner left
/// partial data in `working_directory`. `report_path` is relative to `working_directory`.
pub fn suggest_report_recovery(working_directory: &Path, report_path: &str) -> Option<String> {
    RUNNERS.iter().find_map(|runner| runner.suggest_report_recovery(working_directory, report_path))
}

/// Describes how to record which tests executed each line, for each runner that can.
pub fn describe_per_test_coverage() -> String {
    let mut clauses = Vec::new();
    for runner in RUNNERS {
        if let Some(advice) = runner.per_test_coverage_advice() {
            clauses.push(format!("with {}, {advice}", runner.name()));
        }
    }
    clauses.join("; ")
}
