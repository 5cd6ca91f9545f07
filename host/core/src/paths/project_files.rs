//! Lookups in the project's files, which every resolution strategy shares.

use rustc_hash::FxHashMap;

use super::model::{FileSystem, PathResolution};
use super::normalize::{is_absolute, join, relative_to};

/// Every path is absolute and normalized. A file index is an index into `scored_paths`.
pub(super) struct ProjectFiles<'a> {
    pub root: &'a str,
    pub scored_paths: &'a [String],
    pub file_system: &'a dyn FileSystem,
    indices_by_path: FxHashMap<&'a str, usize>,
}

impl<'a> ProjectFiles<'a> {
    pub fn new(root: &'a str, scored_paths: &'a [String], file_system: &'a dyn FileSystem) -> Self {
        let indices_by_path =
            scored_paths.iter().enumerate().map(|(index, path)| (path.as_str(), index)).collect();
        Self { root, scored_paths, file_system, indices_by_path }
    }

    pub fn contains_path(&self, path: &str) -> bool {
        relative_to(path, self.root).is_some()
    }

    pub fn resolve_absolute_path(&self, path: &str) -> PathResolution {
        match self.indices_by_path.get(path) {
            Some(&file_index) => PathResolution::Scored(file_index),
            None if self.contains_path(path) && self.file_system.exists(path) => {
                PathResolution::Unscored
            }
            None => PathResolution::Unknown,
        }
    }

    /// Resolves a `path` that is absolute, or relative to any one of `base_directories`.
    pub fn resolve_in_directories(
        &self,
        base_directories: &[impl AsRef<str>],
        path: &str,
    ) -> PathResolution {
        if is_absolute(path) {
            return self.resolve_absolute_path(path);
        }
        let mut file_indices = Vec::new();
        let mut has_unscored_match = false;
        for directory in base_directories {
            match self.resolve_absolute_path(&join(directory.as_ref(), path)) {
                PathResolution::Scored(file_index) => file_indices.push(file_index),
                PathResolution::Unscored => has_unscored_match = true,
                PathResolution::Ambiguous(_) | PathResolution::Unknown => {}
            }
        }
        match PathResolution::from_candidates(file_indices) {
            PathResolution::Scored(file_index) if has_unscored_match => {
                PathResolution::Ambiguous(vec![file_index])
            }
            PathResolution::Unknown if has_unscored_match => PathResolution::Unscored,
            resolution => resolution,
        }
    }

    /// Resolves ties between the packages of a monorepo. The report is assumed to cover the first
    /// of `working_directories` that contains any candidate, so a path with several candidates
    /// resolves to the only one in that directory. Nothing changes if any path resolved to a file
    /// outside it.
    pub fn break_ties(&self, working_directories: &[String], resolutions: &mut [PathResolution]) {
        let is_inside = |file_index: usize, directory: &str| {
            relative_to(&self.scored_paths[file_index], directory).is_some()
        };
        let Some(directory) = working_directories.iter().find(|directory| {
            let mut candidates = resolutions.iter().flat_map(PathResolution::candidates);
            candidates.any(|&file_index| is_inside(file_index, directory))
        }) else {
            return;
        };
        let has_file_outside = resolutions.iter().any(|resolution| {
            matches!(*resolution, PathResolution::Scored(index) if !is_inside(index, directory))
        });
        if has_file_outside {
            return;
        }
        for resolution in resolutions {
            let candidates = resolution.candidates();
            let mut inside = candidates.iter().filter(|&&index| is_inside(index, directory));
            if candidates.len() > 1
                && let (Some(&file_index), None) = (inside.next(), inside.next())
            {
                *resolution = PathResolution::Scored(file_index);
            }
        }
    }
}
