//! Tests the `doctor` checks of the config, the scopes, the ratchet file, the store and the hook.

use super::{assert_doctor_reports, read_directory_tree, run_with_stub_tools, write_script};
use crate::support::{
    APP_SCOPE, CommandOutput, PICK_SOURCE, TestProject, WRITE_REPORT_COMMAND, create_lane_project,
    format_rows,
};

fn create_project(extra_config: &str, files: &[(&str, &str)]) -> TestProject {
    let config = format!("{APP_SCOPE}coverage_optional = true\n{extra_config}");
    TestProject::with_repository(
        &[&[("crapgate.toml", config.as_str()), ("app/pick.py", PICK_SOURCE)], files].concat(),
    )
}

#[test]
fn reports_last_run_and_modifies_no_file() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    let before = read_directory_tree(&project.root);
    let result_before_run = project.run_json("doctor");
    assert_eq!(read_directory_tree(&project.root), before);
    assert!(
        result_before_run["newest_run"].is_null() && result_before_run["store"]["present"] == false
    );
    project.run_cli("coverage").assert_exit_code(0);
    let before = read_directory_tree(&project.root);
    let result = project.run_json("doctor");
    project
        .run_cli("doctor --tune")
        .assert_exit_code(0)
        .assert_stdout_contains("The lanes last took");
    assert_eq!(read_directory_tree(&project.root), before);
    assert_eq!(
        format_rows(&[result["newest_run"].clone()], "id kind verdict_ok"),
        ["1 coverage null"]
    );
    let head = project.run_git(&["rev-parse", "HEAD"]);
    let field_names = "name artifact artifact_present commit refusal report_files matched_files";
    assert_eq!(
        format_rows(result["lanes"].as_array().unwrap(), field_names),
        [format!("unit out/unit.info true {head} null 1 1")]
    );
    let plugin_list = project.run_json("plugin list");
    let get_digests = |result: &serde_json::Value| {
        format_rows(result["plugins"].as_array().unwrap(), "name sha256")
    };
    assert_eq!(get_digests(&result), get_digests(&plugin_list));
}

#[test]
fn config_errors_are_problems_unless_a_scope_path_is_invalid() {
    let project = create_project("[crapgate]\ntraget = 3\n", &[]);
    assert_doctor_reports(
        &project,
        "problems",
        &[
            "did you mean `target`? This table takes one of `alert_command`, `analysis_worker_budget`",
        ],
    );
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(1)
        .assert_stdout_contains("FAIL crapgate.toml, line 7")
        .assert_stdout_contains("doctor: 1 problem(s)\n");
    let directory_lane =
        "[[lane]]\nname = 'a'\ncommand = 'true'\nartifact = 'app'\nscopes = ['app']\n";
    assert_doctor_reports(
        &create_project(directory_lane, &[]),
        "problems",
        &["`app` is a directory"],
    );
    let bad_pin = "[[plugin]]\npath = 'app/pick.py'\nsha256 = '00'\n";
    assert_doctor_reports(
        &create_project(bad_pin, &[]),
        "problems",
        &["the config pins sha256 00"],
    );
    for path in ["'../app'", "'C:/app'", "5"] {
        project.write_file("crapgate.toml", APP_SCOPE.replace("['app']", &format!("[{path}]")));
        assert_eq!(
            run_with_stub_tools(&project, "doctor --json").assert_exit_code(3).parse_json()["error"]
                ["kind"],
            "config"
        );
    }
}

#[test]
fn scope_counts_its_files_for_equivalent_paths() {
    let project = create_project("", &[("app/sub/one.py", PICK_SOURCE)]);
    for path in ["./app", "app/", ".\\app\\"] {
        project.write_file("crapgate.toml", APP_SCOPE.replace("['app']", &format!("['{path}']")));
        run_with_stub_tools(&project, "doctor --show-files")
            .assert_exit_code(0)
            .assert_stdout_contains("ok   scope `app`: 2 files\n")
            .assert_stdout_contains("\n  app/sub/one.py\n");
    }
    assert_doctor_reports(&project, "notes", &["`coverage` needs one"]);
}

#[test]
fn reports_sources_that_are_not_scored() {
    let config = "[[scope]]\nname = 'gone'\npaths = ['gone']\nlanguages = ['python']\n[exclude]\nglobs = ['typo/**', '**/*_test.go']\nmax_file_bytes = 200\n";
    let large_source = PICK_SOURCE.repeat(9);
    let files = [
        ("stray.py", PICK_SOURCE),
        ("up.sh", ""),
        ("app/large.py", &large_source),
        ("app/bad.py", "def (:\n"),
        ("a\\b.txt", ""),
    ];
    let project = create_project(config, &files);
    project.write_file("app/wide.py", b"\xff\xfea\0\n\0");
    project.commit_all();
    assert_doctor_reports(
        &project,
        "problems",
        &["scope `gone` matches no file", "no scope claims stray.py"],
    );
    assert_doctor_reports(
        &project,
        "warnings",
        &["`typo/**` matches no", "app/bad.py", "a\\b.txt"],
    );
    assert_doctor_reports(&project, "notes", &["up.sh", "app/large.py", "app/wide.py"]);
    assert!(!run_with_stub_tools(&project, "doctor").stdout.contains("_test.go"));
}

#[test]
fn warns_about_settings_that_have_no_effect() {
    let config = "[crapgate]\ndiff_uncovered_max = 0\ndebt_max_age_months = 3\ntest_retention_days = 1\nscoped_tests = { ap = 'true' }\n\
        [[lane]]\nname = 'a'\ncommand = 'true'\nartifact = 'a.info'\nscopes = ['app']\nretest_command = 'true'\n";
    let warnings = [
        "diff_uncovered_max can never fail",
        "the debt policy has no marks",
        "test_retention_days has no effect",
        "`ap`, which is not a scope; did you mean `app`?",
        "`app` has no command in scoped_tests",
        "lane a lists no scope that counts coverage",
        "retest_command never runs",
        "has no results_artifact",
        "writes a.info, which git does not ignore",
    ];
    let project = create_project(config, &[]);
    assert_doctor_reports(&project, "warnings", &warnings);
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(0)
        .assert_stdout_contains("doctor: no problems found, 9 warnings\n");
}

#[test]
fn checks_ratchet_file_version_and_syntax() {
    let project = create_project("[crapgate]\ntarget = 1\n", &[]);
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(0)
        .assert_stdout_contains("crapgate-ratchet.tsv: 1 mark\n");
    let marks = project.read_file("crapgate-ratchet.tsv");
    let version_stamp =
        marks.split_whitespace().find(|token| token.starts_with("python=")).unwrap();
    project.write_file("crapgate-ratchet.tsv", marks.replace(version_stamp, "python=0"));
    assert_doctor_reports(&project, "warnings", &["ratchet migrate"]);
    project.write_file("crapgate-ratchet.tsv", marks.replace(version_stamp, "python=999"));
    assert_doctor_reports(&project, "problems", &["upgrade crapgate"]);
    project.write_file("crapgate-ratchet.tsv", marks + "<<<<<<< ours\n");
    assert_doctor_reports(&project, "problems", &["crapgate-ratchet.tsv, line"]);
}

#[test]
fn warns_about_corrupt_store() {
    let project = create_project("", &[]);
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file(".crapgate/crap.sqlite", "damage".repeat(200));
    assert_doctor_reports(&project, "warnings", &["cannot open the store"]);
}

#[test]
fn crapkit_call_or_commented_call_does_not_count_as_hook() {
    for call in ["crapkit hook-precommit || exit $?", "# crapgate hook-precommit || exit $?"] {
        let project = create_project("", &[]);
        write_script(&project, ".git/hooks/pre-commit", call);
        run_with_stub_tools(&project, "doctor")
            .assert_stdout_contains("no commit hook calls the gate");
        project.run_cli("hook install").assert_exit_code(0);
        assert_eq!(project.read_file(".git/hooks/pre-commit").matches("hook-precommit").count(), 2);
        run_with_stub_tools(&project, "doctor").assert_stdout_contains("pre-commit calls the gate");
    }
}

#[test]
fn warns_about_hook_that_git_would_not_run() {
    let project = create_project("", &[(".pre-commit-config.yaml", "id: crapgate\n")]);
    assert_doctor_reports(&project, "warnings", &["run `pre-commit install`"]);
    project.run_cli("hook install").assert_exit_code(0);
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(0)
        .assert_stdout_contains("calls the gate")
        .assert_stdout_contains("no problems found\n");
    project.run_git(&["config", "core.hooksPath", "hooks"]);
    project.run_git(&["config", "--unset", "merge.crapgate-ratchet.driver"]);
    assert_doctor_reports(
        &project,
        "warnings",
        &["calls the gate, but git runs", "which this clone does not define"],
    );
    write_script(&project, "hooks/pre-commit", "crapgate hook-precommit");
    project.run_git(&["add", "--chmod=-x", "hooks"]);
    assert_doctor_reports(&project, "warnings", &["git update-index --chmod=+x hooks/pre-commit"]);
    project.write_file("hooks/pre-commit", "\u{feff}#!/bin/sh\ncrapgate hook-precommit\n");
    assert_doctor_reports(&project, "warnings", &["byte order mark"]);
    project.run_git(&["config", "i18n.commitEncoding", "latin1"]);
    assert_doctor_reports(&project, "notes", &["latin1"]);
}

#[test]
fn warns_about_other_version_on_path() {
    let project = create_project("", &[]);
    write_script(&project, "old/crapgate", "echo crapgate 0.0.1");
    write_script(&project, "new/crapgate", "echo crapgate 0.0.2");
    let path = format!("{0}/old:{0}/new", project.root.display());
    CommandOutput::capture(project.build_cli_command("doctor").env("PATH", path))
        .assert_exit_code(0)
        .assert_stdout_contains("(crapgate 0.0.1)");
}

#[test]
fn repository_of_another_user_requires_safe_directory() {
    let project = create_project("", &[]);
    let change_owner = |path| std::os::unix::fs::chown(project.root.join(path), Some(4321), None);
    // Changing the owner requires root.
    if change_owner("").is_err() || change_owner(".git").is_err() {
        return;
    }
    project
        .run_cli("doctor")
        .assert_exit_code(4)
        .assert_stderr_contains("another user")
        .assert_stderr_contains("--add safe.directory");
    project.run_git(&[
        "config",
        "--global",
        "--add",
        "safe.directory",
        project.root.to_str().unwrap(),
    ]);
    project.run_cli("doctor").assert_exit_code(0);
}
