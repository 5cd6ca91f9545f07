//! The platform's shell, and its convention for exit codes.

use std::process::{Command, ExitStatus};

#[cfg(unix)]
pub(crate) fn build_shell_command(command_line: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(command_line);
    command
}

#[cfg(windows)]
pub(crate) fn build_shell_command(command_line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd.exe");
    command.raw_arg(format!("/d /s /c \"{command_line}\""));
    command
}

/// Like a shell, reports termination by a signal as 128 plus the signal number.
pub(crate) fn to_exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn get_exit_code(command_line: &str) -> i32 {
        to_exit_code(build_shell_command(command_line).status().unwrap())
    }

    #[test]
    fn a_signal_is_reported_as_128_plus_its_number() {
        assert_eq!(get_exit_code("exit 3"), 3);
        assert_eq!(get_exit_code("kill -s KILL $$"), 137);
    }
}
