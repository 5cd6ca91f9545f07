//! Selects the files of a project to score, and assigns each to a scope.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crapgate_core::identity::Language;
use crapgate_core::paths::{file_name, relative_to};
use crapgate_git::TrackedPath;
use glob::Pattern;

pub use crate::config::ExcludeGlobs;
use crate::config::{Config, Scope};
use crate::error::{Error, Result};
use crate::plugins::PluginRegistry;
use crate::project::Project;
use crate::sources::analyze::SourceFile;
use crate::util::text::{escape_invalid_utf8, format_truncated_list};

pub struct SourceSelection<'a> {
    /// Sorted by path.
    pub files: Vec<(SourceFile<'a>, &'a Scope)>,
    /// File names that are not UTF-8 and that match no scope.
    pub unreadable_names: Vec<String>,
}

pub struct SourceSelector<'a> {
    project: &'a Project,
    pub config: &'a Config,
    exclude_globs: &'a ExcludeGlobs,
}

/// Maps each language name to its plugin's globs for test file names.
pub struct TestFileMatcher<'a>(BTreeMap<&'a str, Vec<Pattern>>);

/// Test directories and hidden directories are never scored, regardless of the config.
pub fn is_skipped_directory(name: &str) -> bool {
    name.starts_with('.') || is_test_directory(name)
}

fn is_test_directory(name: &str) -> bool {
    ["test", "tests", "__tests__"].iter().any(|test_name| name.eq_ignore_ascii_case(test_name))
}

pub fn is_in_skipped_directory(path: &str) -> bool {
    path.split('/').rev().skip(1).any(is_skipped_directory)
}

impl<'a> SourceSelection<'a> {
    pub fn from_tracked_files(project: &'a Project) -> Result<Self> {
        let tracked = project.repository.list_tracked_paths()?;
        SourceSelector::new(project)?.select_sources(&tracked)
    }
}

impl<'a> SourceSelector<'a> {
    pub fn new(project: &'a Project) -> Result<Self> {
        Self::with_config(project, &project.config)
    }

    pub fn with_config(project: &'a Project, config: &'a Config) -> Result<Self> {
        Ok(Self { project, config, exclude_globs: config.exclude.get_compiled_globs()? })
    }

    pub fn select_sources(&self, tracked: &[TrackedPath]) -> Result<SourceSelection<'a>> {
        let mut selection = SourceSelection { files: Vec::new(), unreadable_names: Vec::new() };
        let mut invalid_source_names = Vec::new();
        for name in tracked.iter().filter(|path| path.is_file).map(|path| &path.path) {
            let path = String::from_utf8_lossy(name);
            match (self.find_owner(&path), path.as_bytes() == name) {
                (Some(file), true) => selection.files.push(file),
                (Some(_), false) => invalid_source_names.push(escape_invalid_utf8(name)),
                (None, false) => selection.unreadable_names.push(escape_invalid_utf8(name)),
                (None, true) => {}
            }
        }
        if invalid_source_names.is_empty() {
            return Ok(selection);
        }
        let message = format!(
            "these sources have names that are not UTF-8: {}; rename or exclude them",
            format_truncated_list(&invalid_source_names)
        );
        Err(Error { unread_files: invalid_source_names, ..Error::config(message) })
    }

    /// Returns the source at `path` with its scope: of those that list its language, the one with the
    /// longest path that contains it, and the first on a tie.
    pub fn find_owner(&self, path: &str) -> Option<(SourceFile<'a>, &'a Scope)> {
        let scopes = &self.config.scopes;
        // Language detection may read the file, so the checks on `path` come first.
        if is_in_skipped_directory(path)
            || !scopes.iter().any(|scope| get_match_length(scope, path).is_some())
        {
            return None;
        }
        let language_plugin = self.project.detect_language(path)?;
        let (_, scope) = scopes
            .iter()
            .filter(|scope| scope.languages.contains(&language_plugin.language.name))
            .filter_map(|scope| Some((get_match_length(scope, path)?, scope)))
            .min_by_key(|&(length, _)| Reverse(length))?;
        if self.exclude_globs.matches(path) {
            return None;
        }
        let disk_path = self.project.root.join(path);
        Some((SourceFile { path: path.into(), disk_path, language_plugin }, scope))
    }

    /// Whether `path` is a source that is neither skipped nor excluded, and matches no scope.
    pub fn is_unscoped(&self, path: &str) -> bool {
        !is_in_skipped_directory(path)
            && !self.exclude_globs.matches(path)
            && self.project.detect_language(path).is_some()
            && self.find_owner(path).is_none()
    }
}

impl<'a> TestFileMatcher<'a> {
    pub fn new(plugins: &'a PluginRegistry) -> Self {
        let compile_patterns = |language: &Language| {
            language.test_files.iter().filter_map(|glob| Pattern::new(glob).ok()).collect()
        };
        Self(
            plugins
                .list_languages()
                .map(|entry| (entry.language.name.as_str(), compile_patterns(entry.language)))
                .collect(),
        )
    }

    /// Whether `path` is in a test directory, or matches a test file glob of its language.
    pub fn is_test(&self, project: &Project, path: &str) -> bool {
        path.split('/').rev().skip(1).any(is_test_directory)
            || project.detect_language(path).is_some_and(|entry| self.matches(entry.language, path))
    }

    pub fn matches(&self, language: &Language, path: &str) -> bool {
        self.0[language.name.as_str()].iter().any(|glob| glob.matches(file_name(path)))
    }
}

/// The length of the longest entry of `scope.paths` that contains `path`.
fn get_match_length(scope: &Scope, path: &str) -> Option<usize> {
    scope
        .paths
        .iter()
        .filter(|scope_path| relative_to(path, scope_path).is_some())
        .map(String::len)
        .max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hidden_and_test_directories_are_skipped() {
        for path in ["tests/a.py", "app/Test/a.py", "web/__tests__/a.js", ".venv/lib/a.py"] {
            assert!(is_in_skipped_directory(path), "{path}");
        }
        for path in ["app/test", ".eslintrc.js", "testing/a.py"] {
            assert!(!is_in_skipped_directory(path), "{path}");
        }
    }
}
