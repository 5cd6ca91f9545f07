//! Resolves paths that start with a package or module name that a file in the project declares.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{PathResolution, ReportOrigin};
use super::normalize::{file_name, is_absolute, join, list_ancestors, list_suffixes, relative_to};
use super::project_files::ProjectFiles;

/// Resolves each `package/file` path to the source with that file name that declares the package.
/// If there is none, it resolves to the source whose path ends with it.
pub(super) fn resolve_package_paths(
    project: &ProjectFiles,
    paths: &[String],
    origin: &ReportOrigin,
) -> Vec<PathResolution> {
    let reported_names: FxHashSet<&str> = paths.iter().map(|path| file_name(path)).collect();
    let mut files_by_package_path: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    let mut files_by_suffix: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (file_index, scored_path) in project.scored_paths.iter().enumerate() {
        let name = file_name(scored_path);
        if !reported_names.contains(name) {
            continue;
        }
        if let Some(package) = (origin.get_declared_prefix)(scored_path) {
            files_by_package_path.entry(join(&package, name)).or_default().push(file_index);
        }
        for suffix in list_suffixes(scored_path).filter(|suffix| suffix.contains('/')) {
            files_by_suffix.entry(suffix).or_default().push(file_index);
        }
    }
    let mut resolutions: Vec<_> = paths
        .iter()
        .map(|path| {
            let candidates =
                files_by_package_path.get(path).or_else(|| files_by_suffix.get(path.as_str()));
            PathResolution::from_candidates(candidates.cloned().unwrap_or_default())
        })
        .collect();
    project.break_ties(origin.working_directories, &mut resolutions);
    resolutions
}

/// Replaces the longest module name that starts each path with the directory of that module's
/// `manifest`, such as `go.mod`. A path in no module of the project is tried against the project's
/// root, so a dependency's stays unknown.
///
/// Returns `None` if the project declares no module or every path is absolute. The caller must then
/// resolve them as file paths.
pub(super) fn resolve_import_paths(
    project: &ProjectFiles,
    paths: &[String],
    manifest: &str,
    origin: &ReportOrigin,
) -> Option<Vec<PathResolution>> {
    let directories: FxHashSet<&str> =
        project.scored_paths.iter().flat_map(|path| list_ancestors(path).skip(1)).collect();
    let mut directories_by_module: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for directory in directories {
        if let Some(module) = (origin.get_declared_prefix)(&join(directory, file_name(manifest))) {
            directories_by_module.entry(module).or_default().push(directory);
        }
    }
    if directories_by_module.is_empty() || paths.iter().all(|path| is_absolute(path)) {
        return None;
    }
    let mut resolutions = Vec::with_capacity(paths.len());
    for path in paths {
        let module_match = list_ancestors(path).find_map(|module| {
            Some((directories_by_module.get(module)?, relative_to(path, module)?))
        });
        resolutions.push(match module_match {
            Some((directories, relative_path)) => {
                project.resolve_in_directories(directories, relative_path)
            }
            None => project.resolve_in_directories(&[project.root], path),
        });
    }
    project.break_ties(origin.working_directories, &mut resolutions);
    Some(resolutions)
}
