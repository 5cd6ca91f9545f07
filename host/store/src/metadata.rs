//! Named JSON values that one run stores for the next.

use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::checksummed;
use crate::error::Result;
use crate::store::Store;

impl Store {
    /// Returns the value stored under `name`. One that does not decode is reported as damage.
    pub fn get_metadata<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.with_connection(|connection| {
            select_value(connection, name)?.as_deref().map(decode_value).transpose()
        })
    }

    /// Like [`Self::get_metadata`], for a value whose absence can only cost time or make a check
    /// stricter. One that does not decode counts as absent, so the store's runs are kept.
    pub fn get_recomputable_metadata<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let bytes = self.with_connection(|connection| select_value(connection, name))?;
        Ok(bytes.and_then(|bytes| decode_value(&bytes).ok()))
    }

    pub fn set_metadata(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let upsert = "INSERT INTO notes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2";
        let value = checksummed::encode(&serde_json::to_string(value)?);
        self.with_connection(|connection| Ok(connection.execute(upsert, (name, value))?))?;
        Ok(())
    }
}

fn select_value(connection: &Connection, name: &str) -> Result<Option<Vec<u8>>> {
    let query = "SELECT value FROM notes WHERE name = ?";
    Ok(connection.query_row(query, [name], |row| row.get(0)).optional()?)
}

fn decode_value<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(serde_json::from_str(&checksummed::decode::<String>(bytes)?)?)
}
