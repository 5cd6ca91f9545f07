//! Tests that a failure which no test caused does not count as a killed mutant.

use super::{MUTATE_COMMAND, SUITE_COMMAND, create_project_with_command, format_counts};
use crate::support::CommandOutput;

const GATE_COMMAND: &str = "mutate --files app/price.py --gate";
const ONE_WORKER: &str = "mutation_workers = 1";
/// A shell condition that is false only for the mutant that survives.
const IS_NOT_SURVIVOR: &str = "! grep -q 'total > 100' app/price.py";

#[test]
fn suite_that_breaks_during_run_records_no_kills() {
    let break_script = "grep -q 'member or' app/price.py && test ! -e ~/mended && touch ~/down";
    let project = create_project_with_command(
        &format!("{break_script}; test ! -e ~/down && {SUITE_COMMAND}"),
        ONE_WORKER,
    );
    project
        .run_cli(GATE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("passed before the mutants and not after");
    project.remove_file("../down");
    project.write_file("../mended", "");
    assert_eq!(format_counts(&project.run_json(MUTATE_COMMAND), "killed survived reused"), "3 1 0");
}

#[test]
fn gate_reuses_no_result_from_interrupted_run() {
    let kill_script =
        format!("{IS_NOT_SURVIVOR} || test -e ~/once || {{ touch ~/once; kill -9 $PPID; }}");
    let project =
        create_project_with_command(&format!("{kill_script}; {SUITE_COMMAND}"), ONE_WORKER);
    project.run_cli(MUTATE_COMMAND).assert_exit_code(-1).assert_stderr_contains("killed");
    assert_eq!(
        project.run_cli(&format!("{GATE_COMMAND} --json")).assert_exit_code(6).parse_json()["reused"],
        0
    );
}

/// Runs the gate with a mutant that hangs. From then on, the suite takes `suite_seconds` longer.
fn run_gate_with_slowdown(timeout_seconds: u32, suite_seconds: u32) -> CommandOutput {
    let slow_script = format!(
        "{IS_NOT_SURVIVOR} || {{ touch ~/busy; sleep 600; }}; test -e ~/busy && sleep {suite_seconds}"
    );
    let extra_config = format!("{ONE_WORKER}\nmutation_timeout_seconds = {timeout_seconds}");
    create_project_with_command(&format!("{slow_script}; {SUITE_COMMAND}"), &extra_config)
        .run_cli(GATE_COMMAND)
}

#[test]
fn timeout_below_twice_the_suite_duration_is_a_config_error() {
    run_gate_with_slowdown(10, 5)
        .assert_exit_code(3)
        .assert_stderr_contains("mutation_timeout_seconds");
}

#[test]
fn timeout_is_not_a_kill_if_unmutated_suite_also_times_out() {
    run_gate_with_slowdown(5, 600)
        .assert_exit_code(5)
        .assert_stderr_contains("mutation_timeout_seconds");
}

#[test]
fn passing_suite_means_survivor_regardless_of_output() {
    let build_script = "python3 -m py_compile app/price.py || { echo '[build failed]'; exit 1; }";
    let noise_script = format!(
        "{IS_NOT_SURVIVOR} || echo 'app/price.py:2: error: [build failed] ERROR collecting'"
    );
    create_project_with_command(&format!("{build_script}; {noise_script}; {SUITE_COMMAND}"), "")
        .run_cli(GATE_COMMAND)
        .assert_exit_code(6)
        .assert_stdout_contains("3/4 killed");
}

#[test]
fn error_counts_as_build_failure_only_if_it_names_mutated_file() {
    let build_script =
        "grep -q 'member and' app/price.py || { echo 'app/price.py:2:15: error: no'; exit 1; }";
    let test_script = "{ echo 'tests/test_price.py:12: error: Failure in TEST'; exit 1; }";
    let project = create_project_with_command(
        &format!("{build_script}; {SUITE_COMMAND} || {test_script}"),
        "",
    );
    assert_eq!(
        format_counts(&project.run_json(MUTATE_COMMAND), "killed survived no_verdict"),
        "2 1 1"
    );
}

#[test]
fn cargo_builds_in_copy_and_go_test_cache_is_disabled() {
    let project = create_project_with_command(
        &format!("echo $CARGO_TARGET_DIR $GOFLAGS > ~/seen; {SUITE_COMMAND}"),
        ONE_WORKER,
    );
    project.write_file("out/too-large", vec![b'x'; 2 << 20]);
    project.write_file("../go-env", "GOFLAGS=-mod=mod\n");
    let mut command = project.build_cli_command(&format!("{MUTATE_COMMAND} --max-copy-mb 1"));
    command.env("GOENV", project.root.with_file_name("go-env"));
    CommandOutput::capture(command.env("CARGO_TARGET_DIR", project.root.join("out")))
        .assert_exit_code(0);
    assert_eq!(project.read_file("../seen"), "target -mod=mod -count=1\n");
}
