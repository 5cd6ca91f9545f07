//! Compatibility with crapkit's ratchet file.
//!
//! crapgate keeps its marks in a file of its own, so that both tools can share one config. crapkit's
//! file is read only to require `ratchet migrate`, and to authorize the marks that a migration adds.

use crapgate_core::change::FunctionDiff;
use crapgate_core::matching::FunctionMatch;
use crapgate_core::paths::file_name;
use crapgate_core::ratchet::{Mark, crapkit, is_crapkit_file};
use crapgate_project::config::Config;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::util::text::decode_text;

use super::encoding::parse_historical_ratchet;

const FILE_NAME: &str = "crapkit-ratchet.tsv";

pub(super) fn has_crapkit_name(path: &str) -> bool {
    file_name(path) == FILE_NAME
}

pub(super) fn has_crapkit_format(bytes: &[u8]) -> bool {
    is_crapkit_file(&decode_text(bytes))
}

/// Returns `ratchet_file` if it has crapkit's file name, and otherwise crapkit's default path.
pub(super) fn get_expected_path(config: Option<&Config>) -> String {
    match config.and_then(|config| config.settings.ratchet_file.as_ref()) {
        Some(path) if has_crapkit_name(path) => path.clone(),
        _ => FILE_NAME.into(),
    }
}

/// Returns the marks in crapkit's file at `path` in `commit`, and the function in `diff` that each
/// one matches. A file that does not parse has no marks.
pub(super) fn read_and_match_marks(
    project: &Project,
    commit: &str,
    path: &str,
    diff: &FunctionDiff,
) -> Result<(Vec<Mark>, Vec<FunctionMatch>)> {
    let bytes = project.repository.read_committed_file(commit, path)?.unwrap_or_default();
    let marks = parse_historical_ratchet(&bytes).unwrap_or_default().marks;
    let matches = crapkit::match_marks(&marks, diff);
    Ok((marks, matches))
}

pub(super) fn create_unmigrated_error(crapkit_path: &str, ratchet_path: &str) -> Error {
    Error::config(format!(
        "{crapkit_path} contains crapkit's marks, and there is no {ratchet_path} yet; run `crapgate ratchet migrate` once"
    ))
}

/// For a file in crapkit's format that has crapgate's file name.
pub(super) fn create_renamed_file_error(path: &str) -> Error {
    Error::config(format!(
        "{path} is in crapkit's format; name it {FILE_NAME} again and run `crapgate ratchet migrate`"
    ))
}
