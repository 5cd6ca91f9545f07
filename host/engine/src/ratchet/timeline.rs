//! Replays the history of the ratchet file, to compute the debt after each commit and the age of
//! each mark.

use crapgate_core::ratchet::debt::MarkHistory;
use crapgate_core::ratchet::{Mark, Ratchet};
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_store::Store;
use serde::{Deserialize, Serialize};

use super::history::{list_revisions, read_revision};

const CACHE_KEY: &str = "debt/1";

/// Cached with postcard, so the order of the fields must not change.
#[derive(Serialize, Deserialize)]
pub struct DebtTimeline {
    head: String,
    /// One for each commit that changed the file, oldest first.
    pub points: Vec<DebtPoint>,
    /// For each mark, its [`hash_mark_identity`] and the Unix time of the commit that added it.
    /// Sorted.
    creation_times: Vec<(u64, i64)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DebtPoint {
    pub seconds: i64,
    pub mark_count: usize,
    /// The sum of the marks' scores.
    pub load: f64,
}

/// Calls `visit` with the history so far and the author time, for each commit that changed the
/// ratchet file. Returns the history up to HEAD.
pub fn replay_history(
    project: &Project,
    mut visit: impl FnMut(&MarkHistory, i64),
) -> Result<MarkHistory> {
    let (revisions, _) = list_revisions(project, &project.repository.get_head_commit()?, None)?;
    let mut history = MarkHistory::default();
    for revision in revisions {
        // Deleting or emptying the file does not count as repaying its marks.
        if let Some(ratchet) = read_revision(project, revision.blob)?
            && ratchet != Ratchet::default()
        {
            history.apply_version(ratchet, revision.author_seconds);
            visit(&history, revision.author_seconds);
        }
    }
    Ok(history)
}

/// Caches the result in `store`, unless the clone is shallow and may gain older commits.
pub fn load_timeline(project: &Project, store: Option<&Store>) -> Result<DebtTimeline> {
    let head = project.repository.get_head_commit()?;
    let store = store.filter(|_| !project.repository.is_shallow());
    if let Some(store) = store
        && let Some(timeline) = store.get_cache_entry::<DebtTimeline>(CACHE_KEY)?
        && timeline.head == head
    {
        return Ok(timeline);
    }
    let mut points = Vec::new();
    let history = replay_history(project, |history, seconds| {
        let marks = &history.current.marks;
        points.push(DebtPoint {
            seconds,
            mark_count: marks.len(),
            load: marks.iter().map(|mark| mark.crap).sum(),
        });
    })?;
    let mut creation_times: Vec<_> =
        history.current.marks.iter().map(hash_mark_identity).zip(history.creation_times).collect();
    creation_times.sort_unstable();
    let timeline = DebtTimeline { head, points, creation_times };
    if let Some(store) = store {
        store.put_cache_entries([(CACHE_KEY, &timeline)]);
    }
    Ok(timeline)
}

fn hash_mark_identity(mark: &Mark) -> u64 {
    let digest = blake3::hash([&*mark.path, &mark.key].join("\0").as_bytes());
    u64::from_le_bytes(std::array::from_fn(|index| digest.as_bytes()[index]))
}

impl DebtTimeline {
    /// Returns the Unix time of the commit that added `mark`, or `None` if it is not committed.
    pub fn get_first_marked_time(&self, mark: &Mark) -> Option<i64> {
        let index =
            self.creation_times.binary_search_by_key(&hash_mark_identity(mark), |&(hash, _)| hash);
        Some(self.creation_times[index.ok()?].1)
    }
}
