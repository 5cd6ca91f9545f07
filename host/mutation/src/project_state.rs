//! The project's sources and files, read once when the command starts.

use crapgate_engine::change::scan::scan_work_tree;
use crapgate_engine::change::source_set::SourceSet;
use crapgate_engine::checkout::listing::Checkout;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;

pub struct ProjectState<'a> {
    pub project: &'a Project,
    pub observer: &'a dyn Observer,
    pub state_directory: StateDirectory,
    pub source_set: SourceSet,
    pub checkout: Checkout,
}

impl<'a> ProjectState<'a> {
    pub fn read(project: &'a LocalProject, observer: &'a dyn Observer) -> Result<Self> {
        let state_directory = StateDirectory::open(project, None, observer)?;
        let (source_set, work_tree) = scan_work_tree(project, &state_directory, &[], observer)?;
        let checkout = Checkout::read(project, work_tree)?;
        Ok(Self { project, observer, state_directory, source_set, checkout })
    }

    pub fn create_analyzer(&self) -> Analyzer<'_> {
        Analyzer::new(&self.project.plugins, Some(&self.state_directory.store), self.observer)
    }
}
