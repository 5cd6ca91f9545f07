//! Finds, validates and hashes a lane's outputs: its coverage reports and test results.

use std::path::Path;
use std::time::SystemTime;

use crapgate_core::paths::relative_to;
use crapgate_core::test_results::{TestRun, TestSummary};
use crapgate_project::config::{Lane, OUTPUT_GLOB_OPTIONS, is_glob};
use crapgate_project::error::{Error, Result};
use crapgate_project::plugins::PluginRegistry;
use crapgate_project::project::Project;
use crapgate_project::util::fs::find_symlink_below;
use crapgate_project::util::text::to_normalized_path;
use glob::Pattern;

use super::digest::{Digests, combine_digests, hash_file};
use crate::coverage::reports::read_test_results;

/// The files that match a lane's `artifact` and `results_artifact` patterns. Each method searches
/// the file system again.
pub struct LaneOutputs<'a> {
    pub root: &'a Path,
    pub lane: &'a Lane,
    plugins: &'a PluginRegistry,
}

impl<'a> LaneOutputs<'a> {
    pub fn new(project: &'a Project, lane: &'a Lane) -> Self {
        Self { root: &project.root, lane, plugins: &project.plugins }
    }

    /// Returns the paths of the existing coverage reports.
    pub fn list_reports(&self) -> Vec<String> {
        expand_patterns(self.root, &self.lane.artifacts)
    }

    /// Returns the paths of the existing coverage reports and test results.
    pub fn list_existing(&self) -> Vec<String> {
        expand_patterns(self.root, self.lane.list_outputs())
    }

    /// Returns the output patterns that match no file.
    pub fn list_missing(&self) -> Vec<&'a String> {
        self.lane.list_outputs().filter(|pattern| self.is_missing(pattern)).collect()
    }

    fn is_missing(&self, pattern: &str) -> bool {
        expand_pattern(self.root, pattern).is_empty()
    }

    /// Returns `None` if there is no report, or if the modification time of one is unavailable.
    pub fn get_oldest_report_time(&self) -> Option<SystemTime> {
        self.list_reports().iter().map(|path| get_modification_time(&self.root.join(path))).min()?
    }

    /// Fails unless each `artifact` pattern matches a file. It is for commands that do not run lanes.
    pub fn require_reports(&self) -> Result<()> {
        match self.lane.artifacts.iter().find(|pattern| self.is_missing(pattern)) {
            Some(pattern) => Err(Error::tool(format!(
                "there is no {pattern} to reuse; run the lane, or its command, first"
            ))),
            None => Ok(()),
        }
    }

    /// Fails unless each output is below the root, with no symbolic link in its path.
    pub fn require_inside_root(&self) -> Result<()> {
        // All patterns are checked before any is expanded, so that no search starts behind a link.
        for pattern in self.lane.list_outputs() {
            require_inside_root(self.root, pattern)?;
        }
        for pattern in self.lane.list_outputs() {
            for path in expand_pattern(self.root, pattern) {
                require_inside_root(self.root, &path)?;
            }
        }
        Ok(())
    }

    /// Returns the test cases of all results files, or `None` if the lane has no `results_artifact`.
    pub fn read_test_cases(&self) -> Result<Option<TestRun>> {
        let patterns = &self.lane.results_artifacts;
        if patterns.is_empty() {
            return Ok(None);
        }
        if let Some(pattern) = patterns.iter().find(|pattern| self.is_missing(pattern)) {
            return Err(Error::tool(format!(
                "there is no {pattern}, so the tests' results are unknown"
            )));
        }
        let mut cases = Vec::new();
        for path in expand_patterns(self.root, patterns) {
            let run = read_test_results(self.root, path.as_ref(), self.plugins)?;
            if let Some(reason) = run.unfinished {
                return Err(Error::tool(format!(
                    "{path} shows an unfinished test run, whose coverage is partial: {reason}; fix the suite"
                )));
            }
            cases.extend(run.cases);
        }
        Ok(Some(TestRun { cases, unfinished: None }))
    }

    pub fn read_test_summary(&self) -> Result<Option<TestSummary>> {
        Ok(self.read_test_cases()?.map(|run| run.to_summary()))
    }

    /// Returns the SHA-256 of each existing output.
    pub fn hash_outputs(&self) -> Result<Digests> {
        self.hash_files(self.list_existing())
    }

    /// Returns the SHA-256 of each of `paths`, which are resolved against the root.
    pub fn hash_files(&self, paths: Vec<String>) -> Result<Digests> {
        let mut digests = Digests::new();
        for path in paths {
            let digest = hash_file(&self.root.join(&path))
                .map_err(|error| Error::tool(format!("cannot read {path}: {error}")))?;
            digests.insert(path, digest);
        }
        Ok(digests)
    }

    /// Combines the entries of `digests` for the files that match `patterns` into one digest.
    pub fn compute_combined_digest(&self, patterns: &[String], digests: &Digests) -> String {
        let selected_digests: Vec<&str> = expand_patterns(self.root, patterns)
            .iter()
            .filter_map(|path| digests.get(path))
            .map(String::as_str)
            .collect();
        combine_digests(&selected_digests)
    }
}

/// Returns the paths of the existing coverage reports of `lane`.
pub fn list_report_paths(project: &Project, lane: &Lane) -> Vec<String> {
    LaneOutputs::new(project, lane).list_reports()
}

pub fn get_modification_time(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn require_inside_root(root: &Path, path: &str) -> Result<()> {
    let absolute_path = root.join(path);
    if path.starts_with("../")
        || !absolute_path.starts_with(root)
        || find_symlink_below(root, &absolute_path).is_some()
    {
        return Err(Error::tool(format!(
            "{path} is outside the root or behind a symbolic link, so a sandboxed run does not read it; put the report itself there"
        )));
    }
    Ok(())
}

/// Returns the files that match any of `patterns`, sorted and without duplicates.
fn expand_patterns<'a>(root: &Path, patterns: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut paths: Vec<_> =
        patterns.into_iter().flat_map(|pattern| expand_pattern(root, pattern)).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// Returns the sorted paths of the files that match `pattern`, which is a path or a glob. A glob's
/// matches below `root` are relative to it.
fn expand_pattern(root: &Path, pattern: &str) -> Vec<String> {
    if !is_glob(pattern) {
        return if root.join(pattern).is_file() { vec![pattern.to_owned()] } else { Vec::new() };
    }
    let components: Vec<&str> = pattern.split('/').collect();
    let literal_count = components.iter().take_while(|component| !is_glob(component)).count();
    let (literal_components, glob_components) = components.split_at(literal_count);
    let Ok(glob) = Pattern::new(&glob_components.join("/")) else { return Vec::new() };
    let base_directory = root.join(literal_components.join("/"));
    let max_depth = (!glob_components.contains(&"**")).then_some(glob_components.len());

    // The walk follows no symbolic link to a directory below `base_directory`, because a link can
    // have any target, or form a cycle.
    let walk = ignore::WalkBuilder::new(&base_directory)
        .standard_filters(false)
        .max_depth(max_depth)
        .build();
    let normalized_root = to_normalized_path(root);
    let mut paths = Vec::new();
    for entry in walk.flatten() {
        if let Ok(suffix) = entry.path().strip_prefix(&base_directory)
            && glob.matches_with(&to_normalized_path(suffix), OUTPUT_GLOB_OPTIONS)
            && entry.path().is_file()
        {
            let path = to_normalized_path(entry.path());
            paths.push(relative_to(&path, &normalized_root).unwrap_or(&path).to_owned());
        }
    }
    paths.sort();
    paths
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    fn create_root() -> TempDir {
        let root = TempDir::new().unwrap();
        fs::create_dir_all(root.path().join("out/nested")).unwrap();
        for path in ["out/b.info", "out/a.info", "out/a.xml", "out/nested/c.info"] {
            fs::write(root.path().join(path), "").unwrap();
        }
        root
    }

    #[test]
    fn literal_pattern_matches_only_an_existing_file() {
        let root = create_root();
        assert_eq!(expand_pattern(root.path(), "out/a.info"), ["out/a.info"]);
        assert!(expand_pattern(root.path(), "out/missing.info").is_empty());
        assert!(expand_pattern(root.path(), "out/nested").is_empty());
    }

    #[test]
    fn only_double_star_matches_subdirectories() {
        let root = create_root();
        assert_eq!(expand_pattern(root.path(), "out/*.info"), ["out/a.info", "out/b.info"]);
        let expected = ["out/a.info", "out/b.info", "out/nested/c.info"];
        assert_eq!(expand_pattern(root.path(), "out/**/*.info"), expected);
    }

    #[test]
    fn overlapping_patterns_list_each_file_once() {
        let root = create_root();
        let patterns = ["out/*.info".to_owned(), "out/a.*".to_owned()];
        let expected = ["out/a.info", "out/a.xml", "out/b.info"];
        assert_eq!(expand_patterns(root.path(), &patterns), expected);
    }

    #[test]
    fn rejects_path_in_parent_directory() {
        let root = create_root();
        assert!(require_inside_root(root.path(), "out/a.info").is_ok());
        assert!(require_inside_root(&root.path().join("out/nested"), "../a.info").is_err());
    }
}
