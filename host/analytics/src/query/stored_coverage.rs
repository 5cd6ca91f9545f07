//! Gives a file's current functions the coverage that a stored run measured for them.

use crapgate_core::paths::file_name;
use crapgate_core::score::ScoredFile;
use crapgate_core::uncovered::UncoveredLines;
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_store::{ContentDigest, Run, Store, StoredFileRef};

/// What a stored run knows about one current file.
pub struct StoredCoverage {
    /// The file as the run scored it. `None` if the run lacks it.
    pub file: Option<ScoredFile>,
    /// For each current function, its index in `file`.
    pub function_indices: Vec<Option<usize>>,
    /// What the tests missed, by the line numbers of `file`.
    pub uncovered_lines: Option<UncoveredLines>,
    /// Whether the run measured exactly the current bytes.
    pub is_same_content: bool,
}

/// Finds current files in one stored run.
pub struct CoverageLookup<'a> {
    project: &'a Project,
    run: Option<(&'a Store, &'a Run)>,
    /// The run's files. They are listed only once a file is not found by its path.
    run_files: Option<Vec<(String, StoredFileRef)>>,
}

impl<'a> CoverageLookup<'a> {
    /// Without a `run`, every function counts as untested.
    pub fn new(project: &'a Project, run: Option<(&'a Store, &'a Run)>) -> Self {
        Self { project, run, run_files: None }
    }

    /// Looks `file` up in the run, and copies each function's coverage into it. `digest` is that of
    /// the file's current bytes. A file that has moved is found under `base_path`, its path in the
    /// base of a diff, or else by its digest or its file name.
    pub fn apply_stored_coverage(
        &mut self,
        file: &mut ScoredFile,
        digest: ContentDigest,
        base_path: Option<&str>,
    ) -> Result<StoredCoverage> {
        let mut stored = StoredCoverage {
            file: None,
            function_indices: Vec::new(),
            uncovered_lines: None,
            is_same_content: false,
        };
        if let Some((store, run)) = self.run {
            let mut entry = store.find_file(run, &file.path)?;
            if let (None, Some(base_path)) = (&entry, base_path) {
                entry = store.find_file(run, base_path)?;
            }
            if entry.is_none() {
                let run_files = match &self.run_files {
                    Some(run_files) => run_files,
                    None => self.run_files.insert(store.list_files(run)?),
                };
                entry = find_moved_file(self.project, run_files, &file.path, digest).cloned();
            }
            if let Some((_, stored_file)) = &entry {
                stored.file = store.load_files(entry.as_slice())?.pop();
                stored.uncovered_lines = store.load_uncovered_lines(stored_file)?;
                stored.is_same_content = stored_file.digest == digest;
            }
        }
        let has_lane = self.project.config.has_lane_for(&file.scope);
        stored.function_indices = file.copy_coverage_from(stored.file.as_ref(), has_lane);
        Ok(stored)
    }
}

/// Finds the one of `run_files` that no longer exists on disk and has `digest`, or else the file name
/// of `path`. One that has both is preferred. Returns `None` if the best match is not unique.
pub(super) fn find_moved_file<'a>(
    project: &Project,
    run_files: &'a [(String, StoredFileRef)],
    path: &str,
    digest: ContentDigest,
) -> Option<&'a (String, StoredFileRef)> {
    let name = file_name(path);
    let rank_candidate = |(old_path, stored_file): &(String, StoredFileRef)| {
        (stored_file.digest == digest, file_name(old_path) == name)
    };
    let mut candidates: Vec<_> = run_files
        .iter()
        .filter(|entry| {
            rank_candidate(entry) != (false, false) && !project.root.join(&entry.0).exists()
        })
        .collect();
    let best_rank = candidates.iter().map(|entry| rank_candidate(entry)).max();
    candidates.retain(|entry| Some(rank_candidate(entry)) == best_rank);
    if candidates.len() == 1 { candidates.pop() } else { None }
}
