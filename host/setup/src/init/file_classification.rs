//! Sorts the tracked files into sources, tests and excluded files.

use std::collections::BTreeSet;
use std::path::Path;

use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::plugins::PluginRegistry;
use crapgate_project::sources::select::{ExcludeGlobs, TestFileMatcher, is_in_skipped_directory};
use crapgate_test_runners::package_directory::{PackageDirectory, list_parent_directories};

use super::excludes::build_exclude_globs;
use super::path_classifier::{CodeFile, PathClassifier};

#[derive(Default)]
pub struct FileClassification<'a> {
    /// The files that will be scored.
    pub sources: Vec<CodeFile<'a>>,
    pub tests: Vec<CodeFile<'a>>,
    /// The tests of examples, vendored code and nested projects, each with that excluded directory.
    pub excluded_tests: Vec<(CodeFile<'a>, String)>,
    /// The directories that contain a source at any depth.
    pub source_directories: BTreeSet<&'a str>,
    pub exclude_globs: Vec<String>,
}

impl<'a> FileClassification<'a> {
    pub fn new(root: PackageDirectory<'a>, plugins: &'a PluginRegistry) -> Result<Self> {
        let classifier = PathClassifier::new(root, plugins);
        let test_names = TestFileMatcher::new(plugins);
        let files = list_code_files(root, plugins);
        let exclude_globs = build_exclude_globs(&files, &classifier, &test_names)?;
        let excludes = ExcludeGlobs::new(&exclude_globs)?;
        let mut classification = Self { exclude_globs, ..Self::default() };
        for file in files {
            if !is_in_skipped_directory(file.path) && !excludes.matches(file.path) {
                classification.source_directories.extend(list_parent_directories(file.path));
                classification.sources.push(file);
            } else if classifier.is_test(&file, &test_names) {
                match classifier.find_exclusion(&file).and_then(|exclusion| exclusion.directory) {
                    Some(directory) => classification.excluded_tests.push((file, directory)),
                    None => classification.tests.push(file),
                }
            }
        }
        Ok(classification)
    }
}

/// Lists the untracked files that would be scored if git tracked them.
pub fn list_untracked_sources(
    root: &Path,
    repository: &Repository,
    plugins: &PluginRegistry,
) -> Result<Vec<String>> {
    let untracked = repository.list_untracked_files()?;
    let files = FileClassification::new(PackageDirectory::from_root(root, &untracked), plugins)?;
    Ok(files.sources.iter().map(|file| file.path.into()).collect())
}

/// Lists the tracked files that exist on disk and are in a known language.
fn list_code_files<'a>(
    root: PackageDirectory<'a>,
    plugins: &'a PluginRegistry,
) -> Vec<CodeFile<'a>> {
    let mut files = Vec::new();
    for path in root.list_files() {
        if let Some(plugin) = plugins.detect_language(&root.to_absolute_path(path))
            && root.has_file(path)
        {
            files.push(CodeFile { path, language: plugin.language });
        }
    }
    files
}
