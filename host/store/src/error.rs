//! The store's errors, and which of them indicate corruption.

use rusqlite::ErrorCode::{
    CannotOpen, ConstraintViolation, DatabaseCorrupt, DiskFull, NotADatabase, ReadOnly,
    SystemIoFailure, Unknown,
};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it has format {0}, from a newer crapgate; upgrade crapgate to open it")]
    NewerFormat(u32),
    #[error("it is another program's database")]
    ForeignDatabase,
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("a row does not match its checksum")]
    Checksum,
    #[error("a row does not decode: {0}")]
    Json(#[from] serde_json::Error),
    /// Corruption that was written to the damage record, for the next process that opens the store.
    #[error(transparent)]
    RecordedDamage(Box<Self>),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn is_damage(&self) -> bool {
        match self {
            Self::NewerFormat(_) | Self::ForeignDatabase => false,
            Self::Checksum | Self::Json(_) | Self::RecordedDamage(_) => true,
            // The SQL is constant, so `Unknown` (SQLITE_ERROR) means that the schema has changed.
            Self::Sqlite(rusqlite::Error::SqliteFailure(error, _)) => {
                matches!(error.code, DatabaseCorrupt | NotADatabase | Unknown)
            }
            Self::Sqlite(error) => *error != rusqlite::Error::QueryReturnedNoRows,
        }
    }

    /// Whether the file system rejected a write, or the file could not be opened.
    pub fn is_unwritable(&self) -> bool {
        matches!(self, Self::Sqlite(error)
            if matches!(error.sqlite_error_code(), Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure)))
    }

    /// Whether the cause is either corruption or rows that another process has just pruned.
    pub(crate) fn may_be_damage(&self) -> bool {
        matches!(self, Self::Sqlite(error) if *error == rusqlite::Error::QueryReturnedNoRows
            || error.sqlite_error_code() == Some(ConstraintViolation))
    }
}
