//! Access to a git repository, through gix. This crate never spawns `git`.
//!
//! The *repository root* is the top-level directory of the work tree. The *project root* is the
//! directory given to [`Repository::open`], at or below the repository root. Paths in this crate's
//! API are relative to the project root and use `/`, unless an item says otherwise.
//!
//! Each module adds one group of methods to [`Repository`].

mod branches;
mod config;
mod diff;
mod error;
mod filters;
mod history;
mod index;
mod log;
mod open;
mod repository;
mod stage;
mod status;
mod untracked;

pub use branches::Branch;
pub use diff::diff_lines;
pub use error::Error;
pub use filters::FilteredBlobReader;
pub use gix::ObjectId;
pub use history::Commit;
pub use index::{PathChange, TrackedPath, is_tracked};
pub use log::{ChangedFile, LogEntry, LogReader};
pub use repository::Repository;
pub use status::UncommittedPaths;
