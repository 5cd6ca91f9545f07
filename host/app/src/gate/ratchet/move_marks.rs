//! `ratchet move`: changes the path of the marks in a file or directory, and keeps their scores.

use crapgate_core::paths::{file_name, is_absolute, join, normalize};
use crapgate_core::ratchet::plan;
use crapgate_engine::ratchet::{RatchetEdit, RatchetFile};
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;

/// Both paths are relative to the root. As with `mv`, a file moves into `new_path` if that ends with
/// a separator.
pub fn move_marks(
    project: &Project,
    old_path: &str,
    new_path: &str,
    is_dry_run: bool,
) -> Result<RatchetEdit> {
    let file = RatchetFile::load(project)?;
    let is_new_path_directory = new_path.ends_with(['/', '\\']);
    let old_path = normalize(old_path);
    let mut new_path = normalize(new_path);
    if is_new_path_directory && file.ratchet.marks.iter().any(|mark| mark.path == old_path) {
        new_path = join(&new_path, file_name(&old_path));
    }
    if is_absolute(&new_path) || new_path.starts_with("../") {
        return Err(Error::config(format!(
            "{new_path} is not below the root; give both paths relative to the config's directory"
        )));
    }
    let plan = plan::move_marks(&file.ratchet, &old_path, &new_path).map_err(|mark| {
        Error::config(format!(
            "{} already has a mark for {}; remove one of the two rows first",
            mark.path, mark.key
        ))
    })?;
    if plan.edits.is_empty() {
        return Err(Error::config(format!(
            "{} has no mark in {old_path}; write the path as that file does",
            file.path
        )));
    }
    file.apply_plan(project, plan, is_dry_run)
}
