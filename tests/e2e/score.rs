//! Tests `score`, which needs no config and no repository.

use std::process::Stdio;

use serde_json::json;

use crate::support::{CommandOutput, PICK_SOURCE, TestProject, build_pick_report, format_rows};

#[test]
fn table_lists_highest_scores_and_nothing_is_written() {
    let project = TestProject::from_fixture("coverage/coveragepy");
    let list_files = || CommandOutput::capture(&mut project.build_command("find", &[".."])).stdout;
    let before = list_files();
    insta::assert_snapshot!(
        project
            .run_cli("score --coverage coverage.json --target 2 --top 4")
            .assert_exit_code(0)
            .stdout
    );
    assert_eq!(list_files(), before);
}

#[test]
fn score_equals_complexity_without_a_report() {
    let project = TestProject::with_files(&[("pick.py", PICK_SOURCE)]);
    project
        .run_cli("score")
        .assert_stdout_contains(" 3.0    3    -  ok      pick      pick.py:1\n");
    let result = project.run_json("score");
    let expected = json!([{
        "path": "pick.py", "name": "pick", "qualified_name": "pick", "long_name": "pick(a, b)", "start": 1, "end": 6, "occurrence": 1,
        "ccn_std": 3, "ccn_mod": 3, "ccn": 3, "cognitive": 2, "nesting": 1, "nloc": 6, "params": 2,
        "cov": null, "flag": "cc-only", "crap": 3.0, "remedy": "ok",
    }]);
    assert_eq!((&result["schema"], &result["functions"]), (&json!(1), &expected));
}

#[test]
fn gate_fails_above_ceiling_or_on_unread_file() {
    let project = TestProject::with_files(&[
        ("pick.py", PICK_SOURCE),
        ("lcov.info", &build_pick_report("pick.py")),
    ]);
    project.run_cli("score --gate --target 3").assert_exit_code(0);
    project
        .run_cli("score --gate --target 2")
        .assert_exit_code(6)
        .assert_stdout_contains("decompose");
    // 9 * 0.5^3 + 3
    project
        .run_cli("score --gate --target 4 --coverage lcov.info")
        .assert_exit_code(6)
        .assert_stdout_contains("4.1    3  50%  add-tests");
    project.run_cli("score --target 2").assert_exit_code(0);
    project.write_file("broken.py", "def f(:\n");
    project
        .run_cli("score --gate")
        .assert_exit_code(6)
        .assert_stderr_contains("broken.py is unread: line 1");
}

#[test]
fn closed_pipe_does_not_turn_failure_into_pass() {
    let project = TestProject::with_files(&[("pick.py", PICK_SOURCE)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = CommandOutput::capture(
        project.build_cli_command("score --gate --target 1").stdout(Stdio::from(writer)),
    );
    assert_eq!((output.exit_code, &*output.stderr), (6, ""));
}

#[test]
fn tests_dependencies_and_ignored_files_are_skipped_unless_named() {
    let excluded_paths = [
        "tests/a.py",
        "test_a.py",
        "a/conftest.py",
        "built/a.py",
        ".venv/a.py",
        "venv/a.py",
        "node_modules/x/a.py",
    ];
    let project = TestProject::with_files(&excluded_paths.map(|path| (path, PICK_SOURCE)));
    project.write_file(".gitignore", "built/\n");
    project.write_file("a/b.spec.ts", "function f() {}");
    project.write_file("a/b_test.go", "package a\nfunc f() {}");
    project.write_file("a/kept.py", PICK_SOURCE);
    project.write_file("bin/tool", format!("#!/usr/bin/env -S python3.12 -u\n{PICK_SOURCE}"));
    assert_eq!(format_rows(&project.score_functions(""), "path"), ["a/kept.py", "bin/tool"]);
    assert_eq!(
        format_rows(&project.score_functions("tests test_a.py ./a a/kept.py"), "path"),
        ["a/kept.py", "test_a.py", "tests/a.py"]
    );
}

#[test]
fn paths_are_relative_to_working_directory() {
    let project =
        TestProject::with_files(&[("a/pick.py", PICK_SOURCE), ("../beside/pick.py", PICK_SOURCE)]);
    let arguments = format!("{}/a ../beside", project.root.display());
    assert_eq!(
        format_rows(&project.score_functions(&arguments), "path"),
        ["../beside/pick.py", "a/pick.py"]
    );
}

#[test]
fn encoding_and_line_endings_do_not_change_results() {
    let source = format!("# café\n{PICK_SOURCE}");
    let utf16: Vec<u8> =
        format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# caf\xe9\n", PICK_SOURCE.as_bytes()].concat();
    let texts = [
        source.replace('\n', "\r\n"),
        source.replace('\n', "\r"),
        format!("\u{feff}{source}"),
        source.trim_end().into(),
    ];
    let project = TestProject::with_files(&[("my café/a.py", &source)]);
    let expected = project.score_functions("");
    assert_eq!(format_rows(&expected, "path start end nloc"), ["my café/a.py 2 7 6"]);
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        project.write_file("my café/a.py", bytes);
        assert_eq!(project.score_functions(""), expected);
    }
}

#[test]
fn names_are_escaped_and_color_follows_environment() {
    let project = TestProject::with_files(&[(
        "a\u{1b}[2J\n::error::.js",
        "const o = { '\\x1b]0;x\\x07##[error]': () => 1 };",
    )]);
    let piped = project
        .run_cli("score")
        .assert_stdout_contains(r"o.\u{1b}]0;x\u{7}##\[error]  a\u{1b}[2J\n::error::.js:1");
    assert!(!piped.stdout.contains('\u{1b}'));
    CommandOutput::capture(project.build_cli_command("score").env("CLICOLOR_FORCE", "1"))
        .assert_stdout_contains("\u{1b}[1mCRAP");
    assert_eq!(
        CommandOutput::capture(
            project.build_cli_command("score").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")
        )
        .stdout,
        piped.stdout
    );
}

#[test]
fn output_does_not_depend_on_thread_count() {
    // The largest files are analyzed first, so the order of completion differs from the order of
    // the names.
    let project = TestProject::new();
    for index in 1..=20 {
        project.write_file(format!("{index:02}.py"), "\n".repeat(index * 5000) + PICK_SOURCE);
    }
    let start_lines: Vec<_> = (1..=20).map(|index| (index * 5000 + 1).to_string()).collect();
    assert_eq!(format_rows(&project.score_functions(""), "start"), start_lines);
    let score_with_workers = |worker_count| {
        CommandOutput::capture(
            project
                .build_cli_command("score --json")
                .env("CRAPGATE_ANALYSIS_WORKERS", worker_count),
        )
        .assert_exit_code(0)
        .stdout
    };
    assert_eq!(score_with_workers("1"), score_with_workers("8"));
}

#[test]
fn version_is_available_as_json() {
    let project = TestProject::new();
    assert_eq!(
        project.run_cli("--version").stdout,
        format!("crapgate {}\n", env!("CARGO_PKG_VERSION"))
    );
    assert_eq!(project.run_json("--version")["version"], env!("CARGO_PKG_VERSION"));
}
