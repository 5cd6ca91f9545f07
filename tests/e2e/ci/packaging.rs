//! Tests the manifests and hooks that other programs read from this repository.

use serde_json::{Value, json};

use super::{create_topic_branch, get_repository_root, read_repository_file};
use crate::support::{CommandOutput, TestProject};

pub const SKILLS: [&str; 3] = ["crapgate", "crapgate-onboard", "crapgate-recover"];
pub const PLUGIN_FILES: [&str; 4] =
    [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".mcp.json", "hooks/hooks.json"];

fn read_repository_json(path: &str) -> Value {
    serde_json::from_str(&read_repository_file(path)).unwrap()
}

#[test]
fn plugin_manifests_match_binary_version_and_contain_no_home_path() {
    let version = &TestProject::new().run_json("--version")["version"];
    let entry = &read_repository_json(".claude-plugin/marketplace.json")["plugins"][0];
    assert_eq!((&entry["source"], &entry["version"]), (&json!("./plugin"), &Value::Null));
    let [claude, codex, ..] =
        PLUGIN_FILES.map(|name| read_repository_json(&format!("plugin/{name}")));
    for manifest in [claude, codex] {
        assert_eq!((&manifest["name"], &manifest["version"]), (&entry["name"], version));
    }
    let skills = SKILLS.map(|name| {
        let text = read_repository_file(&format!("plugin/skills/{name}/SKILL.md"));
        assert!(text.starts_with(&format!("---\nname: {name}\ndescription: ")), "{name}");
        assert_eq!(text.contains("disable-model-invocation: true"), name == "crapgate-onboard");
        text
    });
    assert_eq!(
        get_repository_root().join("plugin/skills").read_dir().unwrap().count(),
        SKILLS.len()
    );
    let files = PLUGIN_FILES.map(|name| read_repository_file(&format!("plugin/{name}")));
    let combined_text = files.concat()
        + &skills.concat()
        + &read_repository_file(".claude-plugin/marketplace.json");
    for home in ["/home/", "/Users/", "/root", "~/", "$HOME", ":\\"] {
        assert!(!combined_text.contains(home), "{home}");
    }
}

#[test]
fn plugin_hook_and_mcp_server_run_as_declared() {
    let project = create_topic_branch();
    project.add_debt();
    let run_shell = |command: &str, input: Value| {
        project.write_file("out/input", format!("{input}\n"));
        CommandOutput::capture(
            &mut project.build_command("sh", &["-c", &format!("{command} < out/input")]),
        )
    };
    let group = &read_repository_json("plugin/hooks/hooks.json")["hooks"]["PostToolUse"][0];
    assert_eq!(group["matcher"], "Edit|Write|Bash");
    let edit_event = json!({ "hook_event_name": "PostToolUse", "tool_name": "Edit", "cwd": project.root, "tool_input": { "file_path": "app/shop.py" } });
    run_shell(group["hooks"][0]["command"].as_str().unwrap(), edit_event)
        .assert_exit_code(2)
        .assert_stderr_contains("fresh(x)");
    let server = &read_repository_json("plugin/.mcp.json")["mcpServers"]["crapgate"];
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let initialize_request =
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    run_shell(&format!("{} {}", server["command"], server["args"][0]), initialize_request)
        .assert_exit_code(0)
        .assert_stdout_contains("serverInfo");
}

#[test]
fn pre_commit_entry_checks_staged_files() {
    let project = create_topic_branch();
    let hooks = read_repository_file(".pre-commit-hooks.yaml");
    let entry = hooks.lines().find_map(|line| line.strip_prefix("  entry: ")).unwrap();
    assert!(hooks.contains("pass_filenames: false") && hooks.contains("always_run: true"));
    CommandOutput::capture(&mut project.build_command("sh", &["-c", entry]))
        .assert_exit_code(0)
        .assert_stdout_contains("tracked functions");
    project.add_debt();
    project.run_git(&["add", "-A"]);
    CommandOutput::capture(&mut project.build_command("sh", &["-c", entry]))
        .assert_exit_code(6)
        .assert_stdout_contains("fresh(x)");
}
