//! Reads the work tree once for a command: its analyzed sources, and how it differs from HEAD.

use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::parallel::join_threads;

use super::source_set::SourceSet;
use super::work_tree::WorkTreeStatus;
use crate::storage::state_directory::StateDirectory;

/// `output_paths` are the files that the command will write, which do not count as changes.
pub fn scan_work_tree(
    project: &Project,
    state: &StateDirectory,
    output_paths: &[String],
    observer: &dyn Observer,
) -> Result<(SourceSet, WorkTreeStatus)> {
    let (uncommitted, sources) = join_threads(
        || project.repository.list_uncommitted_paths(),
        || SourceSet::scan(project, state, observer),
    );
    Ok((sources?, WorkTreeStatus::new(uncommitted?, project, state, output_paths)?))
}

/// Returns the paths among `untracked` that a scope would own, and warns about them.
pub fn report_untracked_sources<'p>(
    project: &Project,
    untracked: impl Iterator<Item = &'p String>,
    observer: &dyn Observer,
) -> Result<Vec<String>> {
    let selector = SourceSelector::new(project)?;
    let sources: Vec<_> =
        untracked.filter(|path| selector.find_owner(path).is_some()).cloned().collect();
    observer.warn_with_list("untracked sources are not evaluated until `git add`", &sources);
    Ok(sources)
}
