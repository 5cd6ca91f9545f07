//! `crapgate.toml`, or crapkit's file, which has the same schema. The doc comments on tables and keys
//! are the text of the manual, where a trailing `[default: …]` describes the key's default.

mod exclude;
mod limits;
mod loosening;
mod parse;
mod schema;
mod settings;
mod tables;

pub use exclude::{Exclude, ExcludeGlobs};
pub use limits::Limits;
pub use settings::{DEFAULT_TARGET, ExtraGate, Settings};
pub use tables::{Config, Lane, OUTPUT_GLOB_OPTIONS, PluginPin, Scope, is_glob};

/// In order of precedence.
pub const CONFIG_FILE_NAMES: [&str; 2] = ["crapgate.toml", "crapkit.toml"];
