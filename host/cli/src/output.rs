//! Writes a command's result to stdout, and determines the exit code.

use std::io::{self, Write};

use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::envelope::to_json_line;
use crapgate_output::json::error::ErrorOutput;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Calls the one of `to_json` and `to_text` that produces this format.
    pub fn render<T: Serialize>(
        self,
        to_json: impl FnOnce() -> T,
        to_text: impl FnOnce() -> String,
    ) -> Output {
        match self {
            Self::Text => Output::from_text(to_text()),
            Self::Json => Output::from_json(&to_json()),
        }
    }
}

/// A command's result. It is buffered, so that a later error replaces it and stdout gets one of
/// them.
pub struct Output {
    /// Text may contain ANSI colors, which are removed if stdout does not support them.
    pub stdout: String,
    pub exit_code: ExitCode,
}

impl Output {
    pub fn from_text(stdout: String) -> Self {
        Self { stdout, exit_code: ExitCode::Success }
    }

    pub fn from_json(body: &impl Serialize) -> Self {
        Self::from_text(to_json_line(body))
    }

    /// Prints nothing.
    pub fn from_exit_code(exit_code: ExitCode) -> Self {
        Self { stdout: String::new(), exit_code }
    }

    /// Sets `exit_code` if `has_failed` is true.
    pub fn fail_if(self, has_failed: bool, exit_code: ExitCode) -> Self {
        if has_failed { Self { exit_code, ..self } } else { self }
    }
}

/// Reports an error in `result` to `observer`, and in JSON format on stdout too.
pub fn write_result(result: Result<Output>, format: Format, observer: &dyn Observer) -> ExitCode {
    let output = result.unwrap_or_else(|error| {
        observer.report_failure(&error);
        let output = format.render(|| ErrorOutput::from(&error), String::new);
        Output { exit_code: error.kind.into(), ..output }
    });
    match write_stdout(&output.stdout, format) {
        // A reader that closes the pipe early, such as `head`, does not change the exit code.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            observer.report_failure(&Error::tool(format!("cannot write to stdout: {error}")));
            ExitCode::Tool
        }
        _ => output.exit_code,
    }
}

/// Writes and flushes `text`. JSON has no colors, so it bypasses the filter that removes them.
pub fn write_stdout(text: &str, format: Format) -> io::Result<()> {
    match format {
        Format::Text => anstream::stdout().write_all(text.as_bytes())?,
        Format::Json => io::stdout().write_all(text.as_bytes())?,
    }
    io::stdout().flush()
}

/// Ignores a write error, since there is no other stream to report it on.
pub fn write_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes one line to stderr, for a caller that has no observer.
pub fn print_warning(message: &str) {
    write_stderr(&format!("crapgate: {message}\n"));
}
