//! A plugin's description of itself. `wit/plugin.wit` documents the fields.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PluginIdentity {
    pub name: String,
    pub version: String,
    pub languages: Vec<Language>,
    pub coverage_format: Option<String>,
    pub results_format: Option<String>,
    /// The full names of the interfaces that the component exports.
    pub exports: Vec<String>,
    /// The full names of the interfaces that the component imports.
    pub imports: Vec<String>,
    /// The SHA-256 of the component.
    pub digest: [u8; 32],
}

impl PluginIdentity {
    /// Returns the name of the coverage or test-results format that the plugin parses.
    pub fn get_report_format(&self) -> Option<&str> {
        self.coverage_format.as_deref().or(self.results_format.as_deref())
    }

    /// Returns true if the plugin exports `crapgate:plugin/{interface}` in any version.
    pub fn exports_interface(&self, interface: &str) -> bool {
        (self.exports.iter())
            .filter_map(|export| export.strip_prefix("crapgate:plugin/")?.split_once('@'))
            .any(|(name, _version)| name == interface)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Language {
    pub name: String,
    pub analysis_version: u32,
    pub extensions: Vec<String>,
    pub shebangs: Vec<String>,
    pub test_files: Vec<String>,
    pub dependency_folders: Vec<String>,
    pub manifests: Vec<String>,
}
