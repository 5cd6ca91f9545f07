//! The outputs of `mutate` and `clean`.

use std::borrow::Cow;
use std::path::Path;

use crapgate_engine::checkout::pool::{CleanupStatus, StalePool};
use crapgate_mutation::mutate::{Mutant, MutantVerdict, MutationRequest, MutationRun};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{UnreadFileJson, convert_all};

#[derive(Serialize, JsonSchema)]
pub struct MutateOutput<'a> {
    /// The number of selected mutants.
    mutants: usize,
    /// The number of mutants that failed a test or timed out.
    killed: usize,
    /// How many of the killed mutants timed out.
    timed_out: usize,
    /// The number of mutants with which every test passed.
    survived: usize,
    /// The number of mutants that did not build, or with which no test ran.
    no_verdict: usize,
    /// The number of mutants on lines that no test runs.
    uncovered: usize,
    /// The number of mutants in files that the test suite does not load.
    unloaded: usize,
    /// The mutants that `survived` counts.
    survivors: Vec<MutantJson<'a>>,
    /// The mutants that `uncovered` counts.
    uncovered_mutants: Vec<MutantJson<'a>>,
    /// The mutants that `no_verdict` counts.
    no_verdict_mutants: Vec<MutantJson<'a>>,
    /// The files that were not mutated because they are tests, or are not scored.
    outside_corpus: &'a [String],
    /// The files whose mutants could not be generated or tested.
    unmeasured: Vec<UnreadFileJson<'a>>,
    /// The value of `--max-mutants`.
    max_mutants: usize,
    /// The number of mutants beyond that limit.
    left_out: usize,
    /// The number of mutants that were run.
    ran: usize,
    /// The number of results that were cached by earlier runs.
    reused: usize,
    /// The commit that the change starts from. Null with `--files`.
    base_commit: Option<&'a str>,
    /// K and N of `--shard`.
    shard: (usize, usize),
    /// With `--gate`: the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<MutationGateJson>,
}

impl<'a> MutateOutput<'a> {
    pub fn new(mutation: &'a MutationRun, request: &MutationRequest) -> Self {
        let unmeasured =
            mutation.unmeasured.iter().map(|(path, reason)| UnreadFileJson { path, reason });
        Self {
            mutants: mutation.mutants.len(),
            killed: mutation.count_mutants(MutantVerdict::KILLS),
            timed_out: mutation.count_mutants(&[MutantVerdict::TimedOut]),
            survived: mutation.count_mutants(&[MutantVerdict::Survived]),
            no_verdict: mutation.count_mutants(MutantVerdict::UNDECIDED),
            uncovered: mutation.count_mutants(&[MutantVerdict::Uncovered]),
            unloaded: mutation.count_mutants(&[MutantVerdict::Unloaded]),
            survivors: convert_all(mutation.select_mutants(&[MutantVerdict::Survived])),
            uncovered_mutants: convert_all(mutation.select_mutants(&[MutantVerdict::Uncovered])),
            no_verdict_mutants: convert_all(mutation.select_mutants(MutantVerdict::UNDECIDED)),
            outside_corpus: &mutation.outside_corpus,
            unmeasured: unmeasured.collect(),
            max_mutants: request.max_mutants,
            left_out: mutation.skipped_count,
            ran: mutation.executed_count,
            reused: mutation.reused_count,
            base_commit: mutation.base.as_deref(),
            shard: request.shard,
            gate: request.is_gate.then(|| mutation.into()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct MutationGateJson {
    /// Whether `reasons` is empty.
    ok: bool,
    /// Why the gate failed.
    reasons: Vec<&'static str>,
}

impl From<&MutationRun> for MutationGateJson {
    fn from(mutation: &MutationRun) -> Self {
        let reasons = mutation.list_gate_failures();
        Self { ok: reasons.is_empty(), reasons }
    }
}

#[derive(Serialize, JsonSchema)]
struct MutantJson<'a> {
    /// The file, relative to the project root.
    path: &'a str,
    /// The mutated line, from 1.
    line: u32,
    /// The column, in bytes from 1.
    column: u32,
    /// The replacement, such as `>= -> >`.
    op: &'a str,
    /// The line before the mutation.
    original: &'a str,
    /// The line after the mutation.
    mutated: &'a str,
    /// The result.
    verdict: MutantVerdictJson,
}

impl<'a> From<&'a (Mutant, MutantVerdict)> for MutantJson<'a> {
    fn from((mutant, verdict): &'a (Mutant, MutantVerdict)) -> Self {
        Self {
            path: &mutant.path,
            line: mutant.line,
            column: mutant.column,
            op: &mutant.op,
            original: &mutant.original,
            mutated: &mutant.mutated,
            verdict: MutantVerdictJson::from(*verdict),
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum MutantVerdictJson {
    Killed,
    TimedOut,
    Survived,
    Unbuilt,
    NoTestRan,
    Uncovered,
    Unloaded,
}

impl From<MutantVerdict> for MutantVerdictJson {
    fn from(verdict: MutantVerdict) -> Self {
        match verdict {
            MutantVerdict::Killed => Self::Killed,
            MutantVerdict::TimedOut => Self::TimedOut,
            MutantVerdict::Survived => Self::Survived,
            MutantVerdict::Unbuilt => Self::Unbuilt,
            MutantVerdict::NoTestRan => Self::NoTestRan,
            MutantVerdict::Uncovered => Self::Uncovered,
            MutantVerdict::Unloaded => Self::Unloaded,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct DropPoolOutput<'a> {
    /// The directory that was removed. Empty if there was none.
    removed: Vec<Cow<'a, str>>,
}

impl<'a> DropPoolOutput<'a> {
    pub fn new(removed_directory: Option<&'a Path>) -> Self {
        Self { removed: Vec::from_iter(removed_directory.map(Path::to_string_lossy)) }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct CleanOutput<'a> {
    /// Whether `--dry-run` prevented the removals.
    dry_run: bool,
    /// The temporary checkout copies that were found.
    temporary_mutations: Vec<TemporaryCopyJson<'a>>,
}

impl<'a> CleanOutput<'a> {
    pub fn new(copies: &'a [StalePool], is_dry_run: bool) -> Self {
        Self { dry_run: is_dry_run, temporary_mutations: convert_all(copies) }
    }
}

#[derive(Serialize, JsonSchema)]
struct TemporaryCopyJson<'a> {
    /// The copy's directory.
    path: &'a str,
    /// What was done with it.
    status: CleanStatusJson,
    /// Why.
    reason: &'a str,
}

impl<'a> From<&'a StalePool> for TemporaryCopyJson<'a> {
    fn from(copy: &'a StalePool) -> Self {
        Self { path: &copy.path, status: copy.status.into(), reason: &copy.reason }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum CleanStatusJson {
    /// It was removed.
    Recovered,
    /// It would be removed without `--dry-run`.
    Planned,
    /// It was kept, because a process is using it.
    Active,
    /// It was kept, because it does not name this project as its owner.
    Unproven,
    /// It could not be removed.
    Failed,
}

impl From<CleanupStatus> for CleanStatusJson {
    fn from(status: CleanupStatus) -> Self {
        match status {
            CleanupStatus::Recovered => Self::Recovered,
            CleanupStatus::Planned => Self::Planned,
            CleanupStatus::Active => Self::Active,
            CleanupStatus::Unproven => Self::Unproven,
            CleanupStatus::Failed => Self::Failed,
        }
    }
}
