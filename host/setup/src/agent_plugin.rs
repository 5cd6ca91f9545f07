//! `doctor --plugin-root`: checks that an installed agent plugin works with the crapgate on `PATH`.
//!
//! Each check returns `Err` with a message that ends with the repair.

mod installs;
mod manifest;

use std::path::Path;
use std::process::{Command, Stdio};

use crapgate_project::util::text::{
    decode_source, decode_text, format_truncated_list, to_normalized_path,
};
use manifest::{
    PLUGIN_NAME, REINSTALL_ADVICE, list_items, parse_version, read_plugin_file, read_version,
};
use serde_json::Value;

const HOOKS_FILE: &str = "hooks/hooks.json";
const MCP_SERVERS_FILE: &str = ".mcp.json";
/// The only `--protocol` for which `claude-hook` prints a response.
const HOOK_PROTOCOL: &str = "1";

pub struct PluginDiagnosis {
    /// The crapgate executable that the plugin starts.
    pub program: Option<VersionedPath>,
    pub plugins: Vec<VersionedPath>,
    /// Each message ends with its repair.
    pub problems: Vec<String>,
}

pub struct VersionedPath {
    pub path: String,
    pub version: Option<String>,
}

/// `search_directory` is a plugin's directory or one of its parents. If it is `None`, the
/// configuration directories of Claude Code and Codex are searched.
pub fn diagnose_plugin(search_directory: Option<&Path>) -> PluginDiagnosis {
    let mut diagnosis =
        PluginDiagnosis { program: None, plugins: Vec::new(), problems: Vec::new() };
    match find_program() {
        Ok(program) => diagnosis.program = Some(program),
        Err(problem) => diagnosis.problems.push(problem),
    }
    match installs::find_installs(search_directory) {
        Ok(plugin_roots) => {
            for plugin_root in plugin_roots {
                diagnosis.add_plugin(&plugin_root);
            }
        }
        Err(problem) => diagnosis.problems.push(problem),
    }
    diagnosis
}

impl PluginDiagnosis {
    fn add_plugin(&mut self, plugin_root: &Path) {
        let version = read_version(plugin_root);
        let program_version = self.program.as_ref().and_then(|program| program.version.as_deref());
        let mut results = Vec::new();
        match (&version, program_version) {
            (Err(problem), _) => results.push(Err(problem.clone())),
            (Ok(plugin_version), Some(program_version)) => {
                results.push(check_versions_match(plugin_version, program_version));
            }
            (Ok(_), None) => {}
        }
        if plugin_root.is_dir() {
            results.push(check_hook(plugin_root));
            results.push(check_mcp_server(plugin_root));
            results.push(check_matches_marketplace(plugin_root));
        }
        let path = plugin_root.display().to_string();
        for problem in results.into_iter().filter_map(Result::err) {
            self.problems.push(format!("{path}: {problem}"));
        }
        self.plugins.push(VersionedPath { path, version: version.ok() });
    }
}

fn check_versions_match(plugin_version: &str, program_version: &str) -> Result<(), String> {
    if plugin_version == program_version {
        return Ok(());
    }
    let repair = if parse_version(plugin_version) < parse_version(program_version) {
        "update the marketplace, and then the plugin"
    } else {
        "upgrade crapgate"
    };
    Err(format!(
        "the plugin is {plugin_version} and the crapgate on PATH is {program_version}; {repair}"
    ))
}

/// The crapgate on `PATH` need not be this executable, so its version is read from `--version`.
fn find_program() -> Result<VersionedPath, String> {
    let executable = which::which("crapgate").map_err(|_| {
        "no crapgate is on PATH, so the hook and the server cannot start; add its directory to the agent's PATH"
    })?;
    let path = executable.display().to_string();
    let output = Command::new(&executable).arg("--version").stdin(Stdio::null()).output();
    let stdout = output.map_or_default(|output| output.stdout);
    match decode_text(&stdout).trim().strip_prefix("crapgate ") {
        Some(version) => Ok(VersionedPath { path, version: Some(version.into()) }),
        None => Err(format!("{path} does not answer --version; install crapgate again")),
    }
}

fn check_hook(plugin_root: &Path) -> Result<(), String> {
    let hooks = read_plugin_file(plugin_root, HOOKS_FILE)?;
    let argv = list_items(&hooks["hooks"]["PostToolUse"])
        .flat_map(|group| list_items(&group["hooks"]))
        .map(split_command)
        .find(|argv| argv.contains(&"claude-hook"))
        .ok_or_else(|| format!("{HOOKS_FILE} never runs claude-hook; {REINSTALL_ADVICE}"))?;
    match argv.into_iter().skip_while(|&argument| argument != "--protocol").nth(1) {
        None | Some(HOOK_PROTOCOL) => Ok(()),
        Some(protocol) => Err(format!(
            "the hook uses protocol {protocol} and crapgate uses {HOOK_PROTOCOL}, so the hook would print nothing; upgrade the older of the two"
        )),
    }
}

fn check_mcp_server(plugin_root: &Path) -> Result<(), String> {
    let servers = read_plugin_file(plugin_root, MCP_SERVERS_FILE)?;
    if split_command(&servers["mcpServers"][PLUGIN_NAME]).contains(&"mcp") {
        return Ok(());
    }
    Err(format!("{MCP_SERVERS_FILE} does not start `crapgate mcp`; {REINSTALL_ADVICE}"))
}

/// Splits the `command` and `args` of `entry` into arguments; `--flag=value` becomes two.
fn split_command(entry: &Value) -> Vec<&str> {
    std::iter::once(&entry["command"])
        .chain(list_items(&entry["args"]))
        .filter_map(Value::as_str)
        .flat_map(|text| text.split([' ', '=']))
        .filter(|argument| !argument.is_empty())
        .collect()
}

/// An agent does not refresh an install while its version is unchanged, so the files can be stale.
fn check_matches_marketplace(plugin_root: &Path) -> Result<(), String> {
    let Some(marketplace_root) = installs::find_marketplace_copy(plugin_root) else {
        return Ok(());
    };
    let read_text = |root: &Path, path: &str| {
        std::fs::read(root.join(path)).ok().map(|bytes| decode_source(&bytes))
    };
    let differing_paths: Vec<String> = ignore::WalkBuilder::new(&marketplace_root)
        .standard_filters(false)
        .sort_by_file_path(Path::cmp)
        .build()
        .flatten()
        .filter_map(|entry| {
            Some(to_normalized_path(entry.path().strip_prefix(&marketplace_root).ok()?))
        })
        .filter(|path| read_text(&marketplace_root, path) != read_text(plugin_root, path))
        .collect();
    if differing_paths.is_empty() {
        return Ok(());
    }
    Err(format!(
        "it differs from the marketplace's copy in {}; {REINSTALL_ADVICE}",
        format_truncated_list(differing_paths)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_repair_updates_the_older_side() {
        for (plugin_version, program_version, expected) in [
            ("0.9.0", "0.10.0", "update the marketplace"),
            ("1.0.0-rc.1", "1.0.0", "update the marketplace"),
            ("unknown", "1.0.0", "update the marketplace"),
            ("1.0.0-rc.10", "1.0.0-rc.9", "upgrade crapgate"),
        ] {
            let problem = check_versions_match(plugin_version, program_version).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
        assert_eq!(check_versions_match("1.0.0", "1.0.0"), Ok(()));
    }

    #[test]
    fn a_command_is_split_at_spaces_and_equals_signs() {
        let entry =
            serde_json::json!({ "command": "crapgate  claude-hook", "args": ["--protocol=1"] });
        assert_eq!(split_command(&entry), ["crapgate", "claude-hook", "--protocol", "1"]);
    }
}
