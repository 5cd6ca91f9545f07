//! Scores HEAD from git's objects and the reports that are on disk.

use std::collections::BTreeMap;

use crapgate_engine::change::change_set::ChangeSet;
use crapgate_engine::change::compare::Difference;
use crapgate_engine::change::current_files::CurrentFiles;
use crapgate_engine::change::source_set::check_scopes;
use crapgate_engine::coverage::lanes::{LaneReader, MeasuredLane};
use crapgate_engine::coverage::measurement::apply_lane_coverage;
use crapgate_engine::coverage::reports::CommitFileSystem;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;
use crapgate_project::util::fs::find_symlink_below;
use crapgate_project::util::text::decode_source;

use super::open::Sandbox;

pub struct MeasuredHead {
    /// Every scored file of HEAD, with the lanes' coverage.
    pub current: CurrentFiles,
    pub changes: ChangeSet,
    pub lanes: BTreeMap<String, MeasuredLane>,
    /// The SHA-256 of each of the lanes' outputs, by path.
    pub report_digests: BTreeMap<String, String>,
}

impl MeasuredHead {
    pub fn measure(sandbox: &Sandbox, analyzer: &Analyzer) -> Result<Self> {
        let Sandbox { project, base_commit, head_commit, .. } = sandbox;
        let entries = project.repository.diff_commits(None, head_commit)?;
        let mut current = CurrentFiles::from_blobs(
            project,
            analyzer,
            &entries,
            project.config.exclude.max_file_bytes,
        )?;
        for file in &current.files {
            analyzer.warn_of_lost_spans(&file.path, &file.analysis);
        }
        check_scopes(project, &current.files, analyzer.observer)
            .map_err(|error| error.with_prefix("under the base's config,"))?;
        require_committed(project, &current.differences)?;

        let file_system = CommitFileSystem::new(&project.root, &project.repository, &entries);
        let reader = LaneReader::new(project, &file_system, &current.files, analyzer.observer);
        let mut lanes = BTreeMap::new();
        let mut report_digests = BTreeMap::new();
        for lane in &project.config.lanes {
            let (measured, digests) = reader
                .read_untrusted(lane)
                .map_err(|error| error.with_prefix(&format!("lane {}:", lane.name)))?;
            lanes.insert(lane.name.clone(), measured);
            report_digests.extend(digests);
        }
        apply_lane_coverage(project, &mut current.files, &lanes);

        let changes =
            ChangeSet::between_commits(project, analyzer, &mut current, base_commit, head_commit)?;
        Ok(Self { current, changes, lanes, report_digests })
    }
}

/// Fails if a scored file differs on disk, since the verdict would seem to cover that edit.
fn require_committed(project: &Project, differences: &[Difference]) -> Result<()> {
    for Difference { path, current, .. } in differences {
        let Some(committed) = current.as_ref().and_then(|current| current.source.as_ref()) else {
            continue;
        };
        let file = project.root.join(path);
        // git's `ident` attribute expands `$Id$` on disk.
        if find_symlink_below(&project.root, &file).is_none()
            && file.is_file()
            && !committed.text.contains("$Id$")
            && std::fs::read(&file).is_ok_and(|bytes| decode_source(&bytes) != committed.text)
        {
            return Err(Error::tool(format!(
                "{path} differs from HEAD, and a sandboxed run evaluates only commits; commit or restore it"
            )));
        }
    }
    Ok(())
}
