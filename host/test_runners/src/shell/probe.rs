//! Runs short commands that have no side effect, such as `python --version`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use crapgate_project::util::text::decode_source;
use crapgate_runner::{CommandLog, InterruptGuard, Job, Termination};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

pub struct Prober {
    /// Variables that are set for every probe, and that take precedence over the caller's.
    forced_variables: BTreeMap<String, String>,
}

pub struct ProbeOutput {
    pub exit_code: i32,
    /// stdout and stderr, interleaved.
    pub text: String,
}

impl Prober {
    pub(crate) fn new(forced_variables: BTreeMap<String, String>) -> Self {
        Self { forced_variables }
    }

    /// Returns `None` if `command` timed out or could not be started.
    pub fn run_command(
        &self,
        command: &str,
        working_directory: &Path,
        variables: &BTreeMap<String, String>,
    ) -> Option<ProbeOutput> {
        let mut env = variables.clone();
        env.extend(self.forced_variables.clone());
        let job = Job {
            command,
            working_directory,
            env: &env,
            stdin: None,
            timeout: Some(TIMEOUT),
            idle_timeout: None,
        };
        let log_directory = tempfile::tempdir().ok()?;
        let log_path = log_directory.path().join("log");
        let mut log = CommandLog::create(&log_path, Some(MAX_OUTPUT_BYTES)).ok()?;
        let Ok(Termination::Exited(exit_code)) =
            crapgate_runner::run_job(&job, &mut log, &InterruptGuard::defer_signals())
        else {
            return None;
        };
        // The log's first line is the command, and its last line is the exit code.
        let log_text = decode_source(&std::fs::read(log_path).ok()?);
        let mut lines: Vec<&str> = log_text.lines().skip(1).collect();
        lines.pop();
        Some(ProbeOutput { exit_code, text: lines.join("\n") })
    }
}
