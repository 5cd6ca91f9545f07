//! Checks several reported paths that resolve to one file.
//!
//! They may be the same file on two machines. But one may also be a dependency's `src/lib.rs`,
//! whose coverage must not count for the project's. The last line of their data distinguishes the
//! cases.

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{PathResolution, ReportedPath};

/// Tracks the matches across rounds of resolution, from the most reliable strategy to the least.
pub(super) struct ConflictChecker<'a> {
    reported_paths: &'a [ReportedPath<'a>],
    /// By path index.
    is_checked: Vec<bool>,
    /// By file index: the last line of the paths that first matched the file. `None` if they
    /// disagree.
    expected_last_lines: FxHashMap<usize, Option<u32>>,
    /// The file index and the last line of each exact match. Those of one file need not agree.
    exact_matches: FxHashSet<(usize, u32)>,
}

impl<'a> ConflictChecker<'a> {
    /// The matches that `resolutions` already has are exact, and are never rejected.
    pub fn new(reported_paths: &'a [ReportedPath<'a>], resolutions: &[PathResolution]) -> Self {
        let mut checker = Self {
            reported_paths,
            is_checked: vec![false; resolutions.len()],
            expected_last_lines: FxHashMap::default(),
            exact_matches: FxHashSet::default(),
        };
        for (path_index, file_index) in checker.take_unchecked_matches(resolutions) {
            let last_line = reported_paths[path_index].last_line;
            checker.expected_last_lines.insert(file_index, Some(last_line));
            checker.exact_matches.insert((file_index, last_line));
        }
        checker
    }

    /// Checks the matches that are new since the last round. One that disagrees with an earlier
    /// round becomes `Unknown`. Those that are the first for their file and disagree with each
    /// other become `Ambiguous`.
    pub fn reject_conflicts(&mut self, resolutions: &mut [PathResolution]) {
        let matches = self.take_unchecked_matches(resolutions);
        let mut round_last_lines = FxHashMap::default();
        for &(path_index, file_index) in &matches {
            let last_line = Some(self.reported_paths[path_index].last_line);
            let agreed_line = round_last_lines.entry(file_index).or_insert(last_line);
            if *agreed_line != last_line {
                *agreed_line = None;
            }
        }
        for (path_index, file_index) in matches {
            let last_line = self.reported_paths[path_index].last_line;
            match *self
                .expected_last_lines
                .entry(file_index)
                .or_insert(round_last_lines[&file_index])
            {
                Some(expected_line) if expected_line == last_line => {}
                Some(_) if self.exact_matches.contains(&(file_index, last_line)) => {}
                Some(_) => resolutions[path_index] = PathResolution::Unknown,
                None => resolutions[path_index] = PathResolution::Ambiguous(vec![file_index]),
            }
        }
    }

    /// Returns the path index and the file index of each unchecked match, and marks it as checked.
    fn take_unchecked_matches(&mut self, resolutions: &[PathResolution]) -> Vec<(usize, usize)> {
        let mut matches = Vec::new();
        for (path_index, resolution) in resolutions.iter().enumerate() {
            if let PathResolution::Scored(file_index) = *resolution
                && !self.is_checked[path_index]
            {
                self.is_checked[path_index] = true;
                matches.push((path_index, file_index));
            }
        }
        matches
    }
}
