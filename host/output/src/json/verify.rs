//! The output of `verify`.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_app::gate::verify::Verification;
use crapgate_core::ratchet::Mark;
use crapgate_core::score::ScoredFile;
use crapgate_core::verdict::{FailureKind, FunctionFinding};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{ScoreTotalsJson, UnreadFileJson, convert_all};
use super::finding::FindingJson;
use super::ratchet::{RatchetEditJson, RatchetStepJson, list_steps};
use super::review::{DuplicatePairJson, FunctionLocationJson};
use crate::derived::{count_dirty_findings, list_dirty_failures, sum_totals};
use crate::next_step::describe_unauthorized_mark_fix;

const MAX_UNCOVERED_LINES: usize = 50;

#[derive(Serialize, JsonSchema)]
pub struct VerifyOutput<'a> {
    /// Whether the change passes.
    ok: bool,
    /// The rule that determines the exit code. Null if the change passes.
    breach: Option<FailureKindJson>,
    /// The id of the new run. Null if it was not stored.
    run_id: Option<i64>,
    /// The commit at HEAD.
    commit: &'a str,
    /// The commit that the change was compared with.
    base_commit: &'a str,
    /// How that commit was selected, as a phrase.
    base_origin: &'a str,
    /// The run that the base's test results come from, if there is one.
    baseline_run: Option<i64>,
    /// The commit of that run, or else `base_commit`.
    baseline_commit: &'a str,
    /// The number of `changed_paths`.
    changed_files: usize,
    /// Every path that differs from the base.
    changed_paths: &'a BTreeSet<String>,
    /// The number of functions that the change touches.
    #[serde(rename = "judged")]
    evaluated_count: usize,
    /// The number of functions that have a mark.
    marked: usize,
    /// The number of findings in committed files.
    committed_findings: usize,
    /// The number of findings in uncommitted files.
    dirty_findings: usize,
    /// The totals of the whole project.
    score: ProjectScoreJson<'a>,
    /// The versions that produced the scores.
    tool_versions: ToolVersionsJson<'a>,
    #[serde(flatten)]
    findings: CodeFindingsJson<'a>,
    #[serde(flatten)]
    tests: TestFindingsJson<'a>,
    #[serde(flatten)]
    notices: NoticesJson<'a>,
    #[serde(flatten)]
    ratchet: RatchetStatusJson<'a>,
}

impl<'a> From<&'a Verification> for VerifyOutput<'a> {
    fn from(verification: &'a Verification) -> Self {
        let verdict = &verification.verdict;
        let base_run = verification.change.base_run.as_ref();
        let dirty_findings = count_dirty_findings(verification);
        Self {
            ok: verdict.get_failure_kind().is_none(),
            breach: verdict.get_failure_kind().map(FailureKindJson::from),
            run_id: verification.as_work_tree_run().and_then(|run| run.run_id),
            commit: &verification.change.baseline.commit,
            base_commit: &verification.change.base_commit,
            base_origin: &verification.change.base_origin,
            baseline_run: base_run.map(|(id, _)| *id),
            baseline_commit: base_run
                .map_or(&verification.change.base_commit, |(_, commit)| commit),
            changed_files: verification.change.changed_paths.len(),
            changed_paths: &verification.change.changed_paths,
            evaluated_count: verdict.touched_count,
            marked: verdict.marked_count,
            committed_findings: verdict.count_findings() - dirty_findings,
            dirty_findings,
            score: ProjectScoreJson::new(&verification.files),
            tool_versions: verification.into(),
            findings: verification.into(),
            tests: verification.into(),
            notices: verification.into(),
            ratchet: verification.into(),
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum FailureKindJson {
    /// Exit code 6.
    Gate,
    /// Exit code 7.
    Ratchet,
    /// Exit code 8.
    Tests,
    /// Exit code 9.
    DiffCoverage,
}

impl From<FailureKind> for FailureKindJson {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::Gate => Self::Gate,
            FailureKind::Ratchet => Self::Ratchet,
            FailureKind::Tests => Self::Tests,
            FailureKind::DiffCoverage => Self::DiffCoverage,
        }
    }
}

// `comment` reads this, so that its summary of the project needs no `coverage` run.
#[derive(Serialize, JsonSchema)]
struct ProjectScoreJson<'a> {
    #[serde(flatten)]
    totals: ScoreTotalsJson,
    /// The number of scored files.
    files: usize,
    /// The ceiling of each scope.
    ceilings: BTreeMap<&'a str, u32>,
    /// The file count of each scope in which no file could be analyzed.
    empty_scopes: BTreeMap<&'a str, usize>,
}

impl<'a> ProjectScoreJson<'a> {
    fn new(files: &'a [ScoredFile]) -> Self {
        let mut empty_scopes = BTreeMap::new();
        for file in files {
            *empty_scopes.entry(file.scope.as_str()).or_insert(0) += 1;
        }
        for file in files.iter().filter(|file| !file.analysis.is_unreadable()) {
            empty_scopes.remove(file.scope.as_str());
        }
        Self {
            totals: ScoreTotalsJson::from(&sum_totals(files)),
            files: files.len(),
            ceilings: files.iter().map(|file| (file.scope.as_str(), file.ceiling)).collect(),
            empty_scopes,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct ToolVersionsJson<'a> {
    /// The program's version.
    crapgate: &'a str,
    /// The version of the counting rules.
    analysis_version: String,
    /// The analyzer and rule version of each language.
    languages: &'a BTreeMap<String, String>,
}

impl<'a> From<&'a Verification> for ToolVersionsJson<'a> {
    fn from(verification: &'a Verification) -> Self {
        let versions = &verification.change.tool_versions;
        Self {
            crapgate: &versions.crapgate,
            analysis_version: verification.change.analysis_version.to_string(),
            languages: &versions.languages,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct CodeFindingsJson<'a> {
    /// The touched functions that are over their ceiling and not exempt, worst first.
    gate_violations: Vec<VerifyFindingJson<'a>>,
    /// The findings that `--override` accepted.
    overridden: Vec<VerifyFindingJson<'a>>,
    /// The changed files that could not be analyzed.
    unread_files: Vec<VerifyUnreadFileJson<'a>>,
    /// The functions that score above their marks, largest increase first.
    ratchet_regressions: Vec<RegressionJson<'a>>,
    /// The marks that the change raises or adds with no override.
    #[serde(rename = "unearned_marks")]
    unauthorized_marks: Vec<UnauthorizedMarkJson<'a>>,
    /// With the extra gate `duplication`: the pairs that the change creates.
    new_duplicates: Vec<DuplicatePairJson<'a>>,
    /// With the extra gate `deadcode`: the unreferenced functions that the change adds.
    dead_functions: Vec<FunctionLocationJson<'a>>,
    /// The first 50 changed lines that no test ran.
    diff_uncovered: Vec<UncoveredLineJson<'a>>,
    /// The number of changed lines that no test ran.
    diff_uncovered_count: usize,
    /// The config's limit on that number, if it has one.
    diff_uncovered_max: Option<usize>,
}

impl<'a> From<&'a Verification> for CodeFindingsJson<'a> {
    fn from(verification: &'a Verification) -> Self {
        let verdict = &verification.verdict;
        let convert_finding = |finding| VerifyFindingJson::new(finding, verification);
        let unread_files =
            verdict.unreadable_files.iter().map(|(path, reason)| VerifyUnreadFileJson {
                file: UnreadFileJson { path, reason },
                dirty: verification.is_uncommitted(path),
            });
        let regressions =
            verdict.regressions.iter().map(|finding| RegressionJson::new(finding, verification));
        let unauthorized_marks = verdict
            .unauthorized_marks
            .iter()
            .map(|(finding, claimed)| UnauthorizedMarkJson::new(finding, *claimed, verification));
        let uncovered_lines = verdict
            .uncovered_lines
            .iter()
            .map(|(path, line)| UncoveredLineJson { path, line: *line });
        Self {
            gate_violations: verdict.gate_violations.iter().map(convert_finding).collect(),
            overridden: verification.get_overridden().iter().map(convert_finding).collect(),
            unread_files: unread_files.collect(),
            ratchet_regressions: regressions.collect(),
            unauthorized_marks: unauthorized_marks.collect(),
            new_duplicates: convert_all(&verdict.review.new_duplicates),
            dead_functions: convert_all(&verdict.review.dead_functions),
            diff_uncovered: uncovered_lines.take(MAX_UNCOVERED_LINES).collect(),
            diff_uncovered_count: verdict.uncovered_lines.len(),
            diff_uncovered_max: verdict.max_uncovered_lines,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct VerifyFindingJson<'a> {
    #[serde(flatten)]
    details: FindingJson<'a>,
    /// Whether the file has uncommitted changes.
    dirty: bool,
}

impl<'a> VerifyFindingJson<'a> {
    fn new(finding: &'a FunctionFinding, verification: &Verification) -> Self {
        Self { details: finding.into(), dirty: verification.is_uncommitted(&finding.path) }
    }
}

#[derive(Serialize, JsonSchema)]
struct RegressionJson<'a> {
    #[serde(flatten)]
    finding: VerifyFindingJson<'a>,
    /// The same as `mark`.
    recorded: Option<f64>,
    /// The score, rounded to four decimals as marks are.
    fresh_crap: f64,
}

impl<'a> RegressionJson<'a> {
    fn new(regression: &'a FunctionFinding, verification: &Verification) -> Self {
        let mut finding = VerifyFindingJson::new(regression, verification);
        finding.details.long_name = &regression.key;
        Self { finding, recorded: regression.mark, fresh_crap: regression.rounded_crap }
    }
}

#[derive(Serialize, JsonSchema)]
struct UnauthorizedMarkJson<'a> {
    #[serde(flatten)]
    finding: VerifyFindingJson<'a>,
    /// The mark in the change's ratchet file.
    claimed: f64,
}

impl<'a> UnauthorizedMarkJson<'a> {
    fn new(function: &'a FunctionFinding, claimed: f64, verification: &Verification) -> Self {
        let mut finding = VerifyFindingJson::new(function, verification);
        finding.details.action = describe_unauthorized_mark_fix(function);
        Self { finding, claimed }
    }
}

#[derive(Serialize, JsonSchema)]
struct VerifyUnreadFileJson<'a> {
    #[serde(flatten)]
    file: UnreadFileJson<'a>,
    /// Whether the file has uncommitted changes.
    dirty: bool,
}

#[derive(Serialize, JsonSchema)]
struct UncoveredLineJson<'a> {
    /// The file, relative to the project root.
    path: &'a str,
    /// The line, from 1.
    line: u32,
}

#[derive(Serialize, JsonSchema)]
struct TestFindingsJson<'a> {
    /// The failed tests that are not known to fail in the base.
    new_failures: &'a BTreeSet<String>,
    /// Those of `new_failures` that are in uncommitted files.
    dirty_failures: Vec<&'a str>,
    /// The failed tests that fail in the base too.
    forgiven_failures: &'a BTreeSet<String>,
    /// The tests that failed and then passed a retry.
    retried_passes: &'a BTreeSet<String>,
    /// The lanes with a nonzero exit code that no failed test explains.
    red_lanes: Vec<FailedLaneJson<'a>>,
    /// The lanes that have no test results to check.
    lanes_without_results: &'a [String],
    /// The lanes whose failures count as new because the base has no results for them.
    lanes_without_baseline_results: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct FailedLaneJson<'a> {
    /// The lane's name.
    lane: &'a str,
    /// Its command's exit code.
    exit_code: i32,
}

impl<'a> From<&'a Verification> for TestFindingsJson<'a> {
    fn from(verification: &'a Verification) -> Self {
        let suite = &verification.verdict.tests;
        let failed_lanes = suite
            .unexplained_exits
            .iter()
            .map(|(lane, code)| FailedLaneJson { lane, exit_code: *code });
        Self {
            new_failures: &suite.new_failures,
            dirty_failures: list_dirty_failures(verification),
            forgiven_failures: &suite.preexisting_failures,
            retried_passes: &suite.retried_passes,
            red_lanes: failed_lanes.collect(),
            lanes_without_results: &suite.lanes_without_results,
            lanes_without_baseline_results: &suite.lanes_without_baseline,
        }
    }
}

// Information for a reviewer, which does not affect the verdict.
#[derive(Serialize, JsonSchema)]
struct NoticesJson<'a> {
    /// The number of functions that are over their ceiling and have no mark.
    unmarked_over_target: usize,
    /// The ways in which the change's config is less strict than the base's.
    config_loosened: &'a [String],
    /// With `--sandbox`: the edited files that were read from the base instead.
    not_obeyed: &'a [String],
    /// The untracked sources in a scope, which were not evaluated.
    untracked_in_scope: &'a [String],
    /// The changed sources outside every scope, which were not evaluated.
    changed_in_no_scope: &'a [String],
    /// The files that were not evaluated because their names are not UTF-8.
    unreadable_names: &'a [String],
    /// The marks whose overrides the change adds.
    new_overrides: Vec<MarkJson<'a>>,
    /// The marks that the change deletes, which still apply.
    deleted_marks: Vec<MarkJson<'a>>,
}

impl<'a> From<&'a Verification> for NoticesJson<'a> {
    fn from(verification: &'a Verification) -> Self {
        Self {
            unmarked_over_target: verification.verdict.unmarked_over_ceiling_count,
            config_loosened: &verification.loosened,
            not_obeyed: verification.get_not_obeyed(),
            untracked_in_scope: verification
                .as_work_tree_run()
                .map_or(&[], |run| &run.untracked_in_scope),
            changed_in_no_scope: &verification.change.changed_in_no_scope,
            unreadable_names: &verification.unreadable_names,
            new_overrides: convert_all(&verification.change.new_overrides),
            deleted_marks: convert_all(&verification.change.deleted_marks),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct MarkJson<'a> {
    /// The function's file.
    path: &'a str,
    /// The function's name in the ratchet file.
    long_name: &'a str,
    /// The recorded score.
    crap: f64,
    /// The mark's override, if it has one.
    #[serde(rename = "override")]
    mark_override: Option<MarkOverrideJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct MarkOverrideJson<'a> {
    /// The reason that was given.
    reason: &'a str,
    /// Who granted the override.
    author: &'a str,
    /// The day on which it was granted.
    date: String,
    /// The last day on which it applies.
    until: String,
}

impl<'a> From<&'a Mark> for MarkJson<'a> {
    fn from(mark: &'a Mark) -> Self {
        let mark_override = mark.grant.as_ref().map(|grant| MarkOverrideJson {
            reason: &grant.reason,
            author: &grant.author,
            date: grant.date.to_string(),
            until: grant.until.to_string(),
        });
        Self { path: &mark.path, long_name: &mark.key, crap: mark.crap, mark_override }
    }
}

#[derive(Serialize, JsonSchema)]
struct RatchetStatusJson<'a> {
    /// The edit that tightened the ratchet file. Null if there is none, or after an override.
    ratchet_changes: Option<RatchetEditJson<'a>>,
    /// Every edit of a mark, including overrides.
    ratchet_steps: Vec<RatchetStepJson<'a>>,
    /// The digest of the ratchet file before any edit. Null if it does not exist.
    ratchet_sha256: Option<&'a str>,
    /// Where the marks were read from.
    ratchet_source: RatchetSourceJson,
    /// The base commit, if `ratchet_source` is `committed`.
    ratchet_source_commit: Option<&'a str>,
    /// The digest of the file that the marks were read from.
    ratchet_source_sha256: Option<&'a str>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum RatchetSourceJson {
    /// The base commit, because the work tree has no ratchet file.
    Committed,
    /// The work tree.
    Tree,
}

impl<'a> From<&'a Verification> for RatchetStatusJson<'a> {
    fn from(verification: &'a Verification) -> Self {
        let edit = verification.get_ratchet_edit();
        let tree_digest =
            verification.as_work_tree_run().and_then(|run| run.ratchet_sha256.as_deref());
        let base_digest = verification.base_ratchet_sha256.as_deref();
        let is_from_base = tree_digest.is_none() && base_digest.is_some();
        Self {
            ratchet_changes: edit
                .filter(|_| verification.get_overridden().is_empty())
                .map(RatchetEditJson::from),
            ratchet_steps: list_steps(edit),
            ratchet_sha256: tree_digest,
            ratchet_source: if is_from_base {
                RatchetSourceJson::Committed
            } else {
                RatchetSourceJson::Tree
            },
            ratchet_source_commit: is_from_base.then_some(&verification.change.base_commit),
            ratchet_source_sha256: tree_digest.or(base_digest),
        }
    }
}
