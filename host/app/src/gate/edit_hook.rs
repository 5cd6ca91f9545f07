//! `claude-hook`: previews the gate's verdict on the files that an agent has just written.

mod session_cache;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crapgate_core::verdict::{FindingTrend, GatePreview};
use crapgate_git::Repository;
use crapgate_project::config::{CONFIG_FILE_NAMES, Limits};
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::plugins::{Builtins, PluginRegistry};
use crapgate_project::project_cache::ProjectCache;
use crapgate_project::root::list_tracked_configs;
use crapgate_project::util::fs::canonicalize;
use crapgate_project::util::text::to_normalized_path;
use session_cache::SessionCache;

use crate::gate::buffer::{self, BufferCoverage};

/// A file older than this was not written by the command that just ended.
const MAX_FILE_AGE: Duration = Duration::from_secs(12);

pub enum AgentEdit<'a> {
    Files(&'a [PathBuf]),
    /// A shell command ran in this directory, and may have written any file.
    Shell(&'a Path),
}

pub struct Advisory {
    /// Relative to the project's root.
    pub path: String,
    /// Its `coverage_requirements` are limited to marked functions whose complexity rose. An error
    /// gives the reason that the file was not evaluated.
    pub preview: Result<GatePreview>,
}

/// Returns an advisory for each edited file that has a finding or an error. After a shell command, a
/// file is omitted if its current content was already reported to `session_id`.
pub fn list_advisories(
    builtins: Builtins,
    edit: &AgentEdit,
    session_id: Option<&str>,
    observer: &dyn Observer,
) -> Vec<Advisory> {
    let files = match *edit {
        AgentEdit::Files(files) => files.iter().cloned().collect(),
        AgentEdit::Shell(directory) => list_recently_written_files(directory).unwrap_or_default(),
    };
    let projects = ProjectCache::new(builtins);
    let mut advisories = Vec::new();
    for file in files.iter().filter(|file| file.is_file()) {
        let Some(root) = ProjectCache::find_file_root(file) else { continue };
        let advisory = match projects.open(&root) {
            Ok(project) => evaluate_file(&project, file, observer),
            Err(error) => create_config_advisory(builtins, file, &root.directory, error),
        };
        let Some(advisory) = advisory else { continue };
        let cache = session_id.and_then(|id| SessionCache::open(&root.directory, id));
        let is_new_content = cache.is_none_or(|cache| cache.record_content(file));
        if is_new_content || matches!(edit, AgentEdit::Files(_)) {
            advisories.push(advisory);
        }
    }
    advisories
}

/// Reports `error`, which prevented the project from opening, if `file` is the config or is in a
/// built-in language. The scopes are unknown, so any such source may be scored.
fn create_config_advisory(
    builtins: Builtins,
    file: &Path,
    root: &Path,
    error: Error,
) -> Option<Advisory> {
    let plugins = PluginRegistry::with_builtins(builtins, Limits::default(), 1).ok()?;
    let path = to_normalized_path(file.trim_prefix(root));
    if plugins.detect_language(file).is_none() && !CONFIG_FILE_NAMES.contains(&path.as_str()) {
        return None;
    }
    Some(Advisory { path, preview: Err(error) })
}

/// Returns `None` if `file` has no finding or is not scored, and during a git operation such as a merge.
fn evaluate_file(project: &LocalProject, file: &Path, observer: &dyn Observer) -> Option<Advisory> {
    let path = project.resolve_path_argument(file).ok()?;
    let preview = match buffer::is_scored(project, &path) {
        Ok(false) => return None,
        Ok(true) if project.repository.is_operation_in_progress() => return None,
        Ok(true) => preview_file(project, file, &path, observer),
        Err(error) => Err(error),
    };
    if let Ok(preview) = &preview
        && preview.is_passing()
        && preview.coverage_requirements.is_empty()
    {
        return None;
    }
    Some(Advisory { path, preview })
}

/// `path` is `file` relative to the root. The errors omit it, since the advisory includes it.
fn preview_file(
    project: &LocalProject,
    file: &Path,
    path: &str,
    observer: &dyn Observer,
) -> Result<GatePreview> {
    if file.to_str().is_none() {
        return Err(Error::config("its name is not UTF-8; rename it"));
    }
    let bytes =
        std::fs::read(file).map_err(|error| Error::config(format!("cannot read it: {error}")))?;
    let mut preview =
        buffer::check_buffer(project, path, &bytes, BufferCoverage::None, observer)?.preview;
    preview.coverage_requirements.retain(|requirement| {
        requirement.finding.mark.is_some() && requirement.finding.trend == FindingTrend::Worsened
    });
    Ok(preview)
}

/// The uncommitted files of the repository around `directory` that were modified within
/// [`MAX_FILE_AGE`]. Returns `None` if there is no repository or no config, or if git fails.
fn list_recently_written_files(directory: &Path) -> Option<BTreeSet<PathBuf>> {
    let directory = canonicalize(directory).ok()?;
    let repository_root = directory.ancestors().find(|ancestor| ancestor.join(".git").exists())?;
    let repository = Repository::open(repository_root).ok()?;
    // Comparing the work tree is the slow part, and most repositories have no config.
    if ProjectCache::find_file_root(&directory.join("file")).is_none()
        && list_tracked_configs(&repository).ok()?.is_empty()
    {
        return None;
    }
    let uncommitted = repository.list_uncommitted_paths().ok()?;
    let paths = uncommitted.changed.iter().chain(&uncommitted.untracked);
    let files = paths.map(|path| repository_root.join(path));
    Some(files.filter(|file| is_recently_modified(file)).collect())
}

fn is_recently_modified(file: &Path) -> bool {
    let modified_at = file.metadata().and_then(|metadata| metadata.modified());
    modified_at.is_ok_and(|time| time.elapsed().unwrap_or_default() <= MAX_FILE_AGE)
}
