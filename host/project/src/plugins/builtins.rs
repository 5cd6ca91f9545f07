//! The version, plugins and SDK files that are embedded in the binary.

use crapgate_runtime::Plugin;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The plugins and files that are embedded in the binary. Only the `cli` crate links them and passes
/// this down, so that editing an analyzer rebuilds no other host crate.
#[derive(Clone, Copy)]
pub struct Builtins {
    pub load_plugins: fn(crapgate_runtime::Limits) -> Vec<Plugin>,
    /// The path and text of each file of the SDK and the contract, for `plugin new`.
    pub sdk_files: &'static [(&'static str, &'static str)],
}

impl Builtins {
    /// A single number that increases whenever any built-in language's counting rules change.
    pub fn get_analysis_version(self) -> u32 {
        let plugins = (self.load_plugins)(Default::default());
        let languages = plugins.iter().flat_map(|plugin| &plugin.identity.languages);
        1 + languages.map(|language| language.analysis_version - 1).sum::<u32>()
    }
}
