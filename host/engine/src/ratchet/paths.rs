//! The paths at which the ratchet file may be.

use crapgate_core::paths::{file_name, normalize};
use crapgate_project::config::Config;

use super::crapkit::has_crapkit_name;

pub(super) const DEFAULT_FILE_NAME: &str = "crapgate-ratchet.tsv";

/// Returns the candidate paths, relative to the project root, in order of precedence. The last one
/// always has [`DEFAULT_FILE_NAME`].
///
/// In a config that is shared with crapkit, `ratchet_file` names crapkit's file. crapgate's file is
/// then in the same directory.
pub fn list_ratchet_paths(config: Option<&Config>) -> Vec<String> {
    list_candidate_paths(config.and_then(|config| config.settings.ratchet_file.as_deref()))
}

fn list_candidate_paths(ratchet_file: Option<&str>) -> Vec<String> {
    let Some(configured_path) = ratchet_file.map(normalize) else {
        return vec![DEFAULT_FILE_NAME.into()];
    };
    let directory = configured_path.trim_suffix(file_name(&configured_path));
    let sibling_path = format!("{directory}{DEFAULT_FILE_NAME}");
    if has_crapkit_name(&configured_path) {
        vec![sibling_path]
    } else {
        vec![configured_path, sibling_path]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configured_path_precedes_the_default_name() {
        assert_eq!(list_candidate_paths(None), ["crapgate-ratchet.tsv"]);
        assert_eq!(
            list_candidate_paths(Some("quality/marks.tsv")),
            ["quality/marks.tsv", "quality/crapgate-ratchet.tsv"]
        );
    }

    #[test]
    fn crapkit_file_name_is_not_a_candidate() {
        assert_eq!(
            list_candidate_paths(Some("quality/crapkit-ratchet.tsv")),
            ["quality/crapgate-ratchet.tsv"]
        );
    }
}
