//! Analyzes the work tree and joins it with its lanes' coverage. This is the first step of
//! `coverage`, `verify` and `ratchet migrate`.

use std::collections::BTreeMap;
use std::fs::File;

use crapgate_core::coverage::FileCoverage;
use crapgate_core::run::{RunKind, TreeStatus};
use crapgate_core::score::{CoverageState, ScoredFile};
use crapgate_core::test_results::TestSummary;
use crapgate_core::uncovered::UncoveredLines;
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::format_truncated_list;
use crapgate_store::NewRun;
use rayon::prelude::*;

use crate::change::scan::scan_work_tree;
use crate::change::source_set::SourceSet;
use crate::change::work_tree::WorkTreeStatus;
use crate::coverage::lanes::{LaneFailure, LaneResults, MeasuredLane, ReusePolicy, measure_lanes};
use crate::coverage::reports::apply_coverage;
use crate::storage::state_directory::StateDirectory;

pub struct Measurement {
    pub sources: SourceSet,
    /// The status of the work tree before any lane ran.
    pub work_tree: WorkTreeStatus,
    /// The lanes that succeeded, by name.
    pub lanes: BTreeMap<String, MeasuredLane>,
    /// The error text of each lane that failed, by name.
    pub failures: BTreeMap<String, String>,
    /// Excludes other measurements of this project until this one is dropped.
    _lock: File,
}

pub struct MeasurementRequest<'a> {
    pub lanes: &'a [&'a Lane],
    pub reuse: ReusePolicy,
    /// Files below the root that the command will write. They do not affect the tree status.
    pub output_paths: &'a [String],
}

impl Measurement {
    /// A lane that fails is reported to `observer` and listed in `failures`, and is not an `Err`.
    pub fn measure(
        project: &Project,
        state: &StateDirectory,
        request: &MeasurementRequest,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let lock = state.lock()?;
        let (mut sources, work_tree) =
            scan_work_tree(project, state, request.output_paths, observer)?;
        let LaneResults { measured: lanes, failures: lane_failures } = measure_lanes(
            project,
            state,
            &sources,
            &work_tree,
            request.lanes,
            request.reuse,
            observer,
        )?;
        let mut failures = BTreeMap::new();
        for LaneFailure { lane_name, error } in lane_failures {
            let error_text = error.to_full_text();
            observer.report_failure(&error.with_prefix(&format!("lane {lane_name} failed:")));
            failures.insert(lane_name, error_text);
        }
        apply_lane_coverage(project, &mut sources.files, &lanes);
        Ok(Self { sources, work_tree, lanes, failures, _lock: lock })
    }

    /// Measures with every configured lane. Fails if a lane fails, or has a report warning.
    pub fn measure_all_lanes(
        project: &Project,
        state: &StateDirectory,
        reuse: ReusePolicy,
        output_paths: &[String],
        observer: &dyn Observer,
    ) -> Result<Self> {
        let lanes: Vec<_> = project.config.lanes.iter().collect();
        let request = MeasurementRequest { lanes: &lanes, reuse, output_paths };
        let measurement = Self::measure(project, state, &request, observer)?;
        if !measurement.failures.is_empty() {
            return Err(measurement.create_failure_error());
        }
        if let Some(warning) = measurement.list_report_warnings().next() {
            return Err(Error::tool(warning));
        }
        Ok(measurement)
    }

    pub fn create_failure_error(&self) -> Error {
        let failed_count = self.failures.len();
        let lane_count = failed_count + self.lanes.len();
        let mut error = Error::tool(format!(
            "{failed_count} of {lane_count} lanes failed, so no run is stored"
        ));
        error.reported_causes =
            self.failures.iter().map(|(name, message)| format!("{name}: {message}")).collect();
        error
    }

    /// Returns a warning for each lane with a stale report, and each with unreadable test results.
    pub fn list_report_warnings(&self) -> impl Iterator<Item = String> {
        let mut warnings = Vec::new();
        for (name, lane) in &self.lanes {
            if !lane.changed_sources.is_empty() {
                warnings.push(format!(
                    "lane {name}: its report is stale, being older than {}; run the lane again",
                    format_truncated_list(&lane.changed_sources)
                ));
            }
            if let Some(error) = &lane.results_error {
                warnings.push(format!("lane {name}: {error}"));
            }
        }
        warnings.into_iter()
    }

    /// Returns the work tree's status, raised to that of any tree on which a reused report was
    /// measured. Recorded statuses up to [`TreeStatus::Setup`] are ignored, because those trees had
    /// the committed sources and tests.
    pub fn get_tree_status(&self) -> TreeStatus {
        self.lanes
            .values()
            .filter_map(|lane| lane.recorded_run)
            .map(|(_exit_code, tree_status)| tree_status)
            .filter(|&tree_status| tree_status > TreeStatus::Setup)
            .fold(self.work_tree.status, TreeStatus::max)
    }

    /// Builds the run to store. Uncovered lines are omitted for a file whose coverage is stale.
    pub fn to_new_run(&self, project: &Project, kind: RunKind) -> NewRun<'_> {
        let lanes = self.lanes.iter().map(|(name, lane)| (name.as_str(), &lane.result)).collect();
        let mut run = self.sources.to_new_run(project, kind);
        let reports_by_file = group_reports_by_file(&self.lanes, run.files.len());
        project.plugins.run_in_pool(|| {
            run.files.par_iter_mut().zip(reports_by_file).for_each(|(new_file, reports)| {
                let has_current_coverage =
                    matches!(new_file.file.coverage, CoverageState::Measured(_))
                        && !self.has_stale_coverage(&new_file.file.path);
                new_file.uncovered_lines = if has_current_coverage {
                    UncoveredLines::from_reports(&reports)
                } else {
                    None
                };
            });
        });
        NewRun { tree_status: self.get_tree_status(), lanes, ..run }
    }

    fn has_stale_coverage(&self, path: &String) -> bool {
        self.lanes.values().any(|lane| lane.changed_sources.binary_search(path).is_ok())
    }
}

/// Returns the coverage that `lanes` have for each scored file, indexed like those files.
pub fn group_reports_by_file(
    lanes: &BTreeMap<String, MeasuredLane>,
    file_count: usize,
) -> Vec<Vec<&FileCoverage>> {
    let mut reports = vec![Vec::new(); file_count];
    for (file_index, _, coverage) in lanes.values().flat_map(|lane| &lane.coverage.coverage) {
        reports[*file_index].push(coverage);
    }
    reports
}

/// Marks each of `files` whose scope one of `lanes` lists as measured, and sets its coverage.
pub fn apply_lane_coverage(
    project: &Project,
    files: &mut [ScoredFile],
    lanes: &BTreeMap<String, MeasuredLane>,
) {
    for file in files.iter_mut().filter(|file| file.coverage == CoverageState::NoLane) {
        if lanes.values().any(|lane| lane.result.scopes.contains(&file.scope)) {
            file.coverage = CoverageState::Measured(Vec::new());
        }
    }
    apply_coverage(files, lanes.values().map(|lane| &lane.coverage), &project.plugins);
}

/// Fails if a scope requires coverage and no lane lists it. Its functions would otherwise score as
/// untested, or be skipped silently.
pub fn require_lanes(project: &Project) -> Result<()> {
    match project.config.list_scopes_without_lane().next() {
        Some(scope) => Err(Error::config(format!(
            "scope `{}` needs coverage and there is no [[lane]] that lists it; add one, or set coverage_optional = true on the scope",
            scope.name
        ))),
        None => Ok(()),
    }
}

/// Warns about each lane that ran over 10% fewer tests, or skipped more, than in `previous_results`.
/// The coverage that is lost with those tests would otherwise look like a regression in the code.
pub fn warn_if_fewer_tests_ran(
    previous_results: &BTreeMap<String, TestSummary>,
    measurement: &Measurement,
    observer: &dyn Observer,
) {
    for (name, lane) in &measurement.lanes {
        let (Some(current), Some(previous)) = (&lane.result.tests, previous_results.get(name))
        else {
            continue;
        };
        if current.tests_total * 10 < previous.tests_total * 9 {
            observer.warn(&format!(
                "lane {name} ran {} tests, down from {}; check that all tests are collected",
                current.tests_total, previous.tests_total
            ));
        }
        if current.tests_skipped > previous.tests_skipped {
            observer.warn(&format!(
                "lane {name} skipped {} tests, up from {}",
                current.tests_skipped, previous.tests_skipped
            ));
        }
    }
}
