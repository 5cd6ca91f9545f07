//! The output of `test-scoped`.

use crapgate_app::triage::test_scoped::ScopedTestRun;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;

#[derive(Serialize, JsonSchema)]
pub struct TestScopedOutput<'a> {
    /// Whether every command exited with 0.
    ok: bool,
    /// The commands that ran.
    runs: Vec<ScopedTestRunJson<'a>>,
}

impl<'a> TestScopedOutput<'a> {
    pub fn new(runs: &'a [ScopedTestRun]) -> Self {
        Self { ok: runs.iter().all(|run| run.exit_code == 0), runs: convert_all(runs) }
    }
}

#[derive(Serialize, JsonSchema)]
struct ScopedTestRunJson<'a> {
    /// The scope whose tests ran.
    scope: &'a str,
    /// The shell command.
    command: &'a str,
    /// Its exit code.
    exit_code: i32,
}

impl<'a> From<&'a ScopedTestRun> for ScopedTestRunJson<'a> {
    fn from(run: &'a ScopedTestRun) -> Self {
        Self { scope: &run.scope, command: &run.command, exit_code: run.exit_code }
    }
}
