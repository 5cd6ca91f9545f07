//! Finds the mutants that need no run, because coverage shows that no test executes their line.

use std::collections::HashMap;
use std::time::SystemTime;

use crapgate_engine::checkout::listing::{Checkout, FileRole};
use crapgate_engine::coverage::lanes::list_report_paths;
use crapgate_engine::storage::runs::find_newest_trusted_run;
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::util::fs::get_change_time;
use crapgate_store::{Run, Store, StoredFileRef, to_content_digest};

use crate::targets::Targets;
use crate::verdict::MutantVerdict;

/// Sets each `None` of `verdicts` to `Uncovered` if its mutant is on an unexecuted line. Does nothing
/// if a file has changed since the last run, since a new test or caller can execute any line.
pub fn mark_uncovered_mutants(
    project: &Project,
    store: &Store,
    checkout: &Checkout,
    targets: &Targets,
    verdicts: &mut [Option<MutantVerdict>],
) -> Result<()> {
    let Some(stored_files) = list_files_if_run_is_current(project, store, checkout)? else {
        return Ok(());
    };
    let mut uncovered_by_file = Vec::with_capacity(targets.files.len());
    for file in &targets.files {
        uncovered_by_file.push(match stored_files.get(&file.path) {
            Some(stored_file) => store.load_uncovered_lines(stored_file)?,
            None => None,
        });
    }
    for (mutant, verdict) in targets.mutants.iter().zip(verdicts) {
        if verdict.is_none()
            && let Some(uncovered_lines) = &uncovered_by_file[mutant.file_index]
            && uncovered_lines.unexecuted.contains(&mutant.line)
        {
            *verdict = Some(MutantVerdict::Uncovered);
        }
    }
    Ok(())
}

/// Returns the files of the newest trusted run, by path. Returns `None` if there is no such run, or
/// if a file of `checkout` has changed since it.
fn list_files_if_run_is_current(
    project: &Project,
    store: &Store,
    checkout: &Checkout,
) -> Result<Option<HashMap<String, StoredFileRef>>> {
    let Some(run) = &find_newest_trusted_run(store, &project.repository)? else {
        return Ok(None);
    };
    let stored_files: HashMap<String, StoredFileRef> = store.list_files(run)?.into_iter().collect();
    let measurement_time = get_measurement_time(project, run);
    let is_current = checkout.files.iter().all(|file| match stored_files.get(&file.path) {
        Some(stored_file) if !file.is_test => {
            stored_file.digest == to_content_digest(file.digest.as_bytes())
        }
        _ => {
            matches!(file.role, FileRole::Unrelated | FileRole::Output)
                || get_change_time(&file.metadata) < measurement_time
        }
    });
    Ok(is_current.then_some(stored_files))
}

/// Returns the start time of `run`, or the modification time of the oldest report if that is earlier,
/// since a run can reuse reports.
fn get_measurement_time(project: &Project, run: &Run) -> SystemTime {
    project
        .config
        .lanes
        .iter()
        .flat_map(|lane| list_report_paths(project, lane))
        .filter_map(|path| project.root.join(path).metadata().ok()?.modified().ok())
        .fold(run.started_at, SystemTime::min)
}
