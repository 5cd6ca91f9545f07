//! The stored state of a lane's last run. The serialized field names are part of the store's format.

use std::time::SystemTime;

use crapgate_core::run::TreeStatus;
use crapgate_project::config::Lane;
use crapgate_project::error::Result;
use crapgate_store::Store;
use serde::{Deserialize, Serialize};

use super::digest::Digests;
use super::fingerprint::InputFingerprint;

/// `duration_seconds`, `fingerprint` and `restored_outputs` describe the lane's last run. The other
/// fields describe the last run that wrote all of the lane's outputs.
#[derive(Default, Serialize, Deserialize)]
pub struct LaneRunRecord {
    #[serde(rename = "seconds")]
    pub duration_seconds: f64,
    /// The SHA-256 of each output file.
    #[serde(rename = "outputs")]
    pub output_digests: Digests,
    /// `None` if no run has written all outputs.
    #[serde(rename = "run")]
    pub completed_run: Option<CompletedRun>,
    /// The commit that `completed_run` measured. It has no meaning while that is `None`.
    pub commit: String,
    /// The modification time of the oldest report.
    #[serde(rename = "written")]
    pub oldest_report_time: Option<SystemTime>,
    /// The truncated BLAKE3 digest of each source in the lane's scopes.
    #[serde(rename = "sources")]
    pub source_digests: Digests,
    /// `None` if the run failed, or if its outputs could not be read.
    #[serde(rename = "proof")]
    pub fingerprint: Option<InputFingerprint>,
    /// The SHA-256 of each earlier output that was restored because the run failed to write it.
    #[serde(rename = "leftovers")]
    pub restored_outputs: Digests,
}

/// A run that wrote all of its outputs. It is stored as the array `[exit_code, tree_status]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(i32, TreeStatus)", into = "(i32, TreeStatus)")]
pub struct CompletedRun {
    pub exit_code: i32,
    /// The status of the work tree before the run.
    pub tree_status: TreeStatus,
}

impl From<(i32, TreeStatus)> for CompletedRun {
    fn from((exit_code, tree_status): (i32, TreeStatus)) -> Self {
        Self { exit_code, tree_status }
    }
}

impl From<CompletedRun> for (i32, TreeStatus) {
    fn from(run: CompletedRun) -> Self {
        (run.exit_code, run.tree_status)
    }
}

impl LaneRunRecord {
    pub fn load(store: &Store, lane: &Lane) -> Result<Option<Self>> {
        Ok(store.get_metadata(&format_metadata_key(lane))?)
    }

    pub fn save(&self, store: &Store, lane: &Lane) -> Result<()> {
        Ok(store.set_metadata(&format_metadata_key(lane), self)?)
    }

    /// Returns the first path in `output_digests` that was restored after a failed run, and whose
    /// content has not changed since.
    pub fn find_restored_output<'a>(&self, output_digests: &'a Digests) -> Option<&'a String> {
        output_digests
            .iter()
            .find(|&(path, digest)| self.restored_outputs.get(path) == Some(digest))
            .map(|(path, _)| path)
    }
}

fn format_metadata_key(lane: &Lane) -> String {
    format!("lane:{}", lane.name)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    /// A record as released versions store it.
    const RELEASED_RECORD: &str = concat!(
        r#"{"seconds":1.5,"outputs":{"out/unit.info":"aa"},"run":[1,"setup"],"commit":"c0ffee","#,
        r#""written":{"secs_since_epoch":1700000000,"nanos_since_epoch":5},"#,
        r#""sources":{"app/pick.py":"bb"},"#,
        r#""proof":{"version":"0.1.0","lane":"cc","committed":"c0ffee","config":"dd","#,
        r#""environment":"ee","uncommitted":"notes.txt"},"#,
        r#""leftovers":{"out/unit.xml":"ff"}}"#,
    );

    fn create_digests(path: &str, digest: &str) -> Digests {
        Digests::from([(path.into(), digest.into())])
    }

    #[test]
    fn decodes_released_format() {
        let record: LaneRunRecord = serde_json::from_str(RELEASED_RECORD).unwrap();
        assert_eq!(record.duration_seconds, 1.5);
        assert_eq!(record.output_digests, create_digests("out/unit.info", "aa"));
        let expected_run = CompletedRun { exit_code: 1, tree_status: TreeStatus::Setup };
        assert_eq!(record.completed_run, Some(expected_run));
        assert_eq!(record.commit, "c0ffee");
        assert_eq!(record.oldest_report_time, Some(UNIX_EPOCH + Duration::new(1_700_000_000, 5)));
        assert_eq!(record.source_digests, create_digests("app/pick.py", "bb"));
        assert!(record.fingerprint.is_some());
        assert_eq!(record.restored_outputs, create_digests("out/unit.xml", "ff"));
    }

    #[test]
    fn encodes_released_format() {
        let record: LaneRunRecord = serde_json::from_str(RELEASED_RECORD).unwrap();
        assert_eq!(serde_json::to_string(&record).unwrap(), RELEASED_RECORD);
    }

    #[test]
    fn output_is_restored_only_while_its_digest_matches() {
        let restored_outputs = create_digests("unit.info", "old");
        let record = LaneRunRecord { restored_outputs, ..LaneRunRecord::default() };
        let unchanged = create_digests("unit.info", "old");
        assert_eq!(record.find_restored_output(&unchanged).unwrap(), "unit.info");
        assert_eq!(record.find_restored_output(&create_digests("unit.info", "new")), None);
    }
}
