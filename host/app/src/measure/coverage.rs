//! `coverage`: runs the lanes, and records every function's score.

use crapgate_engine::claims::ClosePolicy;
use std::collections::BTreeMap;

use crapgate_core::run::{LaneResult, RunKind};
use crapgate_core::score::{ScoreTotals, ScoredFile};
use crapgate_engine::claims;
use crapgate_engine::coverage::lanes::ReusePolicy;
use crapgate_engine::coverage::measurement::{self, Measurement, MeasurementRequest};
use crapgate_engine::storage::runs;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::config::Lane;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::suggest_choice;

use crate::measure::inventory::Inventory;

pub struct CoverageRequest<'a> {
    pub only_lane: Option<&'a str>,
    pub reuse: ReusePolicy,
    /// Files below the root that the front end will write.
    pub output_paths: &'a [String],
}

pub struct CoverageRun {
    pub inventory: Inventory,
    /// `Partial`, unless every declared lane succeeded.
    pub kind: RunKind,
    /// The lanes that succeeded, by name. A lane that `only_lane` excludes is in neither this map
    /// nor `lane_failures`.
    pub lanes: BTreeMap<String, LaneResult>,
    /// The error text of each lane that failed, by name.
    pub lane_failures: BTreeMap<String, String>,
    /// Scopes that have a lane and were measured by none, in the config's order.
    pub unmeasured_scopes: Vec<String>,
}

pub fn measure_coverage(
    project: &LocalProject,
    request: &CoverageRequest,
    observer: &dyn Observer,
) -> Result<CoverageRun> {
    let lanes = &select_lanes(project, request.only_lane)?;
    let state = StateDirectory::open(project, None, observer)?;
    let measurement_request =
        MeasurementRequest { lanes, reuse: request.reuse, output_paths: request.output_paths };
    let measurement = Measurement::measure(project, &state, &measurement_request, observer)?;
    check_measurement(&measurement, &state, observer)?;
    let is_complete = measurement.lanes.len() == project.config.lanes.len();
    let kind = if is_complete { RunKind::Coverage } else { RunKind::Partial };
    let run_id =
        state.add_measured_run(&measurement.to_new_run(project, kind), &project.repository)?;
    claims::update_claims_after_run(
        project,
        &measurement.sources.files,
        ClosePolicy::RemovedOnly,
        observer,
    );

    let lanes: BTreeMap<_, _> =
        measurement.lanes.into_iter().map(|(name, lane)| (name, lane.result)).collect();
    let is_measured = |scope: &String| lanes.values().any(|lane| lane.scopes.contains(scope));
    let unmeasured =
        project.config.list_measured_scopes().filter(|scope| !is_measured(&scope.name));
    Ok(CoverageRun {
        inventory: Inventory { run_id, store_path: state.store_path, sources: measurement.sources },
        kind,
        unmeasured_scopes: unmeasured.map(|scope| scope.name.clone()).collect(),
        lanes,
        lane_failures: measurement.failures,
    })
}

/// Fails if every lane failed. Otherwise warns of unreliable reports, and of lanes that ran fewer
/// tests than in the last trusted run.
fn check_measurement(
    measurement: &Measurement,
    state: &StateDirectory,
    observer: &dyn Observer,
) -> Result<()> {
    if measurement.lanes.is_empty() && !measurement.failures.is_empty() {
        return Err(measurement.create_failure_error());
    }
    for warning in measurement.list_report_warnings() {
        observer.warn(&warning);
    }
    if let Some(last_run) = state.store.list_runs()?.iter().rfind(|run| runs::is_trusted(run)) {
        measurement::warn_if_fewer_tests_ran(
            &runs::get_test_results(last_run),
            measurement,
            observer,
        );
    }
    Ok(())
}

/// Returns the lane named `only_lane`, or else all lanes.
fn select_lanes<'a>(project: &'a Project, only_lane: Option<&str>) -> Result<Vec<&'a Lane>> {
    let lanes = &project.config.lanes;
    let Some(name) = only_lane else {
        if lanes.is_empty() {
            measurement::require_lanes(project)?;
        }
        return Ok(lanes.iter().collect());
    };
    match lanes.iter().find(|lane| lane.name == name) {
        Some(lane) => Ok(vec![lane]),
        None => Err(Error::config(format!(
            "no lane is named `{name}`; {}",
            suggest_choice(name, lanes.iter().map(|lane| lane.name.as_str()))
        ))),
    }
}

impl CoverageRun {
    pub fn files(&self) -> &[ScoredFile] {
        &self.inventory.sources.files
    }

    /// Omits the files of `unmeasured_scopes`, which would otherwise count as untested.
    pub fn list_evaluated_files(&self) -> impl Iterator<Item = &ScoredFile> {
        self.files().iter().filter(|file| !self.unmeasured_scopes.contains(&file.scope))
    }

    pub fn compute_evaluated_totals(&self) -> ScoreTotals {
        self.list_evaluated_files().flat_map(ScoredFile::score_all_functions).collect()
    }

    pub fn compute_scope_totals(&self, scope: &str) -> ScoreTotals {
        self.files()
            .iter()
            .filter(|file| file.scope == scope)
            .flat_map(ScoredFile::score_all_functions)
            .collect()
    }
}
