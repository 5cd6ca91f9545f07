//! The `files` table. Runs share the rows of unchanged files, so a run inserts only those that changed.

use crapgate_core::score::ScoredFile;
use crapgate_core::uncovered::UncoveredLines;
use rusqlite::{Connection, OptionalExtension, Params, Row};
use serde::de::DeserializeOwned;

use crate::analyses::{AnalysisCacheEntry, insert_analysis};
use crate::checksummed;
use crate::error::Result;
use crate::store::Store;

/// Limits the number of decoded files that `visit_files` has in memory.
const VISIT_BATCH_SIZE: usize = 64;

/// The first 16 bytes of the hash of a file's content.
pub type ContentDigest = [u8; 16];

pub fn to_content_digest(hash: &[u8; 32]) -> ContentDigest {
    std::array::from_fn(|index| hash[index])
}

pub struct NewFile<'a> {
    pub file: &'a ScoredFile,
    pub cache_entry: &'a AnalysisCacheEntry,
    pub digest: ContentDigest,
    pub uncovered_lines: Option<UncoveredLines>,
}

/// The row id and content digest of a stored file.
#[derive(Clone, Copy, Debug)]
pub struct StoredFileRef {
    pub(crate) id: i64,
    pub digest: ContentDigest,
}

impl Store {
    /// The path and row of each file whose id is in `id_ranges`, sorted by path.
    pub(crate) fn list_files_in_ranges(
        &self,
        id_ranges: &[[i64; 2]],
    ) -> Result<Vec<(String, StoredFileRef)>> {
        let clause = "JOIN json_each(?1) AS range ON files.id BETWEEN range.value ->> 0 AND range.value ->> 1";
        self.query_file_refs(clause, [serde_json::to_string(id_ranges)?])
    }

    /// The row of each stored version of `path`, in any run.
    pub fn list_versions(&self, path: &str) -> Result<Vec<(String, StoredFileRef)>> {
        self.query_file_refs("WHERE path = ?", [path])
    }

    fn query_file_refs(
        &self,
        clause: &str,
        parameters: impl Params,
    ) -> Result<Vec<(String, StoredFileRef)>> {
        let query = format!("SELECT files.path, files.id, digest FROM files {clause}");
        let read_row =
            |row: &Row| Ok((row.get(0)?, StoredFileRef { id: row.get(1)?, digest: row.get(2)? }));
        let mut entries: Vec<(String, StoredFileRef)> = self.with_connection(|connection| {
            Ok(connection
                .prepare_cached(&query)?
                .query_map(parameters, read_row)?
                .collect::<rusqlite::Result<_>>()?)
        })?;
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(entries)
    }

    /// Decodes the rows after releasing the connection, so that threads can decode parts of a run in
    /// parallel.
    pub fn load_files(&self, entries: &[(String, StoredFileRef)]) -> Result<Vec<ScoredFile>> {
        let rows: Vec<(String, u32, Vec<u8>, Vec<u8>)> = self.with_connection(|connection| {
            let transaction = connection.transaction()?;
            let mut statement = transaction.prepare_cached(
                "SELECT scope, ceiling, data, basis FROM files
                 JOIN analyses ON analyses.id = analysis WHERE files.id = ?",
            )?;
            entries
                .iter()
                .map(|(_, file)| Ok(statement.query_row([file.id], |row| row.try_into())?))
                .collect()
        })?;
        let mut files = Vec::with_capacity(rows.len());
        for ((path, _), (scope, ceiling, analysis, coverage)) in entries.iter().zip(rows) {
            files.push(ScoredFile {
                path: path.clone(),
                scope,
                ceiling,
                analysis: self.decode_column(&analysis)?,
                coverage: self.decode_column(&coverage)?,
            });
        }
        Ok(files)
    }

    fn decode_column<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<T> {
        checksummed::decode(bytes).map_err(|error| self.record_if_damage(error))
    }

    /// Calls `visit` once for each stored version of each file, in any run.
    pub fn visit_files(&self, mut visit: impl FnMut(ScoredFile, StoredFileRef)) -> Result<()> {
        for entries in self.query_file_refs("", [])?.chunks(VISIT_BATCH_SIZE) {
            for (file, &(_, file_ref)) in self.load_files(entries)?.into_iter().zip(entries) {
                visit(file, file_ref);
            }
        }
        Ok(())
    }

    pub fn load_uncovered_lines(&self, file: &StoredFileRef) -> Result<Option<UncoveredLines>> {
        let query = "SELECT gaps FROM files WHERE id = ?";
        let data: Option<Vec<u8>> = self.with_connection(|connection| {
            Ok(connection.query_row(query, [file.id], |row| row.get(0))?)
        })?;
        data.map(|data| self.decode_column(&data)).transpose()
    }
}

/// Inserts those of `files` that have no identical row, and returns the JSON for the column
/// `runs.files`.
pub(crate) fn insert_files(connection: &Connection, files: &[NewFile]) -> Result<String> {
    let ids: Result<Vec<i64>> = files.iter().map(|file| insert_file(connection, file)).collect();
    Ok(serde_json::to_string(&to_id_ranges(ids?))?)
}

fn insert_file(
    connection: &Connection,
    NewFile { file, cache_entry, digest, uncovered_lines }: &NewFile,
) -> Result<i64> {
    let analysis_id = match cache_entry {
        AnalysisCacheEntry::Found(id) => *id,
        AnalysisCacheEntry::New { key, data } => insert_analysis(connection, key, data)?,
    };
    let coverage = checksummed::encode(&file.coverage);
    let uncovered_lines = uncovered_lines.as_ref().map(checksummed::encode);
    let columns =
        (analysis_id, &file.path, &file.scope, file.ceiling, &coverage, digest, &uncovered_lines);
    let existing_id = connection
        .prepare_cached(
            "SELECT id FROM files INDEXED BY files_by_path
             WHERE (analysis, path, scope, ceiling, basis, digest, gaps) IS (?, ?, ?, ?, ?, ?, ?)",
        )?
        .query_row(columns, |row| row.get(0))
        .optional()?;
    match existing_id {
        Some(id) => Ok(id),
        None => Ok(connection
            .prepare_cached("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?
            .insert(columns)?),
    }
}

/// Groups consecutive `ids` into sorted, inclusive `[first, last]` ranges.
fn to_id_ranges(mut ids: Vec<i64>) -> Vec<[i64; 2]> {
    ids.sort_unstable();
    ids.chunk_by(|id, next_id| id + 1 == *next_id)
        .map(|range| [range[0], range[range.len() - 1]])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consecutive_ids_form_one_range() {
        assert_eq!(to_id_ranges(vec![7, 2, 1, 3, 5, 8]), [[1, 3], [5, 5], [7, 8]]);
        assert!(to_id_ranges(Vec::new()).is_empty());
    }
}
