//! Resolves paths that are absolute, or relative to a directory of this project.

use super::model::{PathResolution, ReportOrigin};
use super::normalize::{is_absolute, join, list_suffixes, relative_to};
use super::project_files::ProjectFiles;

/// Tries each possible working directory, first with the report's roots and then alone. Uses the
/// first interpretation under which the most relative `paths` resolve, and returns its working
/// directory and one resolution for each path.
pub(super) fn resolve_local_paths<'a>(
    project: &ProjectFiles<'a>,
    paths: &[String],
    origin: &ReportOrigin<'a>,
) -> (&'a str, Vec<PathResolution>) {
    let working_directories =
        origin.working_directories.iter().map(String::as_str).chain([project.root]);
    let with_roots = working_directories.clone().map(|directory| {
        (
            directory,
            origin.roots.iter().map(|root| localize_root(project, directory, root)).collect(),
        )
    });
    let without_roots =
        working_directories.map(|directory| (directory, vec![directory.to_owned()]));

    let relative_paths: Vec<&String> = paths.iter().filter(|path| !is_absolute(path)).collect();
    let mut best_count = 0;
    let mut best_working_directory = project.root;
    let mut best_base_directories = Vec::new();
    let mut tried: Vec<Vec<String>> = Vec::new();
    for (working_directory, base_directories) in with_roots.chain(without_roots) {
        if best_count == relative_paths.len() {
            break;
        }
        if base_directories.is_empty() || tried.contains(&base_directories) {
            continue;
        }
        let resolved_count = (relative_paths.iter())
            .map(|path| project.resolve_in_directories(&base_directories, path))
            .filter(|resolution| *resolution != PathResolution::Unknown)
            .count();
        if resolved_count > best_count {
            best_count = resolved_count;
            best_working_directory = working_directory;
            best_base_directories.clone_from(&base_directories);
        }
        tried.push(base_directories);
    }
    let resolutions =
        paths.iter().map(|path| project.resolve_in_directories(&best_base_directories, path));
    (best_working_directory, resolutions.collect())
}

/// Makes a report's `root` absolute. A root from another machine, such as `/app/shop`, is replaced
/// by its longest suffix that is a project directory below `working_directory`, if there is one.
fn localize_root(project: &ProjectFiles, working_directory: &str, root: &str) -> String {
    let root = join(working_directory, root);
    if project.contains_path(&root) || relative_to(project.root, &root).is_some() {
        return root;
    }
    let local_root = list_suffixes(&root)
        .map(|suffix| join(working_directory, suffix))
        .find(|path| project.contains_path(path) && project.file_system.is_directory(path));
    local_root.unwrap_or(root)
}
