//! Reads an agent plugin's manifest and its other JSON files.

use std::path::Path;

use crapgate_project::util::text::decode_source;
use semver::Version;
use serde_json::Value;

pub const PLUGIN_NAME: &str = "crapgate";
pub const REINSTALL_ADVICE: &str = "uninstall the plugin and install it again";
/// Claude Code's, then Codex's.
const MANIFESTS: [&str; 2] = [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"];

pub fn read_json(path: &Path) -> Result<Value, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    serde_json::from_str(&decode_source(&bytes)).map_err(|error| error.to_string())
}

pub fn read_plugin_file(plugin_root: &Path, path: &str) -> Result<Value, String> {
    read_json(&plugin_root.join(path))
        .map_err(|error| format!("cannot read {path}: {error}; {REINSTALL_ADVICE}"))
}

/// Empty if `value` is not an array.
pub fn list_items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Returns the manifest's path relative to `plugin_root`.
pub fn find_manifest(plugin_root: &Path) -> Option<&'static str> {
    MANIFESTS.into_iter().find(|path| plugin_root.join(path).exists())
}

/// Fails if the manifest is unreadable, has no version, or belongs to another plugin.
pub fn read_version(plugin_root: &Path) -> Result<String, String> {
    let path = find_manifest(plugin_root).unwrap_or(MANIFESTS[0]);
    let manifest = read_plugin_file(plugin_root, path)?;
    if manifest["name"] != PLUGIN_NAME {
        return Err(format!("{path} is another plugin's; pass the directory of crapgate's plugin"));
    }
    match manifest["version"].as_str() {
        Some(version) => Ok(version.into()),
        None => Err(format!("{path} has no version; {REINSTALL_ADVICE}")),
    }
}

/// Returns `None`, which orders before every version, if `version` is not a semantic version.
pub fn parse_version(version: &str) -> Option<Version> {
    Version::parse(version).ok()
}
