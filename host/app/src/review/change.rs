//! Loads the change since a merge base, for the review commands.

use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::change::FunctionDiff;
use crapgate_core::review::UnmeasuredFile;
use crapgate_engine::change::base::find_merge_base;
use crapgate_engine::change::change_set::ChangeSet;
use crapgate_engine::change::scan::{report_untracked_sources, scan_work_tree};
use crapgate_engine::change::source_set::SourceSet;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;

pub struct ReviewedChange {
    /// The merge base.
    pub base_commit: String,
    pub state: StateDirectory,
    pub source_set: SourceSet,
    pub changes: ChangeSet,
}

impl ReviewedChange {
    /// Compares the work tree with the merge base of HEAD and `base_ref`.
    pub fn load(project: &LocalProject, base_ref: &str, observer: &dyn Observer) -> Result<Self> {
        let base_commit = find_merge_base(&project.repository, base_ref)?;
        let state = StateDirectory::open(project, None, observer)?;
        let (source_set, work_tree) = scan_work_tree(project, &state, &[], observer)?;
        report_untracked_sources(project, work_tree.list_untracked_paths(), observer)?;
        let analyzer = Analyzer::new(&project.plugins, Some(&state.store), observer);
        let changes = ChangeSet::since(project, &analyzer, &source_set, &work_tree, &base_commit)?;
        Ok(Self { base_commit, state, source_set, changes })
    }

    pub fn create_source_reader<'a>(
        &'a self,
        project: &'a Project,
        observer: &'a dyn Observer,
    ) -> SourceReader<'a> {
        SourceReader { project, store: Some(&self.state.store), observer }
    }

    pub fn diff_functions(&self) -> FunctionDiff<'_> {
        FunctionDiff::new(&self.source_set.files, &self.changes.files)
    }

    /// Returns `unmeasured` with the changed files that do not parse or cannot be scored, sorted by
    /// path and with one entry for each path.
    pub fn add_unmeasured_files(
        &self,
        diff: &FunctionDiff,
        mut unmeasured: Vec<UnmeasuredFile>,
    ) -> Vec<UnmeasuredFile> {
        let unscored = self.changes.unscored.iter().map(|(path, reason)| (&**path, &**reason));
        for (path, reason) in diff.list_unreadable_files().chain(unscored) {
            unmeasured.push(UnmeasuredFile { path: path.into(), reason: reason.into() });
        }
        unmeasured.sort();
        unmeasured.dedup_by(|left, right| left.path == right.path);
        unmeasured
    }
}
