//! The captured output of a finished process, and chainable assertions on it.

use std::process::Command;

use serde_json::Value;

use super::TestProject;

#[derive(Debug)]
pub struct CommandOutput {
    /// -1 if a signal terminated the process.
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Runs `command` to completion. If it is crapgate and prints JSON, also validates that JSON
    /// against the output schema.
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        crate::reference::outputs::check(command, &output.stdout);
        Self {
            exit_code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn assert_exit_code(self, expected: i32) -> Self {
        assert_eq!(self.exit_code, expected, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_stderr_contains(self, expected: &str) -> Self {
        assert!(self.stderr.contains(expected), "stderr does not contain {expected:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn assert_stdout_contains(self, expected: &str) -> Self {
        assert!(self.stdout.contains(expected), "stdout does not contain {expected:?}: {self:#?}");
        self
    }

    /// Parses stdout, which must be exactly one line of JSON.
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        assert_eq!(self.stdout.lines().count(), 1, "{self:#?}");
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Runs crapgate with `arguments` and `--json`. Asserts that it exits with `exit_code` and reports
/// exactly one error, which contains `message`, both on stderr and as JSON.
#[track_caller]
pub fn assert_cli_error(project: &TestProject, arguments: &str, exit_code: i32, message: &str) {
    let output = project
        .run_cli(&format!("{arguments} --json"))
        .assert_exit_code(exit_code)
        .assert_stderr_contains(message);
    let error = &output.parse_json()["error"];
    assert_eq!(error["exit"], exit_code);
    assert!(error["message"].as_str().unwrap().contains(message), "{output:#?}");
    assert_eq!(output.stderr.matches("crapgate:").count(), 1, "{output:#?}");
}
