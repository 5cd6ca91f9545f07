//! Tests overrides, which are committed in the ratchet file and have an expiry date.

use crate::support::{
    RATCHET_FILE, TestProject, assert_cli_error, build_function, create_seeded_project, format_list,
};

fn create_overridden_project() -> TestProject {
    let project = create_seeded_project();
    project.append_settings("alert_command = 'cat >> out/alerts'");
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_all();
    project
        .run_cli_with_env("verify --override $(deadline)", "SOURCE_DATE_EPOCH", "4102444800")
        .assert_exit_code(0)
        .assert_stdout_contains("OVERRIDDEN  app/shop.py:17  fresh(x)");
    project.commit_all();
    project
}

#[test]
fn override_sends_alert_and_is_visible_in_clone() {
    let project = create_overridden_project();
    assert_eq!(
        project.read_file("out/alerts"),
        "crapgate OVERRIDE ($(deadline)): app/shop.py:17 fresh(x) crap=56.0\n"
    );
    assert!(
        project
            .read_file(RATCHET_FILE)
            .contains("\t56.0000\t2100-01-01\t2100-04-01\ttest <test@example.com>\t$(deadline)\n")
    );
    assert_eq!(
        format_list(&project.run_json("overrides"), "overrides", "run_id function crap until"),
        ["3 fresh(x) 56.0 2100-04-01"]
    );
    project.run_git(&["clone", "-q", ".", "../clone"]);
    project.run_cli("verify --repo ../clone --base origin/main").assert_exit_code(0).assert_stdout_contains(
        "OVERRIDE  app/shop.py  fresh(x): $(deadline) (test <test@example.com>, until 2100-04-01)",
    );
    assert_eq!(
        format_list(&project.run_json("overrides --repo ../clone"), "overrides", "run_id function"),
        ["null fresh(x)"]
    );
}

#[test]
fn expired_override_fails_verify_and_ratchet_report() {
    let project = create_overridden_project();
    let run_on_day = |arguments, day: u64| {
        project.run_cli_with_env(
            arguments,
            "SOURCE_DATE_EPOCH",
            &(4_102_444_800 + day * 86_400).to_string(),
        )
    };
    run_on_day("verify", 90).assert_exit_code(0);
    run_on_day("ratchet report --enforce", 90).assert_exit_code(0);
    run_on_day("verify", 91)
        .assert_exit_code(6)
        .assert_stdout_contains("its override ended on 2100-04-01");
    run_on_day("ratchet report --enforce", 91)
        .assert_exit_code(1)
        .assert_stdout_contains("EXPIRED");
    run_on_day("verify --base HEAD", 91).assert_exit_code(0);

    // Removing the override's columns from the row does not turn it into an ordinary mark.
    let truncated_rows: Vec<_> = project
        .read_file(RATCHET_FILE)
        .lines()
        .map(|line| line.split('\t').take(4).collect::<Vec<_>>().join("\t"))
        .collect();
    project.write_file(RATCHET_FILE, truncated_rows.join("\n"));
    project.replace_in_file("app/shop.py", "'fresh'", "'stale'");
    run_on_day("verify --base HEAD", 91).assert_exit_code(6);
    run_on_day("verify --base HEAD --override again --until 2101-01-01", 91).assert_exit_code(0);
    run_on_day("verify --base HEAD", 300).assert_exit_code(0);
}

#[test]
fn override_is_limited_to_granted_score() {
    let project = create_overridden_project();
    project.replace_in_file("app/shop.py", "if x == 1: x = 'fresh'", "if x == 1 or x: x = 'fresh'");
    project.replace_in_file(RATCHET_FILE, "fresh(x)\t56.0000", "fresh(x)\t72.0000");
    project.run_verify("", 6);
    project.run_verify("--base HEAD", 6);
}

#[test]
fn override_is_rejected_with_regression_or_new_test_failure() {
    let project = create_seeded_project();
    let marks = project.read_file(RATCHET_FILE);
    project.add_debt();
    project.set_legacy_coverage(0);
    project.write_file("tests/failing", "test_total\n");
    let output = project
        .run_cli("verify --json --override why")
        .assert_exit_code(6)
        .assert_stderr_contains("the override is refused: a mark is exceeded (undo")
        .assert_stderr_contains("; tests fail (fix them)");
    assert_eq!(
        (
            output.parse_json()["overridden"].as_array().unwrap().len(),
            project.read_file(RATCHET_FILE)
        ),
        (0, marks)
    );

    project.write_file("tests/failing", "");
    project.replace_in_file(RATCHET_FILE, "16.0000", "72");
    assert_eq!(
        format_list(&project.run_verify("--override why", 0), "overridden", "long_name"),
        ["fresh(x)", "legacy(x)"]
    );
    project.run_verify("", 0);
}

#[test]
fn invalid_arguments_or_failed_alert_grant_no_override() {
    let project = create_seeded_project();
    let marks = project.read_file(RATCHET_FILE);
    project.add_debt();
    assert_cli_error(&project, "verify --override=", 3, "needs a reason");
    assert_cli_error(
        &project,
        "verify --override why --until 2001-01-01",
        3,
        "--until is `2001-01-01`",
    );
    assert_cli_error(&project, "verify --override why --until 01/02/2100", 3, "YYYY-MM-DD");
    project.append_settings("alert_command = 'exit 3'");
    assert_cli_error(&project, "verify --override why", 5, "alert_command exited 3");
    assert_eq!(project.read_file(RATCHET_FILE), marks);
    assert_eq!(format_list(&project.run_json("runs"), "runs", "kind verdict_ok")[2], "verify null");
}

#[test]
fn discarded_override_does_not_advance_baseline() {
    let project = create_seeded_project();
    project.add_debt();
    project.commit_all();
    project.run_verify("--override why", 0);
    project.run_verify("", 0);
    project.run_git(&["checkout", "."]);
    project.run_verify("", 6);
}

#[test]
fn dropped_mark_does_not_block_later_override() {
    let project = create_seeded_project();
    let original_source = project.read_file("app/shop.py");
    project.write_file("app/shop.py", build_function("plain", 2) + &build_function("legacy", 4));
    project.commit_all();
    project.run_verify("", 0);
    project.commit_all();
    project.run_verify("", 0);
    project.write_file("app/shop.py", original_source);
    project.set_legacy_coverage(0);
    project
        .run_cli("verify")
        .assert_exit_code(6)
        .assert_stdout_contains("split it: ccn 8 is above 6");
    project.run_verify("--override why", 0);
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 72.0000"]);
}

#[test]
fn override_of_raised_mark_grants_only_actual_score() {
    let project = create_seeded_project();
    project.replace_in_file(RATCHET_FILE, "16.0000", "50");
    project.run_verify("", 7);
    project.run_verify("--override why", 0);
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 16.0000"]);
}
