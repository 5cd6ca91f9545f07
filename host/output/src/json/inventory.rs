//! The output of `inventory`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crapgate_app::measure::inventory::Inventory;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{UnreadFileJson, list_unread_files};

#[derive(Serialize, JsonSchema)]
pub struct InventoryOutput<'a> {
    /// The id of the new run.
    run_id: i64,
    /// The commit at HEAD.
    commit: &'a str,
    /// The number of scored files.
    files: usize,
    /// The number of functions.
    functions: usize,
    /// The number of files whose analysis was cached.
    cache_hits: usize,
    /// The number of files skipped for exceeding `max_file_bytes`.
    skipped_max_bytes: usize,
    /// The file count of each scope in which no file could be analyzed.
    empty_scopes: &'a BTreeMap<String, usize>,
    /// The files that were skipped because their names are not UTF-8.
    unreadable_names: &'a [String],
    /// The files that could not be analyzed completely.
    unread_files: Vec<UnreadFileJson<'a>>,
    /// The database in which the run is stored.
    db: Cow<'a, str>,
}

impl<'a> From<&'a Inventory> for InventoryOutput<'a> {
    fn from(inventory: &'a Inventory) -> Self {
        let sources = &inventory.sources;
        Self {
            run_id: inventory.run_id,
            commit: &sources.commit,
            files: sources.files.len(),
            functions: sources.count_functions(),
            cache_hits: sources.cache_hits,
            skipped_max_bytes: sources.oversized_count,
            empty_scopes: &sources.empty_scopes,
            unreadable_names: &sources.unreadable_names,
            unread_files: list_unread_files(&sources.files),
            db: inventory.store_path.to_string_lossy(),
        }
    }
}
