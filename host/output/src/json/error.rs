//! The output of any command that fails with an error.

use crapgate_project::error::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::exit_code::ExitCode;

#[derive(Serialize, JsonSchema)]
pub struct ErrorOutput<'a> {
    /// Why the command has no result.
    error: ErrorDetailsJson<'a>,
}

#[derive(Serialize, JsonSchema)]
struct ErrorDetailsJson<'a> {
    /// The exit code.
    exit: u8,
    /// What failed.
    kind: ErrorKindJson,
    /// The error message, with its causes and quoted log lines.
    message: String,
    /// The files whose names are not UTF-8, if they caused the error.
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    unread_files: &'a [String],
}

impl<'a> From<&'a Error> for ErrorOutput<'a> {
    fn from(error: &'a Error) -> Self {
        Self {
            error: ErrorDetailsJson {
                exit: ExitCode::from(error.kind) as u8,
                kind: error.kind.into(),
                message: error.to_full_text(),
                unread_files: &error.unread_files,
            },
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ErrorKindJson {
    State,
    Config,
    Git,
    Tool,
    Internal,
}

impl From<ErrorKind> for ErrorKindJson {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::State => Self::State,
            ErrorKind::Config => Self::Config,
            ErrorKind::Git => Self::Git,
            ErrorKind::Tool => Self::Tool,
            ErrorKind::Internal => Self::Internal,
        }
    }
}
