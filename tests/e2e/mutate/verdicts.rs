//! Tests how `mutate` classifies and caches the result of each mutant.

use super::{
    BOUNDARY_TEST, MUTATE_COMMAND, SUITE_COMMAND, count_suite_runs, create_price_project,
    create_project_with_command, format_array, format_counts,
};
use crate::support::{TestProject, run_on_terminal};

fn add_test(project: &TestProject, test: &str) {
    project.write_file("tests/check.py", project.read_file("tests/check.py") + test);
}

#[test]
fn survivor_fails_gate_until_a_test_kills_it() {
    let project = create_price_project();
    let result = project
        .run_cli(&format!("{MUTATE_COMMAND} --json"))
        .assert_exit_code(0)
        .assert_stderr_contains("mutant 4/4")
        .parse_json();
    assert_eq!(format_counts(&result, "mutants killed survived timed_out no_verdict"), "4 3 1 0 0");
    assert_eq!(
        format_array(&result["survivors"], "path line op original mutated"),
        ["app/price.py 2 >= -> >     if member and total >= 100:     if member and total > 100:"]
    );
    let gate_command = format!("{MUTATE_COMMAND} --gate");
    project
        .run_cli(&gate_command)
        .assert_exit_code(6)
        .assert_stdout_contains("3/4 killed (75%)")
        .assert_stdout_contains("SURVIVED  app/price.py:2");
    add_test(&project, BOUNDARY_TEST);
    project.run_cli(&gate_command).assert_exit_code(0).assert_stdout_contains("gate OK");
}

#[test]
fn rerun_executes_only_invalidated_mutants() {
    let project = create_price_project();
    project.write_file("app/flag.py", "ON = True\n");
    add_test(&project, "import app.flag\n");
    project.commit_all();
    let count_ran_and_reused = |flags: &str| {
        format_counts(
            &project.run_cli(&format!("{MUTATE_COMMAND} app/flag.py --json {flags}")).parse_json(),
            "ran reused",
        )
    };
    assert_eq!(count_ran_and_reused(""), "5 0");
    let before = count_suite_runs(&project);
    assert_eq!([count_ran_and_reused(""), count_ran_and_reused("--gate")], ["0 5", "0 5"]);
    assert_eq!(count_suite_runs(&project), before);
    project.write_file("app/flag.py", "ON = False\n");
    assert_eq!(
        [
            count_ran_and_reused(""),
            count_ran_and_reused("--gate"),
            count_ran_and_reused("--run-all")
        ],
        ["1 4", "4 1", "5 0"]
    );
    add_test(&project, BOUNDARY_TEST);
    assert_eq!(count_ran_and_reused(""), "5 0");
}

#[test]
fn suite_that_fails_unmutated_gives_no_score() {
    create_project_with_command("echo 'Error: no database'; exit 3", "")
        .run_cli(MUTATE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("exited 3")
        .assert_stderr_contains("| Error: no database");
    create_project_with_command("no-such-runner", "")
        .run_cli(MUTATE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("no-such-runner")
        .assert_stderr_contains("exited 127");
}

#[test]
fn suite_that_reads_original_checkout_exits_5() {
    let project = create_project_with_command(&format!("cd ~/project && {SUITE_COMMAND}"), "");
    for _ in 0..2 {
        project
            .run_cli(MUTATE_COMMAND)
            .assert_exit_code(5)
            .assert_stderr_contains("editable install");
    }
}

#[test]
fn unloaded_file_is_unmeasured_and_other_files_are_evaluated() {
    let project = create_price_project();
    add_test(&project, BOUNDARY_TEST);
    project.write_file("app/lonely.py", "ON = True\n");
    for expected_run_count in [4, 0] {
        let result = project
            .run_cli(&format!("{MUTATE_COMMAND} app/lonely.py --gate --json"))
            .assert_exit_code(6)
            .parse_json();
        assert_eq!(
            format_counts(&result, "mutants killed survived unloaded ran"),
            format!("5 4 0 1 {expected_run_count}")
        );
        assert_eq!(format_array(&result["unmeasured"], "path"), ["app/lonely.py"]);
    }
}

#[test]
fn mutant_that_does_not_build_or_runs_no_test_has_no_verdict() {
    let build_script =
        "grep -q 'member and' app/price.py || { echo 'error: could not compile'; exit 101; }";
    let collect_script = "grep -q '== 0' app/price.py || exit 5";
    let result = create_project_with_command(
        &format!("{build_script}; {collect_script}; {SUITE_COMMAND}"),
        "",
    )
    .run_json(MUTATE_COMMAND);
    assert_eq!(format_counts(&result, "mutants killed survived no_verdict"), "4 1 1 2");
    assert_eq!(
        format_array(&result["no_verdict_mutants"], "line verdict"),
        ["2 unbuilt", "8 no-test-ran"]
    );
}

#[test]
fn gate_fails_if_no_mutant_reaches_a_test() {
    for failure in ["exit 5", "{ echo 'error: could not compile'; exit 101; }"] {
        let project = create_project_with_command(
            &format!("cmp app/price.py ~/project/app/price.py || {failure}"),
            "",
        );
        project
            .run_cli(&format!("{MUTATE_COMMAND} --gate"))
            .assert_exit_code(6)
            .assert_stdout_contains("no test ran");
    }
}

#[test]
fn test_failure_that_resembles_compiler_error_is_a_kill() {
    let project = create_price_project();
    project.replace_in_file("tests/check.py", "is_free(0)", "is_free(0), 'shop: error: not free'");
    add_test(&project, "print('no tests ran')\n");
    assert_eq!(
        format_counts(&project.run_json(MUTATE_COMMAND), "killed survived no_verdict"),
        "3 1 0"
    );
}

#[test]
fn warns_if_canary_fails_only_the_build() {
    let build_script = "python3 -m py_compile app/price.py || { echo '[build failed]'; exit 1; }";
    create_project_with_command(build_script, "")
        .run_cli(MUTATE_COMMAND)
        .assert_exit_code(0)
        .assert_stderr_contains("check that the tests run what the copy builds");
}

#[test]
fn timeout_counts_as_kill() {
    let hang_script = "grep -q '!= 0' app/price.py && sleep 600";
    let project = create_project_with_command(
        &format!("{hang_script}; true"),
        "mutation_timeout_seconds = 3",
    );
    project.replace_in_file("crapgate.toml", "; true", "; ! grep -q canary app/price.py");
    assert_eq!(
        format_counts(&project.run_json(MUTATE_COMMAND), "killed timed_out survived"),
        "1 1 3"
    );
}

#[test]
fn uncovered_mutant_is_skipped_only_while_coverage_is_current() {
    let lane = "[[lane]]\nname = 'unit'\ncommand = 'cp good.info out/unit.info'\nartifact = 'out/unit.info'\nscopes = ['app']\n";
    let project = create_project_with_command(SUITE_COMMAND, lane);
    project.replace_in_file("tests/check.py", "assert is_free(0)\n", BOUNDARY_TEST);
    project.write_file(
        "good.info",
        "SF:app/price.py\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,1\nDA:7,1\nDA:8,0\nend_of_record\n",
    );
    project.run_cli("coverage").assert_exit_code(0);
    let result = project
        .run_cli(&format!("{MUTATE_COMMAND} --gate --json"))
        .assert_exit_code(6)
        .parse_json();
    assert_eq!(format_counts(&result, "killed survived uncovered ran"), "3 0 1 3");
    assert_eq!(format_array(&result["uncovered_mutants"], "line"), ["8"]);
    add_test(&project, "assert is_free(0)\n");
    project.run_cli("coverage --reuse-artifacts").assert_exit_code(0);
    assert_eq!(format_counts(&project.run_json(MUTATE_COMMAND), "killed uncovered"), "4 0");
}

#[cfg(unix)]
#[test]
fn terminal_shows_progress_bar_instead_of_line_per_mutant() {
    let screen = run_on_terminal(&create_price_project(), MUTATE_COMMAND);
    assert!(screen.contains("mutant ") && screen.contains("/4 "), "{screen:?}");
    assert!(!screen.contains("/4: "), "{screen:?}");
}
