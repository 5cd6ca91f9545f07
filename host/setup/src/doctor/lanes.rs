//! Checks that each lane could run, and that the paths in its reports resolve to the sources.

use std::collections::BTreeMap;

use crapgate_core::paths::{is_absolute, relative_to};
use crapgate_core::score::ScoredFile;
use crapgate_engine::coverage::lanes::{LaneReader, LaneStatus, MeasuredLane};
use crapgate_engine::coverage::measurement::apply_lane_coverage;
use crapgate_engine::coverage::reports::LocalFileSystem;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::config::Lane;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::root::STATE_DIRECTORY;
use crapgate_project::util::text::{format_count, format_truncated_list};
use crapgate_test_runners::DataFile;
use crapgate_test_runners::package_directory::PackageDirectory;
use crapgate_test_runners::preflight::{ParseStop, Preflight, PreflightReport};

use super::findings::Findings;

/// Also applies the coverage of the existing reports to `files`.
pub fn check_lanes(
    project: &Project,
    state: Option<&StateDirectory>,
    root: PackageDirectory,
    preflight: &Preflight,
    files: &mut [ScoredFile],
    findings: &Findings,
) -> Result<Vec<LaneStatus>> {
    let lanes = &project.config.lanes;
    let reader = LaneReader::new(project, &LocalFileSystem, files, findings);
    let mut statuses = Vec::new();
    let mut measurements = BTreeMap::new();
    let mut preflight_reports = Vec::new();
    for lane in lanes {
        let preflight_report = preflight.check_lane(lane);
        check_command(lane, &preflight_report, findings);
        check_paths(project, root, lane, findings)?;
        let mut status = LaneStatus::inspect(project, state, lane, findings);
        if let Some(measured) = check_reports(lane, &status, &reader, files, findings) {
            status.file_counts =
                Some((measured.result.report_files, measured.result.matched_files));
            measurements.insert(lane.name.clone(), measured);
        }
        statuses.push(status);
        preflight_reports.push(preflight_report);
    }
    if project.config.settings.max_parallel_lanes.get() > 1 {
        for (DataFile { path, variable }, lane_names) in
            list_shared_data_files(lanes, &preflight_reports)
        {
            findings.warn(&format!(
                "lanes {} may run at once and all write {path}; give each its own {variable} in `env`",
                format_truncated_list(lane_names)
            ));
        }
    }
    apply_lane_coverage(project, files, &measurements);
    Ok(statuses)
}

/// Lists the data files that several lanes write, sorted by path, each with the names of those lanes.
/// `reports` has one element for each of `lanes`.
pub fn list_shared_data_files<'a>(
    lanes: &'a [Lane],
    reports: &'a [PreflightReport],
) -> Vec<(&'a DataFile, Vec<&'a str>)> {
    let mut writers_by_path: BTreeMap<&str, (&DataFile, Vec<&str>)> = BTreeMap::new();
    for (lane, report) in lanes.iter().zip(reports) {
        if let Some(file) = &report.data_file {
            let (_, lane_names) = writers_by_path.entry(&file.path).or_insert((file, Vec::new()));
            lane_names.push(&lane.name);
        }
    }
    writers_by_path.into_values().filter(|(_, lane_names)| lane_names.len() > 1).collect()
}

fn check_command(lane: &Lane, report: &PreflightReport, findings: &Findings) {
    let name = &lane.name;
    for error in &report.errors {
        findings.add_failure(format!("lane {name}: {error}"));
    }
    match &report.parse_stop {
        Some(ParseStop::UnclosedQuote) => {
            findings.warn(&format!(
                "lane {name}: its command has a quote that is never closed; close it"
            ));
        }
        Some(ParseStop::DynamicToken(token)) => {
            findings.note(&format!("lane {name}: what follows `{token}` was not checked"));
        }
        None if report.errors.is_empty() => {
            findings.add_success(format!("lane {name}: the programs that it calls are installed"));
        }
        None => {}
    }
    if !report.selected_tests.is_empty() && lane.full_suite != Some(false) {
        findings.warn(&format!(
            "lane {name} runs only {}, so what other tests cover counts as untested; run the whole suite, or set full_suite = false",
            format_truncated_list(&report.selected_tests)
        ));
    }
    if lane.results_artifacts.is_empty() {
        let advice = report
            .runner
            .and_then(|runner| runner.results_advice())
            .unwrap_or("have the runner write JUnit XML");
        findings.warn(&format!("lane {name} has no results_artifact, so `verify` cannot tell an old failing test from a new one; to get one, {advice}"));
    }
}

fn check_paths(
    project: &Project,
    root: PackageDirectory,
    lane: &Lane,
    findings: &Findings,
) -> Result<()> {
    let name = &lane.name;
    for input in &lane.inputs {
        if !root.list_files().any(|path| relative_to(path, input).is_some()) {
            findings.add_failure(format!("lane {name}: git tracks nothing at its input {input}, so a change could go undetected; correct it"));
        }
    }
    for output in lane.list_outputs() {
        let is_outside_root = is_absolute(output) || output.starts_with("../");
        if is_outside_root || relative_to(output, STATE_DIRECTORY).is_some() {
            continue;
        }
        let matching_path = output.replace("**/", "").replace(['*', '?'], "x");
        if !project.repository.is_ignored(&matching_path)? {
            findings.warn(&format!(
                "lane {name} writes {output}, which git does not ignore; write it below {STATE_DIRECTORY}/, or ignore it"
            ));
        }
    }
    Ok(())
}

/// An unusable report is only a warning, since the next run replaces it.
fn check_reports<'a>(
    lane: &'a Lane,
    status: &LaneStatus,
    reader: &LaneReader<'a>,
    files: &[ScoredFile],
    findings: &Findings,
) -> Option<MeasuredLane> {
    let name = &lane.name;
    if let Some(reason) = &status.reuse_blocker {
        findings.warn(&format!("lane {name}: {reason}"));
    }
    if !status.has_artifact || files.is_empty() {
        return None;
    }
    let measured = match reader.read_existing(lane) {
        Ok(measured) => measured,
        Err(error) => {
            findings.warn(&format!("lane {name}: {error}"));
            return None;
        }
    };
    let is_in_lane = |file: &ScoredFile| lane.scopes.contains(&file.scope);
    let mut reported_indices: Vec<usize> =
        measured.coverage.coverage.iter().map(|(index, ..)| *index).collect();
    reported_indices.retain(|&index| is_in_lane(&files[index]));
    reported_indices.dedup();
    let matched_count = measured.result.matched_files;
    findings.add_success(format!(
        "lane {name}: its report lists {}, of which {matched_count} {} scored; it has data on {} of the {} in its scopes",
        format_count(measured.result.report_files, "file"),
        if matched_count == 1 { "is" } else { "are" },
        reported_indices.len(),
        files.iter().filter(|file| is_in_lane(file)).count()
    ));
    Some(measured)
}
