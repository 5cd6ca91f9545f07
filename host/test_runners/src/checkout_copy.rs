//! What a copy of the checkout must do so that every runner tests the copy's own sources.

use std::path::{Path, PathBuf};

use crate::copy_environment::CopyEnvironment;
use crate::runners::RUNNERS;

/// Whether a directory called `name` caches compiled sources, and so must not be copied.
pub fn is_cache_directory(name: &Path) -> bool {
    RUNNERS
        .iter()
        .flat_map(|runner| runner.cache_directories())
        .any(|cache| name == Path::new(cache))
}

/// Lists the files that cache the compiled form of `source`. `None` if no runner knows them.
pub fn list_cache_files(source: &Path) -> Option<Vec<PathBuf>> {
    RUNNERS.iter().find_map(|runner| runner.list_cache_files(source))
}

/// Adds the variables that isolate each runner in the copy.
pub fn configure_environment(environment: &mut CopyEnvironment) {
    for runner in RUNNERS {
        runner.configure_copy_environment(environment);
    }
}

/// Adds the variables that stop each runner at the first failed test.
pub fn enable_fail_fast(environment: &mut CopyEnvironment) {
    for runner in RUNNERS {
        runner.enable_fail_fast(environment);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::test_package::TestPackage;

    /// Returns the overrides for a copy of `package` in `/copy`.
    fn configure_copy(
        package: &TestPackage,
        inherited: &[(&str, &str)],
        relocated: &[(&str, &str)],
        configure: fn(&mut CopyEnvironment),
    ) -> BTreeMap<String, String> {
        let root = package.as_directory();
        let sources: Vec<&Path> = root.list_files().map(Path::new).collect();
        let inherited = BTreeMap::from_iter(inherited.iter().copied());
        let mut environment = CopyEnvironment {
            repository_root: root.root,
            copy_root: Path::new("/copy"),
            sources: &sources,
            get_inherited: &|name| inherited.get(name).map(|&value| value.into()),
            overrides: relocated.iter().map(|&(name, value)| (name.into(), value.into())).collect(),
        };
        configure(&mut environment);
        environment.overrides
    }

    #[test]
    fn python_imports_from_the_copy_after_the_inherited_path() {
        let package = TestPackage::new(&[
            ("a/pyproject.toml", ""),
            ("a/src/shop/cart.py", ""),
            ("a/src/shop/tax.py", ""),
            ("b/setup.py", ""),
            ("b/till/__init__.py", ""),
            ("scripts/run.py", ""),
        ]);
        let variables =
            configure_copy(&package, &[("PYTHONPATH", "/lib")], &[], configure_environment);
        assert_eq!(variables["PYTHONPATH"], "/lib:/copy/a/src:/copy/b");
        assert_eq!(variables["PYTHONPYCACHEPREFIX"], "");
    }

    #[test]
    fn cargo_builds_inside_the_copy() {
        let package = TestPackage::new(&[]);
        let shared = [("CARGO_TARGET_DIR", "/shared")];
        let variables = configure_copy(&package, &shared, &[], configure_environment);
        assert_eq!(variables["CARGO_TARGET_DIR"], "target");
        let relocated = [("CARGO_TARGET_DIR", "/copy/out")];
        let variables = configure_copy(&package, &[], &relocated, configure_environment);
        assert_eq!(variables["CARGO_TARGET_DIR"], "/copy/out");
        assert_eq!(variables["CARGO_BUILD_BUILD_DIR"], "/copy/out");
    }

    #[test]
    fn go_keeps_its_saved_flags_and_bypasses_its_test_cache() {
        let package = TestPackage::new(&[("go/env", "GOPROXY=off\nGOFLAGS=-mod=vendor\n")]);
        let config_home = package.as_directory().root.to_str().unwrap();
        let inherited = [("XDG_CONFIG_HOME", config_home), ("GOFLAGS", "-race")];
        let variables = configure_copy(&package, &inherited, &[], configure_environment);
        assert_eq!(variables["GOFLAGS"], "-race -count=1");
        let variables = configure_copy(&package, &inherited[..1], &[], configure_environment);
        assert_eq!(variables["GOFLAGS"], "-mod=vendor -count=1");
    }

    #[test]
    fn the_suite_stops_at_the_first_failure_only_on_request() {
        let package = TestPackage::new(&[]);
        let inherited = [("PYTEST_ADDOPTS", "-q")];
        let variables = configure_copy(&package, &inherited, &[], configure_environment);
        assert!(!variables.contains_key("PYTEST_ADDOPTS"));
        let variables = configure_copy(&package, &inherited, &[], enable_fail_fast);
        assert_eq!(variables["PYTEST_ADDOPTS"], "-q -x");
    }

    #[test]
    fn cache_files_are_known_only_for_python_sources() {
        let cache_file = "__pycache__/cart.cpython-314.pyc";
        let package = TestPackage::new(&[(cache_file, ""), ("__pycache__/carts.pyc", "")]);
        let root = package.as_directory().root;
        assert_eq!(list_cache_files(&root.join("cart.py")), Some(vec![root.join(cache_file)]));
        assert_eq!(list_cache_files(&root.join("cart.go")), None);
        assert!(is_cache_directory(Path::new("__pycache__")));
        assert!(!is_cache_directory(Path::new("src")));
    }
}
