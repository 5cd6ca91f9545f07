//! Tests the plugin sandbox with a real component that misbehaves. Each failure must make only one
//! file unread, and name the plugin.

use crate::support::{CommandOutput, PICK_SOURCE, TestProject, format_rows, read_component};

/// Scores two valid files, and one file `INDEX.unruly` for each of `triggers`. A trigger is the
/// text that selects a misbehavior of `tests/plugins/unruly`; `ROOT` in it is the project root.
fn score_with_unruly_plugin(triggers: &[&str], limit_flags: &str) -> CommandOutput {
    let project = TestProject::with_files(&[
        ("pick.py", PICK_SOURCE),
        ("z.unruly", "behave"),
        ("secret.txt", "SECRET"),
    ]);
    for (index, trigger) in triggers.iter().enumerate() {
        project.write_file(
            format!("{index}.unruly"),
            trigger.replace("ROOT", project.root.to_str().unwrap()),
        );
    }
    let plugin = format!("{}/crapgate_test_unruly.wasm", crapgate_builtins::COMPONENTS_DIRECTORY);
    CommandOutput::capture(
        project
            .build_cli_command(&format!("score --json --gate {limit_flags} --plugin"))
            .arg(plugin)
            .env("TOKEN", "SECRET"),
    )
}

#[track_caller]
fn assert_only_one_file_fails(trigger: &str, limit_flags: &str, reason: &str) -> CommandOutput {
    let output = score_with_unruly_plugin(&[trigger], limit_flags)
        .assert_exit_code(6)
        .assert_stderr_contains("0.unruly is unread: plugin unruly 1.0.0 failed")
        .assert_stderr_contains(reason);
    let result = output.parse_json();
    assert_eq!(format_rows(result["unread_files"].as_array().unwrap(), "path"), ["0.unruly"]);
    assert_eq!(format_rows(result["functions"].as_array().unwrap(), "name"), ["pick", "calm"]);
    assert!(!(output.stdout.contains("SECRET") || output.stderr.contains("SECRET")));
    output
}

#[test]
fn infinite_loop_times_out() {
    assert_only_one_file_fails(
        "loop",
        "--limit plugin_seconds=1",
        "timed out after 1 s (raise limits.plugin_seconds",
    );
}

#[test]
fn sleep_is_rejected() {
    assert_only_one_file_fails("sleep", "", "tried to sleep");
}

#[test]
fn allocation_fails_only_at_memory_limit() {
    score_with_unruly_plugin(&["hog 62"], "").assert_exit_code(0).assert_stdout_contains("held 62");
    let reason = "more than 1073741824 bytes of memory (raise limits.plugin_memory_bytes";
    assert_only_one_file_fails("hog 64", "", reason);
}

#[test]
fn stack_overflow_is_contained() {
    assert_only_one_file_fails("recurse", "", "stack overflow");
}

#[test]
fn panic_message_is_truncated_and_escaped() {
    let output = assert_only_one_file_fails("panic 1000000", "", r"gave up \u{1b}[31m!!!");
    assert!(output.stderr.len() < 600);
}

#[test]
fn exit_terminates_only_the_plugin() {
    assert_only_one_file_fails("exit", "", "status 0");
}

#[test]
fn oversized_result_is_rejected() {
    assert_only_one_file_fails(
        "flood",
        "",
        "larger than 134217728 bytes (raise limits.plugin_memory_bytes",
    );
    assert_only_one_file_fails(
        "flood",
        "--limit plugin_memory_bytes=1200000000",
        "larger than 150000000 bytes",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn address_space_limit_is_reported() {
    let project = TestProject::with_files(&[("pick.py", PICK_SOURCE)]);
    let mut command = project.build_command("sh", &["-c", "ulimit -v 4000000; crapgate score"]);
    CommandOutput::capture(&mut command).assert_exit_code(5).assert_stderr_contains("`ulimit -v`");
}

#[test]
fn invalid_results_are_rejected() {
    assert_only_one_file_fails("span", "", "not a valid range in the file");
    assert_only_one_file_fails("backwards", "", "not a valid range in the file");
    assert_only_one_file_fails("parent", "", "parent that is not the enclosing function");
    assert_only_one_file_fails("overlap", "", "parent that is not the enclosing function");
    assert_only_one_file_fails("zero", "", "complexity below 1");
}

#[test]
fn files_and_environment_are_inaccessible() {
    assert_only_one_file_fails("read ROOT/secret.txt", "", "cannot read the file");
    assert_only_one_file_fails("read secret.txt", "", "cannot read the file");
    assert_only_one_file_fails("env TOKEN", "", "cannot read the variable");
}

#[test]
fn each_file_gets_fresh_instance_with_fixed_clock_and_randomness() {
    let observe_instances = || {
        format_rows(
            score_with_unruly_plugin(&["look"; 3], "").assert_exit_code(0).parse_json()["functions"]
                .as_array()
                .unwrap(),
            "name",
        )[1..4]
            .to_vec()
    };
    let first = observe_instances();
    assert!(first[0].starts_with("args=0 vars=0 earlier_calls=0 now=Ok(0ns)"), "{first:?}");
    assert_eq!([first.clone(), observe_instances()].concat(), [&*first[0]; 6]);
}

#[test]
fn file_that_is_not_a_plugin_is_rejected() {
    let project = TestProject::with_files(&[("pick.py", PICK_SOURCE)]);
    project
        .run_cli("score --plugin pick.py")
        .assert_exit_code(3)
        .assert_stderr_contains("cannot load the plugin pick.py");
}

#[test]
fn precompile_rejects_invalid_target_or_component() {
    let component = read_component("test_unruly");
    assert!(crapgate_runtime::precompile_component(&component, "no-such-target").is_err());
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    assert!(crapgate_runtime::precompile_component(&component[..100], &target).is_err());
    assert!(
        crapgate_runtime::precompile_component(&component, &target)
            .unwrap()
            .starts_with(b"\x7fELF")
    );
}
