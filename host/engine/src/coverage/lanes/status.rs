//! Describes a lane's outputs and its last run, without running it.

use crapgate_project::config::Lane;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;

use super::outputs::LaneOutputs;
use super::record::LaneRunRecord;
use crate::storage::state_directory::StateDirectory;

pub struct LaneStatus {
    pub name: String,
    pub artifacts: Vec<String>,
    /// Whether every pattern in `artifacts` matches a file.
    pub has_artifact: bool,
    /// The commit of the last run that wrote all outputs.
    pub commit: Option<String>,
    /// The duration of the last run.
    pub duration_seconds: Option<f64>,
    /// Why the existing reports cannot be reused.
    pub reuse_blocker: Option<String>,
    /// The number of files in the reports, and the number of those that are scored. The caller sets
    /// it after parsing the reports.
    pub file_counts: Option<(usize, usize)>,
}

impl LaneStatus {
    /// A store error is reported to `observer`, and the lane is then described as never run.
    pub fn inspect(
        project: &Project,
        state: Option<&StateDirectory>,
        lane: &Lane,
        observer: &dyn Observer,
    ) -> Self {
        let record = match state.map(|state| LaneRunRecord::load(&state.store, lane)) {
            Some(Ok(record)) => record,
            Some(Err(error)) => {
                observer.report_failure(&error);
                None
            }
            None => None,
        };
        let outputs = LaneOutputs::new(project, lane);
        let reuse_blocker = record.as_ref().and_then(|record| find_reuse_blocker(record, &outputs));
        Self {
            name: lane.name.clone(),
            artifacts: lane.artifacts.clone(),
            has_artifact: outputs.require_reports().is_ok(),
            duration_seconds: record.as_ref().map(|record| record.duration_seconds),
            commit: record
                .filter(|record| record.completed_run.is_some())
                .map(|record| record.commit),
            reuse_blocker,
            file_counts: None,
        }
    }
}

fn find_reuse_blocker(record: &LaneRunRecord, outputs: &LaneOutputs) -> Option<String> {
    // This avoids hashing the outputs in the common case.
    if record.restored_outputs.is_empty() {
        return None;
    }
    let digests = outputs.hash_outputs().ok()?;
    let path = record.find_restored_output(&digests)?;
    Some(format!("{path} is left from before its last run, which failed; run the lane again"))
}
