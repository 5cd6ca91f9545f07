//! A key-value cache for results that can be recomputed.

use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::checksummed;
use crate::error::Result;
use crate::store::{BUSY_TIMEOUT, Store};

/// Short, since skipping a cache write is cheaper than waiting for another writer.
const CACHE_BUSY_TIMEOUT: Duration = Duration::from_millis(200);

impl Store {
    /// `key` starts with a kind and a version, such as `churn/1`. A value that does not decode is a
    /// cache miss.
    pub fn get_cache_entry<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        Ok(self.get_cache_entries(&[key])?.pop().flatten())
    }

    pub fn get_cache_entries<T: DeserializeOwned>(
        &self,
        keys: &[impl AsRef<str>],
    ) -> Result<Vec<Option<T>>> {
        let query = "SELECT value FROM memos WHERE key = ?";
        let keys = keys.iter().map(AsRef::as_ref);
        let values: Vec<Option<Vec<u8>>> = self.query_cached_rows(query, keys, |row| row.get(0))?;
        Ok(values.into_iter().map(|value| checksummed::decode(&value?).ok()).collect())
    }

    /// Ignores a failed write, which only causes a later recomputation.
    pub fn put_cache_entries<T: Serialize>(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, T)>,
    ) {
        let _ = self.with_connection(|connection| {
            connection.busy_timeout(CACHE_BUSY_TIMEOUT)?;
            let result = insert_entries(connection, entries);
            connection.busy_timeout(BUSY_TIMEOUT)?;
            result
        });
    }
}

fn insert_entries<T: Serialize>(
    connection: &mut Connection,
    entries: impl IntoIterator<Item = (impl AsRef<str>, T)>,
) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for (key, value) in entries {
        transaction
            .prepare_cached("INSERT OR REPLACE INTO memos VALUES (?, ?)")?
            .execute((key.as_ref(), checksummed::encode(&value)))?;
    }
    Ok(transaction.commit()?)
}
