//! Tests `claude-hook`, which reports gate findings after an agent edits a file.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{
    APP_SCOPE, CommandOutput, TestProject, build_function, create_seeded_project,
};

fn run_with_stdin(project: &TestProject, command: &str, input: &str) -> CommandOutput {
    project.write_file("../event.json", input);
    CommandOutput::capture(
        project
            .build_cli_command(command)
            .stdin(File::open(project.root.join("../event.json")).unwrap()),
    )
}

fn send_hook_event(project: &TestProject, mut event: Value) -> CommandOutput {
    event["cwd"] = json!(project.root);
    event.as_object_mut().unwrap().entry("hook_event_name").or_insert(json!("PostToolUse"));
    run_with_stdin(project, "claude-hook --protocol 1", &event.to_string())
}

fn send_edit_event(project: &TestProject, path: &str) -> CommandOutput {
    send_hook_event(
        project,
        json!({ "session_id": "one", "tool_name": "Edit", "tool_input": { "file_path": path } }),
    )
}

fn send_shell_event(project: &TestProject, session_id: &str) -> CommandOutput {
    send_hook_event(
        project,
        json!({ "session_id": session_id, "tool_name": "Bash", "tool_input": { "command": "ls" } }),
    )
}

#[track_caller]
fn assert_silent(output: CommandOutput) {
    assert_eq!((output.exit_code, &*output.stdout, &*output.stderr), (0, "", ""));
}

#[test]
fn reports_new_debt_but_not_marked_debt() {
    let project = create_seeded_project();
    project.edit_legacy_function();
    assert_silent(send_edit_event(&project, "app/shop.py"));
    project.add_debt();
    let stderr = send_edit_event(&project, "app/shop.py")
        .assert_exit_code(2)
        .assert_stderr_contains("ccn   7  app/shop.py:17  fresh(x)")
        .stderr;
    assert!(
        stderr.lines().next().unwrap().contains("is kept") && !stderr.contains("legacy"),
        "{stderr}"
    );
    assert!(stderr.lines().last().unwrap().contains("commit gate"));
}

#[test]
fn reports_marked_function_with_higher_complexity() {
    let project = create_seeded_project();
    project.replace_in_file("app/shop.py", "if x == 7:", "if x == 7 or x == 8:");
    send_edit_event(&project, "app/shop.py")
        .assert_exit_code(2)
        .assert_stderr_contains("1 marked function more complex")
        .assert_stderr_contains("ccn   9");
}

#[test]
fn other_agents_receive_findings_as_json_on_stdout() {
    let project = create_seeded_project();
    project.add_debt();
    for event in [
        json!({ "hook_event_name": "postToolUse", "tool_input": { "file_path": "app/shop.py" } }),
        json!({ "tool_result": {}, "tool_input": { "path": project.root.join("app/shop.py") } }),
        json!({ "tool_name": "create_file", "tool_input": { "filePath": "app/shop.py" } }),
        json!({ "tool_name": "multi_replace_string_in_file", "tool_input": { "replacements": [{ "filePath": "app/shop.py" }, { "filePath": "app/shop.py" }] } }),
        json!({ "tool_name": "apply_patch", "tool_input": { "input": "*** Begin Patch\r\n*** Update File: app/shop.py\r\n" } }),
    ] {
        let response = send_hook_event(&project, event).assert_exit_code(0).parse_json();
        assert_eq!(response["additionalContext"].as_str().unwrap().matches("fresh(x)").count(), 1);
        assert_eq!(
            response["hookSpecificOutput"]["additionalContext"],
            response["additionalContext"]
        );
    }
}

#[test]
fn lone_surrogate_in_event_does_not_suppress_findings() {
    let project = create_seeded_project();
    project.add_debt();
    let event = r#"{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":{"stdout":"\ud83d"}}"#;
    run_with_stdin(&project, "claude-hook", event)
        .assert_exit_code(2)
        .assert_stderr_contains("fresh(x)");
}

#[test]
fn reports_unparsable_source_and_invalid_config() {
    let project = create_seeded_project();
    project.append_to_file("app/shop.py", "def broken(:\n");
    send_edit_event(&project, "app/shop.py")
        .assert_exit_code(2)
        .assert_stderr_contains("UNREAD  app/shop.py");
    project.append_settings("targte = 3");
    send_edit_event(&project, "app/shop.py")
        .assert_exit_code(2)
        .assert_stderr_contains("not evaluated")
        .assert_stderr_contains("did you mean `target`");
    assert_silent(send_edit_event(&project, ".gitignore"));
}

#[test]
fn shell_edit_in_nested_root_is_reported_once_per_session() {
    let config = APP_SCOPE.replace("python", "go");
    let project = TestProject::with_repository(&[
        ("part/crapgate.toml", &config),
        ("part/app/a.go", "package a\n"),
    ]);
    assert_silent(send_shell_event(&project, "one"));
    let source = format!("package a\nfunc F(x int) {{\n{}}}\n", "if x > 1 { x++ }\n".repeat(6));
    project.write_file("part/app/b.go", &source);
    send_shell_event(&project, "one")
        .assert_exit_code(2)
        .assert_stderr_contains("app/b.go:2  F(x int)");
    assert_silent(send_shell_event(&project, "one"));
    send_shell_event(&project, "../two").assert_exit_code(2);
    project.write_file("part/app/b.go", source + "\n");
    send_edit_event(&project, "part/app/b.go").assert_exit_code(2);
    assert_silent(send_shell_event(&project, "one"));
    let file = File::options().write(true).open(project.root.join("part/app/b.go")).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    assert_silent(send_shell_event(&project, "three"));
}

#[test]
fn all_functions_are_new_before_first_commit() {
    let project = TestProject::with_files(&[
        ("crapgate.toml", APP_SCOPE),
        ("app/a.py", &build_function("first", 7)),
    ]);
    project.run_git(&["init", "-q"]);
    send_edit_event(&project, "app/a.py").assert_exit_code(2).assert_stderr_contains("first(x)");
    assert!(!project.has_path(".crapgate"));
}

#[test]
fn irrelevant_or_malformed_events_produce_no_output() {
    let project = create_seeded_project();
    project.add_debt();
    let event =
        json!({ "hook_event_name": "PostToolUse", "tool_input": { "file_path": "app/shop.py" } })
            .to_string();
    run_with_stdin(&project, "claude-hook", &format!("\u{feff}{event}")).assert_exit_code(2);
    assert_silent(run_with_stdin(&project, "claude-hook --protocol 2", &event));
    assert_silent(run_with_stdin(&project, "claude-other", &event));
    assert_eq!(
        run_with_stdin(&project, "claude-hook --other", &event)
            .assert_exit_code(0)
            .stderr
            .lines()
            .count(),
        1
    );
    for input in [
        "",
        "{",
        "[]",
        &event.replace("PostToolUse", "Stop"),
        &event.replace("\"app/shop.py\"", "3"),
    ] {
        assert_silent(run_with_stdin(&project, "claude-hook", input));
    }
    for path in ["app/missing.py", "tests/run", "app", "../event.json"] {
        assert_silent(send_edit_event(&project, path));
    }
    project.write_file(".git/MERGE_HEAD", project.run_git(&["rev-parse", "HEAD"]));
    assert_silent(send_edit_event(&project, "app/shop.py"));
    assert_silent(send_shell_event(
        &TestProject::with_files(&[("a.py", &build_function("loose", 9))]),
        "one",
    ));
}

#[test]
fn cursor_and_vs_code_shell_events_get_their_own_response_formats() {
    let project = create_seeded_project();
    project.add_debt();
    let input = json!({ "command": "ls" });
    let cursor_event = json!({ "hook_event_name": "postToolUse", "tool_name": "Shell", "tool_input": input, "cwd": "", "workspace_roots": [project.root], "conversation_id": "one" });
    let response = run_with_stdin(&project, "claude-hook", &cursor_event.to_string())
        .assert_exit_code(0)
        .parse_json();
    assert!(response["additional_context"].as_str().unwrap().contains("fresh(x)"));
    assert_silent(run_with_stdin(&project, "claude-hook", &cursor_event.to_string()));
    send_hook_event(&project, json!({ "tool_name": "run_in_terminal", "tool_input": input }))
        .assert_exit_code(0)
        .assert_stdout_contains("fresh(x)");
}
