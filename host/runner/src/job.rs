//! Spawns a command and waits for it: in the background with a log, or attached to the terminal.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::interrupt::InterruptGuard;
use crate::log::CommandLog;
use crate::process_tree::ProcessTree;
use crate::shell::{build_shell_command, to_exit_code};
use crate::termination::Termination;

/// The longest wait for output between two checks for exit, timeouts and signals.
const OUTPUT_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The interval between those checks when there is no pipe to wait on.
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(2);
/// The longest wait for remaining output after the command ends. A daemon that the command started
/// may never close the pipe.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(250);
const CHUNK_BYTES: usize = 64 << 10;
const MAX_QUEUED_CHUNKS: usize = 16;

/// A shell command to run, with its environment and timeouts.
pub struct Job<'a> {
    pub command: &'a str,
    pub working_directory: &'a Path,
    /// Variables to set in addition to the inherited environment.
    pub env: &'a BTreeMap<String, String>,
    /// `None` gives the command the null device.
    pub stdin: Option<File>,
    /// The longest total run time.
    pub timeout: Option<Duration>,
    /// The longest time with no output.
    pub idle_timeout: Option<Duration>,
}

impl Job<'_> {
    /// Returns the termination for the timeout that has expired, if any.
    fn check_timeouts(&self, run_time: Duration, idle_time: Duration) -> Option<Termination> {
        if self.timeout.is_some_and(|timeout| run_time >= timeout) {
            Some(Termination::TimedOut)
        } else if self.idle_timeout.is_some_and(|idle_timeout| idle_time >= idle_timeout) {
            Some(Termination::Stalled)
        } else {
            None
        }
    }
}

/// Runs `job` in its own process group, and appends its stdout and stderr to `log`.
pub fn run_job(
    job: &Job,
    log: &mut CommandLog,
    interrupt_guard: &InterruptGuard,
) -> io::Result<Termination> {
    log.write_header(&format!("$ {}", job.command))?;
    let (process_tree, output) = spawn_job(job)?;
    let termination = wait_for_termination(job, process_tree, &output, log, interrupt_guard)?;
    let drain_deadline = Instant::now() + DRAIN_TIMEOUT;
    while let Some(remaining) = drain_deadline.checked_duration_since(Instant::now())
        && let Ok(chunk) = output.recv_timeout(remaining)
    {
        log.write_output(&chunk)?;
    }
    log.write_footer(termination)?;
    Ok(termination)
}

/// Returns the job's processes, and a channel that receives their stdout and stderr, interleaved.
fn spawn_job(job: &Job) -> io::Result<(ProcessTree, Receiver<Vec<u8>>)> {
    let (reader, writer) = io::pipe()?;
    let stdin = match &job.stdin {
        Some(file) => Stdio::from(file.try_clone()?),
        None => Stdio::null(),
    };
    let mut command = build_shell_command(job.command);
    command.current_dir(job.working_directory).env("PYTHONIOENCODING", "utf-8").envs(job.env);
    command.stdin(stdin).stdout(writer.try_clone()?).stderr(writer);
    Ok((ProcessTree::spawn(command)?, spawn_pipe_reader(reader)))
}

/// Reads `pipe` on a new thread, until end of file or until the returned receiver is dropped.
fn spawn_pipe_reader(mut pipe: io::PipeReader) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(MAX_QUEUED_CHUNKS);
    std::thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let byte_count = match pipe.read(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(byte_count) => byte_count,
            };
            if sender.send(buffer[..byte_count].to_vec()).is_err() {
                return;
            }
        }
    });
    receiver
}

/// Copies `output` to `log` until the command exits, a timeout expires or a signal arrives. Returning
/// drops `process_tree`, which kills the remaining processes.
fn wait_for_termination(
    job: &Job,
    mut process_tree: ProcessTree,
    output: &Receiver<Vec<u8>>,
    log: &mut CommandLog,
    interrupt_guard: &InterruptGuard,
) -> io::Result<Termination> {
    let start_time = Instant::now();
    let mut last_output_time = start_time;
    loop {
        match output.recv_timeout(OUTPUT_POLL_INTERVAL) {
            Ok(chunk) => {
                log.write_output(&chunk)?;
                last_output_time = Instant::now();
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => std::thread::sleep(EXIT_POLL_INTERVAL),
        }
        if interrupt_guard.is_interrupted() {
            return Ok(Termination::Interrupted);
        }
        if let Some(status) = process_tree.try_wait()? {
            return Ok(Termination::Exited(to_exit_code(status)));
        }
        if let Some(termination) =
            job.check_timeouts(start_time.elapsed(), last_output_time.elapsed())
        {
            return Ok(termination);
        }
    }
}

/// Runs `command_line` attached to the terminal, and returns its exit code. Ctrl-C reaches the
/// command directly; if crapgate receives another termination signal, it kills the command. If
/// `inherit_stdout` is false, the command's stdout is redirected to stderr.
pub fn run_attached(
    command_line: &str,
    working_directory: &Path,
    inherit_stdout: bool,
) -> io::Result<i32> {
    let stdout = if inherit_stdout { Stdio::inherit() } else { io::stderr().into() };
    let interrupt_guard = InterruptGuard::defer_signals();
    let mut child =
        build_shell_command(command_line).current_dir(working_directory).stdout(stdout).spawn()?;
    while !interrupt_guard.is_interrupted() {
        if let Some(status) = child.try_wait()? {
            return Ok(to_exit_code(status));
        }
        std::thread::sleep(EXIT_POLL_INTERVAL);
    }
    if !interrupt_guard.is_ctrl_c() {
        #[cfg(target_os = "linux")]
        crate::process_tree::kill_with_descendants(child.id());
        child.kill()?;
    }
    Err(io::ErrorKind::Interrupted.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_total_timeout_takes_precedence_over_the_idle_timeout() {
        let seconds = Duration::from_secs;
        let job = Job {
            command: "",
            working_directory: Path::new("."),
            env: &BTreeMap::new(),
            stdin: None,
            timeout: Some(seconds(10)),
            idle_timeout: Some(seconds(2)),
        };
        assert_eq!(job.check_timeouts(seconds(9), seconds(1)), None);
        assert_eq!(job.check_timeouts(seconds(9), seconds(2)), Some(Termination::Stalled));
        assert_eq!(job.check_timeouts(seconds(10), seconds(2)), Some(Termination::TimedOut));

        let job = Job { timeout: None, idle_timeout: None, ..job };
        assert_eq!(job.check_timeouts(Duration::MAX, Duration::MAX), None);
    }
}
