//! Finds the directories in which Claude Code and Codex have installed the plugin.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crapgate_project::util::fs::expand_home;

use super::manifest::{
    PLUGIN_NAME, find_manifest, list_items, parse_version, read_json, read_version,
};

/// The plugin's directory in the marketplace, which is crapgate's repository.
const MARKETPLACE_SUBDIRECTORY: &str = "plugin";
/// The segments of the glob from a home directory to an install:
/// `.AGENT/plugins/cache/MARKETPLACE/PLUGIN/VERSION`.
const CACHE_GLOB_SEGMENTS: [&str; 6] = [".*", "plugins", "cache", "*", PLUGIN_NAME, "*"];
const INSTALL_ADVICE: &str =
    "add crapgate's repository as a marketplace, and install crapgate@crapgate";

/// Returns the root directory of each install to check; never an empty list.
pub fn find_installs(search_directory: Option<&Path>) -> Result<Vec<PathBuf>, String> {
    if let Some(directory) = search_directory.map(expand_home) {
        let plugin_root = [directory.clone(), directory.join(MARKETPLACE_SUBDIRECTORY)]
            .into_iter()
            .find(|candidate| find_manifest(candidate).is_some())
            .or_else(|| find_newest_install(&directory));
        return match plugin_root {
            Some(plugin_root) => Ok(vec![plugin_root]),
            None => Err(format!(
                "no plugin is at or below {}; pass its directory, or {INSTALL_ADVICE}",
                directory.display()
            )),
        };
    }
    let claude_directory = get_config_directory("CLAUDE_CONFIG_DIR", "~/.claude");
    let codex_directory = get_config_directory("CODEX_HOME", "~/.codex");
    let recorded_installs = read_recorded_installs(&claude_directory);
    if !recorded_installs.is_empty() {
        return Ok(Vec::from_iter(recorded_installs));
    }
    match find_newest_install(&claude_directory).or_else(|| find_newest_install(&codex_directory)) {
        Some(plugin_root) => Ok(vec![plugin_root]),
        None => Err(format!(
            "no plugin is installed in {} or {}; {INSTALL_ADVICE}",
            claude_directory.display(),
            codex_directory.display()
        )),
    }
}

fn get_config_directory(variable: &str, default: &str) -> PathBuf {
    let value = std::env::var_os(variable).filter(|value| !value.is_empty());
    expand_home(Path::new(&value.unwrap_or(default.into())))
}

/// The plugin can be installed for the user and for several projects, each at its own version.
fn read_recorded_installs(claude_directory: &Path) -> BTreeSet<PathBuf> {
    let record =
        read_json(&claude_directory.join("plugins/installed_plugins.json")).unwrap_or_default();
    let plugins = record["plugins"].as_object().into_iter().flatten();
    plugins
        .filter(|(id, _)| id.split('@').next() == Some(PLUGIN_NAME))
        .flat_map(|(_, installs)| list_items(installs))
        .filter_map(|install| install["installPath"].as_str().map(PathBuf::from))
        .collect()
}

/// `directory` can be a home directory, or any directory between it and the installs. An install
/// with an unreadable manifest is ordered by its directory's name.
fn find_newest_install(directory: &Path) -> Option<PathBuf> {
    let directory = glob::Pattern::escape(&directory.to_string_lossy());
    (0..CACHE_GLOB_SEGMENTS.len())
        .map(|start| format!("{directory}/{}", CACHE_GLOB_SEGMENTS[start..].join("/")))
        .filter_map(|pattern| glob::glob(&pattern).ok())
        .flatten()
        .flatten()
        .filter(|root| {
            find_manifest(root).is_some() && (is_in_cache(root) || read_version(root).is_ok())
        })
        .max_by_key(|root| match read_version(root) {
            Ok(version) => parse_version(&version),
            Err(_) => parse_version(root.file_name()?.to_str()?),
        })
}

fn is_in_cache(plugin_root: &Path) -> bool {
    plugin_root.parent().is_some_and(|parent| parent.ends_with(PLUGIN_NAME))
}

/// Returns the directory from which the cached install `plugin_root` was copied, if it still exists.
pub fn find_marketplace_copy(plugin_root: &Path) -> Option<PathBuf> {
    let plugin_root = dunce::canonicalize(plugin_root).ok().filter(|root| is_in_cache(root))?;
    let marketplace_name = plugin_root.ancestors().nth(2)?.file_name()?.to_str()?;
    let plugins_directory = plugin_root.ancestors().nth(4)?;
    let marketplaces =
        read_json(&plugins_directory.join("known_marketplaces.json")).unwrap_or_default();
    let marketplace_directory = match marketplaces[marketplace_name]["installLocation"].as_str() {
        Some(location) => PathBuf::from(location),
        None => plugins_directory.join("marketplaces").join(marketplace_name),
    };
    let copy = marketplace_directory.join(MARKETPLACE_SUBDIRECTORY);
    read_version(&copy).is_ok().then_some(copy)
}
