//! Tests the execution of lane commands: logs, retries, timeouts, locks and cleanup.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};

use crate::support::{
    CommandOutput, TestProject, WRITE_REPORT_COMMAND, create_lane_project, wait_until,
};

/// Starts two `sleep` processes, the second outside the process group, and writes their process ids
/// to `out/ids`.
const SPAWN_CHILDREN_SCRIPT: &str =
    "sleep 600 & echo $! > out/ids; setsid sleep 600 & echo $! >> out/ids; touch out/started";

#[track_caller]
fn assert_children_exit(project: &TestProject) {
    for process_id in project.read_file("out/ids").lines() {
        wait_until("the child process exits", || {
            std::fs::read_to_string(format!("/proc/{process_id}/stat"))
                .map_or(true, |stat| stat.contains(") Z "))
        });
    }
}

fn spawn_coverage(project: &TestProject) -> Child {
    let child = project
        .build_cli_command("coverage")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the lane starts", || project.has_path("out/started"));
    child
}

#[track_caller]
fn terminate_and_wait(project: &TestProject, mut child: Child) {
    CommandOutput::capture(
        &mut project.build_command("sh", &["-c", &format!("kill {}", child.id())]),
    )
    .assert_exit_code(0);
    assert_eq!(child.wait().unwrap().signal(), Some(15));
}

#[test]
fn log_contains_command_output_and_exit_code() {
    let command = format!(
        "cat; echo $GREETING $PYTHONIOENCODING; printf err >&2; {WRITE_REPORT_COMMAND}; exit 3"
    );
    let project = create_lane_project(&command, "env = { GREETING = '$hello' }");
    for _ in 0..2 {
        assert_eq!(project.run_json("coverage")["lanes"]["unit"]["exit_code"], 3);
    }
    assert_eq!(
        project.read_file(".crapgate/lane-unit.log"),
        format!("$ {command} \n$hello utf-8\nerr\n(exit 3)\n")
    );
}

#[test]
fn long_log_is_rotated() {
    let project = create_lane_project(
        &format!("seq 5000; {WRITE_REPORT_COMMAND}"),
        "[crapgate]\nlog_max_bytes = 1000",
    );
    project.run_cli("coverage").assert_exit_code(0);
    let older = project.read_file(".crapgate/lane-unit.log.1");
    let newer = project.read_file(".crapgate/lane-unit.log");
    assert!(older.len() == 1000 && newer.len() <= 1000);
    assert!((older + &newer).ends_with("4999\n5000\n(exit 0)\n"));
}

#[test]
fn failure_message_quotes_error_line_and_log_tail() {
    let project = create_lane_project(
        r"printf '\033[31mImportError: no shop\033[0m\n'; seq 1000; touch .coverage.a .coverage.b; exit 2",
        "",
    );
    let output = project
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("exited 2 and did not write out/unit.info")
        .assert_stderr_contains(".crapgate/lane-unit.log");
    let output = output
        .assert_stderr_contains("  | ImportError: no shop\n  | 877\n")
        .assert_stderr_contains("  | 1000\n");
    output
        .assert_stderr_contains("2 .coverage.* shards")
        .assert_stderr_contains("coverage json -o out/unit.info");
}

#[test]
fn previous_report_is_not_accepted_as_new() {
    let project = create_lane_project(&format!("test -e skip || {WRITE_REPORT_COMMAND}"), "");
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file("skip", "");
    project
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("the previous run's: out/unit.info");
    assert_eq!(project.read_file("out/unit.info"), project.read_file("good.info"));
    project
        .run_cli("coverage --reuse-artifacts")
        .assert_exit_code(5)
        .assert_stderr_contains("failed to write it");
    project.remove_file("skip");
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("coverage --reuse-artifacts").assert_exit_code(0);
}

#[test]
fn missing_report_is_retried_but_test_failure_is_not() {
    let count_attempts = "echo >> out/count; n=$(wc -l < out/count); echo attempt $n";
    let project = create_lane_project(
        &format!("{count_attempts}; test $n -lt 3 || {WRITE_REPORT_COMMAND}; exit 1"),
        "retries = 1",
    );
    let output =
        project.run_cli("coverage").assert_exit_code(5).assert_stderr_contains("| attempt 2");
    assert!(!output.stderr.contains("attempt 1"));
    assert!(
        project.read_file(".crapgate/lane-unit.log").contains("(exit 1)\n--- attempt 2 ---\n$ ")
    );
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file("good.info", "SF:cut");
    project.run_cli("coverage").assert_exit_code(5).assert_stderr_contains("truncated");
    assert_eq!(project.read_file("out/count").len(), 4);
}

#[test]
fn retry_does_not_use_report_of_killed_attempt() {
    let command =
        format!("test -e out/tried && exit 0; touch out/tried; {WRITE_REPORT_COMMAND}; sleep 600");
    create_lane_project(&command, "retries = 1\ntimeout_seconds = 1")
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("did not write");
}

#[test]
fn total_and_idle_timeouts_kill_process_tree() {
    let verbose = create_lane_project(
        &format!("{SPAWN_CHILDREN_SCRIPT}; while echo .; do sleep 0.1; done"),
        "timeout_seconds = 3\nno_progress_seconds = 2",
    );
    verbose.run_cli("coverage").assert_exit_code(5).assert_stderr_contains("timed out after 3 s");
    assert_children_exit(&verbose);
    let silent =
        create_lane_project(&format!("{SPAWN_CHILDREN_SCRIPT}; wait"), "no_progress_seconds = 1");
    silent
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("printed nothing for 1 s");
    assert_children_exit(&silent);
}

#[test]
fn background_processes_are_killed_when_command_exits() {
    let project =
        create_lane_project(&format!("sleep 600 & echo $! > out/ids; {WRITE_REPORT_COMMAND}"), "");
    project.run_cli("coverage").assert_exit_code(0);
    assert_children_exit(&project);
}

#[test]
fn concurrent_run_is_rejected_and_sigterm_restores_report() {
    let project = create_lane_project(&format!("{SPAWN_CHILDREN_SCRIPT}; wait"), "");
    project.write_file("out/unit.info", "old");
    let child = spawn_coverage(&project);
    project
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("another crapgate is measuring");
    terminate_and_wait(&project, child);
    assert_children_exit(&project);
    assert_eq!(project.read_file("out/unit.info"), "old");
}

#[test]
fn report_shared_between_projects_is_locked() {
    let shared = TestProject::new();
    let report = shared.root.join("unit.info").display().to_string();
    let create_sharing_project = |command: &str| {
        let project = create_lane_project(command, "");
        project.replace_in_file("crapgate.toml", "'out/unit.info'", &format!("'{report}'"));
        project
    };
    let first = create_sharing_project("mkdir out; touch out/started; sleep 600");
    let second = create_sharing_project(&format!("cp good.info {report}"));
    let child = spawn_coverage(&first);
    second
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("unit.info.lock; wait for it to end");
    terminate_and_wait(&first, child);
    second.run_cli("coverage").assert_exit_code(0);
}

#[test]
fn backed_up_report_is_restored_after_crash() {
    let project = create_lane_project("touch out/started; kill -9 $PPID", "");
    project.write_file("out/unit.info", project.read_file("good.info"));
    assert_eq!(spawn_coverage(&project).wait().unwrap().signal(), Some(9));
    assert!(!project.has_path("out/unit.info"));
    project
        .run_cli("coverage --reuse-artifacts")
        .assert_exit_code(0)
        .assert_stdout_contains("1 measured");
}

#[test]
fn parallel_lanes_run_concurrently() {
    let build_rendezvous_command = |lane: &str, peer_lane: &str| {
        format!(
            "touch out/{lane}; until test -e out/{peer_lane}; do sleep 0.05; done; cp good.info out/{lane}.info"
        )
    };
    let second_lane = format!(
        "[[lane]]\nname = 'e2e'\ncommand = '{}'\nartifact = 'out/e2e.info'\nscopes = []",
        build_rendezvous_command("e2e", "unit")
    );
    let project = create_lane_project(
        &build_rendezvous_command("unit", "e2e"),
        &format!("timeout_seconds = 30\n{second_lane}\n[crapgate]\nmax_parallel_lanes = 2"),
    );
    assert_eq!(project.run_json("coverage")["kind"], "coverage");
}

#[test]
fn missing_cwd_or_wrong_parser_fails_lane() {
    create_lane_project(WRITE_REPORT_COMMAND, "cwd = 'gone'")
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("its cwd gone is not a directory");
    create_lane_project(WRITE_REPORT_COMMAND, "parser = 'istanbul'")
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("is lcov, not istanbul");
}
