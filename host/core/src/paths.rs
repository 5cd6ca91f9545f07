//! Resolves each path in a coverage report to a source file.
//!
//! A path that is silently left unresolved makes its file look untested, and a wrong match gives
//! one file the coverage of another. So one interpretation must fit the report as a whole, and a
//! tie is reported as ambiguous instead of being guessed.
//!
//! File paths are first resolved against the project's directories (`local`). Those that remain may
//! have been written under another root, such as a container's (`prefix_mapping`). Paths that start
//! with a package or module name are resolved through declarations in the sources (`declared`).

mod conflicts;
mod declared;
mod local;
mod model;
mod normalize;
mod prefix_mapping;
mod project_files;

use std::collections::BTreeSet;

pub use model::{FileSystem, PathResolution, ReportOrigin, ReportedPath};
pub use normalize::{file_name, is_absolute, join, make_relative_path, normalize, relative_to};
use project_files::ProjectFiles;

use crate::coverage::PathKind;

/// Linux's `PATH_MAX`, in bytes. A longer root in a report cannot be a real directory.
const MAX_ROOT_LENGTH: usize = 4096;

pub struct PathResolver<'a> {
    project: ProjectFiles<'a>,
}

impl<'a> PathResolver<'a> {
    /// The project's `root` and its `scored_paths` must be absolute and normalized.
    pub fn new(root: &'a str, scored_paths: &'a [String], file_system: &'a dyn FileSystem) -> Self {
        Self { project: ProjectFiles::new(root, scored_paths, file_system) }
    }

    /// Returns one resolution for each of `reported_paths`, which must be all the paths of one
    /// report.
    pub fn resolve_paths(
        &self,
        reported_paths: &[ReportedPath],
        origin: &ReportOrigin,
    ) -> Vec<PathResolution> {
        let paths: Vec<String> = reported_paths.iter().map(|file| normalize(file.path)).collect();
        // Every path is tried under every root, and a merged report may repeat a root for each
        // shard.
        let roots: BTreeSet<String> = (origin.roots.iter())
            .filter(|root| root.len() <= MAX_ROOT_LENGTH)
            .map(|root| normalize(root))
            .collect();
        let origin = &ReportOrigin { roots: &Vec::from_iter(roots), ..*origin };
        match origin.kind {
            PathKind::File => self.resolve_file_paths(&paths, reported_paths, origin),
            PathKind::Package => declared::resolve_package_paths(&self.project, &paths, origin),
            PathKind::Import { manifest } => {
                declared::resolve_import_paths(&self.project, &paths, manifest, origin)
                    .unwrap_or_else(|| self.resolve_file_paths(&paths, reported_paths, origin))
            }
        }
    }

    /// `paths` are the normalized paths of `reported_paths`.
    fn resolve_file_paths(
        &self,
        paths: &[String],
        reported_paths: &[ReportedPath],
        origin: &ReportOrigin,
    ) -> Vec<PathResolution> {
        let (working_directory, mut resolutions) =
            local::resolve_local_paths(&self.project, paths, origin);
        if resolutions.iter().any(|resolution| resolution.candidates().is_empty()) {
            let mapper =
                prefix_mapping::PrefixMapper::new(&self.project, working_directory, origin);
            mapper.resolve_foreign_paths(paths, reported_paths, &mut resolutions);
        }
        resolutions
    }
}

#[cfg(test)]
mod tests;
