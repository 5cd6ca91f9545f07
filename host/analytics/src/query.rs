//! Queries stored runs, and relates them to the current files on disk.

pub mod file_view;
pub mod run_view;
pub mod score_history;
pub mod stored_coverage;
