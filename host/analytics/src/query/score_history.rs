//! Traces the scores of a file's functions through the stored runs of HEAD and its ancestors.

use std::collections::HashMap;

use crapgate_core::run::RunKind;
use crapgate_core::score::{CoverageFlag, ScoredFile};
use crapgate_engine::storage::runs::{has_files, select_ancestor_runs};
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_store::{Run, Store, StoredFileRef};

use super::stored_coverage::find_moved_file;

pub struct ScoreHistory {
    /// Oldest first, each with an index into `versions`.
    runs: Vec<(Run, usize)>,
    versions: Vec<ScoredFile>,
}

pub struct HistoricalScore {
    pub run: Run,
    pub ccn: u32,
    /// The flag, the coverage and the score. An `inventory` run has none.
    pub score: Option<(CoverageFlag, f64, f64)>,
}

impl ScoreHistory {
    pub fn load(project: &Project, store: &Store, runs: &[Run], path: &str) -> Result<Self> {
        let entries = list_versions_across_moves(project, store, runs, path)?;
        let find_version =
            |run: &Run| entries.iter().position(|(_, stored_file)| run.contains_file(stored_file));
        let runs_with_file = runs.iter().filter(|run| find_version(run).is_some());
        let ancestor_runs = select_ancestor_runs(runs_with_file, &project.repository)?;
        let runs =
            ancestor_runs.into_iter().filter_map(|run| Some((run.clone(), find_version(run)?)));
        Ok(Self { runs: runs.collect(), versions: store.load_files(&entries)? })
    }

    /// Returns the version of the file in each run, newest first.
    pub fn list_versions(&self) -> impl Iterator<Item = &ScoredFile> {
        self.runs.iter().rev().map(|&(_, version)| &self.versions[version])
    }

    /// Returns the scores of each function at `indices` in `file`, oldest first. A function is
    /// followed through changes of its name and signature.
    pub fn trace_functions(
        &self,
        file: &ScoredFile,
        indices: &[usize],
    ) -> Vec<Vec<HistoricalScore>> {
        // Many runs share a version, so each pair of versions is matched once, keyed by address.
        let mut matches_by_pair = HashMap::new();
        let mut histories = Vec::new();
        for mut index in indices.iter().copied() {
            let mut newer = file;
            let mut scores = Vec::new();
            for ((run, _), older) in self.runs.iter().rev().zip(self.list_versions()) {
                if !std::ptr::eq(newer, older) {
                    let matches = matches_by_pair
                        .entry([newer, older].map(std::ptr::from_ref))
                        .or_insert_with(|| newer.match_older_functions(older));
                    let Some(older_index) = matches[index] else { continue };
                    newer = older;
                    index = older_index;
                }
                scores.push(HistoricalScore::new(run, older, index));
            }
            scores.reverse();
            histories.push(scores);
        }
        histories
    }
}

impl HistoricalScore {
    fn new(run: &Run, file: &ScoredFile, index: usize) -> Self {
        let row = file.score_function(index);
        let score = (run.kind != RunKind::Inventory).then_some((row.flag, row.coverage, row.crap));
        Self { run: run.clone(), ccn: row.function.ccn(), score }
    }
}

/// Returns every stored version of the file, under `path` or a path that it was moved from.
fn list_versions_across_moves(
    project: &Project,
    store: &Store,
    runs: &[Run],
    path: &str,
) -> Result<Vec<(String, StoredFileRef)>> {
    let mut entries = store.list_versions(path)?;
    let mut older_runs = runs;
    // Each iteration follows the file back through one move.
    while let Some((run_index, (path, stored_file))) =
        find_first_containing_run(older_runs, &entries)
    {
        older_runs = &older_runs[..run_index];
        let Some(previous_run) = older_runs.iter().rfind(|run| has_files(run)) else { break };
        let Some((old_path, _)) =
            find_moved_file(project, &store.list_files(previous_run)?, path, stored_file.digest)
                .cloned()
        else {
            break;
        };
        entries.extend(store.list_versions(&old_path)?);
    }
    Ok(entries)
}

/// Returns the index of the first of `runs` that contains one of `entries`, and that entry.
fn find_first_containing_run<'e>(
    runs: &[Run],
    entries: &'e [(String, StoredFileRef)],
) -> Option<(usize, &'e (String, StoredFileRef))> {
    let find_entry =
        |run: &Run| entries.iter().find(|(_, stored_file)| run.contains_file(stored_file));
    runs.iter().enumerate().find_map(|(index, run)| Some((index, find_entry(run)?)))
}

/// Whether the complexity in `history`, which is oldest first, decreased and later increased.
pub fn has_regrown(history: &[HistoricalScore]) -> bool {
    let changes = history.windows(2).map(|pair| pair[1].ccn.cmp(&pair[0].ccn));
    changes.skip_while(|change| change.is_ge()).any(|change| change.is_gt())
}
