//! Tests the MCP server, `crapgate mcp`.

mod concurrency;

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{
    McpClient, TestProject, build_function, build_tool_request, create_measured_project,
    create_sample_project, format_list,
};

#[test]
fn each_tool_returns_the_json_of_its_command() {
    let project = create_measured_project();
    let mut client = McpClient::new(&project);
    let legacy = json!({ "path": "app/shop.py", "name": "legacy" });
    for (tool, arguments, command) in [
        (
            "get_next_item",
            json!({ "top": 2, "exclude": ["worst"], "scope": ["app"] }),
            "next-item --top 2 --exclude worst",
        ),
        ("list_worklist", json!({ "top": 1, "wait_for_previous": true }), "worklist --top 1"),
        ("list_runs", json!({}), "runs"),
        ("get_trend", json!({ "repo": "app" }), "trend"),
        ("get_function_brief", legacy.clone(), "brief app/shop.py legacy"),
        (
            "get_function_history",
            json!({ "path": "app/shop.py", "name": "legacy", "history": true }),
            "explain app/shop.py legacy --history",
        ),
        (
            "list_coupled_files",
            json!({ "min_support": 1, "min_confidence": 0.1 }),
            "coupling --min-support 1 --min-confidence 0.1",
        ),
        ("check_gate", json!({ "path": "app/shop.py" }), "rescore app/shop.py --gate"),
        ("list_claims", json!({}), "claims"),
    ] {
        assert_eq!(client.call_tool(tool, arguments), project.run_json(command), "{tool}");
    }
    assert_eq!(client.call_tool("check_config", json!({}))["problems"], json!([]));
    project.replace_in_file("crapgate.toml", "sh tests/run", "no-such-runner");
    assert!(client.try_call_tool("check_config", json!({})).0);
    assert_eq!(client.call_tool("get_ratchet_report", json!({}))["open"], 0);
    assert_eq!(client.call_tool("claim_function", legacy.clone())["claim"]["handle"], "legacy");
    client.assert_tool_error("claim_function", legacy.clone(), "has claimed");
    assert_eq!(client.call_tool("release_claim", legacy)["released"], 1);
}

#[test]
fn tool_list_is_small_and_structured_content_depends_on_protocol_version() {
    let project = create_measured_project();
    for (version, has_structured_content) in [("2024-11-05", false), ("2025-06-18", true)] {
        let mut client =
            McpClient::start(&mut project.build_cli_command("mcp"), version, json!({}));
        let listing = client.send_request("tools/list", json!({}));
        assert!(listing.to_string().len() < 20_000);
        let writing_tools = listing["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|tool| tool["annotations"]["readOnlyHint"] == false);
        assert_eq!(
            writing_tools.map(|tool| &tool["name"]).collect::<Vec<_>>(),
            ["claim_function", "release_claim"]
        );
        let result = &client.send_request("tools/call", json!({ "name": "list_claims" }))["result"];
        assert_eq!(result["structuredContent"]["open"] == 0, has_structured_content);
    }
}

#[test]
fn score_source_writes_nothing_and_reloads_config() {
    let project = create_sample_project();
    let mut client = McpClient::new(&project);
    let arguments = json!({ "path": "app/new/part.py", "text": build_function("draft", 7) });
    let result = client.call_tool("score_source", arguments.clone());
    assert_eq!(format_list(&result["gate"], "breaches", "function ccn"), ["draft(x) 7"]);
    assert_eq!(project.run_git(&["status", "--porcelain", "--ignored"]), "");
    project.append_settings("target = 7");
    assert_eq!(client.call_tool("score_source", arguments)["gate"]["ok"], true);
    client.assert_tool_error(
        "score_source",
        json!({ "path": "tests/a.py", "text": "" }),
        "not scored",
    );
}

#[test]
fn concatenated_pages_equal_the_full_list() {
    let project = create_measured_project();
    project.write_file(
        "app/many.py",
        (0..200).map(|index| build_function(&format!("f{index}"), 7)).collect::<String>(),
    );
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    let mut client = McpClient::new(&project);
    let mut rows = Vec::new();
    let mut cursors = vec![Value::Null];
    while cursors.len() == 1 || cursors.last() != Some(&Value::Null) {
        let page =
            client.call_tool("list_worklist", json!({ "top": 500, "cursor": cursors.last() }));
        rows.extend(page["active"].as_array().unwrap().clone());
        cursors.push(page["next_cursor"].clone());
    }
    assert!(cursors.len() > 3);
    assert_eq!(json!(rows), project.run_json("worklist --top 500")["active"]);
    client.assert_tool_error(
        "list_worklist",
        json!({ "top": 150, "cursor": cursors[1] }),
        "call again without it",
    );
}

#[test]
fn server_survives_invalid_requests() {
    let project = create_measured_project();
    let mut client = McpClient::new(&project);
    for (tool, arguments, message) in [
        ("get_function_brief", json!({ "path": "app/shop.py", "name": null }), "`name` is needed"),
        ("list_worklist", json!({ "tpo": 1 }), "it takes top, scope"),
        ("list_worklist", json!({ "top": 0 }), "1 or more"),
        ("list_worklist", json!({ "top": "5" }), "a whole number"),
        ("list_worklist", json!({ "scope": "app" }), "a list of strings"),
        ("list_worklist", json!({ "scope": ["none"] }), "no scope is named"),
        ("list_coupled_files", json!({ "min_confidence": 50 }), "from 0 to 1"),
        ("check_gate", json!({ "path": "a\0b" }), "NUL"),
        ("check_gate", json!({ "path": "/etc/passwd" }), "outside the root"),
        ("score_source", json!({ "path": "app/../../a.py", "text": "" }), "outside the root"),
        ("list_runs", json!({ "repo": "/" }), "no crapgate.toml"),
    ] {
        client.assert_tool_error(tool, arguments, message);
    }
    for line in [
        "{",
        "[]",
        "\u{0}",
        r#"{"jsonrpc":"2.0","id":9}"#,
        r#"{"jsonrpc":"2.0","id":8,"method":"tools/call","params":null}"#,
    ] {
        client.send_message(line);
    }
    client.send_message(build_tool_request(7, "list_worklist", json!({})));
    client.send_message(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 7 } }));
    let unknown_tool_error =
        &client.send_request("tools/call", json!({ "name": "next_item" }))["error"];
    assert_eq!(unknown_tool_error["code"], -32602);
    assert!(
        unknown_tool_error["message"].as_str().unwrap().contains("the nearest are get_next_item")
    );
    assert_eq!(client.send_request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(client.send_request("ping", json!({}))["result"], json!({}));
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn calls_run_concurrently_and_complete_after_stdin_closes() {
    let project = create_measured_project();
    let mut client = McpClient::new(&project);
    // The first call blocks on this lock for longer than the MCP SDK's shutdown timeout.
    let lock = std::fs::File::create(project.root.join(".git/crapgate-claims.lock")).unwrap();
    lock.lock().unwrap();
    client.send_message(build_tool_request(
        1,
        "claim_function",
        json!({ "path": "app/shop.py", "name": "legacy" }),
    ));
    write!(
        client.server.stdin.take().unwrap(),
        "{}",
        build_tool_request(2, "list_runs", json!({}))
    )
    .unwrap();
    assert_eq!(client.read_message()["id"], 2);
    std::thread::sleep(std::time::Duration::from_secs(6));
    drop(lock);
    assert_eq!(client.read_message()["result"]["structuredContent"]["claim"]["id"], 1);
    assert!(client.stdout_lines.next().is_none());
}

#[test]
fn server_started_in_plugin_directory_requests_client_roots() {
    let project = create_measured_project();
    let plugin = create_measured_project();
    plugin.run_cli("inventory").assert_exit_code(0);
    let mut command = plugin.build_cli_command("mcp --repo ${workspaceFolder}");
    let mut client = McpClient::start(
        command.env("CLAUDE_PLUGIN_ROOT", &plugin.root),
        "2025-06-18",
        json!({ "roots": {} }),
    );
    client.send_message(build_tool_request(1, "list_runs", json!({})));
    let roots_request = client.read_message();
    assert_eq!(roots_request["method"], "roots/list");
    let roots =
        json!([{ "uri": "file:///" }, { "uri": format!("file://{}", project.root.display()) }]);
    client.send_message(
        json!({ "jsonrpc": "2.0", "id": roots_request["id"], "result": { "roots": roots } }),
    );
    assert_eq!(
        format_list(&client.read_message()["result"]["structuredContent"], "runs", "kind"),
        ["coverage"]
    );
}

#[test]
fn check_gate_does_not_pass_an_unscored_file() {
    let project = create_measured_project();
    project.append_to_file("crapgate.toml", "\n[exclude]\nmax_file_bytes = 2000\n");
    project
        .append_to_file("app/worst.py", &(build_function("grown", 9) + &"# padding\n".repeat(300)));
    project.write_file("lib/loose.py", build_function("loose", 9));
    let mut client = McpClient::new(&project);
    assert_eq!(
        client.call_tool("check_gate", json!({ "path": "app/worst.py" }))["gate"]["ok"],
        false
    );
    assert!(client.try_call_tool("check_gate", json!({ "path": "lib/loose.py" })).0);
    project.run_cli("rescore app/worst.py --gate").assert_exit_code(6);
}

#[test]
fn nested_list_is_paginated() {
    let project = create_measured_project();
    project.write_file("app/worst.py", build_function("worst", 900));
    let page = McpClient::new(&project)
        .call_tool("get_function_brief", json!({ "path": "app/worst.py", "name": "worst" }));
    assert_eq!(page["page"], json!({ "list": "advice.decisions", "first": 0, "total": 899 }));
    assert!(page["advice"]["decisions"].as_array().unwrap().len() < 899);
}

#[test]
fn server_started_in_plugin_directory_uses_copilot_session_workspace() {
    let project = create_measured_project();
    let plugin = TestProject::new();
    let workspace = format!("id: one\ncwd: \"{}\"\n", project.root.display());
    plugin.write_file("../.copilot/session-state/one/workspace.yaml", workspace);
    let mut command = plugin.build_cli_command("mcp");
    command.env("COPILOT_PLUGIN_ROOT", &plugin.root).env("COPILOT_AGENT_SESSION_ID", "one");
    let mut client = McpClient::start(&mut command, "2025-06-18", json!({}));
    assert_eq!(client.call_tool("list_runs", json!({})), project.run_json("runs"));
}
