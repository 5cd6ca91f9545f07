//! Reads and writes the ratchet file, in the work tree and in earlier commits.
//!
//! The file has a mark for each function whose score is accepted although it exceeds the ceiling. A
//! change can edit the file too, so the gate does not trust the work tree's version alone:
//! [`RatchetVersions`] compares it with the version in the base commit. The rules for that comparison
//! are in [`crapgate_core::ratchet`]; this module does the I/O.

mod crapkit;
mod encoding;
mod file;
pub mod history;
pub mod overrides;
mod paths;
mod stamps;
pub mod timeline;
mod versions;

pub use encoding::{parse_ratchet, write_ratchet};
pub use file::{RatchetEdit, RatchetFile};
pub use paths::list_ratchet_paths;
pub use stamps::{is_outdated, select_comparable_marks, update_stamps};
pub use versions::{MarkRows, RatchetVersions, match_marks};
