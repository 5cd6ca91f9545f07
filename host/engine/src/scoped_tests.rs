//! Runs a command from `[crapgate.scoped_tests]` on the user's terminal.

use std::io;

use crapgate_project::local_project::LocalProject;

/// Runs `command` in the root, and returns its exit code. With `keeps_stdout`, the command writes to
/// this process's stdout; otherwise its output goes to stderr.
pub fn run_scoped_tests(
    project: &LocalProject,
    command: &str,
    keeps_stdout: bool,
) -> io::Result<i32> {
    crapgate_runner::run_attached(command, &project.root, keeps_stdout)
}
