//! Reads the portable baseline that `verify --emit-baseline` wrote.

use std::collections::BTreeMap;
use std::path::Path;

use crapgate_core::baseline::PortableBaseline;
use crapgate_core::test_results::TestSummary;
use crapgate_git::{Repository, is_tracked};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::fs::canonicalize;
use crapgate_project::util::text::{DecodedSource, to_normalized_path};

/// Reads the file at `path` on disk.
pub(super) fn read_baseline_file(project: &Project, path: &Path) -> Result<PortableBaseline> {
    let name = path.display();
    let bytes = std::fs::read(project.root.join(path)).map_err(|error| {
        Error::state(format!(
            "cannot read the baseline {name}: {error}; write one with `crapgate verify --emit-baseline`"
        ))
    })?;
    parse_baseline(&name.to_string(), &bytes)
}

/// Returns the test results, by lane name, that the file at `path` gives for `base_commit`.
///
/// The change must not supply its own known failures. A tracked file is therefore read from
/// `base_commit`, and an untracked one counts only if it records `base_commit` or an ancestor of it.
pub(super) fn read_base_results(
    project: &Project,
    path: &Path,
    base_commit: &str,
    observer: &dyn Observer,
) -> Result<BTreeMap<String, TestSummary>> {
    let name = path.display();
    // `path` may be outside the project root, and still be tracked.
    let repository = Repository::open(project.repository_root())?;
    let absolute_path = project.root.join(path);
    let link_target = std::fs::read_link(&absolute_path).ok();
    let repository_paths = list_repository_paths(project, &absolute_path);
    for repository_path in &repository_paths {
        // The blob of a symbolic link is its target. If that is unchanged, the link is followed.
        if let Some(bytes) = repository.read_committed_file(base_commit, repository_path)?
            && link_target.as_ref().is_none_or(|link| link.as_os_str().as_encoded_bytes() != bytes)
        {
            return Ok(parse_baseline(&format!("{name} in {base_commit:.11}"), &bytes)?.results);
        }
    }
    let tracked_paths = repository.list_tracked_paths()?;
    if repository_paths.iter().any(|path| is_tracked(&tracked_paths, path)) {
        observer.warn(&format!(
            "the baseline {name} is tracked and the base lacks it, so it forgives no failure until it is merged"
        ));
        return Ok(BTreeMap::new());
    }
    let PortableBaseline { commit, results } = read_baseline_file(project, path)?;
    if !repository.is_ancestor(&commit, base_commit)? {
        observer.warn(&format!(
            "the baseline {name} records {commit:.11}, which is not the base {base_commit:.11} or an ancestor of it, so it forgives no failure"
        ));
        return Ok(BTreeMap::new());
    }
    Ok(results)
}

/// Returns `absolute_path` relative to the repository root: as written, and then with symbolic links
/// resolved. A path outside the repository is omitted.
fn list_repository_paths(project: &Project, absolute_path: &Path) -> Vec<String> {
    let root = to_normalized_path(project.repository_root());
    let mut paths = vec![to_normalized_path(absolute_path)];
    paths.extend(canonicalize(absolute_path).ok().map(|path| to_normalized_path(&path)));
    paths.dedup();
    let relative_paths = paths.iter().filter_map(|path| Path::new(path).strip_prefix(&root).ok());
    relative_paths.map(to_normalized_path).collect()
}

/// `name` identifies the file in an error.
fn parse_baseline(name: &str, bytes: &[u8]) -> Result<PortableBaseline> {
    let create_parse_error = |reason| {
        Error::config(format!(
            "{name}, {reason}; restore the file, or write it again with --emit-baseline"
        ))
    };
    let source = DecodedSource::new(bytes);
    source.require_valid_lines().map_err(create_parse_error)?;
    PortableBaseline::parse(&source.text).map_err(create_parse_error)
}
