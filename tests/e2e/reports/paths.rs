//! Tests how the paths in a report are resolved to source files.

use crate::support::{PICK_SOURCE, TestProject, build_pick_report, format_rows};

#[test]
fn container_windows_and_package_relative_paths_resolve() {
    let project = TestProject::with_files(&[
        ("web/src/pick.py", PICK_SOURCE),
        ("api/src/other.py", PICK_SOURCE),
    ]);
    for path in
        ["/app/src/pick.py", r"C:\work\web\src\pick.py", "src/pick.py", r".\web\src\pick.py"]
    {
        project.write_file("report", build_pick_report(path));
        assert_eq!(
            format_rows(&project.score_functions("--coverage report"), "flag"),
            ["untested", "measured"],
            "{path}"
        );
    }
}

#[test]
fn ambiguous_path_is_rejected_unless_report_location_resolves_it() {
    let report = build_pick_report("src/pick.py");
    let project = TestProject::with_files(&[
        ("a/src/pick.py", PICK_SOURCE),
        ("b/src/pick.py", PICK_SOURCE),
        ("report", &report),
        ("b/coverage/report", &report),
    ]);
    project
        .run_cli("score --coverage report")
        .assert_exit_code(5)
        .assert_stderr_contains("src/pick.py (a/src/pick.py, b/src/pick.py)");
    assert_eq!(
        format_rows(&project.score_functions("--coverage b/coverage/report"), "flag"),
        ["untested", "measured"]
    );
}

#[test]
fn unmatched_report_is_rejected_with_example_paths() {
    let project = TestProject::with_files(&[
        ("app/pick.py", PICK_SOURCE),
        ("report", &build_pick_report("/srv/lib/other.py")),
    ]);
    project
        .run_cli("score --coverage report")
        .assert_exit_code(5)
        .assert_stderr_contains("/srv/lib/other.py")
        .assert_stderr_contains("app/pick.py");
    project.write_file(
        "report",
        build_pick_report("/srv/lib/other.py") + &build_pick_report("app/pick.py"),
    );
    project
        .run_cli("score --coverage report")
        .assert_exit_code(0)
        .assert_stdout_contains("report (lcov): 1 of its 2 files matched");
}

#[test]
fn report_with_too_many_candidate_paths_is_rejected() {
    let repeat_rows = |build_row: fn(usize) -> String| (0..4000).map(build_row).collect::<String>();
    let sources = repeat_rows(|index| format!("<source>/ci/{index}</source>"));
    let classes = repeat_rows(|index| {
        format!("<class filename='{index}.py'><lines><line number='1' hits='1'/></lines></class>")
    });
    let report = format!(
        "<coverage line-rate='1'><sources>{sources}</sources><packages><package><classes>{classes}</classes></package></packages></coverage>"
    );
    let project = TestProject::with_files(&[("pick.py", PICK_SOURCE), ("report", &report)]);
    project
        .run_cli("score --coverage report")
        .assert_exit_code(5)
        .assert_stderr_contains("4000 source directories for 4000 files");
}
