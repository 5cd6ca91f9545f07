//! The state directory, and queries on the runs in its store.

mod baseline_journal;
pub mod runs;
pub mod state_directory;
mod store_file;
