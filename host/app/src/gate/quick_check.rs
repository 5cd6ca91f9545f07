//! The quick check: evaluates a few files against a commit by complexity, and runs no test. The
//! pre-commit hook, `rescore --gate`, the edit hook and the MCP and language servers all call it.

use crapgate_analytics::query::stored_coverage::{CoverageLookup, StoredCoverage};
use crapgate_core::change::FileChange;
use crapgate_core::score::ScoredFile;
use crapgate_core::verdict::GatePreview;
use crapgate_engine::change::compare::compare_with_base;
use crapgate_engine::change::current_files::CurrentFiles;
use crapgate_engine::ratchet::RatchetVersions;
use crapgate_engine::storage::runs;
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_git::PathChange;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;
use crapgate_project::util::parallel::join_threads;
use crapgate_store::{Run, Store};

pub struct QuickCheckRequest<'a> {
    pub input: FileInput<'a>,
    /// The commit to compare with. With `None`, every function is new.
    pub base: Option<&'a str>,
    pub coverage: CoverageSource,
}

/// Where the files' current contents come from. Paths are relative to the root.
#[derive(Clone, Copy)]
pub enum FileInput<'a> {
    /// git's index. The entries are those that differ from the base.
    Staged(&'a [PathChange]),
    Disk(&'a [String]),
    /// Text that need not be saved.
    Buffer {
        path: &'a str,
        bytes: &'a [u8],
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum CoverageSource {
    /// The files get no coverage state. The store is not opened, since its cache would save less time
    /// than opening it takes.
    None,
    /// Every function that a lane would measure counts as untested. The store is not opened.
    AssumeUntested,
    /// The newest trusted run at or behind HEAD, if there is one.
    OptionalRun,
    /// The same run. It is an error if there is none.
    RequiredRun,
}

/// The requested files, and how they differ from the base.
pub struct ScoredChange {
    /// With their current complexity, and the coverage of `run`.
    pub files: Vec<ScoredFile>,
    pub changes: Vec<FileChange>,
    /// The paths that the base has, and that are no longer scored.
    pub removed_paths: Vec<String>,
    pub run: Option<Run>,
    /// One for each of `files`. Empty under [`CoverageSource::None`].
    pub stored_coverage: Vec<StoredCoverage>,
}

pub struct QuickCheck {
    pub change: ScoredChange,
    pub ratchets: RatchetVersions,
    pub preview: GatePreview,
}

pub fn run_quick_check(
    project: &LocalProject,
    request: &QuickCheckRequest,
    observer: &dyn Observer,
) -> Result<QuickCheck> {
    let (ratchets, change) = join_threads(
        || RatchetVersions::read(project, request.base, observer),
        || score_change(project, request, observer),
    );
    let ratchets = ratchets?;
    let change = change?;
    let preview = ratchets.preview_gate(project, &change.files, &change.changes)?;
    Ok(QuickCheck { change, ratchets, preview })
}

/// The part of the quick check that needs no ratchet file.
pub fn score_change(
    project: &LocalProject,
    request: &QuickCheckRequest,
    observer: &dyn Observer,
) -> Result<ScoredChange> {
    let open = || open_run(project, request.coverage, observer);
    let (opened, current) = match request.coverage {
        CoverageSource::None | CoverageSource::AssumeUntested => {
            (None, analyze_input(project, request, None, observer))
        }
        // An editor often asks about a file that it has not changed, whose analysis the store has.
        CoverageSource::OptionalRun => {
            let opened = open()?;
            let store = opened.as_ref().map(|(state, _)| &state.store);
            let current = analyze_input(project, request, store, observer);
            (opened, current)
        }
        CoverageSource::RequiredRun => {
            let (opened, current) =
                join_threads(open, || analyze_input(project, request, None, observer));
            (opened?, current)
        }
    };
    let (state, run) = opened.unzip();
    let run = run.flatten();
    let CurrentFiles { mut files, digests, differences, .. } = current?;

    let store = state.as_ref().map(|state| &state.store);
    let removals = differences.iter().filter(|difference| difference.is_removal());
    let removed_paths = removals.map(|difference| difference.path.clone()).collect();
    let analyzer = Analyzer::new(&project.plugins, store, observer);
    let changes = compare_with_base(project, &analyzer, request.base, &files, differences)?;

    if request.coverage == CoverageSource::None {
        return Ok(ScoredChange {
            files,
            changes,
            removed_paths,
            run,
            stored_coverage: Vec::new(),
        });
    }

    let mut base_paths = vec![None; files.len()];
    for change in &changes {
        if let (Some(index), Some(base_file)) = (change.file_index, &change.base) {
            base_paths[index] = Some(base_file.path.as_str());
        }
    }
    let mut lookup = CoverageLookup::new(project, store.zip(run.as_ref()));
    let mut stored_coverage = Vec::new();
    for ((file, digest), base_path) in files.iter_mut().zip(digests).zip(base_paths) {
        stored_coverage.push(lookup.apply_stored_coverage(file, digest, base_path)?);
    }
    Ok(ScoredChange { files, changes, removed_paths, run, stored_coverage })
}

fn analyze_input(
    project: &Project,
    request: &QuickCheckRequest,
    store: Option<&Store>,
    observer: &dyn Observer,
) -> Result<CurrentFiles> {
    let analyzer = &Analyzer::new(&project.plugins, store, observer);
    match request.input {
        FileInput::Staged(entries) => CurrentFiles::from_blobs(project, analyzer, entries, None),
        FileInput::Disk(paths) => {
            let current =
                CurrentFiles::from_contents(project, analyzer, request.base, paths, |source| {
                    source.read_bytes()
                })?;
            for file in &current.files {
                analyzer.warn_of_lost_spans(&file.path, &file.analysis);
            }
            Ok(current)
        }
        FileInput::Buffer { path, bytes } => {
            CurrentFiles::from_contents(project, analyzer, request.base, &[path.into()], |_| {
                Ok(bytes.into())
            })
        }
    }
}

/// The state directory if there is one, with the newest trusted run at or behind HEAD.
fn open_run(
    project: &LocalProject,
    source: CoverageSource,
    observer: &dyn Observer,
) -> Result<Option<(StateDirectory, Option<Run>)>> {
    let repository = &project.repository;
    if source == CoverageSource::RequiredRun {
        let state = StateDirectory::open_required(&project.config_root, repository, observer)?;
        let run = runs::require_trusted_run(&state.store.list_runs()?, None, repository)?.clone();
        return Ok(Some((state, Some(run))));
    }
    let Some(state) = StateDirectory::open_existing(&project.config_root, repository, observer)?
    else {
        return Ok(None);
    };
    let run = runs::find_newest_trusted_run(&state.store, repository)?;
    Ok(Some((state, run)))
}
