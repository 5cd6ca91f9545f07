//! Runs `mutation_command` in one copy of the checkout.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crapgate_engine::checkout::copy::CheckoutCopy;
use crapgate_engine::checkout::environment::{OnTestFailure, build_environment};
use crapgate_engine::checkout::plan::CopyPlan;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_runner::{CommandLog, InterruptGuard, Job, Termination};
use crapgate_test_runners::output_markers::OutputMarkers;

use crate::targets::Target;

pub struct Worker<'a> {
    project: &'a Project,
    interrupts: &'a InterruptGuard,
    copy: CheckoutCopy<'a>,
    environment: BTreeMap<String, String>,
    /// The markers that the unmutated suite printed, which indicate no failure.
    unmutated_markers: OutputMarkers,
    /// Whether the most recent run in this copy exited 0.
    pub last_run_passed: bool,
}

pub struct SuiteRun {
    /// `None` if the run timed out.
    pub exit_code: Option<i32>,
    pub duration: Duration,
    pub markers: OutputMarkers,
    log: CommandLog,
}

impl<'a> Worker<'a> {
    /// Creates or updates a copy in `directory`. `sources` are the repository paths of the scored files.
    pub fn open(
        project: &'a Project,
        interrupts: &'a InterruptGuard,
        directory: &Path,
        plan: &'a CopyPlan<'a>,
        sources: &[&Path],
    ) -> Result<Self> {
        let repository_root = project.repository_root();
        // Some builds depend on the name of their directory.
        let copy_root = directory.join(repository_root.file_name().unwrap_or("top".as_ref()));
        let copy = CheckoutCopy::open(copy_root, plan, interrupts)
            .map_err(|error| build_copy_error(directory, &error))?;
        // One failed test kills a mutant, so the remaining tests need not run.
        let environment =
            build_environment(repository_root, &copy.root, sources, OnTestFailure::Stop);
        Ok(Self {
            project,
            interrupts,
            copy,
            environment,
            unmutated_markers: OutputMarkers::default(),
            last_run_passed: false,
        })
    }

    /// Runs the suite with no mutant, and returns its duration; a failure is an error. `rewritten_file`
    /// is written again with its original content, so that the duration includes a build.
    pub fn run_unmutated(&mut self, rewritten_file: &Target) -> Result<Duration> {
        let settings = &self.project.config.settings;
        let timeout_seconds = settings.mutation_timeout_seconds.get();
        self.unmutated_markers = OutputMarkers::default();
        let timeout = Duration::from_secs(timeout_seconds);
        let mut run = self.run_suite(rewritten_file, &rewritten_file.bytes, timeout)?;
        self.copy
            .keep_generated_paths()
            .map_err(|error| build_copy_error(&self.copy.root, &error))?;
        let failure = match run.exit_code {
            Some(0) => {
                self.unmutated_markers = run.markers;
                return Ok(run.duration);
            }
            Some(code) => format!("exited {code}; it must pass there first"),
            None => format!("timed out after {timeout_seconds} s; raise mutation_timeout_seconds"),
        };
        let message = format!(
            "with no mutant, in the copy {}, `{}` {failure}. Its output is in {}",
            self.copy.root.display(),
            settings.mutation_command,
            self.get_log_path().display()
        );
        Err(Error { excerpt: run.log.build_excerpt(), ..Error::tool(message) })
    }

    /// Like [`Self::run_unmutated`], after mutants have run. A suite that has stopped passing, for
    /// example because the disk is full or a mutant left a file, would kill every mutant.
    pub fn rerun_unmutated(&mut self, rewritten_file: &Target) -> Result<Duration> {
        self.run_unmutated(rewritten_file).map_err(|error| Error {
            message: format!(
                "the suite passed before the mutants and not after, so no kill can be trusted: {error}. It may be flaky, or a mutant left files in the copy, which `crapgate mutate --drop-pool` removes"
            ),
            ..error
        })
    }

    /// Runs the suite with `content` in place of the original content of `file`.
    pub fn run_suite(
        &mut self,
        file: &Target,
        content: &[u8],
        timeout: Duration,
    ) -> Result<SuiteRun> {
        self.write_and_run(file, content, timeout)
            .map_err(|error| build_copy_error(&self.copy.root, &error))
    }

    fn write_and_run(
        &mut self,
        file: &Target,
        content: &[u8],
        timeout: Duration,
    ) -> io::Result<SuiteRun> {
        let settings = &self.project.config.settings;
        let prefix = PathBuf::from(self.project.repository.prefix());
        let original = self.project.root.join(&file.path);
        self.copy.restore_and_write(&prefix.join(&file.path), content, &original)?;
        let job = Job {
            command: &settings.mutation_command,
            working_directory: &self.copy.root.join(prefix),
            env: &self.environment,
            stdin: None,
            timeout: Some(timeout),
            idle_timeout: None,
        };
        let mut log = CommandLog::create(&self.get_log_path(), settings.get_log_limit())?;
        let start_time = Instant::now();
        let exit_code = match crapgate_runner::run_job(&job, &mut log, self.interrupts)? {
            Termination::Exited(code) => Some(code),
            Termination::TimedOut | Termination::Stalled => None,
            Termination::Interrupted => return Err(io::ErrorKind::Interrupted.into()),
        };
        self.last_run_passed = exit_code == Some(0);
        let markers = OutputMarkers::from_output(
            &log.get_recent_output(),
            &file.path,
            &self.unmutated_markers,
        );
        Ok(SuiteRun { exit_code, duration: start_time.elapsed(), markers, log })
    }

    fn get_log_path(&self) -> PathBuf {
        self.copy.root.with_added_extension("log")
    }
}

fn build_copy_error(copy_directory: &Path, error: &io::Error) -> Error {
    Error::tool(format!(
        "cannot use the copy in {}: {error}; run the command again, after `crapgate mutate --drop-pool` if this persists",
        copy_directory.display()
    ))
}
