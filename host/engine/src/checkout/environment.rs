//! The environment variables that keep a test command inside a copy of the checkout.

use std::collections::BTreeMap;
use std::env::{join_paths, split_paths};
use std::path::{Path, PathBuf};

use crapgate_project::util::env::get_variable;
use crapgate_test_runners::{CopyEnvironment, checkout_copy};

/// The variables that git sets for a hook, each with its path in a copy.
const GIT_VARIABLES: [(&str, &str); 3] =
    [("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index"), ("GIT_WORK_TREE", "")];

/// What a test runner should do after a test fails.
#[derive(Clone, Copy, PartialEq)]
pub enum OnTestFailure {
    Continue,
    /// Applies only to runners that can be told so through the environment.
    Stop,
}

/// Returns the variables to set for a command in `copy_root`, a copy of the checkout at
/// `repository_root`. `sources` are the repository paths of the scored files.
pub fn build_environment(
    repository_root: &Path,
    copy_root: &Path,
    sources: &[&Path],
    on_test_failure: OnTestFailure,
) -> BTreeMap<String, String> {
    let mut environment = CopyEnvironment {
        repository_root,
        copy_root,
        sources,
        get_inherited: &get_variable,
        overrides: BTreeMap::new(),
    };
    for (name, value) in std::env::vars_os() {
        if let (Some(name), Some(value)) = (name.to_str(), value.to_str())
            && let Some(relocated) = relocate_paths(value, repository_root, copy_root)
        {
            environment.set_variable(name, relocated);
        }
    }
    checkout_copy::configure_environment(&mut environment);
    if on_test_failure == OnTestFailure::Stop {
        checkout_copy::enable_fail_fast(&mut environment);
    }
    for (name, path) in GIT_VARIABLES {
        if get_variable(name).is_some() {
            environment.set_variable(name, copy_root.join(path).to_string_lossy());
        }
    }
    environment.overrides
}

/// Rewrites each path of `path_list` that is in the checkout to the same path in the copy, unless it
/// exists only in the checkout. `None` if no path is in the checkout.
fn relocate_paths(path_list: &str, repository_root: &Path, copy_root: &Path) -> Option<String> {
    if !split_paths(path_list).any(|path| path.starts_with(repository_root)) {
        return None;
    }
    let paths = split_paths(path_list).map(|path| -> PathBuf {
        match path.strip_prefix(repository_root).map(|relative| copy_root.join(relative)) {
            Ok(relocated) if relocated.exists() || !path.exists() => {
                relocated.components().collect()
            }
            _ => path,
        }
    });
    join_paths(paths).ok()?.into_string().ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_relocated_unless_it_exists_only_in_the_checkout() {
        let directory = tempfile::tempdir().unwrap();
        for path in ["checkout/src", "checkout/large", "copy/src"] {
            std::fs::create_dir_all(directory.path().join(path)).unwrap();
        }
        let (checkout, copy) = (directory.path().join("checkout"), directory.path().join("copy"));
        let path_list = format!("/bin:{0}:{0}/src:{0}/large:{0}/absent", checkout.display());
        let expected =
            format!("/bin:{0}:{0}/src:{1}/large:{0}/absent", copy.display(), checkout.display());
        assert_eq!(relocate_paths(&path_list, &checkout, &copy), Some(expected));
        assert_eq!(relocate_paths("/bin:/usr/bin", &checkout, &copy), None);
    }
}
