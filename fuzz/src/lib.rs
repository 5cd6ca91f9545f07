//! The checks that the fuzz targets run. Each takes a text, and panics if an invariant is violated.

// `host.rs` includes source files of the host, which import from `crapgate_runtime`.
extern crate self as crapgate_runtime;

mod analyzers;
mod host;
mod input;
mod lanes;
mod paths;
mod tables;

pub use analyzers::check_analyzer;
use host::{Plugin, PluginError, Source, bindings};
pub use input::run_check;
pub use lanes::check_lane;
pub use paths::check_paths;
pub use tables::{check_baseline, check_ratchet};
