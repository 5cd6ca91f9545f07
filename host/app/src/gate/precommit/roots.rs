//! Finds the projects that a commit changes.

use std::collections::BTreeSet;
use std::path::Path;

use crapgate_core::paths::{file_name, relative_to};
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::root::{ConfigRoot, MAX_SEARCH_DEPTH, list_tracked_configs};
use crapgate_project::util::fs::canonicalize;

use super::request::{PrecommitRequest, StagedChange};

/// Returns `explicit_root`, or else the nearest root at or above the current directory, or else each
/// root below the current directory that has a staged file.
pub fn find_roots(
    explicit_root: Option<&Path>,
    request: &PrecommitRequest,
    observer: &dyn Observer,
) -> Result<Vec<ConfigRoot>> {
    let current_directory = canonicalize(Path::new("."))?;
    if explicit_root.is_some()
        || ConfigRoot::find_at_or_above(&current_directory, MAX_SEARCH_DEPTH).is_some()
    {
        return Ok(vec![ConfigRoot::find(explicit_root, observer)?]);
    }
    let roots = find_changed_roots(&current_directory, request)?;
    if roots.is_empty() {
        observer.note("no config covers what is staged, so nothing is evaluated");
    }
    Ok(roots)
}

fn find_changed_roots(directory: &Path, request: &PrecommitRequest) -> Result<Vec<ConfigRoot>> {
    let repository = Repository::open(directory)?;
    let staged = StagedChange::read(&repository, request)?;
    let config_paths = list_tracked_configs(&repository)?;
    // Each is empty or ends with `/`.
    let prefixes: BTreeSet<&str> =
        config_paths.iter().map(|path| &path[..path.len() - file_name(path).len()]).collect();
    let mut roots = Vec::new();
    for prefix in prefixes {
        let is_changed = staged.covers_all_files
            || staged.entries.iter().any(|entry| relative_to(&entry.path, prefix).is_some());
        if is_changed {
            let root_directory = directory.join(prefix.trim_end_matches('/'));
            roots.extend(ConfigRoot::find_at_or_above(&root_directory, 1));
        }
    }
    Ok(roots)
}
