//! Tests the Cobertura XML parser.

use super::{SCORE_COMMAND, score_project, score_with_report};
use crate::support::{PICK_SOURCE, TestProject};

fn build_report(sources: &[&str], classes: &str) -> String {
    let sources: String = sources.iter().map(|root| format!("<source>{root}</source>")).collect();
    format!(
        "<coverage><sources>{sources}</sources><packages><package name='no.path'><classes>{classes}</classes></package></packages></coverage>"
    )
}

fn build_class(file: &str, method_lines: &str, lines: &str) -> String {
    format!(
        "<class filename='{file}'><methods><method name='pick'><lines>{method_lines}</lines></method></methods><lines>{lines}</lines></class>"
    )
}

fn build_branch_line(line: u32, covered: u32) -> String {
    format!("<line number='{line}' hits='1' branch='True' condition-coverage='9% ({covered}/2)'/>")
}

#[test]
fn method_lines_are_used_only_if_class_has_no_lines() {
    let score_classes =
        |classes: String| score_with_report("a.py", PICK_SOURCE, &build_report(&[], &classes));
    assert_eq!(
        score_classes(build_class("a.py", &build_branch_line(2, 2), &build_branch_line(4, 1))),
        ["pick measured 0.5"]
    );
    assert_eq!(
        score_classes(build_class("a.py", &build_branch_line(2, 2), "")),
        ["pick measured 1.0"]
    );
}

#[test]
fn classes_of_one_file_merge_with_highest_count_per_line() {
    let classes = build_class("a.py", "", &(build_branch_line(2, 2) + &build_branch_line(4, 0)))
        + &build_class("a.py", "", &build_branch_line(4, 1));
    assert_eq!(
        score_with_report("a.py", PICK_SOURCE, &build_report(&[], &classes)),
        ["pick measured 0.75"]
    );
}

#[test]
fn file_name_resolves_against_each_form_of_source_root() {
    let project = TestProject::with_files(&[
        ("R&D/a.py", PICK_SOURCE),
        ("a.py", PICK_SOURCE),
        ("web/a.py", PICK_SOURCE),
    ]);
    let path_from_filesystem_root =
        format!("{}/R&amp;D/a.py", project.root.strip_prefix("/").unwrap().display());
    for (sources, file) in [
        (&["/"][..], path_from_filesystem_root.as_str()),
        (&["."], "R&amp;D/a.py"),
        (&["missing", "\n  R&amp;D\n"], "a.py"),
        (&["/app/R&amp;D"], "a.py"),
        (&[r"C:\agent\R&amp;D\"], "a.py"),
        (&[r"C:\"], r"agent\R&amp;D\a.py"),
    ] {
        project.write_file(
            "report",
            build_report(sources, &build_class(file, "", &build_branch_line(2, 1))),
        );
        assert_eq!(score_project(&project, "cov"), ["0.5", "0.0", "0.0"], "{sources:?} {file}");
    }
}

#[test]
fn file_name_under_two_source_roots_is_ambiguous() {
    let report =
        build_report(&["/app/api", "/app/web"], &build_class("a.py", "", &build_branch_line(2, 1)));
    let project = TestProject::with_files(&[
        ("api/a.py", PICK_SOURCE),
        ("web/a.py", PICK_SOURCE),
        ("report", &report),
    ]);
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("a.py (api/a.py, web/a.py)");
}

#[test]
fn invalid_line_element_is_reported() {
    for (line, cause) in [
        (build_branch_line(2, 3), "`condition-coverage` is `9% (3/2)`"),
        ("<line number='2'/>".into(), "missing attribute `hits`"),
        ("<line number='two' hits='1'/>".into(), "`two` is not a line number"),
    ] {
        let report = build_report(&[], &build_class("a.py", "", &line));
        let project = TestProject::with_files(&[("a.py", PICK_SOURCE), ("report", &report)]);
        project
            .run_cli(SCORE_COMMAND)
            .assert_exit_code(5)
            .assert_stderr_contains("`line` element before byte")
            .assert_stderr_contains(cause);
    }
}
