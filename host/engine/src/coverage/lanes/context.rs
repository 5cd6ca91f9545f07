//! The state that all lanes of one measurement share, and queries on the sources of a lane.

use std::time::SystemTime;

use crapgate_core::score::ScoredFile;
use crapgate_project::config::Lane;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::fs::MTIME_GRANULARITY;

use super::digest::{Digests, format_short_digest};
use super::outputs::get_modification_time;
use super::reader::LaneReader;
use crate::change::source_set::SourceSet;
use crate::change::work_tree::WorkTreeStatus;
use crate::storage::state_directory::StateDirectory;

pub struct LaneContext<'a> {
    pub project: &'a Project,
    pub state: &'a StateDirectory,
    /// The sources, as scanned before any lane ran.
    pub sources: &'a SourceSet,
    pub work_tree: &'a WorkTreeStatus,
    pub reader: LaneReader<'a>,
    pub observer: &'a dyn Observer,
}

impl LaneContext<'_> {
    /// Returns the digests of the sources of `lane`, in the form that its run record stores.
    pub fn collect_source_digests(&self, lane: &Lane) -> Digests {
        self.list_sources(lane)
            .map(|(file, digest)| (file.path.clone(), format_short_digest(digest)))
            .collect()
    }

    /// Returns the sources of `lane` that `recorded_digests` lacks, or lists with another digest.
    pub fn list_changed_sources(&self, lane: &Lane, recorded_digests: &Digests) -> Vec<String> {
        self.list_sources(lane)
            .filter(|(file, digest)| {
                recorded_digests.get(&file.path) != Some(&format_short_digest(digest))
            })
            .map(|(file, _)| file.path.clone())
            .collect()
    }

    /// Returns the sources of `lane` that were modified after `time`. Any time is after `None`.
    pub fn list_sources_newer_than(&self, lane: &Lane, time: Option<SystemTime>) -> Vec<String> {
        self.list_sources(lane)
            .filter(|(file, _)| get_modification_time(&self.project.root.join(&file.path)) > time)
            .map(|(file, _)| file.path.clone())
            .collect()
    }

    /// Returns the sources of `lane` that its command or the user changed after the scan.
    pub fn list_sources_edited_since_scan(&self, lane: &Lane) -> Vec<String> {
        self.list_sources(lane)
            .filter(|(file, digest)| {
                !file.analysis.is_unreadable() && self.is_edited_since_scan(&file.path, digest)
            })
            .map(|(file, _)| file.path.clone())
            .collect()
    }

    fn is_edited_since_scan(&self, path: &str, scanned_digest: &blake3::Hash) -> bool {
        let path = self.project.root.join(path);
        if let Some(modified_at) = get_modification_time(&path)
            && modified_at + MTIME_GRANULARITY < self.sources.scanned_at
        {
            return false;
        }
        !std::fs::read(path).is_ok_and(|bytes| blake3::hash(&bytes) == *scanned_digest)
    }

    /// Returns each source in the scopes of `lane`, with its content digest.
    fn list_sources(&self, lane: &Lane) -> impl Iterator<Item = (&ScoredFile, &blake3::Hash)> {
        let files = self.sources.files.iter().zip(&self.sources.digests);
        files.filter(|(file, _)| lane.scopes.contains(&file.scope))
    }
}
