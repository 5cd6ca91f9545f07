//! The context through which the token-based detectors read sources.

use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;
use crapgate_store::Store;

/// Reads the sources under evaluation: those of the work tree or, in a sandbox, of HEAD.
#[derive(Clone, Copy)]
pub struct SourceReader<'a> {
    pub project: &'a Project,
    pub store: Option<&'a Store>,
    pub observer: &'a dyn Observer,
}

impl<'a> SourceReader<'a> {
    pub fn create_analyzer(&self) -> Analyzer<'a> {
        let Self { project, store, observer } = *self;
        Analyzer::new(&project.plugins, store, observer)
    }
}
