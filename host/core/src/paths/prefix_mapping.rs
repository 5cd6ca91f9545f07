//! Resolves foreign paths: those that were written under another root, such as that of a container,
//! another machine or a subdirectory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::conflicts::ConflictChecker;
use super::model::{PathResolution, ReportOrigin, ReportedPath};
use super::normalize::{
    is_absolute, join, list_ancestors, list_suffixes, relative_to, remove_suffix,
};
use super::project_files::ProjectFiles;
use crate::coverage::PathKind;

/// A suffix that more files share, such as `index.js`, is too common to suggest a mapping.
const MAX_FILES_PER_SUFFIX: usize = 64;
/// The number of mappings, by descending votes, that are tried on the whole report.
const MAX_TRIED_MAPPINGS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PrefixMapping<'a> {
    /// A directory in the report's paths.
    foreign: &'a str,
    /// The local directory that corresponds to it.
    local: &'a str,
}

/// A path of the report, joined to one of the report's roots.
struct RootedPath {
    path_index: usize,
    path: String,
}

pub(super) struct PrefixMapper<'a> {
    project: &'a ProjectFiles<'a>,
    working_directory: &'a str,
    origin: &'a ReportOrigin<'a>,
    files_by_suffix: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> PrefixMapper<'a> {
    pub fn new(
        project: &'a ProjectFiles<'a>,
        working_directory: &'a str,
        origin: &'a ReportOrigin<'a>,
    ) -> Self {
        let mut files_by_suffix: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (file_index, path) in project.scored_paths.iter().enumerate() {
            for suffix in list_suffixes(path) {
                files_by_suffix.entry(suffix).or_default().push(file_index);
            }
        }
        Self { project, working_directory, origin, files_by_suffix }
    }

    /// Updates `resolutions`, the local resolutions of the normalized `paths`. If none of them has
    /// a scored file, the whole report is assumed to be foreign and one prefix mapping is applied
    /// to it. The paths that remain unknown are then matched by suffix.
    pub fn resolve_foreign_paths(
        &self,
        paths: &[String],
        reported_paths: &[ReportedPath],
        resolutions: &mut [PathResolution],
    ) {
        let is_report_foreign =
            resolutions.iter().all(|resolution| resolution.candidates().is_empty());
        let mut checker = ConflictChecker::new(reported_paths, resolutions);
        if is_report_foreign {
            self.apply_best_mappings(&list_rooted_paths(paths, self.origin.roots), resolutions);
            self.project.break_ties(self.origin.working_directories, resolutions);
            checker.reject_conflicts(resolutions);
        }
        self.resolve_by_suffix(paths, is_report_foreign, resolutions);
        checker.reject_conflicts(resolutions);
    }

    /// Returns the longest suffix of `path` that ends a scored path, and the files that it ends.
    fn find_longest_suffix<'p>(&self, path: &'p str) -> Option<(&'p str, &[usize])> {
        list_suffixes(path)
            .find_map(|suffix| Some((suffix, self.files_by_suffix.get(suffix)?.as_slice())))
    }

    /// A `path` that exists on this machine refers to that file, so it may match the scored file at
    /// `file_index` only if the two have the same content.
    fn can_refer_to(&self, path: &str, file_index: usize) -> bool {
        let path = join(self.working_directory, path);
        let file_system = self.project.file_system;
        !file_system.exists(&path)
            || file_system.has_same_content(&path, &self.project.scored_paths[file_index])
    }

    /// Applies the mapping that resolves the most paths. If several tie, it applies them all, so a
    /// path on which they disagree becomes ambiguous.
    fn apply_best_mappings(&self, rooted_paths: &[RootedPath], resolutions: &mut [PathResolution]) {
        let mut results: Vec<_> = (self.suggest_mappings(rooted_paths).into_iter())
            .map(|mapping| self.try_mapping(mapping, rooted_paths))
            .collect();
        let max_match_count = results.iter().map(Vec::len).max().unwrap_or(0);
        results.retain(|matches| matches.len() == max_match_count);
        let mut candidates_by_path: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (path_index, resolution) in results.into_iter().flatten() {
            if let PathResolution::Scored(file_index) = resolution {
                candidates_by_path.entry(path_index).or_default().push(file_index);
            } else {
                resolutions[path_index] = resolution;
            }
        }
        for (path_index, file_indices) in candidates_by_path {
            resolutions[path_index] = PathResolution::from_candidates(file_indices);
        }
    }

    /// Each path votes for the mappings that lead to the files with which it shares its longest
    /// suffix.
    fn suggest_mappings<'s>(&'s self, rooted_paths: &'s [RootedPath]) -> Vec<PrefixMapping<'s>> {
        let mut vote_counts: BTreeMap<PrefixMapping, usize> = BTreeMap::new();
        for RootedPath { path, .. } in rooted_paths {
            let Some((suffix, file_indices)) = self.find_longest_suffix(path) else { continue };
            if file_indices.len() > MAX_FILES_PER_SUFFIX {
                continue;
            }
            let foreign = remove_suffix(path, suffix);
            let is_relative_file_path = !is_absolute(path) && *self.origin.kind == PathKind::File;
            for &file_index in file_indices {
                let local = remove_suffix(&self.project.scored_paths[file_index], suffix);
                // `/app/a.js` may be `src/a.js` under another root, but `lib/a.js` is another file.
                let renames_directory =
                    !foreign.is_empty() && relative_to(self.project.root, local).is_none();
                if !(renames_directory && is_relative_file_path) {
                    *vote_counts.entry(PrefixMapping { foreign, local }).or_default() += 1;
                }
            }
        }
        let mut mappings: Vec<_> = vote_counts.into_iter().collect();
        mappings.sort_by_key(|&(_, vote_count)| Reverse(vote_count));
        mappings.into_iter().take(MAX_TRIED_MAPPINGS).map(|(mapping, _)| mapping).collect()
    }

    /// Returns the index and the resolution of each path that `mapping` resolves. The result is
    /// empty unless it has a scored file and at least half of the paths that have the foreign
    /// prefix.
    fn try_mapping(
        &self,
        mapping: PrefixMapping,
        rooted_paths: &[RootedPath],
    ) -> Vec<(usize, PathResolution)> {
        let mut mapped_indices = Vec::new();
        let mut matches = Vec::new();
        for RootedPath { path_index, path } in rooted_paths {
            let Some(rest) = relative_to(path, mapping.foreign).filter(|rest| !is_absolute(rest))
            else {
                continue;
            };
            mapped_indices.push(*path_index);
            match self.project.resolve_absolute_path(&join(mapping.local, rest)) {
                PathResolution::Scored(file_index) if !self.can_refer_to(path, file_index) => {}
                PathResolution::Unknown => {}
                resolution => matches.push((*path_index, resolution)),
            }
        }
        mapped_indices.dedup();
        let has_scored_file =
            matches.iter().any(|(_, resolution)| matches!(resolution, PathResolution::Scored(_)));
        if has_scored_file && matches.len() * 2 >= mapped_indices.len() {
            matches
        } else {
            Vec::new()
        }
    }

    /// The fallback: matches each unknown path by its suffix, but a relative path only if
    /// `include_relative` is true. As with a mapping, the matches under one foreign prefix count
    /// only if they are at least half of the paths that have that prefix.
    fn resolve_by_suffix(
        &self,
        paths: &[String],
        include_relative: bool,
        resolutions: &mut [PathResolution],
    ) {
        let mut matches_by_prefix: FxHashMap<&str, Vec<(usize, PathResolution)>> =
            FxHashMap::default();
        for (path_index, path) in paths.iter().enumerate() {
            if resolutions[path_index] == PathResolution::Unknown
                && (include_relative || is_absolute(path))
                && let Some((prefix, resolution)) = self.match_suffix(path)
            {
                matches_by_prefix.entry(prefix).or_default().push((path_index, resolution));
            }
        }
        let mut path_counts_by_prefix: FxHashMap<&str, usize> = FxHashMap::default();
        for prefix in paths.iter().flat_map(|path| list_ancestors(path).skip(1)) {
            if matches_by_prefix.contains_key(prefix) {
                *path_counts_by_prefix.entry(prefix).or_default() += 1;
            }
        }
        for (prefix, matches) in matches_by_prefix {
            if matches.len() * 2 >= path_counts_by_prefix.get(prefix).copied().unwrap_or(0) {
                for (path_index, resolution) in matches {
                    resolutions[path_index] = resolution;
                }
            }
        }
    }

    /// Returns the foreign prefix of `path` and its resolution. Either all of `path` must be a
    /// suffix of the file's path, or all of the file's project-relative path must be a suffix of
    /// `path`. In the second case that must include a directory, because a file name alone is too
    /// weak a match.
    fn match_suffix<'p>(&self, path: &'p str) -> Option<(&'p str, PathResolution)> {
        let (suffix, file_indices) = self.find_longest_suffix(path)?;
        let candidates: Vec<usize> = (file_indices.iter().copied())
            .filter(|&file_index| {
                let relative_path =
                    relative_to(&self.project.scored_paths[file_index], self.project.root);
                suffix == path
                    || relative_path.is_some_and(|relative_path| {
                        relative_path.contains('/') && relative_path.len() <= suffix.len()
                    })
            })
            .take(MAX_FILES_PER_SUFFIX)
            .filter(|&file_index| self.can_refer_to(path, file_index))
            .collect();
        if candidates.is_empty() {
            return None;
        }
        Some((remove_suffix(path, suffix), PathResolution::from_candidates(candidates)))
    }
}

/// Joins each of `paths` to each of `roots`, in order of path index.
fn list_rooted_paths(paths: &[String], roots: &[String]) -> Vec<RootedPath> {
    let roots = if roots.is_empty() { &[String::new()] } else { roots };
    let mut rooted_paths = Vec::new();
    for (path_index, path) in paths.iter().enumerate() {
        for root in roots {
            rooted_paths.push(RootedPath { path_index, path: join(root, path) });
        }
    }
    rooted_paths
}
