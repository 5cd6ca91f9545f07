//! The analyzed sources of the work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use crapgate_core::run::{RunKind, TreeStatus};
use crapgate_core::score::ScoredFile;
use crapgate_project::config::{Config, Scope};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::{AnalysisOutcome, Analyzer, SourceFile};
use crapgate_project::sources::select::{SourceSelection, SourceSelector};
use crapgate_project::util::text::format_truncated_list;
use crapgate_store::{AnalysisCacheEntry, ContentDigest, NewFile, NewRun, to_content_digest};

use crate::storage::state_directory::StateDirectory;

/// The project's sources as they are in the work tree.
pub struct SourceSet {
    pub commit: String,
    /// Sorted by path.
    pub files: Vec<ScoredFile>,
    pub cache_hits: usize,
    pub oversized_count: usize,
    /// The file count of each scope in which no file is readable, by scope name.
    pub empty_scopes: BTreeMap<String, usize>,
    /// File names that are not UTF-8, and that no scope would own.
    pub unreadable_names: Vec<String>,
    /// Paths that git tracks and that do not exist on disk.
    pub missing_paths: Vec<String>,
    pub scanned_at: SystemTime,
    /// The digest of each of `files`. A file in `unopened_indices` has the digest of empty input.
    pub digests: Vec<blake3::Hash>,
    /// The indices of the files that could not be opened, or exceed `limits.source_bytes`.
    pub unopened_indices: BTreeSet<usize>,
    cache_entries: Vec<AnalysisCacheEntry>,
}

impl SourceSet {
    pub fn scan(
        project: &Project,
        state: &StateDirectory,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let Project { config, repository, plugins, .. } = project;
        let scanned_at = SystemTime::now();
        let commit = repository.get_head_commit()?;
        let selection = SourceSelection::from_tracked_files(project)?;
        let analyzer = Analyzer {
            plugins,
            store: Some(&state.store),
            max_file_bytes: config.exclude.max_file_bytes,
            observer,
        };
        let outcomes = analyzer.analyze_sources(
            &selection.files.iter().map(|(source, _)| source).collect::<Vec<_>>(),
        )?;
        let mut sources = Self {
            commit,
            files: Vec::new(),
            cache_hits: 0,
            oversized_count: 0,
            empty_scopes: BTreeMap::new(),
            unreadable_names: selection.unreadable_names,
            missing_paths: Vec::new(),
            scanned_at,
            digests: Vec::new(),
            unopened_indices: BTreeSet::new(),
            cache_entries: Vec::new(),
        };
        for ((source, scope), outcome) in selection.files.into_iter().zip(outcomes) {
            sources.add_outcome(config, source, scope, outcome);
        }
        observer.warn_with_list("tracked, but not on disk, so not scored", &sources.missing_paths);
        sources.empty_scopes = check_scopes(project, &sources.files, observer)?;
        Ok(sources)
    }

    fn add_outcome(
        &mut self,
        config: &Config,
        source: SourceFile,
        scope: &Scope,
        outcome: AnalysisOutcome,
    ) {
        match outcome {
            AnalysisOutcome::Absent => self.missing_paths.push(source.path),
            AnalysisOutcome::Skipped => self.oversized_count += 1,
            AnalysisOutcome::Analyzed(analyzed) => {
                if matches!(analyzed.cache_entry, Some(AnalysisCacheEntry::Found(_))) {
                    self.cache_hits += 1;
                }
                if analyzed.digest.is_none() {
                    self.unopened_indices.insert(self.files.len());
                }
                self.digests.push(analyzed.digest.unwrap_or_else(|| blake3::hash(b"")));
                self.cache_entries.extend(analyzed.cache_entry);
                self.files.push(config.create_unmeasured_file(
                    scope,
                    source.path,
                    analyzed.analysis,
                ));
            }
        }
    }

    pub fn count_functions(&self) -> usize {
        self.files.iter().map(|file| file.analysis.list_scored_functions().count()).sum()
    }

    pub fn find_file_index(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn list_content_digests(&self) -> Vec<ContentDigest> {
        self.digests.iter().map(|digest| to_content_digest(digest.as_bytes())).collect()
    }

    pub fn to_new_run(&self, project: &Project, kind: RunKind) -> NewRun<'_> {
        let to_new_file = |((file, cache_entry), digest): (_, &blake3::Hash)| NewFile {
            file,
            cache_entry,
            digest: to_content_digest(digest.as_bytes()),
            uncovered_lines: None,
        };
        NewRun {
            tree_status: TreeStatus::Unknown,
            tool_versions: Some(project.plugins.get_tool_versions()),
            started_at: self.scanned_at,
            files: self
                .files
                .iter()
                .zip(&self.cache_entries)
                .zip(&self.digests)
                .map(to_new_file)
                .collect(),
            ..NewRun::empty(kind, &self.commit)
        }
    }
}

/// Fails if a scope has none of `files`, as after its directory is renamed, since it would pass
/// every gate. Returns the file count of each scope in which no file is readable.
pub fn check_scopes(
    project: &Project,
    files: &[ScoredFile],
    observer: &dyn Observer,
) -> Result<BTreeMap<String, usize>> {
    let mut unreadable_scopes = BTreeMap::new();
    for scope in &project.config.scopes {
        let name = &scope.name;
        let mut scope_files = files.iter().filter(|file| file.scope == *name);
        let file_count = scope_files.clone().count();
        if file_count == 0 {
            return Err(create_empty_scope_error(scope));
        }
        if scope_files.all(|file| file.analysis.is_unreadable()) {
            observer
                .warn(&format!("no file of scope `{name}` could be read, so it scores nothing"));
            unreadable_scopes.insert(name.clone(), file_count);
        }
    }
    Ok(unreadable_scopes)
}

/// Fails if a scope that owned one of the `removed` paths has no tracked file left. It replaces
/// [`check_scopes`] in commands that analyze only the changed files.
pub fn require_scopes_after_removal<'p>(
    project: &Project,
    removed: impl Iterator<Item = &'p String>,
) -> Result<()> {
    let selector = SourceSelector::new(project)?;
    let find_scope = |path: &str| selector.find_owner(path).map(|(_, scope)| (&scope.name, scope));
    for (name, scope) in removed.filter_map(|path| find_scope(path)).collect::<BTreeMap<_, _>>() {
        let tracked = project.repository.list_tracked_paths()?;
        if !tracked.iter().any(|path| {
            find_scope(&String::from_utf8_lossy(&path.path))
                .is_some_and(|(owner_name, _)| owner_name == name)
        }) {
            return Err(create_empty_scope_error(scope));
        }
    }
    Ok(())
}

pub fn create_empty_scope_error(scope: &Scope) -> Error {
    let paths = format_truncated_list(
        scope.paths.iter().map(|path| if path.is_empty() { "." } else { path }),
    );
    Error::config(format!(
        "scope `{}` matches no file: git tracks no {} source in {paths} that is not a test, excluded or another scope's; correct the scope, or `git add` its files",
        scope.name,
        scope.languages.join(" or ")
    ))
}
