//! The cache of analyses, keyed by file content, language and plugin.

use crapgate_core::analysis::Analysis;
use rusqlite::Connection;

use crate::checksummed;
use crate::error::Result;
use crate::store::Store;

/// A hash of a file's content, its language and the plugin that analyzes it.
pub type AnalysisKey = [u8; 20];

/// The row id of a cached analysis, or an encoded analysis to insert with the next run.
#[derive(Clone, Debug)]
pub enum AnalysisCacheEntry {
    Found(i64),
    New { key: AnalysisKey, data: Vec<u8> },
}

impl AnalysisCacheEntry {
    pub fn new(key: AnalysisKey, analysis: &Analysis) -> Self {
        Self::New { key, data: checksummed::encode(analysis) }
    }
}

impl Store {
    /// The row id and analysis for each of `keys`. A corrupt row is a cache miss, and the next run
    /// replaces it.
    pub fn get_cached_analyses(
        &self,
        keys: &[AnalysisKey],
    ) -> Result<Vec<Option<(i64, Analysis)>>> {
        let query = "SELECT id, data FROM analyses WHERE key = ?";
        let rows = self.query_cached_rows(query, keys.iter(), |row| row.try_into())?;
        let decode = |(id, data): (i64, Vec<u8>)| Some((id, checksummed::decode(&data).ok()?));
        Ok(rows.into_iter().map(|row| row.and_then(decode)).collect())
    }
}

/// Inserts or replaces the analysis for `key`, and returns its row id.
pub(crate) fn insert_analysis(
    connection: &Connection,
    key: &AnalysisKey,
    data: &[u8],
) -> Result<i64> {
    let inserted_count = connection
        .prepare_cached("INSERT OR IGNORE INTO analyses (key, data) VALUES (?, ?)")?
        .execute((key, data))?;
    if inserted_count == 1 {
        return Ok(connection.last_insert_rowid());
    }
    // `key` exists if two files have equal content, another process inserted it, or its row is corrupt.
    let mut update =
        connection.prepare_cached("UPDATE analyses SET data = ?2 WHERE key = ?1 RETURNING id")?;
    Ok(update.query_row((key, data), |row| row.get(0))?)
}
