//! Tests the parser of Go cover profiles.

use super::{SCORE_COMMAND, score_project};
use crate::support::{TestProject, format_rows};

const SOURCE: &str = "package a\n\nfunc F(n int) {\n\tif n > 0 {\n\t\tg()\n\t}\n}\n";

/// Builds a profile in which one of four statements ran, or all four if `branch_hits` is not 0.
fn build_profile(path: &str, branch_hits: u32) -> String {
    format!("mode: count\n{path}:3.15,4.11 1 1\n{path}:4.11,6.3 3 {branch_hits}\n")
}

#[test]
fn concatenated_profiles_count_each_block_once() {
    let project = TestProject::with_files(&[("a.go", SOURCE), ("go.mod", "module x.org/m\n")]);
    let [missed, taken] = [0, 2].map(|hits| build_profile("x.org/m/a.go", hits));
    project.write_file("report", missed.repeat(3));
    assert_eq!(score_project(&project, "cov"), ["0.25"]);
    project.write_file("report", taken + &missed);
    assert_eq!(score_project(&project, "cov"), ["1.0"]);
}

#[test]
fn path_resolves_to_longest_matching_module() {
    let report = [
        build_profile("x.org/m/a.go", 0),
        build_profile("x.org/m/v2/a.go", 1),
        build_profile("tool/a.go", 0),
    ];
    let project = TestProject::with_files(&[
        ("go.mod", "// module no\nmodule x.org/m // the first\n"),
        ("a.go", SOURCE),
        ("cli/go.mod", "module (\n\ttool\n)\n"),
        ("cli/a.go", SOURCE),
        ("next/go.mod", "module \"x.org/m/v2\"\r\n"),
        ("next/a.go", SOURCE),
        ("v2/a.go", SOURCE),
        ("report", &report.concat()),
    ]);
    let expected = ["a.go 0.25", "cli/a.go 0.25", "next/a.go 1.0", "v2/a.go 0.0"];
    assert_eq!(score_project(&project, "path cov"), expected);
}

#[test]
fn dependency_coverage_is_not_applied_to_local_file() {
    let report = build_profile("y.org/dependency/cart/a.go", 1);
    let project = TestProject::with_files(&[
        ("cart/a.go", SOURCE),
        ("go.mod", "module x.org/m\n"),
        ("report", &report),
    ]);
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("y.org/dependency/cart/a.go");
}

#[test]
fn modules_with_same_name_are_ambiguous_unless_report_is_inside_one() {
    let project = TestProject::with_files(&[("report", &build_profile("demo/a.go", 1))]);
    for directory in ["one", "two"] {
        project.write_file(format!("{directory}/go.mod"), "module demo\n");
        project.write_file(format!("{directory}/a.go"), SOURCE);
    }
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("demo/a.go (one/a.go, two/a.go)");
    project.write_file("two/report", project.read_file("report"));
    assert_eq!(
        format_rows(&project.score_functions("--coverage two/report"), "cov"),
        ["0.0", "1.0"]
    );
}

#[test]
fn code_outside_module_is_matched_by_path() {
    let project = TestProject::with_files(&[("my cart/a.go", SOURCE)]);
    let local = format!("_{}/my cart/a.go", project.root.display());
    for path in [&local, "_/ci/my cart/a.go", r"C:\ci\my cart\a.go", "x.org/m/my cart/a.go"] {
        project.write_file("report", build_profile(path, 0));
        assert_eq!(score_project(&project, "cov"), ["0.25"], "{path}");
    }
}
