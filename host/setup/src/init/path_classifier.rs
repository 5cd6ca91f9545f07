//! Classifies a file as a test, vendored code, tooling or production code, from its path.

use std::collections::BTreeSet;

use crapgate_core::identity::Language;
use crapgate_core::paths::{file_name, join, relative_to};
use crapgate_project::config::CONFIG_FILE_NAMES;
use crapgate_project::plugins::PluginRegistry;
use crapgate_project::sources::select::{TestFileMatcher, is_in_skipped_directory};
use crapgate_test_runners::conventions;
use crapgate_test_runners::package_directory::{
    PackageDirectory, get_parent_directory, list_parent_directories,
};
use glob::Pattern;

/// A tracked file in a language that a plugin analyzes.
pub struct CodeFile<'a> {
    /// Relative to the root.
    pub path: &'a str,
    pub language: &'a Language,
}

/// The glob that excludes a file because of its location.
pub struct Exclusion {
    pub glob: String,
    /// Set if the reason is a directory of vendored code, of examples or of a nested project.
    pub directory: Option<String>,
}

pub struct PathClassifier<'a> {
    root: PackageDirectory<'a>,
    /// The root, and each directory that has a manifest.
    package_directories: BTreeSet<&'a str>,
    /// The directories below the root that have their own config.
    nested_roots: BTreeSet<&'a str>,
    test_project_directories: BTreeSet<&'a str>,
}

impl Exclusion {
    /// Returns a glob for only this directory, where `glob` can match its name at any depth.
    pub fn to_exact_glob(&self) -> String {
        self.directory.as_deref().map_or_else(|| self.glob.clone(), build_directory_glob)
    }
}

fn build_directory_glob(directory: &str) -> String {
    format!("{}/**", Pattern::escape(directory))
}

impl<'a> PathClassifier<'a> {
    pub fn new(root: PackageDirectory<'a>, plugins: &PluginRegistry) -> Self {
        let manifest_globs: BTreeSet<_> =
            plugins.list_languages().flat_map(|plugin| &plugin.language.manifests).collect();
        let manifest_patterns: Vec<_> =
            manifest_globs.into_iter().filter_map(|glob| Pattern::new(glob).ok()).collect();
        let mut package_directories = BTreeSet::from([""]);
        let mut nested_roots = BTreeSet::new();
        for path in root.list_files() {
            let name = file_name(path);
            let directory = get_parent_directory(path);
            if manifest_patterns.iter().any(|pattern| pattern.matches(name)) {
                package_directories.insert(directory);
            }
            if CONFIG_FILE_NAMES.contains(&name) && !directory.is_empty() {
                nested_roots.insert(directory);
            }
        }
        let test_project_directories =
            BTreeSet::from_iter(conventions::list_test_project_directories(root));
        Self { root, package_directories, nested_roots, test_project_directories }
    }

    pub fn is_test(&self, file: &CodeFile, test_names: &TestFileMatcher) -> bool {
        let is_hidden = file.path.split('/').any(|segment| segment.starts_with('.'));
        !is_hidden
            && (is_in_skipped_directory(file.path)
                || test_names.matches(file.language, file.path)
                || self.find_test_directory(file.path).is_some())
    }

    /// Returns `None` if nothing about the location of `file` excludes it.
    pub fn find_exclusion(&self, file: &CodeFile) -> Option<Exclusion> {
        if let Some(exclusion) = self.find_excluded_directory(file) {
            return Some(exclusion);
        }
        if let Some(directory) = self.find_test_directory(file.path) {
            return Some(Exclusion { glob: build_directory_glob(&directory), directory: None });
        }
        let directory = get_parent_directory(file.path);
        let is_tooling = self.package_directories.contains(directory)
            && conventions::is_tooling_file(
                self.root.with_directory(directory),
                file_name(file.path),
            );
        is_tooling.then(|| Exclusion { glob: Pattern::escape(file.path), directory: None })
    }

    /// Returns the innermost test project, or conventional test directory of a package, that contains
    /// `path`.
    fn find_test_directory(&self, path: &str) -> Option<String> {
        for package in list_parent_directories(path) {
            if !self.package_directories.contains(package) {
                continue;
            }
            if self.test_project_directories.contains(package) {
                return Some(package.into());
            }
            if let Some(directory) =
                relative_to(path, package).and_then(conventions::find_test_directory)
            {
                return Some(join(package, directory));
            }
        }
        None
    }

    /// Finds the outermost directory above `file` that is vendored, generated, auxiliary, or a nested
    /// project.
    fn find_excluded_directory(&self, file: &CodeFile) -> Option<Exclusion> {
        let mut outermost = None;
        for directory in list_parent_directories(file.path) {
            let name = file_name(directory);
            let is_vendored = conventions::VENDORED_AND_GENERATED_DIRECTORIES.contains(&name)
                || file.language.dependency_folders.iter().any(|dependency| dependency == name);
            let is_at_package_top =
                self.package_directories.contains(get_parent_directory(directory));
            let glob = if is_vendored {
                format!("**/{name}/**")
            } else if conventions::is_auxiliary_directory(name, is_at_package_top)
                || self.nested_roots.contains(directory)
            {
                build_directory_glob(directory)
            } else {
                continue;
            };
            outermost = Some(Exclusion { glob, directory: Some(directory.into()) });
        }
        outermost
    }
}
