//! Opens the SQLite connection, creates the schema, and records corruption that a query detects.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Row, ToSql, TransactionBehavior};

use crate::error::{Error, Result};

const FORMAT_VERSION: u32 = 1;
/// SQLite's default `user_version`, which a file has until the schema is created.
const UNINITIALIZED_VERSION: u32 = 0;
/// The maximum wait for another process's write lock.
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Store {
    connection: Mutex<Connection>,
    damage_record_path: Option<PathBuf>,
}

impl Store {
    /// Creates the database if `path` does not exist.
    pub fn open(path: &Path) -> Result<Self> {
        let mut connection = open_connection(path)?;
        if read_format_version(&connection)? == UNINITIALIZED_VERSION {
            initialize_database(&mut connection)?;
        }
        match read_format_version(&connection)? {
            FORMAT_VERSION => {
                Ok(Self { connection: Mutex::new(connection), damage_record_path: None })
            }
            newer_version => Err(Error::NewerFormat(newer_version)),
        }
    }

    /// Sets the `file` to which the message of any later corruption error is written.
    pub fn with_damage_record(self, file: PathBuf) -> Self {
        Self { damage_record_path: Some(file), ..self }
    }

    fn lock_connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().expect("no panic while locked")
    }

    /// Runs `operation` with the connection locked, and passes its error to [`Self::record_if_damage`].
    pub(crate) fn with_connection<T>(
        &self,
        operation: impl FnOnce(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        let result = operation(&mut self.lock_connection());
        result.map_err(|error| self.record_if_damage(error))
    }

    /// Runs `query` for each of `keys` in one transaction, since each transaction locks the file.
    /// If the database is corrupt, every key is a cache miss.
    pub(crate) fn query_cached_rows<T>(
        &self,
        query: &str,
        keys: impl ExactSizeIterator<Item = impl ToSql>,
        read_row: fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<Option<T>>> {
        let key_count = keys.len();
        let rows = self.with_connection(|connection| {
            let transaction = connection.transaction()?;
            let mut statement = transaction.prepare_cached(query)?;
            keys.map(|key| Ok(statement.query_row([key], read_row).optional()?)).collect()
        });
        match rows {
            Err(error) if error.is_damage() => Ok((0..key_count).map(|_| None).collect()),
            rows => rows,
        }
    }

    /// If `error` indicates corruption, writes it to the damage record and wraps it in
    /// [`Error::RecordedDamage`]. The caller must not hold the connection's lock.
    pub(crate) fn record_if_damage(&self, error: Error) -> Error {
        let is_damage =
            error.is_damage() || (error.may_be_damage() && !self.passes_integrity_check());
        if is_damage
            && let Some(path) = &self.damage_record_path
            && std::fs::write(path, error.to_string()).is_ok()
        {
            return Error::RecordedDamage(error.into());
        }
        error
    }

    fn passes_integrity_check(&self) -> bool {
        let query = "SELECT (SELECT * FROM pragma_integrity_check(1)) = 'ok'
                     AND NOT EXISTS (SELECT * FROM pragma_foreign_key_check)";
        let result = self.lock_connection().query_row(query, [], |row| row.get(0));
        result.unwrap_or_else(|error| !Error::from(error).is_damage())
    }
}

fn open_connection(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.execute_batch("PRAGMA page_size = 16384; PRAGMA cache_size = -1024")?;
    Ok(connection)
}

/// Creates the tables without fsync: losing empty tables loses no data, and the first run's commit
/// does sync.
fn initialize_database(connection: &mut Connection) -> Result<()> {
    connection.pragma_update(None, "synchronous", "OFF")?;
    create_tables(connection)?;
    Ok(connection.pragma_update(None, "synchronous", "FULL")?)
}

fn read_format_version(connection: &Connection) -> Result<u32> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

fn create_tables(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have created the tables before this one acquired the write lock.
    if read_format_version(&transaction)? == UNINITIALIZED_VERSION {
        if transaction.query_row("SELECT count(*) > 0 FROM sqlite_schema", [], |row| row.get(0))? {
            return Err(Error::ForeignDatabase);
        }
        transaction.execute_batch(include_str!("schema.sql"))?;
        transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    }
    Ok(transaction.commit()?)
}
