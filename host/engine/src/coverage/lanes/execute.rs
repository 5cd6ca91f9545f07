//! Runs lanes' commands in parallel, with timeouts and retries.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crapgate_core::paths::{join, make_relative_path};
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::{Observer, Progress};
use crapgate_project::project::Project;
use crapgate_project::util::text::{format_truncated_list, to_normalized_path};
use crapgate_runner::{CommandLog, InterruptGuard, Job, Termination};
use crapgate_test_runners::advice::suggest_report_recovery;

use super::digest::Digests;
use super::outputs::LaneOutputs;
use crate::storage::state_directory::StateDirectory;

pub struct ScheduledLane<'a> {
    pub lane: &'a Lane,
    /// Zero if the lane has never run.
    pub previous_duration_seconds: f64,
}

/// The result of running one lane, including its retries.
pub struct LaneExecution {
    /// `Ok`, even for a nonzero code, if the command exited in time and wrote all of its outputs.
    pub exit_code: Result<i32>,
    pub duration_seconds: f64,
    /// `None` if the lane failed before its log was created.
    pub log: Option<LogSummary>,
    /// The earlier outputs that were restored because the command failed to write them.
    pub restored_outputs: Digests,
}

pub struct LogSummary {
    /// Relative to the root, if the log is below it.
    path: String,
    excerpt: Vec<String>,
}

impl LogSummary {
    /// Appends the log's path to the message of `error`, and sets its excerpt.
    pub fn attach_to(self, mut error: Error) -> Error {
        error.message += &format!(" (log: {})", self.path);
        error.excerpt = self.excerpt;
        error
    }
}

enum AttemptOutcome {
    /// The command exited and wrote all of its outputs.
    Completed { exit_code: i32 },
    /// The command was killed, or an output is missing.
    Failed { reason: String },
}

struct LaneRunner<'a> {
    project: &'a Project,
    state: &'a StateDirectory,
    lane: &'a Lane,
    outputs: LaneOutputs<'a>,
    interrupts: &'a InterruptGuard,
    observer: &'a dyn Observer,
}

/// Runs up to `max_parallel_lanes` of `lanes` at a time, and returns their results in the order of
/// `lanes`. No lane starts after an interrupt.
pub fn run_lanes(
    project: &Project,
    state: &StateDirectory,
    lanes: &[ScheduledLane],
    observer: &dyn Observer,
) -> Vec<LaneExecution> {
    let worker_count = project.config.settings.max_parallel_lanes.get().min(lanes.len());
    let mut queue: Vec<(usize, &ScheduledLane)> = lanes.iter().enumerate().collect();
    if worker_count > 1 {
        // Starting the slowest lanes first shortens the total duration.
        queue.sort_by(|(_, left), (_, right)| {
            right.previous_duration_seconds.total_cmp(&left.previous_duration_seconds)
        });
    }
    let queue_position = AtomicUsize::new(0);
    let interrupts = &InterruptGuard::defer_signals();
    let run_worker = || {
        let mut executions = Vec::new();
        while let Some(&(index, &ScheduledLane { lane, .. })) =
            queue.get(queue_position.fetch_add(1, Ordering::Relaxed))
            && !interrupts.is_interrupted()
        {
            let outputs = LaneOutputs::new(project, lane);
            let runner = LaneRunner { project, state, lane, outputs, interrupts, observer };
            observer.report_progress(Progress::LaneStarted(&lane.name));
            executions.push((index, runner.run()));
            observer.report_progress(Progress::LaneEnded(&lane.name));
        }
        executions
    };
    let mut executions: Vec<_> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..worker_count).map(|_| scope.spawn(run_worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().expect("a lane worker does not panic"))
            .collect()
    });
    executions.sort_by_key(|&(index, _)| index);
    executions.into_iter().map(|(_, execution)| execution).collect()
}

pub fn get_log_path(state: &StateDirectory, lane: &Lane) -> PathBuf {
    state.path.join(format!("lane-{}.log", lane.name))
}

/// Returns a job that runs `command` with the environment and timeouts of `lane`.
pub fn create_job<'a>(lane: &'a Lane, command: &'a str, working_directory: &'a Path) -> Job<'a> {
    Job {
        command,
        working_directory,
        env: &lane.env,
        stdin: None,
        timeout: to_timeout(lane.timeout_seconds),
        idle_timeout: to_timeout(lane.no_progress_seconds),
    }
}

/// In the config, 0 seconds disables a timeout.
fn to_timeout(seconds: u64) -> Option<Duration> {
    (seconds > 0).then(|| Duration::from_secs(seconds))
}

pub fn create_spawn_error(error: io::Error) -> Error {
    Error::tool(format!("cannot run its command: {error}"))
}

impl LaneRunner<'_> {
    fn run(&self) -> LaneExecution {
        let start_time = Instant::now();
        let mut log = None;
        let mut restored_outputs = Digests::new();
        let exit_code = self.run_with_backup(&mut log, &mut restored_outputs);
        let duration_seconds = start_time.elapsed().as_secs_f64();
        LaneExecution { exit_code, duration_seconds, log, restored_outputs }
    }

    /// Returns the command's exit code. `log_summary` and `restored_outputs` are output parameters,
    /// because the caller also needs them when the result is `Err`.
    fn run_with_backup(
        &self,
        log_summary: &mut Option<LogSummary>,
        restored_outputs: &mut Digests,
    ) -> Result<i32> {
        let Project { root, config, .. } = self.project;
        if !root.join(&self.lane.cwd).is_dir() {
            return Err(Error::tool(format!(
                "its cwd {} is not a directory; create it, or correct the lane",
                self.lane.cwd
            )));
        }
        let _locks = self.outputs.prepare_directories()?;
        let log_path = get_log_path(self.state, self.lane);
        let mut log = CommandLog::create(&log_path, config.settings.get_log_limit())
            .map_err(create_spawn_error)?;
        let outcome =
            self.outputs.back_up(self.state).and_then(|()| self.run_with_retries(&mut log));
        *log_summary = Some(LogSummary {
            path: log_path.trim_prefix(root).display().to_string(),
            excerpt: log.build_excerpt(),
        });

        let mut error = match outcome {
            Ok(AttemptOutcome::Completed { exit_code }) => {
                self.outputs.discard_backup(self.state).map_err(create_spawn_error)?;
                return Ok(exit_code);
            }
            Ok(AttemptOutcome::Failed { reason }) => Error::tool(reason),
            Err(error) => create_spawn_error(error),
        };
        let restored_paths = self.outputs.restore_backup(self.state).map_err(create_spawn_error)?;
        *restored_outputs = self.outputs.hash_files(restored_paths)?;
        if !restored_outputs.is_empty() {
            error.message += &format!(
                "; these restored outputs are the previous run's: {}",
                format_truncated_list(restored_outputs.keys())
            );
        }
        Err(error)
    }

    /// Retries only after a timeout or a missing output. Failed tests are a valid result.
    fn run_with_retries(&self, log: &mut CommandLog) -> io::Result<AttemptOutcome> {
        let mut attempt = 1;
        loop {
            let outcome = self.run_attempt(log)?;
            let AttemptOutcome::Failed { reason } = &outcome else { return Ok(outcome) };
            if attempt > self.lane.retries || self.interrupts.is_interrupted() {
                return Ok(outcome);
            }
            self.observer.note(&format!("lane {} is tried again: {reason}", self.lane.name));
            attempt += 1;
            self.outputs.discard_new()?;
            log.write_header(&format!("--- attempt {attempt} ---"))?;
        }
    }

    fn run_attempt(&self, log: &mut CommandLog) -> io::Result<AttemptOutcome> {
        let Lane { command, cwd, timeout_seconds, no_progress_seconds, .. } = self.lane;
        let working_directory = self.project.root.join(cwd);
        let job = create_job(self.lane, command, &working_directory);
        let reason = match crapgate_runner::run_job(&job, log, self.interrupts)? {
            Termination::Exited(exit_code) => {
                let missing_outputs = self.outputs.list_missing();
                if missing_outputs.is_empty() {
                    return Ok(AttemptOutcome::Completed { exit_code });
                }
                format!(
                    "its command exited {exit_code} and did not write {}{}",
                    format_truncated_list(missing_outputs),
                    self.format_recovery_advice(&working_directory)
                )
            }
            Termination::TimedOut => format!(
                "it timed out after {timeout_seconds} s and was killed; raise timeout_seconds"
            ),
            Termination::Stalled => format!(
                "it printed nothing for {no_progress_seconds} s and was killed; raise no_progress_seconds"
            ),
            Termination::Interrupted => "it was interrupted".into(),
        };
        Ok(AttemptOutcome::Failed { reason })
    }

    /// Returns `; ADVICE` if the runner left partial data from which the report can be recovered, and
    /// otherwise an empty string.
    fn format_recovery_advice(&self, working_directory: &Path) -> String {
        let artifact = join(&to_normalized_path(&self.project.root), &self.lane.artifacts[0]);
        let report_path = make_relative_path(&to_normalized_path(working_directory), &artifact);
        suggest_report_recovery(working_directory, &report_path)
            .map_or_default(|advice| format!("; {advice}"))
    }
}
