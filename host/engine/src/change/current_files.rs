//! Analyzes file contents that come from git's objects or from the caller, not from a scan of the
//! work tree.

use crapgate_core::score::ScoredFile;
use crapgate_git::{PathChange, TrackedPath};
use crapgate_project::config::Scope;
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::{Analyzer, SourceFile};
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::fs::compute_content_digest;
use crapgate_project::util::text::DecodedSource;
use crapgate_store::ContentDigest;

use super::compare::{CurrentVersion, Difference};

/// Analyzed files with no coverage yet, and the input for comparing them with a base.
#[derive(Default)]
pub struct CurrentFiles {
    pub files: Vec<ScoredFile>,
    /// One for each of `files`.
    pub digests: Vec<ContentDigest>,
    pub differences: Vec<Difference>,
    /// Names that are not UTF-8, and that no scope would own.
    pub unreadable_names: Vec<String>,
}

/// A scored file, its scope and its bytes, before analysis.
type PendingFile<'a> = (SourceFile<'a>, &'a Scope, Vec<u8>);

impl CurrentFiles {
    /// Reads the newer side of each of `entries`. A file larger than `max_bytes` is not scored.
    pub fn from_blobs(
        project: &Project,
        analyzer: &Analyzer,
        entries: &[PathChange],
        max_bytes: Option<u64>,
    ) -> Result<Self> {
        let selector = SourceSelector::new(project)?;
        let mut current =
            Self { unreadable_names: check_names(&selector, entries)?, ..Self::default() };
        let mut blobs = project.create_blob_reader();
        let mut pending = Vec::new();
        for PathChange { path, old_id, new_id, .. } in entries {
            let mut version = None;
            if let Some(id) = *new_id
                && let Some((source, scope)) = selector.find_owner(path)
            {
                let bytes = blobs.read_blob(path, id)?;
                if max_bytes.is_none_or(|max_bytes| bytes.len() as u64 <= max_bytes) {
                    version = Some(enqueue_file(&mut pending, (source, scope, bytes)));
                }
            }
            current.differences.push(Difference {
                path: path.clone(),
                base_blob: *old_id,
                current: version,
            });
        }
        current.analyze(project, analyzer, pending)
    }

    /// Gets the bytes of each scored file among `paths` from `read`, whatever its size.
    pub fn from_contents(
        project: &Project,
        analyzer: &Analyzer,
        base: Option<&str>,
        paths: &[String],
        mut read: impl FnMut(&SourceFile) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let selector = SourceSelector::new(project)?;
        let mut current = Self::default();
        let mut pending = Vec::new();
        let mut skipped_paths = Vec::new();
        for path in paths {
            let Some((source, scope)) = selector.find_owner(path) else {
                skipped_paths.push(path);
                continue;
            };
            let bytes = read(&source)?;
            let base_blob =
                base.map_or(Ok(None), |base| project.repository.find_object_id(base, path))?;
            let version = enqueue_file(&mut pending, (source, scope, bytes));
            current.differences.push(Difference {
                path: path.clone(),
                base_blob,
                current: Some(version),
            });
        }
        // A path that is new, or is not scored, may be the new name of a file that was removed from the index.
        let may_have_moved = !skipped_paths.is_empty()
            || current.differences.iter().any(|difference| difference.base_blob.is_none());
        if may_have_moved && base.is_some() {
            let entries = project.repository.diff_index(base)?;
            for entry in entries.into_iter().filter(|entry| entry.new_id.is_none()) {
                current.differences.push(Difference {
                    path: entry.path,
                    base_blob: entry.old_id,
                    current: None,
                });
            }
        }
        analyzer.observer.note_with_list("not among the scored files", skipped_paths);
        current.analyze(project, analyzer, pending)
    }

    fn analyze(
        mut self,
        project: &Project,
        analyzer: &Analyzer,
        mut pending: Vec<PendingFile>,
    ) -> Result<Self> {
        self.digests = pending.iter().map(|(.., bytes)| compute_content_digest(bytes)).collect();
        let texts = pending.iter_mut().map(|(source, _, bytes)| (&*source, std::mem::take(bytes)));
        let analyses = analyzer.analyze_texts(texts.collect())?;
        for ((source, scope, _), analysis) in pending.into_iter().zip(analyses) {
            self.files.push(project.config.create_unmeasured_file(scope, source.path, analysis));
        }
        Ok(self)
    }
}

fn enqueue_file<'a>(pending: &mut Vec<PendingFile<'a>>, file: PendingFile<'a>) -> CurrentVersion {
    let version =
        CurrentVersion { file_index: pending.len(), source: Some(DecodedSource::new(&file.2)) };
    pending.push(file);
    version
}

/// Fails if a scope owns a file whose name is not UTF-8. Returns the other such names.
fn check_names(selector: &SourceSelector, entries: &[PathChange]) -> Result<Vec<String>> {
    let non_utf8 = entries.iter().filter_map(|entry| {
        Some(TrackedPath {
            path: entry.raw_path.clone()?,
            is_file: entry.new_id.is_some(),
            skips_work_tree: false,
        })
    });
    Ok(selector.select_sources(&non_utf8.collect::<Vec<_>>())?.unreadable_names)
}
