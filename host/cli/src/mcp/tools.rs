//! Defines each MCP tool as the struct of its arguments. No tool runs a command from the config.

use crapgate_analytics::churn::CouplingThresholds;
use crapgate_analytics::query::run_view::{RunSelection, RunView};
use crapgate_analytics::review::duplicates::DuplicateThresholds;
use crapgate_app::gate::buffer::{BufferCoverage, check_buffer, require_scored};
use crapgate_app::gate::ratchet::report::build_debt_report;
use crapgate_app::gate::rescore::{RescoreRequest, rescore_files};
use crapgate_app::measure::runs::list_runs;
use crapgate_app::review::coupling::{CouplingRequest, find_coupling};
use crapgate_app::review::duplication::find_duplication;
use crapgate_app::review::signals::collect_signals;
use crapgate_app::triage::brief::build_brief;
use crapgate_app::triage::claims::{claim_function, list_claims, release_claims};
use crapgate_app::triage::explain::{ExplainRequest, explain_functions};
use crapgate_app::triage::next_item::{NextItemRequest, select_next_items};
use crapgate_app::triage::trend::load_trend;
use crapgate_app::triage::worklist::{WorklistRequest, build_worklist};
use crapgate_engine::claims::{ClaimOptions, DEFAULT_CLAIM_HOURS};
use crapgate_output::json::brief::BriefOutput;
use crapgate_output::json::claims::{ClaimAddOutput, ClaimListOutput, ClaimReleaseOutput};
use crapgate_output::json::coupling::CouplingOutput;
use crapgate_output::json::doctor::DoctorOutput;
use crapgate_output::json::explain::ExplainOutput;
use crapgate_output::json::next_item::NextItemOutput;
use crapgate_output::json::ratchet::RatchetReportOutput;
use crapgate_output::json::rescore::{BufferCheckOutput, RescoreOutput};
use crapgate_output::json::review::DuplicationOutput;
use crapgate_output::json::runs::RunListOutput;
use crapgate_output::json::signals::SignalsOutput;
use crapgate_output::json::trend::TrendOutput;
use crapgate_output::json::worklist::WorklistOutput;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::util::text::suggest_nearest;
use crapgate_setup::doctor::diagnose_project;
use schemars::JsonSchema;
use serde::Deserialize;

use super::argument_types::{Count, Flag, Fraction, Text, TextList};
use super::tool::{CallContext, Reply, Tool, ToolEntry};
use crate::builtins::BUILTINS;

/// A list of pairs is paginated instead of truncated.
const MAX_PAIRS: usize = usize::MAX;

pub const TOOLS: &[ToolEntry] = &[
    ToolEntry::new::<GetNextItem>(),
    ToolEntry::new::<ListWorklist>(),
    ToolEntry::new::<GetFunctionBrief>(),
    ToolEntry::new::<GetFunctionHistory>(),
    ToolEntry::new::<ScoreSource>(),
    ToolEntry::new::<CheckGate>(),
    ToolEntry::new::<ClaimFunction>(),
    ToolEntry::new::<ReleaseClaim>(),
    ToolEntry::new::<ListClaims>(),
    ToolEntry::new::<ListRuns>(),
    ToolEntry::new::<GetTrend>(),
    ToolEntry::new::<GetRatchetReport>(),
    ToolEntry::new::<CheckConfig>(),
    ToolEntry::new::<ListCoupledFiles>(),
    ToolEntry::new::<ListDuplicateFunctions>(),
    ToolEntry::new::<GetChangeSignals>(),
];

/// The error message suggests the most similar tool names.
pub fn find_tool(name: &str) -> std::result::Result<&'static ToolEntry, String> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let suggestion = suggest_nearest(name, TOOLS.iter().map(|tool| tool.name));
        format!("there is no tool `{name}`; {suggestion}")
    })
}

/// Resolves a `path` argument, which is relative to the root and not to the working directory.
fn resolve_path(project: &LocalProject, path: &Text) -> Result<String> {
    project.resolve_path_argument(&project.root.join(path.as_str()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetNextItem {
    /// The number of functions to return. Default: 1
    top: Option<Count>,
    /// Omit functions whose path or name contains one of these
    #[serde(default)]
    exclude: TextList,
    /// Only these scopes of the config. Default: all
    #[serde(default)]
    scope: TextList,
}

impl Tool for GetNextItem {
    const NAME: &str = "get_next_item";
    const TITLE: &str = "Next function to fix";
    const DESCRIPTION: &str = "The worst functions that are over their ceiling and unclaimed. \
        Call it to choose what to fix. It claims nothing. If `empty`, `reasons` says why.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let request = NextItemRequest {
            top: self.top.map_or(1, |top| top.0 as usize),
            excluded: &self.exclude.0,
            scopes: &self.scope.0,
            claim: None,
        };
        let project = context.open_project()?;
        project.config.require_scopes(request.scopes)?;
        let run_view = RunView::open(&project, RunSelection::Trusted, &context.observer)?;
        let items = select_next_items(&run_view, &request)?;
        context.build_reply(&NextItemOutput::new(&run_view, &items, request.top))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListWorklist {
    /// The number of functions to list. Default: the config's, or 50
    top: Option<Count>,
    /// Only these scopes of the config. Default: all
    #[serde(default)]
    scope: TextList,
}

impl Tool for ListWorklist {
    const NAME: &str = "list_worklist";
    const TITLE: &str = "Riskiest functions";
    const DESCRIPTION: &str = "Functions ranked by complexity times recent change. Call it to \
        plan work, or to see where the risk is.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let request = WorklistRequest {
            top: self.top.map(|top| top.0 as usize),
            scopes: &self.scope.0,
            batches: None,
        };
        let project = context.open_project()?;
        project.config.require_scopes(request.scopes)?;
        let run_view = RunView::open(&project, RunSelection::Any, &context.observer)?;
        let worklist = build_worklist(&run_view, &request)?;
        context.build_reply(&WorklistOutput::new(&run_view, &worklist))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetFunctionBrief {
    /// A source file, relative to the config's directory
    path: Text,
    /// The function's handle or name, or a line in it
    name: Text,
}

impl Tool for GetFunctionBrief {
    const NAME: &str = "get_function_brief";
    const TITLE: &str = "How to fix a function";
    const DESCRIPTION: &str = "One function's source, score and decisions, the line ranges to \
        extract or the branches to test, and the commands that check a fix. Call it before \
        editing a function that is over its ceiling.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let path = resolve_path(&project, &self.path)?;
        let run_view = RunView::open(&project, RunSelection::Trusted, &context.observer)?;
        let brief = build_brief(&run_view, &path, self.name.as_str(), &context.observer)?;
        context.build_reply(&BriefOutput::new(&run_view, &brief))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetFunctionHistory {
    /// A source file, relative to the config's directory
    path: Text,
    /// The function's handle or name, or a line in it
    name: Text,
    /// Add the last ten commits that changed it
    #[serde(default)]
    history: Flag,
    /// Add the tests that ran it, where a report names them
    #[serde(default)]
    tests: Flag,
}

impl Tool for GetFunctionHistory {
    const NAME: &str = "get_function_history";
    const TITLE: &str = "A function's history";
    const DESCRIPTION: &str = "One function's score in each stored run, its mark and its \
        uncovered lines. Call it to learn why it scores as it does.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let path = resolve_path(&project, &self.path)?;
        let request = ExplainRequest {
            path: &path,
            name: self.name.as_str(),
            with_commits: self.history.0,
            with_tests: self.tests.0,
        };
        let functions = explain_functions(&project, &request, &context.observer)?;
        context.build_reply(&ExplainOutput::new(&request, &functions))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScoreSource {
    /// A source file, relative to the config's directory
    path: Text,
    /// The complete proposed content of the file
    text: Text,
}

impl Tool for ScoreSource {
    const NAME: &str = "score_source";
    const TITLE: &str = "Score text before writing it";
    const DESCRIPTION: &str = "Scores a text as if it were the file at `path`, which need not \
        exist, and writes nothing. `gate.ok` is false if the commit gate would refuse it. It \
        needs no stored run.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let path = resolve_path(&project, &self.path)?;
        let content = self.text.as_str().as_bytes();
        let check =
            check_buffer(&project, &path, content, BufferCoverage::Stored, &context.observer)?;
        context.build_reply(&BufferCheckOutput::from(&check))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckGate {
    /// A source file, relative to the config's directory
    path: Text,
}

impl Tool for CheckGate {
    const NAME: &str = "check_gate";
    const TITLE: &str = "Check a saved file";
    const DESCRIPTION: &str = "Scores a file as it is on disk, against HEAD. Call it after an \
        edit. `gate.ok` is false if a changed function is too complex to pass, and \
        `gate.needs_coverage` says what tests the others need.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let file = project.root.join(self.path.as_str());
        let paths = project.resolve_file_arguments([file].into_iter())?;
        require_scored(&project, &paths[0])?;
        let request = RescoreRequest { paths: &paths, gate: true };
        let scores = rescore_files(&project, &request, &context.observer)?;
        context.build_reply(&RescoreOutput::from(&scores))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ClaimFunction {
    /// A source file, relative to the config's directory
    path: Text,
    /// The function's handle or name, or a line in it
    name: Text,
    /// The claim's owner. Default: git's author
    owner: Option<Text>,
    /// The claim's duration. Default: 4
    hours: Option<Count>,
}

impl Tool for ClaimFunction {
    const NAME: &str = "claim_function";
    const TITLE: &str = "Claim a function";
    const DESCRIPTION: &str = "Keeps a function from being offered to other agents, in every \
        worktree. It fails if the function is already claimed; then take the next.";
    const IS_READ_ONLY: bool = false;

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let path = resolve_path(&project, &self.path)?;
        let options = ClaimOptions {
            owner: self.owner.as_ref().map(Text::as_str),
            hours: self.hours.map_or(DEFAULT_CLAIM_HOURS, |hours| hours.0),
        };
        let claim =
            claim_function(&project, &path, self.name.as_str(), &options, &context.observer)?;
        context.build_reply(&ClaimAddOutput::from(&claim))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReleaseClaim {
    /// A source file, relative to the config's directory
    path: Text,
    /// The function's handle or name, or a line in it
    name: Text,
}

impl Tool for ReleaseClaim {
    const NAME: &str = "release_claim";
    const TITLE: &str = "Release a claim";
    const DESCRIPTION: &str = "Ends the claim on a function. Call it when you are done, or give \
        up.";
    const IS_READ_ONLY: bool = false;

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let path = resolve_path(&project, &self.path)?;
        let function = (path.as_str(), self.name.as_str());
        let released = release_claims(&project, Some(function), &context.observer)?;
        context.build_reply(&ClaimReleaseOutput { released })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListClaims {}

impl Tool for ListClaims {
    const NAME: &str = "list_claims";
    const TITLE: &str = "Open claims";
    const DESCRIPTION: &str = "Who is working on which function, and until when.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        context.build_reply(&ClaimListOutput::new(&list_claims(&project)?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListRuns {}

impl Tool for ListRuns {
    const NAME: &str = "list_runs";
    const TITLE: &str = "Stored runs";
    const DESCRIPTION: &str = "Every stored run, oldest first, with its commit and verdict. \
        Call it to see what has been measured.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let runs = list_runs(&context.root, &context.observer)?;
        context.build_reply(&RunListOutput::from(&runs))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetTrend {}

impl Tool for GetTrend {
    const NAME: &str = "get_trend";
    const TITLE: &str = "Totals over time";
    const DESCRIPTION: &str = "The CRAP load and the count over the ceiling in each run behind \
        HEAD, oldest first, also by scope.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let trend = load_trend(&project, &context.observer)?;
        context.build_reply(&TrendOutput::new(&trend, &project.config))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetRatchetReport {}

impl Tool for GetRatchetReport {
    const NAME: &str = "get_ratchet_report";
    const TITLE: &str = "Age of the debt";
    const DESCRIPTION: &str = "How many marks record old debt, which are oldest, how fast they \
        are repaid, and which overrides have expired.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let report = build_debt_report(&project, false)?;
        context.build_reply(&RatchetReportOutput::from(&report))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckConfig {}

impl Tool for CheckConfig {
    const NAME: &str = "check_config";
    const TITLE: &str = "Check the set-up";
    const DESCRIPTION: &str = "Checks the config against the repository: scopes, lanes, \
        reports, marks and hooks. Call it when another tool fails, or its numbers look wrong. \
        Any entry in `problems` makes it an error.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let diagnosis = diagnose_project(BUILTINS, &context.root, false)?;
        let output = DoctorOutput::new(&diagnosis, BUILTINS.get_analysis_version(), false);
        let mut reply = context.build_reply(&output)?;
        reply.is_error = !diagnosis.is_ok();
        Ok(reply)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListCoupledFiles {
    /// The minimum number of commits that change both files. Default: 5
    min_support: Option<Count>,
    /// The minimum fraction of one file's commits that change the other. Default: 0.5
    min_confidence: Option<Fraction>,
}

impl Tool for ListCoupledFiles {
    const NAME: &str = "list_coupled_files";
    const TITLE: &str = "Files that change together";
    const DESCRIPTION: &str = "Pairs of files that git shows changing together, strongest \
        first. Call it to find what else an edit may need.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let defaults = CouplingThresholds::default();
        let thresholds = CouplingThresholds {
            min_support: self.min_support.map_or(defaults.min_support, |count| count.0),
            min_confidence: self
                .min_confidence
                .map_or(defaults.min_confidence, |fraction| fraction.0),
        };
        let request = CouplingRequest { thresholds, base: None };
        let coupling = find_coupling(&project, &request, &context.observer)?;
        context.build_reply(&CouplingOutput::new(&coupling, &project.config, MAX_PAIRS))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListDuplicateFunctions {
    /// The minimum fraction of the smaller function that occurs in the other. Default: 0.8
    similarity: Option<Fraction>,
}

impl Tool for ListDuplicateFunctions {
    const NAME: &str = "list_duplicate_functions";
    const TITLE: &str = "Copied functions";
    const DESCRIPTION: &str = "Pairs of functions that are copies of each other, even with \
        renamed variables, most alike first. Call it before you fix one of a pair.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let mut thresholds = DuplicateThresholds::default();
        if let Some(Fraction(similarity)) = self.similarity {
            thresholds.min_similarity = similarity;
        }
        let duplication = find_duplication(&project, thresholds, None, &context.observer)?;
        context.build_reply(&DuplicationOutput::new(&duplication, MAX_PAIRS))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetChangeSignals {
    /// The branch or commit that the change is based on, such as origin/main
    base: Text,
}

impl Tool for GetChangeSignals {
    const NAME: &str = "get_change_signals";
    const TITLE: &str = "Facts about a change";
    const DESCRIPTION: &str = "A change's size, dependency manifests, public signatures, worst \
        score, lowest coverage and earlier fixes, each with evidence. Call it to review a \
        change. It gives no verdict.";

    fn run(self, context: &CallContext) -> Result<Reply> {
        let project = context.open_project()?;
        let signals = collect_signals(&project, self.base.as_str(), &context.observer)?;
        context.build_reply(&SignalsOutput::from(&signals))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_input_schema_lists_its_required_arguments_and_has_only_simple_types() {
        for tool in TOOLS {
            let schema = (tool.describe)().input_schema;
            let expected = match tool.name {
                "get_function_brief"
                | "get_function_history"
                | "claim_function"
                | "release_claim" => json!(["path", "name"]),
                "score_source" => json!(["path", "text"]),
                "check_gate" => json!(["path"]),
                "get_change_signals" => json!(["base"]),
                _ => json!([]),
            };
            assert_eq!(schema["required"], expected, "{}", tool.name);
            for (name, property) in schema["properties"].as_object().unwrap() {
                assert!(property["type"].is_string(), "{} {name}", tool.name);
            }
        }
    }
}
