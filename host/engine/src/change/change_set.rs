//! Everything that differs between a base commit and the current sources.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::change::FileChange;
use crapgate_git::ObjectId;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;
use crapgate_project::sources::select::SourceSelector;
use crapgate_project::util::text::DecodedSource;

use super::compare::{CurrentVersion, Difference, compare_with_base};
use super::current_files::CurrentFiles;
use super::source_set::SourceSet;
use super::work_tree::WorkTreeStatus;

const SPARSE_REASON: &str = "it is outside the sparse checkout; check it out";
const UNSCORABLE_REASON: &str =
    "it was scored, and is now a link or larger than max_file_bytes; undo that, or exclude it";

pub struct ChangeSet {
    /// The scored files that differ, each with its version in the base.
    pub files: Vec<FileChange>,
    /// Every path that differs, source or not.
    pub paths: BTreeSet<String>,
    /// Sources that are left out of `paths` because only their encoding or line endings differ, if anything.
    pub same_text: BTreeSet<String>,
    /// The path of each changed source that cannot be scored, with the reason. No gate may pass these.
    pub unscored: Vec<(String, String)>,
}

/// The blob of each path in the base. `None` if the base lacks the path.
type BaseBlobs = BTreeMap<String, Option<ObjectId>>;

impl ChangeSet {
    /// Compares the work tree with the commit `base`. `sources` and `work_tree` come from
    /// [`scan_work_tree`](super::scan::scan_work_tree).
    pub fn since(
        project: &Project,
        analyzer: &Analyzer,
        sources: &SourceSet,
        work_tree: &WorkTreeStatus,
        base: &str,
    ) -> Result<Self> {
        let mut base_blobs = BaseBlobs::new();
        let mut sparse_paths = BTreeSet::new();
        for entry in project.repository.diff_index(Some(base))? {
            if entry.is_sparse && sources.missing_paths.contains(&entry.path) {
                sparse_paths.insert(entry.path.clone());
            }
            base_blobs.insert(entry.path, entry.old_id);
        }
        add_unstaged_paths(&mut base_blobs, project, sources, work_tree, base)?;
        let mut paths: BTreeSet<String> = base_blobs.keys().cloned().collect();

        let mut differences = Vec::new();
        let mut same_indices = BTreeSet::new();
        for (path, base_blob) in
            base_blobs.into_iter().filter(|(path, _)| !sparse_paths.contains(path))
        {
            let index = sources.find_file_index(&path);
            same_indices.extend(index);
            let current = index.map(|index| reread_source(project, sources, index)).transpose()?;
            differences.push(Difference { path, base_blob, current });
        }
        let files = compare_with_base(project, analyzer, Some(base), &sources.files, differences)?;
        for index in files.iter().filter_map(|change| change.file_index) {
            same_indices.remove(&index);
        }
        let same_text = same_indices
            .into_iter()
            .filter_map(|index| paths.take(&sources.files[index].path))
            .collect();

        let mut unscored = find_newly_unscored_files(project, &files)?;
        unscored.extend(sparse_paths.into_iter().map(|path| (path, SPARSE_REASON.into())));
        Ok(Self { files, paths, same_text, unscored })
    }

    /// Compares the commit `head` with the commit `base`. `current` has every file of `head`, and
    /// its `differences` are consumed.
    pub fn between_commits(
        project: &Project,
        analyzer: &Analyzer,
        current: &mut CurrentFiles,
        base: &str,
        head: &str,
    ) -> Result<Self> {
        let mut versions: BTreeMap<String, CurrentVersion> =
            std::mem::take(&mut current.differences)
                .into_iter()
                .filter_map(|difference| Some((difference.path, difference.current?)))
                .collect();
        let mut paths = BTreeSet::new();
        let mut differences = Vec::new();
        for entry in project.repository.diff_commits(Some(base), head)? {
            paths.insert(entry.path.clone());
            let current = versions.remove(&entry.path);
            differences.push(Difference { path: entry.path, base_blob: entry.old_id, current });
        }
        let files = compare_with_base(project, analyzer, Some(base), &current.files, differences)?;
        let unscored = find_newly_unscored_files(project, &files)?;
        Ok(Self { files, paths, same_text: BTreeSet::new(), unscored })
    }
}

/// Adds the paths that may differ on disk alone. These include sources with `assume-unchanged` or
/// `skip-worktree` set, which git does not check.
fn add_unstaged_paths(
    base_blobs: &mut BaseBlobs,
    project: &Project,
    sources: &SourceSet,
    work_tree: &WorkTreeStatus,
    base: &str,
) -> Result<()> {
    let unchecked_paths =
        project.repository.list_tracked_paths()?.into_iter().filter(|path| path.skips_work_tree);
    let unchecked_paths = unchecked_paths.filter_map(|path| String::from_utf8(path.path).ok());
    let modified = work_tree.changed_paths.iter().filter(|path| !path.starts_with("../")).cloned();
    for path in
        modified.chain(unchecked_paths.filter(|path| sources.find_file_index(path).is_some()))
    {
        if !base_blobs.contains_key(&path) {
            base_blobs.insert(path.clone(), project.repository.find_object_id(base, &path)?);
        }
    }
    Ok(())
}

/// Fails if the file on disk is no longer the one that was analyzed.
fn reread_source(
    project: &Project,
    sources: &SourceSet,
    file_index: usize,
) -> Result<CurrentVersion> {
    if sources.unopened_indices.contains(&file_index) {
        return Ok(CurrentVersion { file_index, source: None });
    }
    let path = &sources.files[file_index].path;
    match std::fs::read(project.root.join(path)) {
        Ok(bytes) if blake3::hash(&bytes) == sources.digests[file_index] => {
            Ok(CurrentVersion { file_index, source: Some(DecodedSource::new(&bytes)) })
        }
        _ => Err(Error::tool(format!(
            "{path} changed while it was being evaluated; run the command again"
        ))),
    }
}

/// The files that the base scored and that are now links or too large, each with the reason.
fn find_newly_unscored_files(
    project: &Project,
    changes: &[FileChange],
) -> Result<Vec<(String, String)>> {
    let selector = SourceSelector::new(project)?;
    let max_bytes = project.config.exclude.max_file_bytes;
    let mut unscored = Vec::new();
    for change in changes {
        if let (None, Some(base_file)) = (change.file_index, &change.base)
            && max_bytes.is_none_or(|max_bytes| base_file.text.len() as u64 <= max_bytes)
            && selector.find_owner(&base_file.path).is_some()
            && project.tree.has_unscorable_file(&project.repository, &base_file.path, max_bytes)
        {
            unscored.push((base_file.path.clone(), UNSCORABLE_REASON.into()));
        }
    }
    Ok(unscored)
}
