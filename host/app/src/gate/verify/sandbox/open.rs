//! Opens a project under its base's config and plugins.

use std::path::Path;

use crapgate_engine::change::base::find_committed_merge_base;
use crapgate_git::Repository;
use crapgate_project::config::CONFIG_FILE_NAMES;
use crapgate_project::error::{Error, Result};
use crapgate_project::plugins::Builtins;
use crapgate_project::project::{Project, load_config, read_committed_config};
use crapgate_project::source_tree::SourceTree;
use crapgate_project::util::fs::{canonicalize, expand_home, find_symlink_below};

use crate::gate::verify::verification::format_sha256;

/// A project whose config and plugins are those of `base_commit`, and whose sources are those of
/// `head_commit`.
pub struct Sandbox {
    pub project: Project,
    pub(super) base_commit: String,
    pub(super) head_commit: String,
    /// The digest of the config in `base_commit`.
    pub(super) config_sha256: String,
}

/// The root is `explicit_root`, or else the nearest directory that has a config in the merge base
/// with `base_revision`. The work tree is not searched, since the change may add or remove a config.
pub fn open_sandbox(
    builtins: Builtins,
    explicit_root: Option<&Path>,
    base_revision: &str,
) -> Result<Sandbox> {
    let directory = explicit_root.map_or_else(|| ".".into(), expand_home);
    let search_ancestors = explicit_root.is_none();
    let sandbox =
        open_nearest_root(builtins, &canonicalize(&directory)?, search_ancestors, base_revision)?;
    // The change could point a link at a project whose config is less strict.
    let directory = std::path::absolute(&directory).unwrap_or(directory);
    if let Some(link) = find_symlink_below(sandbox.project.repository_root(), &directory) {
        return Err(Error::config(format!(
            "{} is a symbolic link, which a sandboxed run does not follow; name the directory itself",
            link.display()
        )));
    }
    Ok(sandbox)
}

/// Tries `directory` and, with `search_ancestors`, each ancestor up to the repository's root.
fn open_nearest_root(
    builtins: Builtins,
    directory: &Path,
    search_ancestors: bool,
    base_revision: &str,
) -> Result<Sandbox> {
    for root in directory.ancestors() {
        let repository = Repository::open(root)?;
        let is_repository_root = repository.prefix().is_empty();
        if let Some(sandbox) = open_root(builtins, root, repository, base_revision)? {
            return Ok(sandbox);
        }
        if is_repository_root || !search_ancestors {
            break;
        }
    }
    Err(Error::config(format!(
        "the merge base with {base_revision} has no {}, and a sandboxed run takes it from there; merge the config first",
        CONFIG_FILE_NAMES[0]
    )))
}

/// Returns `None` if the merge base has no config in `root`.
fn open_root(
    builtins: Builtins,
    root: &Path,
    repository: Repository,
    base_revision: &str,
) -> Result<Option<Sandbox>> {
    let base_commit = find_committed_merge_base(&repository, base_revision)?;
    let head_commit = repository.get_head_commit()?;
    let Some((name, bytes)) = read_committed_config(&repository, &base_commit)? else {
        return Ok(None);
    };
    let read_plugin = |path: &str| {
        let component = repository
            .read_committed_file(&base_commit, path)
            .map_err(|error| error.to_string())?;
        component.ok_or("the base commit lacks it".into())
    };
    let (config, plugins) = load_config(builtins, root, name, &bytes, None, read_plugin)?;
    let tree = SourceTree::Commit { head: head_commit.clone(), base: base_commit.clone() };
    let project = Project { root: root.into(), config, repository, plugins, tree };
    Ok(Some(Sandbox { project, base_commit, head_commit, config_sha256: format_sha256(&bytes) }))
}
