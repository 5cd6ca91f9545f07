//! Tests commands that a signal terminates, and commands that run concurrently.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use libc::{SIGINT, SIGKILL, SIGTERM};

use super::{STORE_PATH, create_improved_project};
use crate::support::{RATCHET_FILE, TestProject, create_seeded_project, wait_until};

const MUTATE_COMMAND: &str = "mutate --files app/shop.py --run-all --max-mutants 3";
const COMMANDS: [&str; 4] = ["coverage", "verify", "ratchet seed", MUTATE_COMMAND];

/// Creates a project whose test commands leave a background process running if `LINGER` is set.
fn create_project() -> TestProject {
    let project = create_improved_project();
    let linger = r#"test -z "$LINGER" || sleep 600 &"#;
    project.write_file("tests/run", format!("{linger}\n{}", project.read_file("tests/run")));
    project
        .write_file("tests/check", format!("{linger}\ngrep -c ' == ' app/shop.py | grep -x 8\n"));
    project.append_settings("mutation_command = 'sh tests/check'\nmutation_workers = 2");
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project
}

fn spawn_silently(command: &mut Command) -> Child {
    // SAFETY: `signal` is safe to call after `fork`. The handler is reset because background jobs
    // of a shell inherit an ignored SIGINT.
    unsafe {
        command.pre_exec(|| {
            libc::signal(SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Sends `signal` to `child`. Returns true if the signal terminated it, false if it exited first.
fn signal_and_wait(mut child: Child, signal: i32) -> bool {
    // SAFETY: the process id cannot have been reused, because `child` has not been waited for.
    unsafe { libc::kill(child.id() as i32, signal) };
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal() == Some(signal), "{status}");
    !status.success()
}

/// Sends `signals` in rotation, after random delays, until each of [`COMMANDS`] has been terminated
/// `termination_count` times. Checks the project's state after each attempt.
fn assert_recovers_from_signals(signals: &[i32], termination_count: usize) {
    let project = create_project();
    let mut rng = fastrand::Rng::with_seed(10);
    let marks = project.read_file(RATCHET_FILE);
    for arguments in COMMANDS {
        let before = match arguments {
            "ratchet seed" => marks.replace("app/shop.py", "# app/shop.py"),
            _ => marks.clone(),
        };
        project.write_file(RATCHET_FILE, &before);
        let start_time = Instant::now();
        let expected_stdout = project.run_cli(arguments).assert_exit_code(0).stdout;
        let mut run_duration = start_time.elapsed();
        let after = project.read_file(RATCHET_FILE);
        assert_eq!(before == after, ["coverage", MUTATE_COMMAND].contains(&arguments));
        let mut terminated_count = 0;
        while terminated_count < termination_count {
            project.write_file(RATCHET_FILE, &before);
            let signal = signals[terminated_count % signals.len()];
            let linger = if signal == SIGKILL { "" } else { "1" };
            let child = spawn_silently(project.build_cli_command(arguments).env("LINGER", linger));
            std::thread::sleep(run_duration.mul_f64(rng.f64()));
            terminated_count += usize::from(signal_and_wait(child, signal));
            wait_until("all child processes exit", || !project.has_running_processes());
            assert!([&before, &after].contains(&&project.read_file(RATCHET_FILE)), "{arguments}");
            assert_eq!(
                project.run_git(&["status", "-s", "--", ".", &format!(":!{RATCHET_FILE}")]),
                ""
            );

            let start_time = Instant::now();
            let rerun = project.run_cli(arguments).assert_exit_code(0);
            run_duration = start_time.elapsed();
            assert!(!rerun.stderr.contains("damaged"), "{rerun:#?}");
            assert!(arguments != MUTATE_COMMAND || rerun.stdout == expected_stdout, "{rerun:#?}");
            assert_eq!(project.read_file(RATCHET_FILE), after);
        }
    }
}

#[test]
fn termination_at_any_time_leaves_consistent_state() {
    assert_recovers_from_signals(&[SIGKILL, SIGTERM, SIGKILL, SIGINT], 4);
}

#[test]
#[ignore = "takes several minutes"]
fn two_hundred_kills_and_one_hundred_interrupts_leave_consistent_state() {
    assert_recovers_from_signals(&[SIGKILL], 50);
    assert_recovers_from_signals(&[SIGINT, SIGTERM], 25);
}

#[test]
fn sigterm_terminates_scoped_tests() {
    let project = create_seeded_project();
    let tests = "[crapgate.scoped_tests]\napp = 'sleep 600 & touch started; wait # {files}'\n";
    project.append_to_file("crapgate.toml", tests);
    let child = spawn_silently(&mut project.build_cli_command("test-scoped app/shop.py"));
    wait_until("the scoped tests start", || project.has_path("started"));
    assert!(signal_and_wait(child, SIGTERM));
    wait_until("all child processes exit", || !project.has_running_processes());
}

#[test]
fn concurrent_commands_succeed_or_report_contention() {
    let project = create_project();
    let commands = [
        "verify",
        "inventory",
        "worklist",
        "duplication",
        "trend",
        "coverage",
        MUTATE_COMMAND,
        "verify",
    ];
    let run_all = || {
        std::thread::scope(|scope| {
            let threads =
                commands.each_ref().map(|arguments| scope.spawn(|| project.run_cli(arguments)));
            threads.map(|thread| thread.join().unwrap())
        })
    };
    for output in run_all() {
        let contention_errors =
            ["another crapgate is measuring", "changed while crapgate was running"];
        assert!(
            output.exit_code == 0
                || contention_errors.iter().any(|message| output.stderr.contains(message)),
            "{output:#?}"
        );
    }
    let corrupt_content = "damage".repeat(200);
    project.write_file(STORE_PATH, &corrupt_content);
    run_all();
    assert_eq!(project.read_file(&format!("{STORE_PATH}.damaged-1")), corrupt_content);
    assert!(!project.has_path(&format!("{STORE_PATH}.damaged-2")));
    project.run_cli("verify").assert_exit_code(0);
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 9.0000"]);
}
