//! Tests `doctor --plugin-root`, which checks the installed agent plugin.

use serde_json::json;

use super::packaging::PLUGIN_FILES;
use super::{get_repository_root, read_repository_file};
use crate::support::{CommandOutput, TestProject};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const DOCTOR_COMMAND: &str = "doctor --plugin-root";

impl TestProject {
    /// Copies the agent plugin to `directory`, with its version replaced by `version`.
    fn install_agent_plugin(&self, directory: &str, version: &str) {
        for name in PLUGIN_FILES {
            let text = read_repository_file(&format!("plugin/{name}")).replace(VERSION, version);
            self.write_file(format!("{directory}/{name}"), text);
        }
    }
}

#[test]
fn bundled_plugin_passes_outside_a_repository() {
    let project = TestProject::new();
    for directory in [get_repository_root(), get_repository_root().join("plugin")] {
        let result = CommandOutput::capture(
            project.build_cli_command(&format!("--json {DOCTOR_COMMAND}")).arg(directory),
        )
        .assert_exit_code(0)
        .parse_json();
        assert_eq!(
            (&result["ok"], &result["plugins"][0]["version"]),
            (&json!(true), &json!(VERSION))
        );
    }
}

#[test]
fn each_problem_is_reported_on_one_line() {
    let project = TestProject::new();
    let [manifest, _, servers, hooks] = PLUGIN_FILES;
    for (file, old, new, problem) in [
        (manifest, VERSION, "0.0.1", "update the marketplace"),
        (manifest, VERSION, "99.0.0", "upgrade crapgate"),
        (manifest, "\"version\"", "\"other\"", "has no version"),
        (manifest, "\"crapgate\"", "\"other\"", "another plugin's"),
        (manifest, "}", "", "cannot read .claude-plugin/plugin.json"),
        (hooks, "}", "", "cannot read hooks/hooks.json"),
        (hooks, "--protocol 1", "--protocol=2", "uses protocol 2"),
        (hooks, "PostToolUse", "Stop", "never runs claude-hook"),
        (servers, "\"mcp\"", "\"lsp\"", "does not start `crapgate mcp`"),
    ] {
        project.install_agent_plugin("copy", VERSION);
        project.replace_in_file(&format!("copy/{file}"), old, new);
        let output = project
            .run_cli(&format!("{DOCTOR_COMMAND} copy"))
            .assert_exit_code(1)
            .assert_stdout_contains(problem);
        assert_eq!(output.stdout.lines().count(), 1, "{output:#?}");
    }
    project
        .run_cli(&format!("{DOCTOR_COMMAND} nowhere"))
        .assert_exit_code(1)
        .assert_stdout_contains("no plugin is at or below nowhere");
    project.install_agent_plugin("copy", VERSION);
    project
        .run_cli_with_env(&format!("{DOCTOR_COMMAND} copy"), "PATH", "copy")
        .assert_exit_code(1)
        .assert_stdout_contains("no crapgate is on PATH");
}

#[test]
fn plugin_version_is_compared_with_binary_on_path() {
    let project = TestProject::with_files(&[("bin/crapgate", "#!/bin/sh\necho crapgate 0.0.1\n")]);
    CommandOutput::capture(&mut project.build_command("chmod", &["+x", "bin/crapgate"]))
        .assert_exit_code(0);
    project.install_agent_plugin("copy", VERSION);
    let arguments = format!("{DOCTOR_COMMAND} copy");
    let path = project.root.join("bin").display().to_string();
    project
        .run_cli_with_env(&arguments, "PATH", &path)
        .assert_exit_code(1)
        .assert_stdout_contains("on PATH is 0.0.1; upgrade crapgate");
    project.write_file("bin/crapgate", "#!/bin/sh\n");
    project
        .run_cli_with_env(&arguments, "PATH", &path)
        .assert_exit_code(1)
        .assert_stdout_contains("does not answer --version");
}

#[test]
fn search_order_is_install_record_then_cache_then_codex() {
    let project = TestProject::new();
    project
        .run_cli(DOCTOR_COMMAND)
        .assert_exit_code(1)
        .assert_stdout_contains("no plugin is installed in");
    project.install_agent_plugin(
        &format!("../.codex/plugins/cache/market/crapgate/{VERSION}"),
        VERSION,
    );
    project.run_cli(DOCTOR_COMMAND).assert_exit_code(0).assert_stdout_contains(".codex");
    let get_cache_path = |version| format!("../.claude/plugins/cache/market/crapgate/{version}");
    for version in ["0.0.9", "0.0.10"] {
        project.install_agent_plugin(&get_cache_path(version), version);
    }
    for argument in ["", "../.claude", "~/.claude/plugins/cache/market/crapgate"] {
        project
            .run_cli(&format!("{DOCTOR_COMMAND} {argument}"))
            .assert_exit_code(1)
            .assert_stdout_contains("the plugin is 0.0.10");
    }
    project
        .run_cli_with_env(DOCTOR_COMMAND, "CLAUDE_CONFIG_DIR", "elsewhere")
        .assert_exit_code(0)
        .assert_stdout_contains(".codex");
    let installs = [get_cache_path("0.0.9"), get_cache_path("gone")]
        .map(|directory| json!({ "installPath": project.root.join(directory) }));
    let record = json!({ "version": 2, "plugins": { "crapgate@market": installs } });
    project.write_file("../.claude/plugins/installed_plugins.json", record.to_string());
    project
        .run_cli(DOCTOR_COMMAND)
        .assert_exit_code(1)
        .assert_stdout_contains("the plugin is 0.0.9")
        .assert_stdout_contains("gone: cannot read");
}

#[test]
fn installed_plugin_is_compared_with_marketplace_copy() {
    let project = TestProject::new();
    let cache_directory = "../.claude/plugins/cache/market/crapgate/1";
    let marketplace_directory = "../.claude/plugins/marketplaces/market/plugin";
    project.install_agent_plugin(cache_directory, VERSION);
    project.install_agent_plugin(marketplace_directory, VERSION);
    project.replace_in_file(&format!("{marketplace_directory}/.mcp.json"), "\n", "\r\n");
    project.run_cli(DOCTOR_COMMAND).assert_exit_code(0);
    project.replace_in_file(&format!("{marketplace_directory}/hooks/hooks.json"), "20", "30");
    project
        .run_cli(DOCTOR_COMMAND)
        .assert_exit_code(1)
        .assert_stdout_contains("differs from the marketplace's copy in hooks/hooks.json");
}
