//! Finds the commits that changed a range of lines, as `git log -L` does.

use std::collections::BTreeMap;
use std::ops::Range;

use crapgate_git::{LogEntry, LogReader, ObjectId, diff_lines};
use crapgate_project::error::Result;
use crapgate_project::project::Project;
use crapgate_project::util::text::decode_source;
use jiff::Timestamp;
use jiff::tz::Offset;

use super::changes::list_changed_paths;

const MAX_COMMITS: usize = 10;

pub struct LineCommit {
    pub sha: String,
    pub date: String,
    pub subject: String,
    pub body: String,
}

/// A zero-based range of lines in one version of a file.
struct LineLocation {
    path: String,
    blob: ObjectId,
    lines: Range<u32>,
}

/// Returns up to [`MAX_COMMITS`] commits that changed `lines`, newest first. `lines` is a
/// zero-based range in `text`, the current content of `path`. Returns `None` if HEAD has none of
/// those lines.
pub fn find_line_commits(
    project: &Project,
    path: &str,
    text: &str,
    lines: Range<u32>,
) -> Result<Option<Vec<LineCommit>>> {
    let mut log = project.repository.create_log_reader()?;
    let head = log.read_commit(log.get_head_id()?)?;
    let Some(blob) = log.find_object_id(head.tree, path)? else { return Ok(None) };
    let (lines, _) = map_lines_to_old_text(&decode_source(&log.read_blob(blob)?), text, &lines);
    if lines.is_empty() {
        return Ok(None);
    }
    trace_lines(project, &mut log, head, LineLocation { path: path.into(), blob, lines }).map(Some)
}

fn trace_lines(
    project: &Project,
    log: &mut LogReader,
    head: LogEntry,
    location: LineLocation,
) -> Result<Vec<LineCommit>> {
    let mut pending = BTreeMap::from([((head.commit_seconds, head.id), (head, location))]);
    let mut commits: Vec<LineCommit> = Vec::new();
    while commits.len() < MAX_COMMITS
        && let Some((_, (commit, location))) = pending.pop_last()
    {
        let (is_changed, parents) = trace_into_parents(project, log, &commit, &location)?;
        if is_changed {
            let line_commit = describe_commit(&commit);
            if commits.iter().all(|listed| listed.sha != line_commit.sha) {
                commits.push(line_commit);
            }
        }
        for (parent, location) in parents {
            pending.entry((parent.commit_seconds, parent.id)).or_insert((parent, location));
        }
    }
    Ok(commits)
}

/// Returns whether `commit` changed the lines at `location`, and the parents to visit next with the
/// location of the lines in each. If a parent has the lines unchanged, only that parent is
/// returned.
fn trace_into_parents(
    project: &Project,
    log: &mut LogReader,
    commit: &LogEntry,
    location: &LineLocation,
) -> Result<(bool, Vec<(LogEntry, LineLocation)>)> {
    let mut parents = Vec::new();
    for &id in &commit.parents {
        let parent = log.read_commit(id)?;
        let Some((path, blob)) =
            find_file_in_parent(project, log, &parent, commit, &location.path)?
        else {
            continue;
        };
        let (parent_location, is_changed) = location.map_to_blob(log, path, blob)?;
        if !is_changed {
            return Ok((false, vec![(parent, parent_location)]));
        }
        if !parent_location.lines.is_empty() {
            parents.push((parent, parent_location));
        }
    }
    Ok((true, parents))
}

impl LineLocation {
    /// Returns the location of the lines in `blob`, an older version of the file, and whether they
    /// differ there.
    fn map_to_blob(&self, log: &LogReader, path: String, blob: ObjectId) -> Result<(Self, bool)> {
        let read_text = |blob| log.read_blob(blob).map(|bytes| decode_source(&bytes));
        let (lines, is_changed) = if blob == self.blob {
            (self.lines.clone(), false)
        } else {
            map_lines_to_old_text(&read_text(blob)?, &read_text(self.blob)?, &self.lines)
        };
        Ok((Self { path, blob, lines }, is_changed))
    }
}

/// Returns the path and the blob in `parent` of the file at `path` in `commit`, following a rename.
fn find_file_in_parent(
    project: &Project,
    log: &mut LogReader,
    parent: &LogEntry,
    commit: &LogEntry,
    path: &str,
) -> Result<Option<(String, ObjectId)>> {
    if let Some(blob) = log.find_object_id(parent.tree, path)? {
        return Ok(Some((path.into(), blob)));
    }
    let changes = list_changed_paths(project, log, Some(parent.tree), commit.tree)?;
    let Some(old_path) =
        changes.into_iter().find(|change| change.path == path).and_then(|change| change.old_path)
    else {
        return Ok(None);
    };
    Ok(log.find_object_id(parent.tree, &old_path)?.map(|blob| (old_path, blob)))
}

/// Returns the range in `old_text` that became `lines` in `new_text`, and whether the two differ.
fn map_lines_to_old_text(old_text: &str, new_text: &str, lines: &Range<u32>) -> (Range<u32>, bool) {
    let mut range = lines.clone();
    let mut is_changed = false;
    for (removed, added) in
        diff_lines(old_text, new_text).into_iter().take_while(|(_, added)| added.start < lines.end)
    {
        // `None` if `line` is not after the hunk.
        let shift_line = |line: u32| line.checked_sub(added.end).map(|offset| removed.end + offset);
        is_changed |= lines.start < added.end;
        if added.start <= lines.start {
            range.start = shift_line(lines.start).unwrap_or(removed.start);
        }
        range.end = shift_line(lines.end).unwrap_or(removed.end);
    }
    (range, is_changed)
}

fn describe_commit(commit: &LogEntry) -> LineCommit {
    let (subject, body) = commit.message.split_once("\n\n").unwrap_or((&commit.message, ""));
    let (seconds, offset) = commit.author_time;
    let time = Timestamp::from_second(seconds).unwrap_or_default();
    LineCommit {
        sha: commit.id.to_hex_with_len(7).to_string(),
        date: Offset::from_seconds(offset)
            .unwrap_or(Offset::UTC)
            .to_datetime(time)
            .date()
            .to_string(),
        subject: subject.trim().replace('\n', " "),
        body: body.trim().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insertion_above_the_range_only_shifts_it() {
        assert_eq!(map_lines_to_old_text("a\nb\n", "x\na\nb\n", &(1..3)), (0..2, false));
    }

    #[test]
    fn insertion_inside_the_range_changes_it() {
        assert_eq!(map_lines_to_old_text("a\nb\n", "a\nx\nb\n", &(0..3)), (0..2, true));
    }
}
