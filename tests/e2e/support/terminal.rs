//! Runs the binary on a pseudo-terminal.

use super::{CommandOutput, TestProject};

/// A Python script that runs its arguments on a pseudo-terminal and copies the output to stdout.
const PTY_SCRIPT: &str =
    "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/// Asserts that crapgate exits 0, and returns all that it wrote, including escape sequences.
pub fn run_on_terminal(project: &TestProject, arguments: &str) -> String {
    let mut command = project.build_command("python3", &["-c", PTY_SCRIPT, "crapgate"]);
    command.args(arguments.split(' ')).env("TERM", "xterm");
    CommandOutput::capture(&mut command).assert_exit_code(0).stdout
}
