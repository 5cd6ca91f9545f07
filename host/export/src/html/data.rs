//! The JSON that the page's script reads. page/data.js declares the same types.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_analytics::advice::Advice;
use crapgate_app::triage::report::{
    Caveat, FunctionIndex, MAX_LISTED_FUNCTIONS, ProjectReport, SOURCE_BUDGET, SourceListing,
};
use crapgate_app::triage::trend::TrendPoint;
use crapgate_core::score::{Remedy, round_to_decimals};
use crapgate_core::uncovered::UncoveredLines;
use crapgate_output::format::abbreviate_commit;
use crapgate_output::json::advice::BranchesTakenJson;
use crapgate_output::json::common::{ScoreTotalsJson, convert_all, get_note};
use crapgate_output::json::enums::{CoverageFlagJson, RemedyJson, RunKindJson};
use crapgate_output::next_step::REFRESH_COMMAND;
use crapgate_output::text::advice::{format_decision_kind, format_steps};
use crapgate_project::plugins::VERSION;
use crapgate_project::util::text::{format_count, format_truncated_list};
use serde::Serialize;

#[derive(Serialize)]
pub struct PageData<'a> {
    version: &'static str,
    run: PageRun<'a>,
    target: u32,
    churn_months: u32,
    source_budget: usize,
    worst_listed: usize,
    marks: Option<usize>,
    totals: ScoreTotalsJson,
    scopes: BTreeMap<&'a str, ScoreTotalsJson>,
    caveats: Vec<PageCaveat>,
    files: Vec<PackedFile<'a>>,
    /// A function's id is its index in this list.
    functions: Vec<PackedFunction<'a>>,
    worklist: Vec<WorklistItemJson>,
    worklist_total: usize,
    listings: Vec<PageListing<'a>>,
    trend: Vec<RunTotals<'a>>,
    /// Unix seconds, mark count and sum of the marks.
    burn_down: Vec<(i64, usize, f64)>,
}

impl<'a> From<&'a ProjectReport<'_>> for PageData<'a> {
    fn from(report: &'a ProjectReport<'_>) -> Self {
        let run = &report.run_view.run;
        let settings = &report.run_view.project.config.settings;
        let locations = list_function_locations(report);
        let listings = report.listings.iter().map(|(location, listing)| {
            PageListing::new(locations.binary_search(location).ok(), listing)
        });
        Self {
            version: VERSION,
            run: PageRun {
                id: run.id,
                kind: run.into(),
                commit: abbreviate_commit(&run.commit),
                created_at: &run.created_at,
            },
            target: settings.target.get(),
            churn_months: settings.churn_window_months.get(),
            source_budget: SOURCE_BUDGET,
            worst_listed: MAX_LISTED_FUNCTIONS,
            marks: report.mark_count,
            totals: ScoreTotalsJson::from(&report.totals),
            scopes: report.by_scope.iter().map(|(&name, totals)| (name, totals.into())).collect(),
            caveats: convert_all(&report.caveats),
            files: pack_files(report),
            functions: locations.iter().map(|&location| pack_function(report, location)).collect(),
            worklist: list_worklist_items(report, &locations),
            worklist_total: report.worklist.active_total,
            listings: listings.collect(),
            trend: convert_all(&report.trend),
            burn_down: report
                .burn_down
                .iter()
                .map(|point| (point.seconds, point.mark_count, round_to_decimals(point.load, 2)))
                .collect(),
        }
    }
}

/// Lists the file index and function index of every scored function, in ascending order.
fn list_function_locations(report: &ProjectReport) -> Vec<FunctionIndex> {
    let mut locations = Vec::new();
    for (file_index, file) in report.files.iter().enumerate() {
        locations
            .extend(file.analysis.list_scored_functions().map(|(index, _)| (file_index, index)));
    }
    locations
}

#[derive(Serialize)]
struct PageRun<'a> {
    id: i64,
    kind: RunKindJson,
    commit: &'a str,
    created_at: &'a str,
}

/// A limitation of the run, and the command that removes it.
#[derive(Serialize)]
struct PageCaveat {
    text: String,
    command: &'static str,
}

impl From<&Caveat> for PageCaveat {
    fn from(caveat: &Caveat) -> Self {
        let (text, command) = match caveat {
            Caveat::NoCoverage => (
                "This run measured complexity only, so nothing has a score or a grade.".into(),
                "crapgate coverage",
            ),
            Caveat::FailedVerdict => {
                ("This run is a verify that did not pass.".into(), "crapgate verify")
            }
            Caveat::Unmeasured(scopes) => (
                format!(
                    "A lane failed or was left out, so the grade leaves out {}.",
                    format_names(scopes, "scope")
                ),
                "crapgate coverage",
            ),
            Caveat::NoLane(scopes) => (
                format!(
                    "No lane measures {}; all code there counts as untested.",
                    format_names(scopes, "scope")
                ),
                "crapgate doctor",
            ),
            Caveat::Reused(lanes) => (
                format!(
                    "The reports of {} were reused unchecked, and may be older than the code.",
                    format_names(lanes, "lane")
                ),
                REFRESH_COMMAND,
            ),
            Caveat::HeadMoved => ("HEAD has moved since this run.".into(), REFRESH_COMMAND),
            Caveat::Changed(paths) => (
                format!("{} changed since this run.", format_names(paths, "scored file")),
                REFRESH_COMMAND,
            ),
            Caveat::Unparsed(paths) => (
                format!(
                    "{} could not be read in full, so functions may be missing.",
                    format_names(paths, "file")
                ),
                "crapgate inventory",
            ),
            Caveat::Shallow => (
                "This clone is shallow, so churn and the burn-down lack older commits.".into(),
                "git fetch --unshallow",
            ),
        };
        Self { text, command }
    }
}

/// Formats `names` as `2 scopes (app, web)`.
fn format_names(names: &[String], noun: &str) -> String {
    format!("{} ({})", format_count(names.len(), noun), format_truncated_list(names))
}

/// Path, scope, ceiling, and the path as a shell argument if that differs.
type PackedFile<'a> = (&'a str, &'a str, u32, Option<&'a str>);

fn pack_files<'a>(report: &'a ProjectReport) -> Vec<PackedFile<'a>> {
    let mut files = Vec::with_capacity(report.files.len());
    for (file, facts) in report.files.iter().zip(&report.file_details) {
        let argument = (facts.path_argument != file.path).then_some(facts.path_argument.as_str());
        files.push((file.path.as_str(), file.scope.as_str(), file.ceiling, argument));
    }
    files
}

/// Serialized as an array, since field names would multiply the size of a large report.
#[derive(Serialize)]
struct PackedFunction<'a>(
    /// The index of the file.
    usize,
    /// The qualified name.
    &'a str,
    /// The first line.
    u32,
    /// The ccn.
    u32,
    /// The cognitive complexity.
    u32,
    /// The number of lines of code.
    u32,
    /// The coverage.
    Option<f64>,
    /// The score.
    Option<f64>,
    Option<CoverageFlagJson>,
    Option<RemedyJson>,
);

fn pack_function<'a>(
    report: &'a ProjectReport,
    (file_index, index): FunctionIndex,
) -> PackedFunction<'a> {
    let row = report.files[file_index].score_function(index);
    let function = row.function;
    let has_score = report.file_details[file_index].has_scores;
    PackedFunction(
        file_index,
        &function.qualified_name,
        function.start_line,
        function.ccn(),
        function.metrics.cognitive,
        function.metrics.nloc,
        (has_score && row.flag.counts_coverage()).then(|| round_to_decimals(row.coverage, 4)),
        has_score.then(|| row.round_crap()),
        has_score.then_some(row.flag.into()),
        (has_score || row.remedy == Remedy::Decompose).then_some(row.remedy.into()),
    )
}

#[derive(Serialize)]
struct WorklistItemJson {
    id: Option<usize>,
    risk: f64,
    commits: u32,
    authors: u32,
}

fn list_worklist_items(
    report: &ProjectReport,
    locations: &[FunctionIndex],
) -> Vec<WorklistItemJson> {
    let mut items = Vec::new();
    for item in &report.worklist.active {
        let entry = &item.entry;
        let file_index = report.run_view.find_file_index(&entry.score.file.path);
        items.push(WorklistItemJson {
            id: file_index.and_then(|file_index| {
                locations.binary_search(&(file_index, entry.function_index)).ok()
            }),
            risk: entry.compute_risk(),
            commits: entry.churn.commits,
            authors: entry.churn.authors,
        });
    }
    items
}

#[derive(Serialize)]
struct PageListing<'a> {
    id: Option<usize>,
    long_name: &'a str,
    argument: &'a str,
    first_line: u32,
    source: &'a str,
    edited: bool,
    mark: Option<f64>,
    gaps: Option<PageGaps<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gaps_note: Option<&'a str>,
    advice: Option<PageAdvice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    advice_note: Option<&'a str>,
}

impl<'a> PageListing<'a> {
    fn new(id: Option<usize>, listing: &'a SourceListing) -> Self {
        Self {
            id,
            long_name: &listing.long_name,
            argument: &listing.handle_argument,
            first_line: listing.first_line,
            source: &listing.source,
            edited: listing.is_edited,
            mark: listing.mark,
            gaps: listing.uncovered_lines.as_ref().ok().map(PageGaps::from),
            gaps_note: get_note(&listing.uncovered_lines),
            advice: listing.advice.as_ref().ok().map(PageAdvice::from),
            advice_note: get_note(&listing.advice),
        }
    }
}

#[derive(Serialize)]
struct PageGaps<'a> {
    /// The lines that never ran.
    missed: &'a BTreeSet<u32>,
    /// Line, branches taken and total branches, for each line with a branch that was not taken.
    partial: Vec<(u32, u64, u64)>,
}

impl<'a> From<&'a UncoveredLines> for PageGaps<'a> {
    fn from(uncovered: &'a UncoveredLines) -> Self {
        let partial = uncovered.branches.iter().filter(|(_, count)| count.covered < count.total);
        Self {
            missed: &uncovered.unexecuted,
            partial: partial.map(|(&line, count)| (line, count.covered, count.total)).collect(),
        }
    }
}

#[derive(Serialize)]
struct PageAdvice {
    /// Line, kind, cost and coverage of each decision that adds to the ccn.
    decisions: Vec<(u32, &'static str, u32, Option<BranchesTakenJson>)>,
    steps: Vec<String>,
    /// The first and last line of each extraction.
    extractions: Vec<(u32, u32)>,
}

impl From<&Advice> for PageAdvice {
    fn from(advice: &Advice) -> Self {
        let decisions =
            advice.decisions.iter().filter(|decision| decision.cost > 0).map(|decision| {
                let taken = decision.taken.map(BranchesTakenJson::from);
                (decision.line, format_decision_kind(decision.kind), decision.cost, taken)
            });
        Self {
            decisions: decisions.collect(),
            steps: format_steps(advice),
            extractions: advice.extractions.iter().map(|range| (range.start, range.end)).collect(),
        }
    }
}

#[derive(Serialize)]
struct RunTotals<'a> {
    id: i64,
    commit: &'a str,
    created_at: &'a str,
    #[serde(flatten)]
    totals: ScoreTotalsJson,
}

impl<'a> From<&'a TrendPoint> for RunTotals<'a> {
    fn from(TrendPoint { run, totals, .. }: &'a TrendPoint) -> Self {
        Self {
            id: run.id,
            commit: abbreviate_commit(&run.commit),
            created_at: &run.created_at,
            totals: totals.into(),
        }
    }
}
