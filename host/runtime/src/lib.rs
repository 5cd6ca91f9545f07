//! Runs plugins as WASI components with no capabilities. No other host crate depends on wasmtime or
//! on the WIT bindings.
//!
//! Loading a plugin has three steps: [`compile_component`] produces machine code, [`read_identity`]
//! checks it against the contract in `wit/`, and [`Plugin::new`] wraps both for calls.

mod analysis;
mod bindings;
mod engine;
mod limits;
mod load;
mod open_report;
mod optional;
mod plugin;
mod reports;
mod sandbox;

pub use engine::{
    THREAD_STACK_BYTES, compute_compatibility_key, compute_native_compatibility_key,
    precompile_component,
};
pub use limits::Limits;
pub use load::{CONTRACT_VERSION, compile_component, hash_component, read_identity};
pub use open_report::{CoverageSink, ReportInput};
pub use plugin::{CodeLoader, Plugin, PluginError, Source};
