//! How the work tree differs from HEAD, apart from what lanes and crapgate write there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::UNIX_EPOCH;

use crapgate_core::paths::{file_name, relative_to};
use crapgate_core::run::TreeStatus;
use crapgate_git::UncommittedPaths;
use crapgate_project::config::CONFIG_FILE_NAMES;
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::root::STATE_DIRECTORY;

use crate::ratchet;
use crate::storage::state_directory::StateDirectory;

/// The metadata key of `WorkTreeStatus::generated_files`.
const GENERATED_FILES_KEY: &str = "by-products";

/// The [`format_stamp`] text of each file, by path.
type Stamps = BTreeMap<String, String>;

pub struct WorkTreeStatus {
    /// The tracked paths that differ from HEAD.
    pub changed_paths: BTreeSet<String>,
    pub status: TreeStatus,
    /// The path that determines `status`. `None` if the work tree is clean.
    pub dirtiest_path: Option<String>,
    /// Every untracked path, including the files that lanes and crapgate write.
    pub all_untracked: BTreeSet<String>,
    /// The untracked files that are not declared outputs.
    untracked: Stamps,
    /// The untracked files that lanes wrote, such as caches, with their stamps after the lanes ran.
    generated_files: Stamps,
}

/// The status of a work tree in which only `path` was edited.
pub fn classify_edit(project: &Project, path: &str) -> TreeStatus {
    let name = file_name(path);
    if ratchet::list_ratchet_paths(Some(&project.config)).iter().any(|candidate| candidate == path)
    {
        TreeStatus::Marks
    } else if matches!(name, ".gitignore" | ".gitattributes") || CONFIG_FILE_NAMES.contains(&name) {
        TreeStatus::Setup
    } else {
        TreeStatus::Changed
    }
}

/// A file's size and modification time, as text that is only compared for equality. Stores contain
/// these texts, so their form must not change.
fn format_stamp(file: &Path) -> String {
    let Ok(metadata) = file.symlink_metadata() else { return "None".into() };
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let modified = modified.unwrap_or_default();
    format!(
        "Some(({}, Some(SystemTime {{ tv_sec: {}, tv_nsec: {} }})))",
        metadata.len(),
        modified.as_secs(),
        modified.subsec_nanos()
    )
}

impl WorkTreeStatus {
    /// `output_paths` are the files that the command will write, which do not count as changes.
    pub fn new(
        mut uncommitted: UncommittedPaths,
        project: &Project,
        state: &StateDirectory,
        output_paths: &[String],
    ) -> Result<Self> {
        let is_output = |path: &String| {
            relative_to(path, STATE_DIRECTORY).is_some()
                || output_paths.contains(path)
                || project.config.lanes.iter().any(|lane| lane.declares_output(path))
        };
        uncommitted.changed.retain(|path| !is_output(path));
        let mut untracked = Stamps::new();
        for path in uncommitted.untracked.iter().filter(|path| !is_output(path)) {
            untracked.insert(path.clone(), format_stamp(&project.root.join(path)));
        }
        let mut tree = Self {
            changed_paths: uncommitted.changed,
            status: TreeStatus::Clean,
            dirtiest_path: None,
            untracked,
            all_untracked: uncommitted.untracked,
            generated_files: state
                .store
                .get_recomputable_metadata(GENERATED_FILES_KEY)?
                .unwrap_or_default(),
        };
        let statuses = tree
            .list_uncommitted_paths()
            .map(|path| (tree.classify_path(project, path), path.clone()));
        if let Some((status, path)) = statuses.max() {
            tree.status = status;
            tree.dirtiest_path = Some(path);
        }
        Ok(tree)
    }

    /// Returns the status of a work tree in which `path` is the only uncommitted path.
    fn classify_path(&self, project: &Project, path: &str) -> TreeStatus {
        match classify_edit(project, path) {
            TreeStatus::Changed if !self.changed_paths.contains(path) => {
                match project.detect_language(path) {
                    Some(_) => TreeStatus::Untracked,
                    None => TreeStatus::Stray,
                }
            }
            status => status,
        }
    }

    /// Returns the untracked paths, except declared outputs and unmodified generated files.
    pub fn list_untracked_paths(&self) -> impl Iterator<Item = &String> {
        self.untracked
            .iter()
            .filter(|&(path, stamp)| self.generated_files.get(path) != Some(stamp))
            .map(|(path, _)| path)
    }

    pub fn list_uncommitted_paths(&self) -> impl Iterator<Item = &String> {
        self.changed_paths.iter().chain(self.list_untracked_paths())
    }

    /// Records the untracked files that were created or modified since `self` was read. Call it
    /// after lanes ran. A file stops counting as generated once something else modifies it.
    pub fn record_generated_files(&self, project: &Project, state: &StateDirectory) -> Result<()> {
        let mut generated_files =
            Self::new(project.repository.list_uncommitted_paths()?, project, state, &[])?.untracked;
        generated_files.retain(|path, stamp| {
            self.untracked.get(path) != Some(stamp) || self.generated_files.get(path) == Some(stamp)
        });
        Ok(state.store.set_metadata(GENERATED_FILES_KEY, &generated_files)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamp_keeps_its_stored_form() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("cache.bin");
        assert_eq!(format_stamp(&path), "None");

        std::fs::write(&path, "12345").unwrap();
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        file.set_modified(UNIX_EPOCH + std::time::Duration::new(1_700_000_000, 250_000_000))
            .unwrap();
        assert_eq!(
            format_stamp(&path),
            "Some((5, Some(SystemTime { tv_sec: 1700000000, tv_nsec: 250000000 })))"
        );
    }
}
