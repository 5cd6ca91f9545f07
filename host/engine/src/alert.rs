//! Runs the config's `alert_command`.

use std::collections::BTreeMap;
use std::io::{self, Seek, Write};
use std::time::Duration;

use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_runner::{CommandLog, InterruptGuard, Job, Termination};

use crate::storage::state_directory::StateDirectory;

const ALERT_TIMEOUT: Duration = Duration::from_secs(120);

struct AlertExecution {
    termination: Termination,
    log_excerpt: Vec<String>,
}

/// Runs `alert_command` with `text` on its stdin. If it fails, the error message includes
/// `consequence`, such as "the digest was not sent".
pub fn send_alert(
    project: &Project,
    state: &StateDirectory,
    text: &str,
    consequence: &str,
) -> Result<()> {
    let create_error = |failure: &str| {
        Error::tool(format!("alert_command {failure}, so {consequence}; fix it and try again"))
    };
    let execution = run_alert_command(project, state, text)
        .map_err(|error| create_error(&format!("could not start: {error}")))?;
    let mut error = match execution.termination {
        Termination::Exited(0) => return Ok(()),
        Termination::Exited(exit_code) => create_error(&format!("exited {exit_code}")),
        Termination::TimedOut | Termination::Stalled | Termination::Interrupted => {
            create_error("did not finish")
        }
    };
    error.excerpt = execution.log_excerpt;
    Err(error)
}

fn run_alert_command(
    project: &Project,
    state: &StateDirectory,
    text: &str,
) -> io::Result<AlertExecution> {
    let settings = &project.config.settings;
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(text.as_bytes())?;
    stdin.rewind()?;
    let mut log = CommandLog::create(&state.path.join("alert.log"), settings.get_log_limit())?;
    let job = Job {
        command: &settings.alert_command,
        working_directory: &project.root,
        env: &BTreeMap::new(),
        stdin: Some(stdin),
        timeout: Some(ALERT_TIMEOUT),
        idle_timeout: None,
    };
    let termination = crapgate_runner::run_job(&job, &mut log, &InterruptGuard::defer_signals())?;
    Ok(AlertExecution { termination, log_excerpt: log.build_excerpt() })
}
