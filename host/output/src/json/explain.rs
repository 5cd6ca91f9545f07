//! The output of `explain`.

use crapgate_analytics::query::score_history::HistoricalScore;
use crapgate_app::triage::explain::{ExplainRequest, Explanation, LineCommit};
use schemars::JsonSchema;
use serde::Serialize;

use super::advice::AdviceJson;
use super::common::{convert_all, get_note};
use super::enums::{CoverageFlagJson, RunKindJson};

#[derive(Serialize, JsonSchema)]
pub struct ExplainOutput<'a> {
    /// The requested file, relative to the project root.
    path: &'a str,
    /// The requested name.
    name: &'a str,
    /// The functions that match `name`.
    functions: Vec<ExplainedFunctionJson<'a>>,
}

impl<'a> ExplainOutput<'a> {
    pub fn new(request: &ExplainRequest<'a>, functions: &'a [Explanation]) -> Self {
        Self { path: request.path, name: request.name, functions: convert_all(functions) }
    }
}

#[derive(Serialize, JsonSchema)]
struct ExplainedFunctionJson<'a> {
    /// The qualified name, with the parameters.
    long_name: &'a str,
    /// The function's current first line. Null if it no longer exists.
    start: Option<u32>,
    /// Its current last line.
    end: Option<u32>,
    /// Its score in each stored run, oldest first.
    history: Vec<HistoricalScoreJson<'a>>,
    /// Its mark. Null if it has none, or the mark could not be read.
    ratchet_mark: Option<f64>,
    /// Why the mark could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    ratchet_mark_note: Option<&'a str>,
    /// The lines that never ran.
    uncovered_lines: Option<&'a [u32]>,
    /// Why `uncovered_lines` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    uncovered_lines_note: Option<&'a str>,
    /// What to extract and what to test.
    advice: Option<AdviceJson<'a>>,
    /// Why `advice` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    advice_note: Option<&'a str>,
    /// With `--history`: the last commits that changed the function.
    #[serde(skip_serializing_if = "Option::is_none")]
    commits: Option<Option<Vec<CommitJson<'a>>>>,
    /// Why `commits` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    commits_note: Option<&'a str>,
    /// With `--tests`: the tests that ran the function.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Option<&'a [String]>>,
    /// Why `tests` is null.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests_note: Option<&'a str>,
}

impl<'a> From<&'a Explanation> for ExplainedFunctionJson<'a> {
    fn from(function: &'a Explanation) -> Self {
        let (start, end) = function.span.unzip();
        Self {
            long_name: &function.long_name,
            start,
            end,
            history: convert_all(&function.history),
            ratchet_mark: function.mark.as_ref().ok().copied().flatten(),
            ratchet_mark_note: get_note(&function.mark),
            uncovered_lines: function.uncovered_lines.as_deref().ok(),
            uncovered_lines_note: get_note(&function.uncovered_lines),
            advice: function.advice.as_ref().ok().map(AdviceJson::from),
            advice_note: get_note(&function.advice),
            commits: function
                .commits
                .as_ref()
                .map(|commits| commits.as_ref().ok().map(convert_all)),
            commits_note: function.commits.as_ref().and_then(get_note),
            tests: function.tests.as_ref().map(|tests| tests.as_deref().ok()),
            tests_note: function.tests.as_ref().and_then(get_note),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct HistoricalScoreJson<'a> {
    /// The run's id.
    run_id: i64,
    /// The run's commit.
    commit: &'a str,
    /// What created the run.
    kind: RunKindJson,
    /// When the run was stored, in UTC.
    created_at: &'a str,
    /// The cyclomatic complexity in that run.
    ccn: u32,
    /// How the coverage was determined. Null for an `inventory` run.
    flag: Option<CoverageFlagJson>,
    /// The coverage, from 0 to 1. Null for an `inventory` run.
    cov: Option<f64>,
    /// The score. Null for an `inventory` run.
    crap: Option<f64>,
}

impl<'a> From<&'a HistoricalScore> for HistoricalScoreJson<'a> {
    fn from(HistoricalScore { run, ccn, score }: &'a HistoricalScore) -> Self {
        Self {
            run_id: run.id,
            commit: &run.commit,
            kind: run.into(),
            created_at: &run.created_at,
            ccn: *ccn,
            flag: score.map(|(flag, _, _)| flag.into()),
            cov: score.map(|(_, cov, _)| cov),
            crap: score.map(|(_, _, crap)| crap),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct CommitJson<'a> {
    /// The commit's hash.
    sha: &'a str,
    /// Its author date.
    date: &'a str,
    /// The first line of its message.
    subject: &'a str,
    /// The rest of its message.
    body: &'a str,
}

impl<'a> From<&'a LineCommit> for CommitJson<'a> {
    fn from(commit: &'a LineCommit) -> Self {
        Self { sha: &commit.sha, date: &commit.date, subject: &commit.subject, body: &commit.body }
    }
}
