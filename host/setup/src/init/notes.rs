//! Notes on what a first config omits that the user would not expect.

use crapgate_project::util::text::format_truncated_list;
use crapgate_test_runners::conventions;
use crapgate_test_runners::package_directory::PackageDirectory;

use super::file_classification::FileClassification;
use super::layout::Layout;

pub fn list_notes(
    root: PackageDirectory,
    files: &FileClassification,
    layout: &Layout,
    untracked_sources: &[String],
) -> Vec<String> {
    let mut notes = Vec::new();
    for directory in &files.source_directories {
        if let Some(error) = conventions::find_manifest_error(root.with_directory(directory)) {
            notes.push(format!("{error}; its runner is unknown until you correct it"));
        }
    }
    if !layout.tests_without_lane.is_empty() {
        notes.push(format!(
            "no lane runs {}, since they are outside every package with sources; add them to a lane, or their failures go undetected",
            format_truncated_list(&layout.tests_without_lane)
        ));
    }
    if !untracked_sources.is_empty() {
        notes.push(format!(
            "untracked, so not scored: {}; `git add` them, and `crapgate doctor` says if they need a scope",
            format_truncated_list(untracked_sources)
        ));
    }
    notes
}
