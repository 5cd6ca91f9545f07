//! The text that commands print without `--json`, with one module for each command.
//!
//! A `render_*` function returns complete, escaped text. A `format_*` function returns unescaped
//! lines, which its caller must pass through [`join_lines`](crate::escape::join_lines).

pub mod advice;
pub mod brief;
pub mod claims;
pub mod coupling;
pub mod coverage;
pub mod doctor;
pub mod edit_hook;
pub mod explain;
mod gate_preview;
pub mod hook;
pub mod init;
pub mod inventory;
pub mod mutate;
pub mod plugin;
pub mod ratchet;
pub mod rescore;
pub mod review;
pub mod runs;
pub mod score;
mod shared;
pub mod signals;
mod table;
pub mod trend;
pub mod verify;
pub mod worklist;
