//! Tests `--reuse-artifacts` and `--reuse-unchanged`.

use std::time::{Duration, SystemTime};

use crate::support::{CommandOutput, TestProject, WRITE_REPORT_COMMAND, create_lane_project};

#[track_caller]
fn get_rerun_reason(project: &TestProject, variable: (&str, &str)) -> String {
    let result = CommandOutput::capture(
        project.build_cli_command("coverage --reuse-unchanged --json").envs([variable]),
    )
    .assert_exit_code(0)
    .parse_json();
    let lane = &result["lanes"]["unit"];
    assert_eq!(lane["exit_code"].is_null(), lane["rerun_reason"] == "");
    assert_eq!(result["measured"], 1);
    lane["rerun_reason"].as_str().unwrap().into()
}

/// An environment variable whose value does not affect reuse.
const IGNORED_VARIABLE: (&str, &str) = ("SSH_TTY", "1");

#[test]
fn reuse_artifacts_runs_no_command() {
    let project = create_lane_project("touch ran", "");
    project
        .run_cli("coverage --reuse-artifacts")
        .assert_exit_code(5)
        .assert_stderr_contains("there is no out/unit.info to reuse");
    project.write_file("out/unit.info", project.read_file("good.info"));
    assert_eq!(
        project.run_cli("coverage --reuse-artifacts --reuse-unchanged").assert_exit_code(0).stderr,
        ""
    );
    assert!(!project.has_path("ran"));
}

#[test]
fn warns_about_source_newer_than_report() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    let set_modified = |time| {
        std::fs::File::options()
            .write(true)
            .open(project.root.join("app/pick.py"))
            .unwrap()
            .set_modified(time)
            .unwrap()
    };
    project.write_file("out/unit.info", project.read_file("good.info"));
    set_modified(SystemTime::now() + Duration::from_secs(60));
    project
        .run_cli("coverage --reuse-artifacts")
        .assert_exit_code(0)
        .assert_stderr_contains("older than app/pick.py");

    // After crapgate has run the lane, staleness depends on the content instead of the mtime.
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_cli("coverage --reuse-artifacts").stderr, "");
    project.replace_in_file("app/pick.py", "return 3", "return 4");
    set_modified(SystemTime::UNIX_EPOCH);
    project
        .run_cli("coverage --reuse-artifacts")
        .assert_exit_code(0)
        .assert_stderr_contains("older than app/pick.py");
}

#[test]
fn lane_is_reused_only_if_inputs_are_unchanged() {
    let project = create_lane_project(&format!("date +%N > .cache; {WRITE_REPORT_COMMAND}"), "");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "no earlier run of it succeeded");
    assert_eq!(get_rerun_reason(&project, ("SSH_TTY", "2")), "");
    assert_eq!(get_rerun_reason(&project, ("FEATURE", "on")), "the environment changed");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "the environment changed");
    project.write_file("out/unit.info", project.read_file("good.info") + "\n");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "its outputs changed or are gone");
    project.write_file("tests/new.py", "");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "tests/new.py is not committed");
    project.remove_file("tests/new.py");
    assert_eq!(
        get_rerun_reason(&project, IGNORED_VARIABLE),
        "tests/new.py was not committed when it last ran"
    );
    project.run_git(&["commit", "-q", "--allow-empty", "-m", "nothing"]);
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "HEAD changed");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "");
    project.replace_in_file("app/pick.py", "return 3", "return 4");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "app/pick.py is not committed");
}

#[test]
fn change_outside_working_directory_prevents_reuse() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file("tests/new.py", "");
    CommandOutput::capture(
        project
            .build_cli_command("coverage --reuse-unchanged")
            .current_dir(project.root.join("app")),
    )
    .assert_stderr_contains("tests/new.py is not committed");
}

#[test]
fn only_declared_inputs_prevent_reuse() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "inputs = ['app', 'good.info']");
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file("README.md", "");
    project.commit_all();
    project.write_file("application.txt", "");
    assert_eq!(get_rerun_reason(&project, ("FEATURE", "on")), "");
    project.write_file("app/data.txt", "");
    project.commit_all();
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "one of its inputs changed");
    project.replace_in_file("crapgate.toml", "cp good", "cp ./good");
    assert_eq!(get_rerun_reason(&project, IGNORED_VARIABLE), "its table in the config changed");
}
