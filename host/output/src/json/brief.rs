//! The output of `brief`.

use std::collections::BTreeMap;

use crapgate_analytics::query::run_view::RunView;
use crapgate_analytics::query::score_history::has_regrown;
use crapgate_app::triage::brief::{Brief, BriefBatch, CoupledFile, FunctionContext};
use crapgate_core::review::FunctionLocation;
use crapgate_core::score::{ScoreTotals, ScoredFile, ScoredFunction};
use crapgate_project::config::Lane;
use crapgate_project::plugins::VERSION;
use schemars::JsonSchema;
use serde::Serialize;

use super::advice::AdviceJson;
use super::common::{RunFreshnessJson, RunHeaderJson, convert_all, get_note, is_zero};
use super::enums::RemedyJson;
use super::function::{
    ChurnJson, FunctionBasicsJson, FunctionScoreJson, FunctionSummaryJson, FunctionTaskJson,
};
use super::review::FunctionLocationJson;
use crate::next_step::{REFRESH_COMMAND, build_gate_command};

const GATE_RULE: &str =
    "a function that the change touches must be at or under its ceiling, or its mark";

#[derive(Serialize, JsonSchema)]
pub struct BriefBatchOutput<'a> {
    #[serde(flatten)]
    header: RunHeaderJson<'a>,
    /// A brief for each function, in the order of `next-item`.
    packets: Vec<BriefOutput<'a>>,
    /// The number of functions skipped because they are claimed. Absent if 0.
    #[serde(skip_serializing_if = "is_zero")]
    skipped_claimed: usize,
    /// The number of functions skipped because they no longer exist. Absent if 0.
    #[serde(skip_serializing_if = "is_zero")]
    skipped_missing: usize,
}

impl<'a> BriefBatchOutput<'a> {
    pub fn new(run_view: &'a RunView, batch: &'a BriefBatch) -> Self {
        Self {
            header: run_view.into(),
            packets: batch.briefs.iter().map(|brief| BriefOutput::new(run_view, brief)).collect(),
            skipped_claimed: batch.skipped_claimed,
            skipped_missing: batch.skipped_missing,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct BriefOutput<'a> {
    #[serde(flatten)]
    freshness: RunFreshnessJson<'a>,
    /// The file, relative to the project root.
    path: &'a str,
    #[serde(flatten)]
    task: FunctionTaskJson<'a>,
    /// What would bring the score down to the ceiling.
    remedy: RemedyJson,
    /// The current complexity, scored with the stored run's coverage.
    scored: BriefMetricsJson<'a>,
    /// Whether the file differs from the text that the run measured.
    edited: bool,
    /// The function's current source.
    source: String,
    /// The function's parameters.
    params: Vec<ParameterJson<'a>>,
    /// What to extract and what to test.
    advice: Option<AdviceJson<'a>>,
    /// Why `advice` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice_note: Option<&'a str>,
    /// Every scored function in the file.
    file_functions: Vec<FileFunctionJson>,
    /// The totals of the file.
    file_totals: FileTotalsJson,
    /// The function's mark, if it has one.
    ratchet_mark: Option<f64>,
    /// The limits that `verify` applies to the function.
    gate_rule: GateRuleJson,
    /// The file's recent commits.
    churn: Option<ChurnJson>,
    /// The files that usually change with this file.
    coupling: Vec<CoupledFileJson<'a>>,
    /// The functions that are most similar to this one.
    duplication_twins: Option<Vec<SimilarFunctionJson<'a>>>,
    /// Why `duplication_twins` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    duplication_twins_note: Option<&'a str>,
    /// The lane that measures the function's scope.
    lane: Option<LaneConfigJson<'a>>,
    /// Shell commands that check a fix.
    commands: BriefCommandsJson,
    /// The claims that were made on the function.
    attempts: Vec<ClaimAttemptJson<'a>>,
    /// The function's complexity in the stored runs.
    regrowth: RegrowthJson,
    /// The `notes` from the config.
    notes: ConfigNotesJson<'a>,
    /// The versions that produced this brief.
    versions: BriefVersionsJson,
}

impl<'a> BriefOutput<'a> {
    pub fn new(run_view: &'a RunView, brief: &'a Brief) -> Self {
        let file_view = &brief.file_view;
        let context = &brief.context;
        let row = file_view.file.score_function(brief.function_index);
        let settings = &run_view.project.config.settings;
        Self {
            freshness: run_view.into(),
            path: &row.file.path,
            task: FunctionTaskJson::new(
                &row,
                &brief.handle,
                file_view.list_unexecuted_lines(brief.function_index),
            ),
            remedy: row.remedy.into(),
            scored: BriefMetricsJson::from(&row),
            edited: file_view.is_edited,
            source: file_view.get_function_source(brief.function_index),
            params: convert_all(file_view.list_parameters(brief.function_index)),
            advice: brief.advice.as_ref().ok().map(AdviceJson::from),
            advice_note: get_note(&brief.advice),
            file_functions: convert_all(row.file.score_all_functions()),
            file_totals: row.file.into(),
            ratchet_mark: context.mark,
            gate_rule: GateRuleJson {
                ceiling: row.file.ceiling,
                binds: GATE_RULE,
                ratchet_mark: context.mark,
                mark_age_days: context.mark_age_days,
                diff_uncovered_max: settings.diff_uncovered_max,
            },
            churn: context.churn.map(ChurnJson::from),
            coupling: convert_all(&context.coupled_files),
            duplication_twins: brief.similar_functions.as_ref().ok().map(convert_all),
            duplication_twins_note: get_note(&brief.similar_functions),
            lane: context.lane.map(LaneConfigJson::from),
            commands: context.into(),
            attempts: convert_all(&context.attempts),
            regrowth: RegrowthJson {
                history: context.history.iter().map(|score| (score.run.id, score.ccn)).collect(),
                regrown: has_regrown(&context.history),
            },
            notes: ConfigNotesJson {
                repo: to_non_empty(&settings.notes),
                scope: to_non_empty(&file_view.scope.notes),
            },
            versions: BriefVersionsJson {
                crapgate: VERSION,
                analysis_version: run_view.project.plugins.builtins.get_analysis_version(),
            },
        }
    }
}

fn to_non_empty(notes: &[String]) -> Option<&[String]> {
    if notes.is_empty() { None } else { Some(notes) }
}

#[derive(Serialize, JsonSchema)]
struct BriefMetricsJson<'a> {
    /// The qualified name, with the parameters.
    long_name: String,
    #[serde(flatten)]
    summary: FunctionSummaryJson<'a>,
    #[serde(flatten)]
    score: FunctionScoreJson,
    /// The cyclomatic complexity, counting a switch once.
    ccn_mod: u32,
    /// The cognitive complexity.
    cognitive: u32,
    /// The number of parameters.
    params: u32,
    /// The maximum nesting depth.
    nesting: u32,
}

impl<'a> From<&ScoredFunction<'a>> for BriefMetricsJson<'a> {
    fn from(row: &ScoredFunction<'a>) -> Self {
        let metrics = row.function.metrics;
        Self {
            long_name: row.function.long_name(),
            summary: row.into(),
            score: row.into(),
            ccn_mod: metrics.ccn_mod,
            cognitive: metrics.cognitive,
            params: metrics.params,
            nesting: metrics.nesting,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ParameterJson<'a> {
    /// The parameter's name.
    name: &'a str,
    /// Its declared type, if it has one.
    #[serde(rename = "type")]
    type_name: Option<String>,
}

impl<'a> From<(&'a str, Option<String>)> for ParameterJson<'a> {
    fn from((name, type_name): (&'a str, Option<String>)) -> Self {
        Self { name, type_name }
    }
}

#[derive(Serialize, JsonSchema)]
struct FileFunctionJson {
    /// The qualified name, with the parameters.
    function: String,
    #[serde(flatten)]
    basics: FunctionBasicsJson,
    /// The score.
    crap: f64,
    /// What would bring the score down to the ceiling.
    remedy: RemedyJson,
}

impl From<ScoredFunction<'_>> for FileFunctionJson {
    fn from(row: ScoredFunction) -> Self {
        Self {
            function: row.function.long_name(),
            basics: row.function.into(),
            crap: row.crap,
            remedy: row.remedy.into(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct FileTotalsJson {
    /// The number of functions.
    functions: usize,
    /// The number of functions over the ceiling.
    over_target: usize,
    /// The sum of the scores.
    crap_load: f64,
}

impl From<&ScoredFile> for FileTotalsJson {
    fn from(file: &ScoredFile) -> Self {
        let totals: ScoreTotals = file.score_all_functions().collect();
        Self {
            functions: totals.function_count,
            over_target: totals.over_ceiling_count,
            crap_load: totals.compute_crap_load(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct GateRuleJson {
    /// The function's ceiling.
    ceiling: u32,
    /// The rule, as a sentence.
    binds: &'static str,
    /// The function's mark, if it has one.
    ratchet_mark: Option<f64>,
    /// The number of days since that mark was first committed.
    mark_age_days: Option<i64>,
    /// The config's limit on changed lines that no test runs.
    diff_uncovered_max: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
struct CoupledFileJson<'a> {
    /// The other file.
    path: &'a str,
    /// The number of commits that changed both files.
    support: u32,
    /// The strength of the coupling, from 0 to 1.
    confidence: f64,
    /// Whether the other file is a test.
    is_test: bool,
}

impl<'a> From<&'a CoupledFile> for CoupledFileJson<'a> {
    fn from(file: &'a CoupledFile) -> Self {
        Self {
            path: &file.path,
            support: file.support,
            confidence: file.confidence,
            is_test: file.is_test,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct SimilarFunctionJson<'a> {
    #[serde(flatten)]
    location: FunctionLocationJson<'a>,
    /// The fraction of the smaller function that occurs in the other.
    similarity: f64,
}

impl<'a> From<&'a (FunctionLocation, f64)> for SimilarFunctionJson<'a> {
    fn from((function, similarity): &'a (FunctionLocation, f64)) -> Self {
        Self { location: function.into(), similarity: *similarity }
    }
}

/// A lane, as the config declares it.
#[derive(Serialize, JsonSchema)]
struct LaneConfigJson<'a> {
    /// The lane's name.
    name: &'a str,
    /// Its shell command.
    command: &'a str,
    /// Its coverage report, or a list if it has several.
    artifact: ArtifactsJson<'a>,
    /// The report format, if the config names one.
    parser: Option<&'a str>,
    /// The command's working directory, relative to the project root.
    cwd: &'a str,
    /// The environment variables that it adds.
    env: &'a BTreeMap<String, String>,
    /// The timeout of one attempt. 0 is no limit.
    timeout_seconds: u64,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum ArtifactsJson<'a> {
    Single(&'a str),
    Multiple(&'a [String]),
}

impl<'a> From<&'a Lane> for LaneConfigJson<'a> {
    fn from(lane: &'a Lane) -> Self {
        Self {
            name: &lane.name,
            command: &lane.command,
            artifact: match &lane.artifacts[..] {
                [path] => ArtifactsJson::Single(path),
                paths => ArtifactsJson::Multiple(paths),
            },
            parser: lane.parser.as_deref(),
            cwd: &lane.cwd,
            env: &lane.env,
            timeout_seconds: lane.timeout_seconds,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct BriefCommandsJson {
    /// Checks the file's complexity, without running tests.
    gate: String,
    /// Runs the tests of the file.
    scoped_tests: Option<String>,
    /// Why `scoped_tests` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    scoped_tests_note: Option<&'static str>,
    /// Runs the lanes, and gives a verdict.
    verify: &'static str,
    /// Measures again, and stores a new run.
    refresh: &'static str,
}

impl From<&FunctionContext<'_>> for BriefCommandsJson {
    fn from(context: &FunctionContext) -> Self {
        let (scoped_tests, scoped_tests_note) = if context.has_scoped_tests {
            (Some(format!("crapgate test-scoped {}", context.path_argument)), None)
        } else {
            (None, Some("the scope has no entry in [crapgate.scoped_tests]"))
        };
        Self {
            gate: build_gate_command(&context.path_argument),
            scoped_tests,
            scoped_tests_note,
            verify: "crapgate verify",
            refresh: REFRESH_COMMAND,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ClaimAttemptJson<'a> {
    /// When the claim was made.
    opened: &'a str,
    /// When it ended. Null if it is open.
    closed: Option<&'a str>,
}

impl<'a> From<&'a (String, Option<String>)> for ClaimAttemptJson<'a> {
    fn from((opened, closed): &'a (String, Option<String>)) -> Self {
        Self { opened, closed: closed.as_deref() }
    }
}

#[derive(Serialize, JsonSchema)]
struct RegrowthJson {
    /// Pairs of a run id and the ccn in that run, oldest first.
    history: Vec<(i64, u32)>,
    /// Whether the ccn fell and then rose again.
    regrown: bool,
}

#[derive(Serialize, JsonSchema)]
struct ConfigNotesJson<'a> {
    /// The project's notes. Null if there are none.
    repo: Option<&'a [String]>,
    /// The scope's notes. Null if there are none.
    scope: Option<&'a [String]>,
}

#[derive(Serialize, JsonSchema)]
struct BriefVersionsJson {
    /// The program's version.
    crapgate: &'static str,
    /// The version of the counting rules.
    analysis_version: u32,
}
