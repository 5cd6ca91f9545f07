//! Tests the detection of reports that do not match the current source.

use super::SCORE_COMMAND;
use crate::support::{PICK_SOURCE, TestProject, build_pick_report};

#[test]
fn report_with_lines_past_end_of_file_is_stale() {
    let project = TestProject::with_files(&[
        ("pick.py", "def f(a):\n    return a\n"),
        ("report", &build_pick_report("pick.py")),
    ]);
    project
        .run_cli("score --coverage report")
        .assert_stderr_contains("stale")
        .assert_stderr_contains("pick.py")
        .assert_stdout_contains("1 untested");
}

#[test]
fn report_with_moved_functions_is_stale() {
    let project = TestProject::from_fixture("coverage/jest");
    project.write_file("src/cart.js", "\n".repeat(12) + &project.read_file("src/cart.js"));
    for report in ["coverage-final.json", "lcov.info", "cobertura-coverage.xml"] {
        project.write_file("report", project.read_file(&format!("coverage/{report}")));
        let output = project
            .run_cli(SCORE_COMMAND)
            .assert_stderr_contains("report is stale")
            .assert_stderr_contains("src/cart.js");
        assert!(!output.stdout.contains(" measured"), "{output:#?}");
    }
}

#[test]
fn stale_shard_is_reported_and_does_not_affect_others() {
    let stale = "SF:pick.py\nBRDA:2,0,0,1\nBRDA:40,0,0,1\nend_of_record\n";
    let project = TestProject::with_files(&[
        ("pick.py", PICK_SOURCE),
        ("old", stale),
        ("new", &build_pick_report("pick.py")),
    ]);
    let output = project
        .run_cli("score --json --coverage old --coverage new")
        .assert_stderr_contains("old is stale");
    assert_eq!(output.parse_json()["functions"][0]["cov"], 0.5);
}
