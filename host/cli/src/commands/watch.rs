//! `watch`: rescores each file when it is saved.

use std::time::{Duration, Instant};

use clap::Args;
use crapgate_app::gate::rescore::{RescoreRequest, rescore_files};
use crapgate_app::triage::watch::Watcher;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::text::rescore::{render_changed_paths, render_rescore, render_watch_start};
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, require_positive};
use crate::output::{Format, Output, write_stdout};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// The length of a cycle. A change is shown at once, whatever it is
    #[arg(long, value_name = "SECONDS", default_value_t = 2.0, allow_negative_numbers = true)]
    interval: f64,
    /// Stop after this many cycles [default: when interrupted]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    cycles: Option<i64>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    if format == Format::Json {
        return Err(Error::config("`watch` prints text; for JSON, call `crapgate rescore --json`"));
    }
    let duration = compute_duration(flags)?;
    let project = flags.root.open_project(observer)?;
    let mut watcher = Watcher::new(&project)?;
    let start_time = Instant::now();
    let mut is_stdout_open =
        write_stdout(&render_watch_start(watcher.file_count()), format).is_ok();
    while is_stdout_open && let Some(remaining) = duration.checked_sub(start_time.elapsed()) {
        match watcher.wait_for_changes(remaining) {
            Ok(paths) if paths.is_empty() => {}
            Ok(paths) => {
                let text = rescore_changed_files(&project, paths, observer);
                is_stdout_open = write_stdout(&text, format).is_ok();
            }
            Err(error) => observer.report_failure(&error),
        }
    }
    Ok(Output::from_exit_code(ExitCode::Success))
}

/// Returns `--interval` times `--cycles`, or `Duration::MAX` without `--cycles`.
fn compute_duration(flags: &Flags) -> Result<Duration> {
    let interval = Duration::try_from_secs_f64(flags.interval).unwrap_or_default();
    if interval.is_zero() {
        return Err(Error::config(format!(
            "--interval is {}; give seconds above 0",
            flags.interval
        )));
    }
    match flags.cycles {
        Some(cycles) => Ok(interval.saturating_mul(require_positive("--cycles", cycles)?)),
        None => Ok(Duration::MAX),
    }
}

/// Returns a heading that lists `paths`, and the scores of those that still exist.
fn rescore_changed_files(
    project: &LocalProject,
    mut paths: Vec<String>,
    observer: &dyn Observer,
) -> String {
    let mut text = render_changed_paths(&paths);
    paths.retain(|path| project.root.join(path).is_file());
    if !paths.is_empty() {
        match rescore_files(project, &RescoreRequest { paths: &paths, gate: false }, observer) {
            Ok(result) => text += &render_rescore(&result),
            Err(error) => observer.report_failure(&error),
        }
    }
    text
}
