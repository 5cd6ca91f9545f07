//! Opens a project: its config, its plugins and its source files. This crate does not compute verdicts,
//! read the ratchet file or run lanes.

pub mod config;
pub mod error;
pub mod local_project;
pub mod observer;
pub mod plugins;
pub mod project;
pub mod project_cache;
pub mod root;
pub mod run_cache;
pub mod source_tree;
pub mod sources;
pub mod util;
pub mod validate;
