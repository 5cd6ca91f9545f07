//! Builds a short list of exclude globs that matches everything except production code.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::paths::file_name;
use crapgate_project::error::Result;
use crapgate_project::sources::select::{ExcludeGlobs, TestFileMatcher, is_in_skipped_directory};
use crapgate_test_runners::conventions::GENERATED_AND_CONFIG_FILES;
use glob::Pattern;

use super::path_classifier::{CodeFile, Exclusion, PathClassifier};

/// Above this many files, a glob that can match too much later is preferred to a list of paths.
const MAX_LISTED_PATHS: usize = 10;

pub fn build_exclude_globs(
    files: &[CodeFile],
    classifier: &PathClassifier,
    test_names: &TestFileMatcher,
) -> Result<Vec<String>> {
    let generated_patterns: Vec<Pattern> = GENERATED_AND_CONFIG_FILES
        .iter()
        .filter_map(|pattern| Pattern::new(pattern).ok())
        .collect();
    let mut location_exclusions = Vec::new();
    let mut excluded_by_name = Vec::new();
    let mut sources = Vec::new();
    for file in files.iter().filter(|file| !is_in_skipped_directory(file.path)) {
        if let Some(exclusion) = classifier.find_exclusion(file) {
            location_exclusions.push(exclusion);
        } else if test_names.matches(file.language, file.path)
            || generated_patterns.iter().any(|pattern| pattern.matches(file_name(file.path)))
        {
            excluded_by_name.push(file);
        } else {
            sources.push(file);
        }
    }
    let mut globs = build_location_globs(&location_exclusions, &sources)?;
    globs.extend(build_name_globs(&excluded_by_name, &sources)?);
    Ok(globs)
}

/// Uses each exclusion's glob, unless it matches one of `sources`, as `**/vendor/**` matches
/// `Controllers/Vendor`. Then it lists the exact directories instead.
fn build_location_globs(exclusions: &[Exclusion], sources: &[&CodeFile]) -> Result<Vec<String>> {
    let mut exact_globs_by_glob: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
    for exclusion in exclusions {
        exact_globs_by_glob.entry(&exclusion.glob).or_default().insert(exclusion.to_exact_glob());
    }
    let mut globs = BTreeSet::new();
    for (glob, exact_globs) in exact_globs_by_glob {
        if !exact_globs.contains(glob) && matches_any_file(glob, sources)? {
            globs.extend(exact_globs);
        } else {
            globs.insert(glob.clone());
        }
    }
    Ok(Vec::from_iter(globs))
}

/// Uses one glob for each file name pattern. It lists the paths instead if the glob matches one of
/// `sources`, which it can because exclude globs ignore case and their `*` matches `/`.
fn build_name_globs(excluded_files: &[&CodeFile], sources: &[&CodeFile]) -> Result<Vec<String>> {
    let future_test_patterns = list_future_test_patterns(sources);
    let mut name_patterns = future_test_patterns.clone();
    name_patterns.extend(GENERATED_AND_CONFIG_FILES);
    name_patterns.extend(
        excluded_files.iter().flat_map(|file| &file.language.test_files).map(String::as_str),
    );
    let mut globs = Vec::new();
    for name_pattern in name_patterns {
        let pattern = Pattern::new(name_pattern).unwrap_or_default();
        let paths: Vec<String> = excluded_files
            .iter()
            .filter(|file| pattern.matches(file_name(file.path)))
            .map(|file| Pattern::escape(file.path))
            .collect();
        let max_listed_paths = if relies_on_case(name_pattern) { MAX_LISTED_PATHS } else { 0 };
        let prefers_glob =
            future_test_patterns.contains(name_pattern) || paths.len() > max_listed_paths;
        let glob = format!("**/{name_pattern}");
        if prefers_glob && !matches_any_file(&glob, sources)? {
            globs.push(glob);
        } else {
            globs.extend(paths);
        }
    }
    Ok(globs)
}

/// Lists the test name patterns for the extensions of `sources`, so that a test that is added beside
/// them later is not scored.
fn list_future_test_patterns<'a>(sources: &[&CodeFile<'a>]) -> BTreeSet<&'a str> {
    let mut patterns = BTreeSet::new();
    for file in sources {
        let extension = file.path.rsplit('.').next();
        for pattern in &file.language.test_files {
            if pattern.contains('*')
                && pattern.rsplit('.').next() == extension
                && !relies_on_case(pattern)
            {
                patterns.insert(pattern.as_str());
            }
        }
    }
    patterns
}

fn matches_any_file(glob: &str, files: &[&CodeFile]) -> Result<bool> {
    let excludes = ExcludeGlobs::new(&[glob.into()])?;
    Ok(files.iter().any(|file| excludes.matches(file.path)))
}

/// Exclude globs ignore case, so `*Test.java` would also match a `Latest.java` that is added later.
fn relies_on_case(name_pattern: &str) -> bool {
    name_pattern.contains(char::is_uppercase)
}
