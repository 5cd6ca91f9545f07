//! The record of overrides that were granted in this clone.

use crapgate_core::ratchet::Mark;
use rusqlite::Connection;
use serde::Serialize;

use crate::error::Result;
use crate::store::Store;

#[derive(Debug, Serialize)]
pub struct GrantedOverride {
    /// `run_id` and `commit` are `None` for an override that was granted in another clone.
    pub run_id: Option<i64>,
    pub commit: Option<String>,
    pub created_at: String,
    pub path: String,
    pub function: String,
    pub crap: f64,
    pub reason: String,
    pub author: String,
    pub until: String,
}

pub(crate) fn insert_overrides(
    connection: &Connection,
    run_id: i64,
    marks: &[&Mark],
) -> Result<()> {
    for mark in marks {
        let Some(grant) = &mark.grant else { continue };
        connection.execute(
            "INSERT INTO overrides VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                run_id,
                &mark.path,
                &mark.key,
                grant.granted,
                &grant.reason,
                &grant.author,
                grant.until.to_string(),
            ),
        )?;
    }
    Ok(())
}

impl Store {
    /// Sorted by run, path and function.
    pub fn list_overrides(&self) -> Result<Vec<GrantedOverride>> {
        self.with_connection(|connection| query_overrides(connection))
    }
}

fn query_overrides(connection: &Connection) -> Result<Vec<GrantedOverride>> {
    let mut query = connection.prepare(
        "SELECT run, commit_sha, created_at, path, long_name, crap, reason, author, until
             FROM overrides JOIN runs ON runs.id = run ORDER BY run, path, long_name",
    )?;
    let rows = query.query_map([], |row| {
        let (run_id, commit, created_at, path, function, crap, reason, author, until) =
            row.try_into()?;
        Ok(GrantedOverride {
            run_id,
            commit,
            created_at,
            path,
            function,
            crap,
            reason,
            author,
            until,
        })
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}
