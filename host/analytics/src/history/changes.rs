//! Lists the paths that differ between two trees, and detects renames among them.

use std::path::Path;

use crapgate_core::renames::find_renames;
use crapgate_git::{ChangedFile, LogReader, ObjectId};
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::util::text::decode_source;
use rustc_hash::FxHashMap;

pub(super) struct ChangedPath {
    pub path: String,
    /// The path that the file was renamed from.
    pub old_path: Option<String>,
}

/// A renamed file is listed once, under its new path. `old_tree` is `None` for a root commit.
pub(super) fn list_changed_paths(
    project: &Project,
    log: &mut LogReader,
    old_tree: Option<ObjectId>,
    new_tree: ObjectId,
) -> Result<Vec<ChangedPath>> {
    let (mut removed, present): (Vec<_>, Vec<_>) =
        log.diff_trees(old_tree, new_tree)?.into_iter().partition(|file| file.new_id.is_none());
    let mut old_paths = vec![None; present.len()];
    if !removed.is_empty() {
        detect_exact_renames(&mut removed, &present, &mut old_paths);
        detect_similar_renames(project, log, &mut removed, &present, &mut old_paths)?;
    }
    let changed_files =
        present.into_iter().zip(old_paths).chain(removed.into_iter().map(|file| (file, None)));
    Ok(changed_files.map(|(file, old_path)| ChangedPath { path: file.path, old_path }).collect())
}

/// For each added file in `present` that has the blob of a file in `removed`, takes that file out of
/// `removed` and stores its path in `old_paths`, which has the same indices as `present`.
fn detect_exact_renames(
    removed: &mut Vec<ChangedFile>,
    present: &[ChangedFile],
    old_paths: &mut [Option<String>],
) {
    let mut added_by_blob: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (index, file) in present.iter().enumerate().rev() {
        if file.old_id.is_none() {
            added_by_blob.entry(file.new_id).or_default().push(index);
        }
    }
    removed.retain(|file| {
        let Some(index) = added_by_blob.get_mut(&file.old_id).and_then(Vec::pop) else {
            return true;
        };
        old_paths[index] = Some(file.path.clone());
        false
    });
}

/// Like [`detect_exact_renames`], for files whose text is similar. Only source files are compared,
/// since reading a blob costs far more than diffing trees.
fn detect_similar_renames(
    project: &Project,
    log: &LogReader,
    removed: &mut Vec<ChangedFile>,
    present: &[ChangedFile],
    old_paths: &mut [Option<String>],
) -> Result<()> {
    let is_source = |file: &ChangedFile| {
        project.plugins.detect_language_with(Path::new(&file.path), || None).is_some()
    };
    let removed_sources: Vec<&ChangedFile> =
        removed.iter().filter(|file| is_source(file)).collect();
    let (added_indices, added_sources): (Vec<usize>, Vec<&ChangedFile>) = present
        .iter()
        .enumerate()
        .filter(|&(index, file)| {
            file.old_id.is_none() && old_paths[index].is_none() && is_source(file)
        })
        .unzip();
    if removed_sources.is_empty() || added_sources.is_empty() {
        return Ok(());
    }
    let removed_texts = read_texts(log, &removed_sources)?;
    let added_texts = read_texts(log, &added_sources)?;
    let renames = find_renames(&borrow_texts(&removed_texts), &borrow_texts(&added_texts));
    for (added_index, removed_index) in added_indices.into_iter().zip(renames) {
        old_paths[added_index] = removed_index.map(|index| removed_sources[index].path.clone());
    }
    removed.retain(|file| !old_paths.iter().flatten().any(|old_path| *old_path == file.path));
    Ok(())
}

/// Returns the path and the text of each of `files`, which are either added or removed.
fn read_texts(log: &LogReader, files: &[&ChangedFile]) -> Result<Vec<(String, String)>> {
    let mut texts = Vec::new();
    for file in files {
        let bytes = file.new_id.or(file.old_id).map(|blob| log.read_blob(blob)).transpose()?;
        texts.push((file.path.clone(), decode_source(&bytes.unwrap_or_default())));
    }
    Ok(texts)
}

fn borrow_texts(texts: &[(String, String)]) -> Vec<(&str, &str)> {
    texts.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
}
