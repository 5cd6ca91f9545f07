//! Runs the unmutated suite, then a canary for each file, then the mutants, on several workers.
//!
//! A canary is a version of a file with invalid syntax. It shows whether the suite loads the copy's
//! file at all, and whether a compiler reads it. Mutants and files are identified by their index in
//! [`Targets`].

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use crapgate_engine::checkout::listing::Checkout;
use crapgate_engine::checkout::plan::CopyPlan;
use crapgate_engine::checkout::pool::CopyPool;
use crapgate_project::error::Result;
use crapgate_project::observer::{Observer, Progress};
use crapgate_project::project::Project;
use crapgate_project::util::env::count_cores;
use crapgate_project::util::parallel::map_on_threads;
use crapgate_project::util::text::format_truncated_list;
use crapgate_runner::InterruptGuard;

use crate::targets::{Target, Targets};
use crate::timeout_policy::TimeoutPolicy;
use crate::verdict::MutantVerdict;
use crate::verdict_cache::VerdictCache;
use crate::worker::Worker;

/// Each worker has a copy on disk, and most test runners use several cores themselves.
const MAX_DEFAULT_WORKERS: usize = 8;

pub struct MutantExecutor<'a> {
    pub project: &'a Project,
    pub checkout: &'a Checkout,
    pub targets: &'a Targets,
    pub verdict_cache: &'a VerdictCache<'a>,
    pub observer: &'a dyn Observer,
}

/// The result of the suite on a file's canary.
#[derive(Clone, Copy, PartialEq)]
enum CanaryResult {
    /// The suite does not load the file.
    Passed,
    BuildFailed,
    TestsFailed,
}

/// By file index.
type CanaryResults = BTreeMap<usize, CanaryResult>;

impl MutantExecutor<'_> {
    /// Fills in each `None` of `verdicts`, which has one element for each mutant. Returns the number
    /// of mutants that were run. `max_copied_bytes` limits each ignored file or directory in a copy.
    pub fn run_pending_mutants(
        &self,
        verdicts: &mut [Option<MutantVerdict>],
        max_copied_bytes: u64,
    ) -> Result<usize> {
        let pending: Vec<usize> =
            (0..verdicts.len()).filter(|&index| verdicts[index].is_none()).collect();
        if pending.is_empty() {
            return Ok(0);
        }
        // Dropped last, so that a temporary pool is removed before a signal ends the process.
        let interrupts = InterruptGuard::defer_signals();
        let pool = CopyPool::acquire(self.project)?;
        let plan = self.plan_copies(&pool, max_copied_bytes)?;
        let mut workers = self.open_workers(&pool, &plan, pending.len(), &interrupts)?;
        let timeouts = self.run_unmutated(&mut workers, self.get_file(pending[0]), &interrupts)?;
        let canaries = self.run_canaries(&mut workers, &pending, &timeouts)?;
        let (loaded, unloaded): (Vec<usize>, Vec<usize>) =
            pending.into_iter().partition(|&index| {
                canaries[&self.targets.mutants[index].file_index] != CanaryResult::Passed
            });
        match self.run_and_confirm_mutants(&mut workers, &loaded, &canaries, &timeouts) {
            Ok(results) => {
                for (index, verdict) in results {
                    verdicts[index] = Some(verdict);
                }
            }
            // After an interrupt, the unconfirmed verdicts stay cached for the next run.
            Err(error) if interrupts.is_interrupted() => return Err(error),
            Err(error) => {
                self.verdict_cache.remove_verdicts(self.targets, &loaded);
                return Err(error);
            }
        }
        self.mark_unloaded(&unloaded, verdicts);
        self.warn_if_built_file_has_no_kill(&canaries, verdicts);
        Ok(loaded.len())
    }

    fn plan_copies(&self, pool: &CopyPool, max_copied_bytes: u64) -> Result<CopyPlan<'_>> {
        let plan = CopyPlan::new(self.project, self.checkout, &pool.directory, max_copied_bytes)?;
        for path in &plan.oversized_paths {
            self.observer.warn(&format!(
                "{} is larger than {} MB, so it is not copied; if the suite needs it, raise --max-copy-mb",
                path.display(),
                max_copied_bytes >> 20
            ));
        }
        Ok(plan)
    }

    fn open_workers<'w>(
        &'w self,
        pool: &CopyPool,
        plan: &'w CopyPlan<'w>,
        mutant_count: usize,
        interrupts: &'w InterruptGuard,
    ) -> Result<Vec<Worker<'w>>> {
        let configured_count = self.project.config.settings.mutation_workers;
        let worker_count = configured_count
            .map_or(count_cores().min(MAX_DEFAULT_WORKERS), NonZeroUsize::get)
            .min(mutant_count);
        self.observer.note(&format!(
            "mutants to run: {mutant_count}, workers: {worker_count}; first the unmutated suite"
        ));
        let sources = self.checkout.list_scored_sources(self.project)?;
        map_on_threads(&mut Vec::from_iter(0..worker_count), |index| {
            let directory = pool.directory.join(format!("w{index}"));
            Worker::open(self.project, interrupts, &directory, plan, &sources)
        })
    }

    fn get_file(&self, mutant_index: usize) -> &Target {
        &self.targets.files[self.targets.mutants[mutant_index].file_index]
    }

    /// Runs the unmutated suite in all copies at once, and keeps only one worker if that fails: suites
    /// that share a port or a database would kill each other's mutants. The timeouts derive from the
    /// slowest run, earlier commands included, because a runner can answer from its cache.
    fn run_unmutated(
        &self,
        workers: &mut Vec<Worker>,
        rewritten_file: &Target,
        interrupts: &InterruptGuard,
    ) -> Result<TimeoutPolicy> {
        let durations = match map_on_threads(workers, |worker| worker.run_unmutated(rewritten_file))
        {
            Err(_) if workers.len() > 1 && !interrupts.is_interrupted() => {
                workers.truncate(1);
                let duration = workers[0].run_unmutated(rewritten_file)?;
                self.observer.warn("the suite passes alone but fails in parallel copies, so one worker runs it; set mutation_workers = 1, or make its runs independent");
                vec![duration]
            }
            result => result?,
        };
        let max_duration =
            durations.into_iter().fold(self.verdict_cache.load_suite_duration()?, Ord::max);
        self.verdict_cache.save_suite_duration(max_duration);
        Ok(TimeoutPolicy::new(
            max_duration,
            self.project.config.settings.mutation_timeout_seconds.get(),
        ))
    }

    fn run_canaries(
        &self,
        workers: &mut [Worker],
        mutant_indices: &[usize],
        timeouts: &TimeoutPolicy,
    ) -> Result<CanaryResults> {
        let mut file_indices: Vec<usize> =
            mutant_indices.iter().map(|&index| self.targets.mutants[index].file_index).collect();
        file_indices.dedup();
        let results = self.distribute_jobs("canary", workers, &file_indices, |worker, index| {
            let file = &self.targets.files[index];
            let run = worker.run_suite(file, &file.build_canary(), timeouts.get_timeout())?;
            let (result, description) = if run.exit_code == Some(0) {
                (CanaryResult::Passed, "is not loaded")
            } else if run.markers.indicates_build_failure() {
                (CanaryResult::BuildFailed, "is built")
            } else {
                (CanaryResult::TestsFailed, "is loaded")
            };
            Ok((result, format!("{} {description}", file.path)))
        })?;
        Ok(results.into_iter().collect())
    }

    /// Each verdict is cached as unconfirmed at once, and as confirmed when the suite has passed again
    /// in every copy.
    fn run_and_confirm_mutants(
        &self,
        workers: &mut [Worker],
        mutant_indices: &[usize],
        canaries: &CanaryResults,
        timeouts: &TimeoutPolicy,
    ) -> Result<Vec<(usize, MutantVerdict)>> {
        let results = self.distribute_jobs("mutant", workers, mutant_indices, |worker, index| {
            let mutant = &self.targets.mutants[index];
            let verdict = self.run_mutant(worker, index, canaries[&mutant.file_index], timeouts)?;
            self.verdict_cache.save_unconfirmed(self.targets, index, verdict);
            Ok((
                verdict,
                format!("{}:{} {}: {}", mutant.path, mutant.line, mutant.op, verdict.name()),
            ))
        });
        self.verdict_cache.save_suite_duration(timeouts.get_max_duration());
        self.observer.report_progress(Progress::Done);
        let results = results?;
        if let Some(&last_index) = mutant_indices.last() {
            map_on_threads(workers, |worker| {
                if !worker.last_run_passed {
                    worker.rerun_unmutated(self.get_file(last_index))?;
                }
                Ok(())
            })?;
            self.verdict_cache.save_confirmed(self.targets, &results);
        }
        Ok(results)
    }

    fn run_mutant(
        &self,
        worker: &mut Worker,
        index: usize,
        canary: CanaryResult,
        timeouts: &TimeoutPolicy,
    ) -> Result<MutantVerdict> {
        let file = self.get_file(index);
        let content = file.apply_mutant(&self.targets.mutants[index]);
        loop {
            let timeout = timeouts.get_timeout();
            let run = worker.run_suite(file, &content, timeout)?;
            let Some(exit_code) = run.exit_code else {
                // The machine can have become slower, so the unmutated suite is timed again.
                if timeouts.confirm_hang(timeout, worker.rerun_unmutated(file)?)? {
                    return Ok(MutantVerdict::TimedOut);
                }
                continue;
            };
            if exit_code == 0 {
                timeouts.record_duration(run.duration);
                return Ok(MutantVerdict::Survived);
            }
            // A test can print a compiler's messages, so they count only if the canary failed to build.
            if canary == CanaryResult::BuildFailed && run.markers.indicates_build_failure() {
                return Ok(MutantVerdict::Unbuilt);
            }
            if run.markers.indicates_no_tests(exit_code) {
                return Ok(MutantVerdict::NoTestRan);
            }
            return Ok(MutantVerdict::Killed);
        }
    }

    /// Sets each index in `unloaded` to `MutantVerdict::Unloaded`. Caches that only if the suite loaded
    /// another file, since otherwise the cause may be the environment.
    fn mark_unloaded(&self, unloaded: &[usize], verdicts: &mut [Option<MutantVerdict>]) {
        let has_loaded_file =
            verdicts.iter().flatten().any(|&verdict| verdict != MutantVerdict::Uncovered);
        for &index in unloaded {
            verdicts[index] = Some(MutantVerdict::Unloaded);
            if has_loaded_file {
                self.verdict_cache
                    .save_confirmed(self.targets, &[(index, MutantVerdict::Unloaded)]);
            }
        }
    }

    /// A canary that fails to build shows that the compiler reads the copy. Only a killed mutant shows
    /// that the tests run what the copy built.
    fn warn_if_built_file_has_no_kill(
        &self,
        canaries: &CanaryResults,
        verdicts: &[Option<MutantVerdict>],
    ) {
        let mut files_with_survivor = BTreeSet::new();
        let mut files_with_kill = BTreeSet::new();
        for (mutant, verdict) in self.targets.mutants.iter().zip(verdicts) {
            if *verdict == Some(MutantVerdict::Survived) {
                files_with_survivor.insert(mutant.file_index);
            } else if verdict.is_some_and(|verdict| MutantVerdict::KILLS.contains(&verdict)) {
                files_with_kill.insert(mutant.file_index);
            }
        }
        let paths: Vec<&String> = files_with_survivor
            .difference(&files_with_kill)
            .filter(|index| canaries.get(index) == Some(&CanaryResult::BuildFailed))
            .map(|&index| &self.targets.files[index].path)
            .collect();
        if !paths.is_empty() {
            self.observer.warn(&format!(
                "the suite builds {}, but no test failed on any mutant there; check that the tests run what the copy builds",
                format_truncated_list(paths)
            ));
        }
    }

    /// Each worker takes the next of `jobs` until none is left or one fails. `run_job` returns the
    /// job's result and its progress message, in which `noun` names the kind of job.
    fn distribute_jobs<T: Send>(
        &self,
        noun: &str,
        workers: &mut [Worker],
        jobs: &[usize],
        run_job: impl Fn(&mut Worker, usize) -> Result<(T, String)> + Sync,
    ) -> Result<Vec<(usize, T)>> {
        let total = jobs.len();
        let next_index = AtomicUsize::new(0);
        let done_count = AtomicUsize::new(0);
        let results_by_worker = map_on_threads(workers, |worker| {
            let mut results = Vec::new();
            while let Some(&job) = jobs.get(next_index.fetch_add(1, SeqCst)) {
                let (result, outcome) = match run_job(worker, job) {
                    Ok(finished) => finished,
                    Err(error) => {
                        // Stops the other workers after their current job.
                        next_index.store(total, SeqCst);
                        return Err(error);
                    }
                };
                let done = done_count.fetch_add(1, SeqCst) + 1;
                self.observer.report_progress(Progress::Step {
                    noun,
                    done,
                    total,
                    outcome: &outcome,
                });
                results.push((job, result));
            }
            Ok(results)
        })?;
        Ok(results_by_worker.into_iter().flatten().collect())
    }
}
