//! Tests that a test failure fails `verify`, unless the base had it too or a retry passes.

use serde_json::json;

use crate::support::{TestProject, create_sample_project, create_seeded_project, format_list};

#[test]
fn nonzero_lane_exit_without_failed_test_fails_verify() {
    for has_results in [true, false] {
        let project = create_seeded_project();
        if !has_results {
            project.replace_in_file("crapgate.toml", "results_artifact = 'out/junit.xml'\n", "");
        }
        project.write_file("tests/crash", "");
        for flags in ["", "--reuse-artifacts"] {
            assert_eq!(
                format_list(&project.run_verify(flags, 8), "red_lanes", "lane exit_code"),
                ["unit 1"]
            );
        }
    }
}

#[test]
fn only_failures_present_at_base_are_forgiven() {
    let project = create_sample_project();
    project.write_file("tests/failing", "test_known\n");
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_git(&["checkout", "-qb", "work"]);
    project.run_verify("", 0);
    project.write_file("tests/test_shop.py", "");
    project.append_to_file("tests/failing", "test_new\n");
    let verdict = project.run_verify("", 8);
    let failure_lists =
        json!([verdict["forgiven_failures"], verdict["new_failures"], verdict["dirty_failures"]]);
    assert_eq!(
        failure_lists,
        json!([
            ["tests.test_shop::test_known"],
            ["tests.test_shop::test_new"],
            ["tests.test_shop::test_new"]
        ])
    );
}

fn create_project_with_known_failure(config: &str) -> TestProject {
    let project = create_sample_project();
    project.append_to_file("crapgate.toml", config);
    project.write_file("tests/failing", "test_known\n");
    project.write_file("tests/other.xml", "<testsuite><testcase name='fine'/></testsuite>");
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_git(&["checkout", "-qb", "work"]);
    project
}

#[test]
fn known_failure_is_forgiven_only_in_its_own_lane() {
    let project = create_project_with_known_failure(
        "[[lane]]\nname = 'other'\nscopes = ['app']\nartifact = 'out/other.info'\n\
         results_artifact = 'out/other.xml'\n\
         command = 'sh tests/run; cp out/unit.info out/other.info; cp tests/other.xml out'\n",
    );
    project.run_verify("", 0);
    project.write_file("tests/other.xml", project.read_file("out/junit.xml"));
    assert_eq!(project.run_verify("", 8)["new_failures"], json!(["tests.test_shop::test_known"]));
}

#[test]
fn known_failure_does_not_forgive_a_crash() {
    let project = create_project_with_known_failure("");
    for (lane_exit_code, expected_red_lanes) in
        [(2, &[][..]), (127, &["unit 127"]), (137, &["unit 137"])]
    {
        project.run_git(&["checkout", "-q", "tests/run"]);
        project.append_to_file("tests/run", &format!("exit {lane_exit_code}\n"));
        let verdict = project.run_verify("", if expected_red_lanes.is_empty() { 0 } else { 8 });
        assert_eq!(format_list(&verdict, "red_lanes", "lane exit_code"), expected_red_lanes);
    }
}

#[test]
fn unreadable_reused_results_give_no_verdict() {
    let project = create_seeded_project();
    project.write_file("out/junit.xml", "<testsuite>");
    project
        .run_cli("verify --reuse-artifacts")
        .assert_exit_code(5)
        .assert_stderr_contains("truncated");
}

fn create_project_with_retest(command: &str) -> TestProject {
    let project = create_seeded_project();
    project.append_to_file("crapgate.toml", &format!("retest_command = '''{command} '''\n"));
    project.write_file("tests/test_shop.py", "");
    project.write_file("tests/failing", "test_a[1 $(x)]\ntest_b\n");
    project.write_file(
        "tests/a.xml",
        r#"<testsuite><testcase classname="tests.test_shop" name="test_a[1 $(x)]"/></testsuite>"#,
    );
    project.write_file(
        "tests/both.xml",
        project
            .read_file("tests/a.xml")
            .replace("</", r#"<testcase classname="tests.test_shop" name="test_b"/></"#),
    );
    project.commit_all();
    project
}

#[test]
fn retry_clears_failure_only_if_new_report_shows_a_pass() {
    let project =
        create_project_with_retest("cp tests/both.xml out/junit.xml; rm -f out/unit.info");
    assert_eq!(project.run_verify("", 0)["retried_passes"].as_array().unwrap().len(), 2);
    assert!(
        project.has_path("out/unit.info") && project.read_file("out/junit.xml").contains("failure")
    );
    // A flaky test is not recorded as a known failure, so a later failure is not forgiven.
    project.replace_in_file("crapgate.toml", "both.xml", "a.xml");
    assert_eq!(project.run_verify("", 8)["new_failures"], json!(["tests.test_shop::test_b"]));
    for command in ["true", "cp tests/both.xml out/junit.xml; exit 2"] {
        assert_eq!(
            create_project_with_retest(command).run_verify("", 8)["retried_passes"],
            json!([])
        );
    }
}

#[test]
fn retest_placeholders_use_the_runner_syntax() {
    let expand_retest_command = |command: &str| {
        let project = create_project_with_retest(&format!("printf '%s\\n' {command} > out/words"));
        project.run_verify("", 8);
        project.read_file("out/words")
    };
    assert_eq!(
        expand_retest_command("pytest -k \"{names}\" {files}"),
        "pytest\n-k\ntest_a or test_b\ntests/test_shop.py\n"
    );
    assert_eq!(
        expand_retest_command("pytest {tests}"),
        "pytest\ntests/test_shop.py::test_a[1 $(x)]\ntests/test_shop.py::test_b\n"
    );
    assert_eq!(
        expand_retest_command("-t {names} {files}"),
        "-t\ntest_a\\[1 \\$\\(x\\)\\]|test_b\ntests.test_shop\n"
    );
}

#[test]
fn untracked_test_prevents_forgiveness_but_untracked_note_does_not() {
    for (untracked, exit_code) in [("notes.txt", 0), ("tests/test_shop.py", 8)] {
        let project = create_sample_project();
        project.write_file("tests/failing", "test_known\n");
        project.run_git(&["commit", "-qa", "--amend", "--no-edit"]);
        project.write_file(untracked, "");
        project.run_cli("coverage").assert_exit_code(0);
        project.run_verify("", exit_code);
        project.run_git(&["checkout", "-qb", "work"]);
        project.run_verify("", exit_code);
    }
}

#[test]
fn manual_test_run_counts_even_if_report_is_identical() {
    let project = create_seeded_project();
    let run_suite_manually = || project.build_command("sh", &["tests/run"]).status().unwrap();
    project.edit_legacy_function();
    project.run_verify("--reuse-artifacts", 5);
    run_suite_manually();
    project.run_verify("--reuse-artifacts", 0);

    project.write_file("tests/failing", "test_total\n");
    project.run_verify("", 8);
    project.write_file("tests/failing", "");
    run_suite_manually();
    project.run_verify("--reuse-artifacts", 0);
}
