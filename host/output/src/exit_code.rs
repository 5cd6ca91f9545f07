//! The process exit codes. docs/commands.md documents their values.

use crapgate_core::verdict::FailureKind;
use crapgate_project::error::ErrorKind;

/// Ordered by value, so `max` selects the code to report for several results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitCode {
    Success = 0,
    State = 1,
    /// Makes a coding agent's harness show stderr to the agent.
    Advisory = 2,
    Config = 3,
    Git = 4,
    Tool = 5,
    Gate = 6,
    Ratchet = 7,
    Tests = 8,
    DiffCoverage = 9,
}

impl From<FailureKind> for ExitCode {
    fn from(failure_kind: FailureKind) -> Self {
        match failure_kind {
            FailureKind::Gate => Self::Gate,
            FailureKind::Ratchet => Self::Ratchet,
            FailureKind::Tests => Self::Tests,
            FailureKind::DiffCoverage => Self::DiffCoverage,
        }
    }
}

impl From<ErrorKind> for ExitCode {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::State => Self::State,
            ErrorKind::Config => Self::Config,
            ErrorKind::Git => Self::Git,
            ErrorKind::Tool | ErrorKind::Internal => Self::Tool,
        }
    }
}
