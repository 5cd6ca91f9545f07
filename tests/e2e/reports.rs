//! Tests the parsing of coverage reports, the resolution of their paths, and the assignment of
//! their data to functions.

mod clover;
mod cobertura;
mod coverprofile;
mod every_format;
mod istanbul;
mod jacoco;
mod join;
mod lcov;
mod llvm_cov;
mod merging;
mod paths;
mod stale;

use crate::support::{TestProject, format_rows};

/// Scores the project with the coverage report in the file `report`.
const SCORE_COMMAND: &str = "score --coverage report";

#[track_caller]
fn score_with_report(file: &str, source: &str, report: &str) -> Vec<String> {
    score_project(&TestProject::with_files(&[(file, source), ("report", report)]), "name flag cov")
}

#[track_caller]
fn score_project(project: &TestProject, field_names: &str) -> Vec<String> {
    format_rows(&project.score_functions("--coverage report"), field_names)
}

/// Returns the flag and coverage of the function `name` in `tests/fixtures/coverage/{producer}`.
#[track_caller]
fn score_fixture_function(producer: &str, report: &str, name: &str) -> String {
    let project = TestProject::from_fixture(&format!("coverage/{producer}"));
    let mut functions = project.score_functions(&format!("--coverage {report}"));
    functions.retain(|function| function["name"] == name);
    format_rows(&functions, "flag cov").join(", ")
}
