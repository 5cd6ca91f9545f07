//! Selects the newest stored run of an ancestor of HEAD, and compares its files with those on disk.

use std::sync::OnceLock;

use crapgate_core::run::RunKind;
use crapgate_core::score::ScoredFile;
use crapgate_core::uncovered::UncoveredLines;
use crapgate_engine::storage::runs;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_git::Repository;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::run_cache::{RunFiles, RunKey};
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::fs::{MTIME_GRANULARITY, compute_content_digest, get_change_time};
use crapgate_project::util::parallel::join_threads;
use crapgate_store::{Run, StoredFileRef};
use rayon::prelude::*;

use crate::churn::{ChurnIndex, ChurnLog};
use crate::history;
use crate::query::file_view::FileView;

const FILES_PER_TASK: usize = 48;

#[derive(Clone, Copy, PartialEq)]
pub enum RunSelection {
    /// A complete `coverage` run or a `verify` that passed, with the current ceilings.
    Trusted,
    /// A trusted run, or else any run that has files, with the ceilings that were stored with it.
    Any,
    /// The run that `Any` selects, with the current ceilings.
    AnyWithCurrentCeilings,
}

pub struct RunView<'a> {
    pub project: &'a LocalProject,
    pub run: Run,
    pub freshness: Freshness,
    pub state: StateDirectory,
    /// All stored runs, oldest first.
    pub runs: Vec<Run>,
    pub churn_log: ChurnLog,
    /// For each of `stored_files`, whether it differs on disk or no longer exists.
    pub is_changed: Vec<bool>,
    /// The path and row of each file, in order of path.
    pub stored_files: Vec<(String, StoredFileRef)>,
    selection: RunSelection,
    files: OnceLock<RunFiles>,
}

pub struct Freshness {
    /// Whether HEAD differs from the run's commit.
    pub is_stale: bool,
    /// The number of the run's files that differ on disk.
    pub changed_file_count: usize,
    pub is_shallow: bool,
}

impl<'a> RunView<'a> {
    pub fn open(
        project: &'a LocalProject,
        selection: RunSelection,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let repository = &project.repository;
        let state = StateDirectory::open_required(&project.config_root, repository, observer)?;
        let runs = state.store.list_runs()?;
        let run = select_run(&runs, selection, repository)?.clone();
        let compare_with_disk = || -> Result<_> {
            let stored_files = state.store.list_files(&run)?;
            let is_changed = project.plugins.run_in_pool(|| {
                stored_files
                    .par_iter()
                    .map(|(path, stored_file)| is_changed_on_disk(project, &run, path, stored_file))
                    .collect::<Vec<bool>>()
            });
            Ok((stored_files, is_changed))
        };
        let (churn_log, comparison) = join_threads(
            || history::load_churn_log(project, Some(&state.store)),
            compare_with_disk,
        );
        let (stored_files, is_changed) = comparison?;
        let freshness = Freshness {
            is_stale: run.commit != repository.get_head_commit()?,
            changed_file_count: is_changed.iter().filter(|&&is_changed| is_changed).count(),
            is_shallow: repository.is_shallow(),
        };
        if freshness.is_shallow {
            observer.warn("this clone is shallow, so churn counts only the commits that it has");
        }
        Ok(Self {
            project,
            run,
            freshness,
            state,
            runs,
            churn_log: churn_log?,
            is_changed,
            stored_files,
            selection,
            files: OnceLock::new(),
        })
    }

    /// The run's files, in order of path. They are loaded on first use.
    pub fn load_files(&self) -> Result<&[ScoredFile]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let key = RunKey {
            run_id: self.run.id,
            started_at: self.run.started_at,
            uses_current_ceilings: self.selection != RunSelection::Any,
        };
        let files = self.project.run_cache.get_or_load(key, || self.decode_files())?;
        Ok(self.files.get_or_init(|| files))
    }

    fn decode_files(&self) -> Result<Vec<ScoredFile>> {
        let project = self.project;
        let store = &self.state.store;
        let chunks: std::result::Result<Vec<_>, _> = project.plugins.run_in_pool(|| {
            self.stored_files
                .par_chunks(FILES_PER_TASK)
                .map(|chunk| store.load_files(chunk))
                .collect()
        });
        let mut files: Vec<ScoredFile> = chunks?.into_iter().flatten().collect();
        if self.selection != RunSelection::Any {
            for file in &mut files {
                project.config.apply_ceiling(file);
            }
        }
        Ok(files)
    }

    /// An `inventory` run has no coverage.
    pub fn is_scored(&self) -> bool {
        self.run.kind != RunKind::Inventory
    }

    pub fn is_trusted(&self) -> bool {
        runs::is_trusted(&self.run)
    }

    pub fn find_file_index(&self, path: &str) -> Option<usize> {
        self.stored_files.binary_search_by(|(stored_path, _)| stored_path.as_str().cmp(path)).ok()
    }

    /// Reads `path` from disk, and joins it with the run's coverage.
    pub fn read_file_view(&self, path: &str, observer: &dyn Observer) -> Result<FileView<'a>> {
        FileView::read(self.project, Some((&self.state.store, &self.run)), path, observer)
    }

    /// Returns the uncovered lines of the file at `file_index`, or `None` if no report of the run
    /// lists it.
    pub fn load_uncovered_lines(&self, file_index: usize) -> Result<Option<UncoveredLines>> {
        Ok(self.state.store.load_uncovered_lines(&self.stored_files[file_index].1)?)
    }

    pub fn build_churn_index(&self) -> Result<ChurnIndex<'_>> {
        let selector = SourceSelector::new(self.project)?;
        Ok(self.churn_log.compute_churn(|path| {
            self.find_file_index(path).is_some() || selector.find_owner(path).is_some()
        }))
    }

    /// Returns each file in `scopes` with its index, or every file if `scopes` is empty.
    pub fn select_files_in_scopes<'s>(
        &'s self,
        scopes: &[String],
    ) -> Result<impl Iterator<Item = (usize, &'s ScoredFile)> + Clone> {
        let files = self.load_files()?.iter().enumerate();
        Ok(files.filter(move |(_, file)| scopes.is_empty() || scopes.contains(&file.scope)))
    }
}

fn select_run<'r>(
    runs: &'r [Run],
    selection: RunSelection,
    repository: &Repository,
) -> Result<&'r Run> {
    let error = match runs::require_trusted_run(runs, None, repository) {
        Ok(run) => return Ok(run),
        Err(error) => error,
    };
    if selection == RunSelection::Trusted {
        return Err(error);
    }
    let candidates = runs.iter().rev().filter(|run| runs::has_files(run));
    runs::find_first_ancestor_run(candidates, &repository.get_head_commit()?, repository)?
        .ok_or(error)
}

/// Reads the file only if its change time is not clearly before the start of `run`.
fn is_changed_on_disk(
    project: &Project,
    run: &Run,
    path: &str,
    stored_file: &StoredFileRef,
) -> bool {
    let path = project.root.join(path);
    let change_time = path.metadata().ok().map(|metadata| get_change_time(&metadata));
    change_time.is_none_or(|time| time + MTIME_GRANULARITY >= run.started_at)
        && std::fs::read(path)
            .map_or(true, |bytes| compute_content_digest(&bytes) != stored_file.digest)
}
