//! Loads the plugins of one command, and provides the threads that call them.

mod builtins;
mod compile_cache;
mod language;
mod registry;
mod thread_pool;

pub use builtins::{Builtins, VERSION};
pub use compile_cache::CompileCache;
pub use language::LanguagePlugin;
pub(crate) use language::read_file_start;
pub use registry::PluginRegistry;
