//! `plugin`: the subcommands that list, inspect, pin, create and test plugins.

pub mod conformance;
mod list;
mod pin;
pub mod scaffold;

pub use crapgate_runtime::CONTRACT_VERSION;
pub use list::{PluginEntry, inspect_plugin, list_plugins};
pub use pin::{PinnedPlugin, pin_plugin};
