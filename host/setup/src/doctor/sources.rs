//! Checks which files the scopes claim, and whether they can be read.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;

use crapgate_core::paths::file_name;
use crapgate_core::score::{CoverageFlag, ScoredFile};
use crapgate_engine::change::source_set::create_empty_scope_error;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::config::{CONFIG_FILE_NAMES, Scope};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::{AnalysisOutcome, Analyzer};
use crapgate_project::sources::select::{
    ExcludeGlobs, SourceSelection, SourceSelector, TestFileMatcher, is_in_skipped_directory,
};
use crapgate_project::util::text::{format_count, format_nonempty_list};
use crapgate_test_runners::conventions;
use crapgate_test_runners::package_directory::{
    PackageDirectory, get_parent_directory, list_parent_directories,
};

use super::findings::Findings;

#[derive(Default)]
pub struct ScopeScan<'a> {
    pub files: Vec<ScoredFile>,
    /// The name and the files of each scope, in the config's order.
    pub scopes: Vec<(String, Vec<String>)>,
    /// The tracked test files.
    pub test_paths: Vec<&'a str>,
}

pub fn check_sources<'a>(
    project: &Project,
    state: Option<&StateDirectory>,
    root: PackageDirectory<'a>,
    findings: &Findings,
) -> Result<ScopeScan<'a>> {
    let selector = SourceSelector::new(project)?;
    let selection = match selector.select_sources(&project.repository.list_tracked_paths()?) {
        Ok(selection) => selection,
        Err(error) => {
            findings.add_failure(error.message);
            return Ok(ScopeScan::default());
        }
    };
    let files = analyze_sources(project, state, selection, findings)?;
    let mut scopes = Vec::new();
    for scope in &project.config.scopes {
        scopes.push((scope.name.clone(), check_scope(scope, &files, findings)));
    }
    check_unclaimed_files(project, &selector, root, findings);
    let untracked = project.repository.list_untracked_files()?;
    if let Some(paths) =
        format_nonempty_list(untracked.iter().filter(|path| selector.find_owner(path).is_some()))
    {
        findings.warn(&format!("untracked, so not scored: {paths}; `git add` or ignore them"));
    }
    check_exclude_globs(project, root, findings)?;
    if let Some(paths) = format_nonempty_list(root.list_files().filter(|path| path.contains('\\')))
    {
        findings.warn(&format!("these names contain a `\\`, which reports and Windows read as a directory separator: {paths}; rename them"));
    }
    Ok(ScopeScan { files, scopes, test_paths: list_test_paths(project, root) })
}

/// Returns the paths of the files that `scope` claims.
fn check_scope(scope: &Scope, files: &[ScoredFile], findings: &Findings) -> Vec<String> {
    let paths: Vec<String> = files
        .iter()
        .filter(|file| file.scope == scope.name)
        .map(|file| file.path.clone())
        .collect();
    if paths.is_empty() {
        findings.add_failure(create_empty_scope_error(scope).message);
    } else {
        findings.add_success(format!(
            "scope `{}`: {}",
            scope.name,
            format_count(paths.len(), "file")
        ));
    }
    paths
}

fn analyze_sources(
    project: &Project,
    state: Option<&StateDirectory>,
    selection: SourceSelection,
    findings: &Findings,
) -> Result<Vec<ScoredFile>> {
    let analyzer = Analyzer {
        plugins: &project.plugins,
        store: state.map(|state| &state.store),
        max_file_bytes: project.config.exclude.max_file_bytes,
        observer: findings,
    };
    let sources: Vec<_> = selection.files.iter().map(|(source, _)| source).collect();
    // If the store is corrupt, analysis is repeated without it. Reading the runs reports the corruption.
    let outcomes = analyzer
        .analyze_sources(&sources)
        .or_else(|_| Analyzer { store: None, ..analyzer }.analyze_sources(&sources))?;
    let utf16_paths =
        sources.iter().filter(|source| is_utf16(&source.disk_path)).map(|source| &source.path);
    if let Some(paths) = format_nonempty_list(utf16_paths) {
        findings.note(&format!("UTF-16, which crapgate reads and git diffs as binary: {paths}"));
    }
    let mut files = Vec::new();
    let mut absent_paths = Vec::new();
    let mut skipped_paths = Vec::new();
    for ((source, scope), outcome) in selection.files.into_iter().zip(outcomes) {
        match outcome {
            AnalysisOutcome::Absent => absent_paths.push(source.path),
            AnalysisOutcome::Skipped => skipped_paths.push(source.path),
            AnalysisOutcome::Analyzed(analyzed) => files
                .push(project.config.create_unmeasured_file(scope, source.path, analyzed.analysis)),
        }
    }
    if let Some(paths) = format_nonempty_list(absent_paths) {
        findings.warn(&format!("tracked, but not on disk, so not scored: {paths}"));
    }
    if let Some(paths) = format_nonempty_list(skipped_paths) {
        findings.note(&format!("larger than max_file_bytes, so not scored: {paths}"));
    }
    Ok(files)
}

fn is_utf16(path: &Path) -> bool {
    let mut byte_order_mark = [0; 2];
    path.is_file()
        && std::fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut byte_order_mark))
            .is_ok()
        && matches!(byte_order_mark, [0xff, 0xfe] | [0xfe, 0xff])
}

fn list_test_paths<'a>(project: &Project, root: PackageDirectory<'a>) -> Vec<&'a str> {
    let test_names = TestFileMatcher::new(&project.plugins);
    root.list_files()
        .filter(|path| !path.starts_with('.'))
        .filter(|path| {
            project.detect_language(path).is_some_and(|plugin| {
                is_in_skipped_directory(path) || test_names.matches(plugin.language, path)
            })
        })
        .collect()
}

/// Skips directories that have their own config, since that config gates them.
fn check_unclaimed_files(
    project: &Project,
    selector: &SourceSelector,
    root: PackageDirectory,
    findings: &Findings,
) {
    let nested_roots: BTreeSet<&str> = root
        .list_files()
        .filter(|path| CONFIG_FILE_NAMES.contains(&file_name(path)))
        .filter_map(|path| Some(path.rsplit_once('/')?.0))
        .collect();
    let scope_languages: BTreeSet<_> =
        project.config.scopes.iter().flat_map(|scope| &scope.languages).collect();
    let unclaimed_paths = root.list_files().filter(|path| {
        selector.is_unscoped(path)
            && root.has_file(path)
            && !list_parent_directories(path).any(|directory| nested_roots.contains(directory))
    });
    let (in_scope_language, in_other_language): (Vec<_>, Vec<_>) =
        unclaimed_paths.partition(|path| {
            project
                .detect_language(path)
                .is_some_and(|plugin| scope_languages.contains(&plugin.language.name))
        });
    if let Some(paths) = format_nonempty_list(in_scope_language) {
        findings.add_failure(format!(
            "no scope claims {paths}, so no gate evaluates it; add it to a scope, or exclude it"
        ));
    }
    if let Some(paths) = format_nonempty_list(in_other_language) {
        findings.note(&format!("in a language that no scope lists, so not scored: {paths}"));
    }
}

/// Warns of each exclude glob that matches no file. Conventional globs for tests and for vendored or
/// generated code are skipped, since they also serve files that are added later.
fn check_exclude_globs(
    project: &Project,
    root: PackageDirectory,
    findings: &Findings,
) -> Result<()> {
    let mut file_patterns = Vec::from(conventions::GENERATED_AND_CONFIG_FILES);
    let mut directory_names = Vec::from(conventions::VENDORED_AND_GENERATED_DIRECTORIES);
    for plugin in project.plugins.list_languages() {
        file_patterns.extend(plugin.language.test_files.iter().map(String::as_str));
        directory_names.extend(plugin.language.dependency_folders.iter().map(String::as_str));
    }
    let mut conventional_globs = BTreeSet::from(conventions::CRAPKIT_GLOBS.map(String::from));
    conventional_globs.extend(file_patterns.iter().map(|pattern| format!("**/{pattern}")));
    conventional_globs.extend(directory_names.iter().map(|name| format!("**/{name}/**")));
    for glob in
        project.config.exclude.globs.iter().filter(|glob| !conventional_globs.contains(*glob))
    {
        let excludes = ExcludeGlobs::new(std::slice::from_ref(glob))?;
        if !root.list_files().any(|path| excludes.matches(path)) {
            findings.warn(&format!(
                "the exclude glob `{glob}` matches no tracked file; correct or remove it"
            ));
        }
    }
    Ok(())
}

/// Warns of each directory that has no coverage although a test file is named after one of its
/// sources. More likely than not, no lane measures it.
pub fn check_untested_directories(scan: &ScopeScan, findings: &Findings) {
    let mut files_by_directory: BTreeMap<&str, Vec<&ScoredFile>> = BTreeMap::new();
    for file in scan.files.iter().filter(|file| file.score_all_functions().next().is_some()) {
        files_by_directory.entry(get_parent_directory(&file.path)).or_default().push(file);
    }
    let tests_by_source_name: BTreeMap<String, &str> =
        scan.test_paths.iter().filter_map(|&path| Some((guess_source_name(path)?, path))).collect();
    for (directory, files) in files_by_directory {
        let is_untested = files
            .iter()
            .flat_map(|file| file.score_all_functions())
            .all(|row| row.flag == CoverageFlag::Untested);
        let test_path = files
            .iter()
            .find_map(|file| tests_by_source_name.get(&file_name(&file.path).to_lowercase()));
        if is_untested && let Some(test_path) = test_path {
            let directory = if directory.is_empty() { "." } else { directory };
            findings.warn(&format!("no report measures anything in {directory}, though there is {test_path}; check that a lane runs it and measures that directory"));
        }
    }
}

/// Returns the lowercase file name of the source that `test_path` is named after.
fn guess_source_name(test_path: &str) -> Option<String> {
    let name = file_name(test_path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.')?;
    let source_stem = stem.strip_prefix("test_").or_else(|| {
        ["tests", "test", "spec"].into_iter().find_map(|suffix| stem.strip_suffix(suffix))
    })?;
    Some(format!("{}.{extension}", source_stem.trim_end_matches(['.', '_', '-'])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_name_is_the_test_name_without_its_affix() {
        for (test_path, expected) in [
            ("tests/test_cart.py", Some("cart.py")),
            ("src/cart.spec.ts", Some("cart.ts")),
            ("CartTests.cs", Some("cart.cs")),
            ("tests/helpers.py", None),
        ] {
            assert_eq!(guess_source_name(test_path).as_deref(), expected);
        }
    }
}
