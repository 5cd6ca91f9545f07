//! Reads the ratchet file in earlier commits.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use crapgate_core::ratchet::debt::MarkHistory;
use crapgate_core::ratchet::{Mark, Ratchet};
use crapgate_git::ObjectId;
use crapgate_project::config::{CONFIG_FILE_NAMES, Config};
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use serde::{Deserialize, Serialize};

use super::crapkit::has_crapkit_format;
use super::encoding::parse_historical_ratchet;
use super::paths::list_ratchet_paths;
use super::stamps::select_comparable_marks;
use crate::storage::state_directory::StateDirectory;

/// The metadata key of [`RemovedMarksCache`].
const REMOVED_MARKS_KEY: &str = "deleted-marks";

/// A commit on the first-parent chain that changed the ratchet file.
pub struct RatchetRevision {
    pub commit: String,
    pub author_seconds: i64,
    /// `None` if the commit has no ratchet file.
    pub blob: Option<ObjectId>,
}

/// The last result of [`list_removed_marks`], before outdated marks are dropped.
#[derive(Serialize, Deserialize)]
struct RemovedMarksCache {
    tip: String,
    /// The removed marks, in the format of a ratchet file.
    #[serde(rename = "deleted")]
    ratchet_text: String,
}

/// Finds the ratchet file in any commit, at the path that the config of that commit gives.
struct RatchetLocator<'a> {
    project: &'a Project,
    paths_by_config_blob: HashMap<Option<ObjectId>, Vec<String>>,
    is_crapkit_by_blob: HashMap<ObjectId, bool>,
}

/// The blobs of one commit's config and ratchet file.
struct CommitBlobs {
    config: Option<ObjectId>,
    ratchet: Option<ObjectId>,
}

impl<'a> RatchetLocator<'a> {
    fn new(project: &'a Project) -> Self {
        Self { project, paths_by_config_blob: HashMap::new(), is_crapkit_by_blob: HashMap::new() }
    }

    /// `find_blob(path)` returns the blob at `path` in the commit.
    fn find_blobs(
        &mut self,
        find_blob: impl Fn(&str) -> Result<Option<ObjectId>>,
    ) -> Result<CommitBlobs> {
        let config =
            CONFIG_FILE_NAMES.iter().find_map(|name| find_blob(name).transpose()).transpose()?;
        let paths = self.list_paths(config)?;
        for (index, path) in paths.iter().enumerate() {
            let Some(blob) = find_blob(path)? else { continue };
            // The last path has crapgate's file name, so its blob is not read to detect the format.
            let is_crapkit = if index + 1 == paths.len() {
                self.is_crapkit_by_blob.get(&blob) == Some(&true)
            } else {
                self.is_crapkit_blob(blob)?
            };
            if !is_crapkit {
                return Ok(CommitBlobs { config, ratchet: Some(blob) });
            }
        }
        Ok(CommitBlobs { config, ratchet: None })
    }

    /// Uses the current config if `config_blob` is `None` or does not parse.
    fn list_paths(&mut self, config_blob: Option<ObjectId>) -> Result<Vec<String>> {
        if let Some(paths) = self.paths_by_config_blob.get(&config_blob) {
            return Ok(paths.clone());
        }
        let config = match config_blob {
            Some(blob) => Config::parse_historical(&self.project.repository.read_blob(blob)?),
            None => None,
        };
        let paths = list_ratchet_paths(config.as_ref().or(Some(&self.project.config)));
        self.paths_by_config_blob.insert(config_blob, paths.clone());
        Ok(paths)
    }

    fn is_crapkit_blob(&mut self, blob: ObjectId) -> Result<bool> {
        if let Some(&is_crapkit) = self.is_crapkit_by_blob.get(&blob) {
            return Ok(is_crapkit);
        }
        let is_crapkit = has_crapkit_format(&self.project.repository.read_blob(blob)?);
        self.is_crapkit_by_blob.insert(blob, is_crapkit);
        Ok(is_crapkit)
    }
}

/// Returns `None` if `blob` is `None` or does not parse.
pub fn read_revision(project: &Project, blob: Option<ObjectId>) -> Result<Option<Ratchet>> {
    let Some(blob) = blob else { return Ok(None) };
    Ok(parse_historical_ratchet(&project.repository.read_blob(blob)?))
}

/// Returns the bytes of the ratchet file in `commit`. Most changes do not edit the file, so
/// `work_tree_bytes` is returned, and the blob is not read, if their hashes are equal.
pub(super) fn read_committed_bytes<'a>(
    project: &Project,
    commit: &str,
    work_tree_bytes: Option<&'a [u8]>,
) -> Result<Option<Cow<'a, [u8]>>> {
    let repository = &project.repository;
    let blobs = RatchetLocator::new(project)
        .find_blobs(|path| Ok(repository.find_object_id(commit, path)?))?;
    let Some(blob) = blobs.ratchet else { return Ok(None) };
    match work_tree_bytes {
        Some(bytes) if repository.matches_blob(blob, bytes) => Ok(Some(Cow::Borrowed(bytes))),
        _ => Ok(Some(Cow::Owned(repository.read_blob(blob)?))),
    }
}

/// Follows first parents from `tip` to `stop_commit`, or to the first commit that has neither a
/// config nor a ratchet file. Returns the revisions, oldest first, and whether `stop_commit` was
/// reached.
pub fn list_revisions(
    project: &Project,
    tip: &str,
    stop_commit: Option<&str>,
) -> Result<(Vec<RatchetRevision>, bool)> {
    let mut locator = RatchetLocator::new(project);
    let mut revisions: Vec<RatchetRevision> = Vec::new();
    let mut has_reached_stop = false;
    project.repository.walk_first_parents::<Error>(tip, |commit| {
        let blobs = locator.find_blobs(|path| Ok(commit.find_object_id(path)?))?;
        // Of consecutive commits with the same blob, only the oldest changed the file.
        revisions.pop_if(|newer| newer.blob == blobs.ratchet);
        revisions.push(RatchetRevision {
            commit: commit.hash.clone(),
            author_seconds: commit.author_seconds,
            blob: blobs.ratchet,
        });
        has_reached_stop = stop_commit == Some(&commit.hash);
        Ok(!has_reached_stop && (blobs.config.is_some() || blobs.ratchet.is_some()))
    })?;
    revisions.reverse();
    Ok((revisions, has_reached_stop))
}

/// Returns every mark that was removed in `tip` or before it, unless it is outdated. The result is
/// cached in `state`, so that the next call reads only newer commits.
pub fn list_removed_marks(
    project: &Project,
    state: Option<&StateDirectory>,
    tip: &str,
) -> Result<Vec<Mark>> {
    let cache: Option<RemovedMarksCache> = match state {
        Some(state) => state.store.get_recomputable_metadata(REMOVED_MARKS_KEY)?,
        None => None,
    };
    let (revisions, has_reached_cache) =
        list_revisions(project, tip, cache.as_ref().map(|cache| &*cache.tip))?;
    let mut removed = match cache {
        Some(cache) if has_reached_cache => Ratchet::parse(&cache.ratchet_text).unwrap_or_default(),
        _ => Ratchet::default(),
    };
    if revisions.len() > 1 {
        add_removed_marks(project, &revisions, &mut removed)?;
    }
    // A later fetch can add history to a shallow clone without changing `tip`.
    if let Some(state) = state
        && !project.repository.is_shallow()
    {
        let cache = RemovedMarksCache { tip: tip.into(), ratchet_text: removed.to_text() };
        state.store.set_metadata(REMOVED_MARKS_KEY, &cache)?;
    }
    Ok(select_comparable_marks(project, removed))
}

/// Replays `revisions`, and updates `removed` with the marks that they remove. A revision that is
/// absent or does not parse removes every mark, and keeps the stamps.
fn add_removed_marks(
    project: &Project,
    revisions: &[RatchetRevision],
    removed: &mut Ratchet,
) -> Result<()> {
    let mut history = MarkHistory::default();
    for mark in removed.marks.drain(..) {
        history.removed_marks.insert((mark.path.clone(), mark.key.clone()), mark);
    }
    for revision in revisions {
        let old_stamps = history.current.analysis_versions.clone();
        let ratchet = read_revision(project, revision.blob)?.unwrap_or_else(|| Ratchet {
            analysis_versions: old_stamps.clone(),
            ..Ratchet::default()
        });
        history.apply_version(ratchet, revision.author_seconds);
        drop_outdated_removed_marks(project, &mut history, &old_stamps);
    }
    removed.analysis_versions.extend(history.current.analysis_versions);
    removed.marks = history.removed_marks.into_values().collect();
    Ok(())
}

/// Drops the removed marks of each language whose stamp differs from the one in `old_stamps`, since
/// their scores cannot be compared with later ones.
fn drop_outdated_removed_marks(
    project: &Project,
    history: &mut MarkHistory,
    old_stamps: &BTreeMap<String, String>,
) {
    let new_stamps = &history.current.analysis_versions;
    let has_new_stamp = |language: &String| {
        old_stamps.get(language).zip(new_stamps.get(language)).is_some_and(|(old, new)| old != new)
    };
    if old_stamps.keys().any(has_new_stamp) {
        history.removed_marks.retain(|(path, _), _| {
            project
                .detect_language(path)
                .is_some_and(|plugin| !has_new_stamp(&plugin.language.name))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removed_marks_cache_keeps_its_stored_field_names() {
        let cache = RemovedMarksCache { tip: "abc".into(), ratchet_text: "rows".into() };
        assert_eq!(serde_json::to_string(&cache).unwrap(), r#"{"tip":"abc","deleted":"rows"}"#);
    }
}
