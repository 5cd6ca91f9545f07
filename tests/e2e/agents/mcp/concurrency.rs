//! Tests concurrent and cancelled MCP calls.

use serde_json::json;

use crate::support::{
    APP_SCOPE, McpClient, TestProject, build_tool_request, create_measured_project, read_component,
};

#[test]
fn call_cancelled_before_it_starts_has_no_effect() {
    let project = create_measured_project();
    let mut command = project.build_cli_command("mcp");
    command.current_dir(project.root.join(".."));
    let mut client = McpClient::start(&mut command, "2025-11-25", json!({ "roots": {} }));
    client.send_message(build_tool_request(
        1,
        "claim_function",
        json!({ "path": "app/shop.py", "name": "legacy" }),
    ));
    let roots_request = client.read_message();
    client.send_message(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } }));
    let roots = json!([{ "uri": format!("file://{}", project.root.display()) }]);
    client.send_message(
        json!({ "jsonrpc": "2.0", "id": roots_request["id"], "result": { "roots": roots } }),
    );
    // These calls take longer than a claim, so a claim that had started would complete first.
    for _ in 0..3 {
        client.call_tool("list_worklist", json!({}));
    }
    assert_eq!(client.call_tool("list_claims", json!({}))["open"], 0);
}

#[test]
fn plugin_calls_from_more_projects_than_cores_all_time_out() {
    let config = APP_SCOPE.replace("python", "unruly") + "[limits]\nplugin_seconds = 2\n";
    let project =
        TestProject::with_repository(&[("crapgate.toml", &config), ("app/a.unruly", "behave")]);
    project.write_file("own.wasm", read_component("test_unruly"));
    project.run_cli("plugin add own.wasm").assert_exit_code(0);
    let project_count =
        (2 * std::thread::available_parallelism().unwrap().get() as u32 + 1).min(16);
    let mut client = McpClient::new(&project);
    for index in 0..project_count {
        project.write_file(format!("{index}/crapgate.toml"), project.read_file("crapgate.toml"));
        project.write_file(format!("{index}/own.wasm"), read_component("test_unruly"));
        project.write_file(format!("{index}/app/a.unruly"), "behave");
    }
    for index in 0..project_count {
        let arguments =
            json!({ "repo": index.to_string(), "path": "app/a.unruly", "text": "loop" });
        client.send_message(build_tool_request(index, "score_source", arguments));
    }
    for _ in 0..project_count {
        let response = client.read_message().to_string();
        assert!(response.contains("timed out after 2 s"), "{response}");
    }
}
