//! Tests that invalid input gives the documented exit code, and one message with the cause and the
//! next step.

use crate::support::{APP_SCOPE, PICK_SOURCE, TestProject, assert_cli_error, build_pick_report};

#[test]
fn truncated_report_is_rejected() {
    for (producer, report) in [
        ("coveragepy", "coverage.json"),
        ("jest", "coverage/lcov.info"),
        ("jest", "coverage/coverage-final.json"),
    ] {
        let project = TestProject::from_fixture(&format!("coverage/{producer}"));
        let text = project.read_file(report);
        let mut rng = fastrand::Rng::with_seed(5);
        for length in [text.trim_end().len() - 1]
            .into_iter()
            .chain((0..12).map(|_| rng.usize(1..text.len() - 1)))
        {
            project.write_file("cut", &text[..length]);
            assert_cli_error(&project, "score --coverage cut", 5, "cut");
        }
    }
}

#[test]
fn missing_empty_or_malformed_report_is_rejected() {
    let project = TestProject::with_files(&[("pick.py", PICK_SOURCE)]);
    assert_cli_error(&project, "score --coverage report", 5, "cannot read report");
    let reports = [
        ("", "report is empty; check that the test run finished"),
        ("{}\n", "report lists no file"),
        ("TN:\n", "report lists no file"),
        (r#"{"meta": {"branch_coverage": true}, "files": {}}"#, "report lists no file"),
        ("<html>", "in no format that crapgate reads"),
        ("SF:pick.py\nDA:2,many\nend_of_record\n", "line 2: DA record: `many` is not a count"),
    ];
    for (text, message) in reports {
        project.write_file("report", text);
        assert_cli_error(&project, "score --coverage report", 5, message);
    }
}

#[test]
fn syntax_error_is_reported_with_file_and_line() {
    let invalid_sources = [
        ("a.py", "x = 1\ndef f(:\n"),
        ("a.ts", "let x;\nfunction f( {\n"),
        ("a.go", "package a\nfunc f( {\n"),
    ];
    for (file, source) in invalid_sources {
        let project = TestProject::with_files(&[(file, source)]);
        project
            .run_cli("score")
            .assert_exit_code(5)
            .assert_stderr_contains(&format!("{file} is unread: line 2"))
            .assert_stderr_contains("fix the file or exclude it");
        project.write_file("pick.py", PICK_SOURCE);
        project
            .run_cli("score")
            .assert_exit_code(0)
            .assert_stdout_contains("1 of 2 files could not be read");
    }
}

#[test]
fn exceeded_limit_names_its_config_key() {
    let project = TestProject::with_files(&[
        ("pick.py", PICK_SOURCE),
        ("report", &build_pick_report("pick.py")),
    ]);
    project
        .run_cli(&format!("score --limit source_bytes={}", PICK_SOURCE.len()))
        .assert_exit_code(0);
    project
        .run_cli(&format!("score --limit source_bytes={}", PICK_SOURCE.len() - 1))
        .assert_exit_code(5)
        .assert_stderr_contains("limits.source_bytes");
    assert_cli_error(
        &project,
        "score --coverage report --limit report_bytes=20",
        5,
        "limits.report_bytes",
    );
    assert_cli_error(&project, "score --limit report_byte=20", 3, "did you mean `report_bytes`?");
}

#[test]
fn invalid_arguments_are_rejected() {
    let project = TestProject::new();
    assert_cli_error(&project, "score", 3, "found no source");
    assert_cli_error(&project, "score missing", 3, "cannot open missing");
    assert_cli_error(&project, "score --top 0", 3, "--top is 0; give 1 or more");
    assert_cli_error(&project, "score --target -1", 3, "--target is -1");
    assert_eq!(project.run_cli("src/a.py --json").assert_exit_code(2).stdout, "");
}

#[test]
fn project_requires_config_repository_and_commit() {
    let project = TestProject::with_files(&[("app/pick.py", PICK_SOURCE)]);
    assert_cli_error(&project, "inventory", 3, "no crapgate.toml");
    project.write_file("crapgate.toml", APP_SCOPE);
    assert_cli_error(&project, "inventory", 4, "is not in a git repository; run `git init`");
    project.run_git(&["init", "-q"]);
    project.run_git(&["add", "-A"]);
    assert_cli_error(&project, "inventory", 4, "no commit yet");
    assert!(!project.has_path(".crapgate"));
}

#[test]
fn code_hidden_in_apparent_comment_is_reported() {
    let go_source = "package a\n// a\r/*\nfunc f() {}\n// */\n";
    let project = TestProject::with_files(&[
        ("a.go", go_source),
        ("b.py", "# coding: utf-7\n# +AAo-x = 1\n"),
    ]);
    project.write_file("C.java", r"class C { /* \u002a/ void f() {} /* */ }");
    project
        .run_cli("score --gate")
        .assert_exit_code(5)
        .assert_stderr_contains("a Unicode escape ends a comment")
        .assert_stderr_contains("a.go is unread: it mixes lone CRs")
        .assert_stderr_contains("`utf-7` can hide code");
    project.write_file("a.go", "package a\r// a\nfunc f() {}\n");
    project.write_file("b.py", format!("# -*- coding: Latin-1 -*-\n{PICK_SOURCE}"));
    project.write_file("C.java", r#"class C { String f() { return "\\u0022" + '\u0022'; } }"#);
    assert_eq!(project.score_functions("--gate").len(), 3);
}

#[test]
fn flag_without_command_is_a_usage_error() {
    TestProject::new()
        .run_cli("--json")
        .assert_exit_code(2)
        .assert_stderr_contains("a command is needed");
}
