//! `deadcode`: finds the functions that a change adds and that no code outside tests references.

use crapgate_analytics::review::dead_code::{DeadCode, find_added_dead_code};
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;

use super::change::ReviewedChange;

pub fn find_dead_code(
    project: &LocalProject,
    base_ref: &str,
    observer: &dyn Observer,
) -> Result<DeadCode> {
    let change = ReviewedChange::load(project, base_ref, observer)?;
    let diff = change.diff_functions();
    let dead_code = find_added_dead_code(&change.create_source_reader(project, observer), &diff)?;
    let unmeasured = change.add_unmeasured_files(&diff, dead_code.unmeasured);
    Ok(DeadCode { base_commit: change.base_commit.clone(), unmeasured, ..dead_code })
}
