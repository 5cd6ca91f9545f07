//! Discovers the repository as git does, and rejects one that is untrusted or unsupported.

use std::path::Path;

use gix::ThreadSafeRepository;
use gix::bstr::BString;
use gix::config::tree::{Core, Key};
use gix::error::Class;
use gix::open::Options;

use crate::error::{Error, Result, format_error_chain, is_raised_by_gix};
use crate::repository::Repository;

impl Repository {
    /// Opens the repository that contains `project_root`, which must be a canonical path.
    pub fn open(project_root: &Path) -> Result<Self> {
        let discovered = discover_repository(project_root)?;
        let repo = reopen_with_work_tree(&discovered, project_root).unwrap_or(discovered);
        let repository = Self { prefix: compute_prefix(&repo, project_root)?, repo };
        match repository.get_config_value("extensions.refStorage") {
            Some(format) if format != "files" => Err(Error::RefFormat(format)),
            _ => Ok(repository),
        }
    }
}

/// Like git, these options reject a repository that another user owns.
fn build_open_options(defaults: Options) -> Options {
    // Some builds of git compare modification times in nanoseconds. In their index, the nanoseconds
    // are the only evidence of an edit that kept a file's size and happened in the same second.
    let use_nanoseconds = format!("{}=true", Core::USE_NANOSEC.logical_name());
    defaults.bail_if_untrusted(true).config_overrides([use_nanoseconds])
}

fn discover_repository(project_root: &Path) -> Result<ThreadSafeRepository> {
    // A commit can contain a directory that looks like a bare repository, but not one named `.git`.
    let search = gix::discover::upwards::Options { dot_git_only: true, ..Default::default() };
    ThreadSafeRepository::discover_with_environment_overrides_opts(
        project_root,
        search,
        |defaults, _trust| build_open_options(defaults),
    )
    .map_err(|error| convert_open_error(project_root, &error))
}

fn convert_open_error(project_root: &Path, error: &gix::Error) -> Error {
    let Some(repository_root) = find_repository_root(project_root) else {
        return Error::NoRepository(project_root.into());
    };
    if is_raised_by_gix(error, Class::PermissionDenied) {
        Error::UntrustedOwner(repository_root.into())
    } else {
        Error::Other(format_error_chain(error))
    }
}

/// git sets `GIT_DIR` for a hook, and a git directory made with `--separate-git-dir` does not record
/// its work tree, so `discovered` may have none. This opens the same git directory through the work
/// tree's `.git` file. Returns `None` if `discovered` has a work tree, or if that file points elsewhere.
fn reopen_with_work_tree(
    discovered: &ThreadSafeRepository,
    project_root: &Path,
) -> Option<ThreadSafeRepository> {
    if discovered.work_dir().is_some() {
        return None;
    }
    let repository_root = find_repository_root(project_root)?;
    let options = build_open_options(Options::default());
    let reopened = ThreadSafeRepository::open_opts(repository_root, options).ok()?;
    let discovered_directory = gix::path::realpath(discovered.git_dir()).ok()?;
    let reopened_directory = gix::path::realpath(reopened.git_dir()).ok()?;
    (reopened_directory == discovered_directory).then_some(reopened)
}

fn find_repository_root(project_root: &Path) -> Option<&Path> {
    project_root.ancestors().find(|directory| directory.join(".git").exists())
}

/// Computes the value of [`Repository::prefix`].
fn compute_prefix(repo: &ThreadSafeRepository, project_root: &Path) -> Result<BString> {
    let outside_error =
        || Error::Other(format!("{} is not in the repository's work tree", project_root.display()));
    let work_tree = repo.work_dir().ok_or_else(outside_error)?;
    let repository_root = gix::path::realpath(work_tree).map_err(Error::from_gix)?;
    let mut prefix = BString::default();
    for component in project_root.strip_prefix(repository_root).map_err(|_| outside_error())? {
        prefix.extend(component.as_encoded_bytes());
        prefix.push(b'/');
    }
    Ok(prefix)
}
