//! The `runs` table: inserts, lists and deletes runs, and finds the files of a run.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crapgate_core::ratchet::Mark;
use crapgate_core::run::{LaneResult, RunKind, ToolVersions, TreeStatus};
use crapgate_core::score::ScoredFile;
use rusqlite::{Connection, TransactionBehavior};
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::error::Result;
use crate::files::{NewFile, StoredFileRef, insert_files};
use crate::overrides::insert_overrides;
use crate::store::Store;

/// The `tool_versions` column of a run that analyzed nothing.
const NO_TOOL_VERSIONS: &str = "{}";

/// A run to store.
pub struct NewRun<'a> {
    pub kind: RunKind,
    pub commit: &'a str,
    pub tree_status: TreeStatus,
    /// Whether the run passed, and its number of findings.
    pub verdict: Option<(bool, usize)>,
    pub is_baseline: bool,
    pub tool_versions: Option<ToolVersions>,
    pub lanes: BTreeMap<&'a str, &'a LaneResult>,
    /// The time at which the run started to read the sources.
    pub started_at: SystemTime,
    pub files: Vec<NewFile<'a>>,
    /// The marks for which the run granted an override.
    pub overrides: &'a [&'a Mark],
}

impl<'a> NewRun<'a> {
    /// A run with no files, lanes or verdict.
    pub fn empty(kind: RunKind, commit: &'a str) -> Self {
        Self {
            kind,
            commit,
            tree_status: TreeStatus::Changed,
            verdict: None,
            is_baseline: false,
            tool_versions: None,
            lanes: BTreeMap::new(),
            started_at: SystemTime::now(),
            files: Vec::new(),
            overrides: &[],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Run {
    pub id: i64,
    pub kind: RunKind,
    pub commit: String,
    pub created_at: String,
    pub tree_status: TreeStatus,
    pub verdict_ok: Option<bool>,
    pub finding_count: u32,
    pub is_baseline: bool,
    /// `None` for a [`RunKind::Carried`] run.
    pub tool_versions: Option<Arc<ToolVersions>>,
    pub lanes: Arc<BTreeMap<String, LaneResult>>,
    pub started_at: SystemTime,
    /// The row ids of the run's files, as sorted, inclusive `[first, last]` ranges.
    file_id_ranges: Vec<[i64; 2]>,
}

impl Run {
    pub fn contains_file(&self, file: &StoredFileRef) -> bool {
        let range = self
            .file_id_ranges
            .get(self.file_id_ranges.partition_point(|&[_, last]| last < file.id));
        range.is_some_and(|&[first, _]| first <= file.id)
    }
}

impl Store {
    /// Returns the run's id. Ids increase from 1 and are never reused.
    pub fn add_run(&self, run: &NewRun) -> Result<i64> {
        self.with_connection(|connection| insert_run(connection, run))
    }

    /// Oldest first.
    pub fn list_runs(&self) -> Result<Vec<Run>> {
        self.with_connection(|connection| query_runs(connection))
    }

    /// The path and row of each file of `run`, sorted by path.
    pub fn list_files(&self, run: &Run) -> Result<Vec<(String, StoredFileRef)>> {
        self.list_files_in_ranges(&run.file_id_ranges)
    }

    pub fn find_file(&self, run: &Run, path: &str) -> Result<Option<(String, StoredFileRef)>> {
        Ok(self.list_versions(path)?.into_iter().find(|(_, file)| run.contains_file(file)))
    }

    /// The files of `run`, sorted by path. If `paths` is given, only those with one of these paths.
    pub fn load_run_files(&self, run: &Run, paths: Option<&[&str]>) -> Result<Vec<ScoredFile>> {
        let Some(paths) = paths else { return self.load_files(&self.list_files(run)?) };
        let mut entries = Vec::new();
        for path in BTreeSet::from_iter(paths) {
            entries.extend(self.find_file(run, path)?);
        }
        self.load_files(&entries)
    }

    /// Deletes the runs `ids`, the files and analyses that no other run uses, and all cache
    /// entries. Then vacuums the database.
    pub fn remove_runs(&self, ids: &[i64]) -> Result<()> {
        self.with_connection(|connection| delete_runs(connection, ids))
    }
}

fn insert_run(connection: &mut Connection, run: &NewRun) -> Result<i64> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let files = insert_files(&transaction, &run.files)?;
    let started_at_nanos =
        run.started_at.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
    let (verdict_ok, finding_count) =
        run.verdict.map_or((None, 0), |(is_ok, count)| (Some(is_ok), count as i64));
    let tool_versions = match &run.tool_versions {
        Some(versions) => serde_json::to_string(versions)?,
        None => NO_TOOL_VERSIONS.into(),
    };
    let lanes = serde_json::to_string(&run.lanes)?;
    transaction.execute(
        "INSERT INTO runs (kind, commit_sha, tree, verdict_ok, findings, is_baseline,
                           tool_versions, lanes, files, began)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            run.kind.name(),
            run.commit,
            run.tree_status.name(),
            verdict_ok,
            finding_count,
            run.is_baseline,
            tool_versions,
            lanes,
            files,
            started_at_nanos,
        ),
    )?;
    let id = transaction.last_insert_rowid();
    insert_overrides(&transaction, id, run.overrides)?;
    transaction.commit()?;
    Ok(id)
}

fn query_runs(connection: &Connection) -> Result<Vec<Run>> {
    let mut query = connection.prepare(
        "SELECT id, kind, commit_sha, created_at, tree, verdict_ok, findings, is_baseline,
                tool_versions, lanes, began, files FROM runs ORDER BY id",
    )?;
    let mut versions_cache = HashMap::new();
    query.query_and_then([], |row| decode_run(row, &mut versions_cache))?.collect()
}

/// Most runs have the same `tool_versions`, so `versions_cache` keeps each decoded value by its text.
fn decode_run(
    row: &rusqlite::Row,
    versions_cache: &mut HashMap<String, Arc<ToolVersions>>,
) -> Result<Run> {
    let (id, kind, commit, created_at, tree, verdict_ok, finding_count, is_baseline) =
        row.try_into()?;
    let versions_text: String = row.get(8)?;
    let tool_versions = match versions_cache.entry(versions_text) {
        Entry::Occupied(entry) => Some(entry.get().clone()),
        Entry::Vacant(entry) if entry.key() == NO_TOOL_VERSIONS => None,
        Entry::Vacant(entry) => {
            let versions = Arc::new(serde_json::from_str(entry.key())?);
            Some(entry.insert(versions).clone())
        }
    };
    Ok(Run {
        id,
        kind: decode_variant(kind)?,
        commit,
        created_at,
        tree_status: decode_variant(tree)?,
        verdict_ok,
        finding_count,
        is_baseline,
        tool_versions,
        lanes: Arc::new(serde_json::from_str(&row.get::<_, String>(9)?)?),
        started_at: UNIX_EPOCH + Duration::from_nanos(row.get::<_, i64>(10)? as u64),
        file_id_ranges: serde_json::from_str(&row.get::<_, String>(11)?)?,
    })
}

fn decode_variant<T: DeserializeOwned>(name: String) -> serde_json::Result<T> {
    T::deserialize(name.into_deserializer())
}

fn delete_runs(connection: &mut Connection, ids: &[i64]) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute(
        "DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))",
        [serde_json::to_string(ids)?],
    )?;
    transaction.execute_batch(
        "DELETE FROM files WHERE id NOT IN (
                 SELECT files.id FROM runs, json_each(runs.files) AS range
                 JOIN files ON files.id BETWEEN range.value ->> 0 AND range.value ->> 1
             );
             DELETE FROM analyses WHERE id NOT IN (SELECT analysis FROM files);
             DELETE FROM memos;",
    )?;
    transaction.commit()?;
    Ok(connection.execute_batch("VACUUM")?)
}

#[cfg(test)]
mod tests {
    use crapgate_core::analysis::Analysis;
    use crapgate_core::score::CoverageState;

    use super::*;
    use crate::analyses::AnalysisCacheEntry;

    /// Adds a run with one file for each of `line_counts`, and returns its id.
    fn add_sample_run(store: &Store, line_counts: &[u32]) -> i64 {
        let mut entries = Vec::new();
        for (index, &line_count) in line_counts.iter().enumerate() {
            let analysis = Analysis { line_count, ..Analysis::default() };
            let cache_entry = AnalysisCacheEntry::new([line_count as u8; 20], &analysis);
            let file = ScoredFile {
                path: format!("{index}.py"),
                scope: "app".into(),
                ceiling: 6,
                analysis,
                coverage: CoverageState::NoLane,
            };
            entries.push((file, cache_entry));
        }
        let files = entries
            .iter()
            .map(|(file, cache_entry)| NewFile {
                file,
                cache_entry,
                digest: [0; 16],
                uncovered_lines: None,
            })
            .collect();
        store.add_run(&NewRun { files, ..NewRun::empty(RunKind::Inventory, "c") }).unwrap()
    }

    fn load_line_counts(store: &Store, run: &Run) -> Vec<u32> {
        let files = store.load_run_files(run, None).unwrap();
        files.iter().map(|file| file.analysis.line_count).collect()
    }

    #[test]
    fn runs_share_rows_of_unchanged_files() {
        let directory = tempfile::tempdir().unwrap();
        let store = Store::open(&directory.path().join("store")).unwrap();
        assert_eq!(add_sample_run(&store, &[1, 2, 3]), 1);
        assert_eq!(add_sample_run(&store, &[1, 9, 3]), 2);
        let runs = store.list_runs().unwrap();
        assert_eq!(load_line_counts(&store, &runs[0]), [1, 2, 3]);
        assert_eq!(load_line_counts(&store, &runs[1]), [1, 9, 3]);
        let mut row_count = 0;
        store.visit_files(|_, _| row_count += 1).unwrap();
        assert_eq!(row_count, 4);

        store.remove_runs(&[1]).unwrap();
        assert_eq!(load_line_counts(&store, &runs[0]), [1, 3]);
        assert_eq!(load_line_counts(&store, &runs[1]), [1, 9, 3]);
    }
}
