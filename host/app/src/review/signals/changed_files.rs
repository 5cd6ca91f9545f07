//! Reads the base and current content of each changed file, and counts the lines that differ.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_engine::change::change_set::ChangeSet;
use crapgate_git::diff_lines;
use crapgate_project::project::Project;
use crapgate_project::util::text::decode_source;
use rayon::prelude::*;

use crate::review::change::ReviewedChange;

pub struct ChangedFile {
    pub path: String,
    /// `None` if the file is added or unreadable, or is a submodule.
    pub base_content: Option<Vec<u8>>,
    /// `None` if the file is deleted or unreadable, or is a submodule.
    pub current_content: Option<Vec<u8>>,
    /// `None` for a binary file.
    pub line_counts: Option<LineCounts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LineCounts {
    pub added: usize,
    pub deleted: usize,
}

impl ChangedFile {
    pub fn new(
        path: &str,
        base_content: Option<Vec<u8>>,
        current_content: Option<Vec<u8>>,
    ) -> Self {
        let line_counts = count_changed_lines(
            base_content.as_deref().unwrap_or_default(),
            current_content.as_deref().unwrap_or_default(),
        );
        Self { path: path.into(), base_content, current_content, line_counts }
    }

    pub fn describe_status(&self) -> &'static str {
        match (&self.base_content, &self.current_content) {
            (None, Some(_)) => "added",
            (Some(_), None) => "deleted",
            _ => "changed",
        }
    }
}

/// A scored file that was moved is listed once, and is compared with the content at its base path.
pub fn read_changed_files(project: &Project, change: &ReviewedChange) -> Vec<ChangedFile> {
    let base_paths = map_moved_files_to_base_paths(change);
    let moved_paths: BTreeSet<&String> = base_paths.values().copied().collect();
    let ChangeSet { paths, same_text, .. } = &change.changes;
    let paths: Vec<&String> =
        paths.union(same_text).filter(|path| !moved_paths.contains(path)).collect();
    project.plugins.run_in_pool(|| {
        paths
            .into_par_iter()
            .map(|path| {
                let base_path = base_paths.get(path).unwrap_or(&path);
                let base_content = project
                    .repository
                    .read_committed_file(&change.base_commit, base_path)
                    .unwrap_or_default();
                ChangedFile::new(path, base_content, read_current_content(project, path))
            })
            .filter(|file| {
                !same_text.contains(&file.path) || file.base_content != file.current_content
            })
            .collect()
    })
}

fn map_moved_files_to_base_paths(change: &ReviewedChange) -> BTreeMap<&String, &String> {
    let mut base_paths = BTreeMap::new();
    for file_change in &change.changes.files {
        if let Some(file_index) = file_change.file_index
            && let Some(base) = &file_change.base
        {
            let current_path = &change.source_set.files[file_index].path;
            if *current_path != base.path {
                base_paths.insert(current_path, &base.path);
            }
        }
    }
    base_paths
}

/// As in git, the content of a symbolic link is its target path.
fn read_current_content(project: &Project, path: &str) -> Option<Vec<u8>> {
    project.read_file(path).or_else(|| {
        let link_target = std::fs::read_link(project.root.join(path)).ok()?;
        Some(link_target.into_os_string().into_encoded_bytes())
    })
}

/// Returns `None` if either version is binary.
fn count_changed_lines(base_content: &[u8], current_content: &[u8]) -> Option<LineCounts> {
    let base_text = decode_source(base_content);
    let current_text = decode_source(current_content);
    if base_text.contains('\0') || current_text.contains('\0') {
        return None;
    }
    let mut counts = LineCounts::default();
    for (deleted_lines, added_lines) in diff_lines(&base_text, &current_text) {
        counts.deleted += deleted_lines.len();
        counts.added += added_lines.len();
    }
    Some(counts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_added_and_deleted_lines_separately() {
        let counts = count_changed_lines(b"a\nb\nc\n", b"a\nx\nc\nd\n");
        assert_eq!(counts, Some(LineCounts { added: 2, deleted: 1 }));
    }

    #[test]
    fn binary_file_has_no_line_counts() {
        assert_eq!(count_changed_lines(b"a\n", b"a\0"), None);
        assert_eq!(count_changed_lines(b"a\0", b"a\n"), None);
    }
}
