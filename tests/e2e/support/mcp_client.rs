//! A minimal MCP client that drives `crapgate mcp` over stdio.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::TestProject;

pub struct McpClient {
    pub server: Child,
    pub stdout_lines: Lines<BufReader<ChildStdout>>,
}

pub fn build_tool_request(id: u32, tool: &str, arguments: Value) -> Value {
    let params = json!({ "name": tool, "arguments": arguments });
    json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params })
}

impl McpClient {
    pub fn new(project: &TestProject) -> Self {
        Self::start(&mut project.build_cli_command("mcp"), "2025-06-18", json!({}))
    }

    /// Spawns `command`, and completes the handshake with the client's `capabilities`.
    pub fn start(command: &mut Command, protocol_version: &str, capabilities: Value) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout_lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, stdout_lines };
        let params = json!({
            "protocolVersion": protocol_version,
            "capabilities": capabilities,
            "clientInfo": { "name": "test", "version": "1" },
        });
        let response = client.send_request("initialize", params);
        assert_eq!(response["result"]["protocolVersion"], protocol_version);
        client.send_message(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    pub fn send_message(&mut self, line: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn read_message(&mut self) -> Value {
        serde_json::from_str(&self.stdout_lines.next().unwrap().unwrap()).unwrap()
    }

    /// Sends a request and returns the response. Skips other messages.
    pub fn send_request(&mut self, method: &str, params: Value) -> Value {
        let id = "request";
        self.send_message(
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }),
        );
        std::iter::repeat_with(|| self.read_message()).find(|message| message["id"] == id).unwrap()
    }

    /// Calls `tool`, and returns the result's `isError` and its text content parsed as JSON.
    pub fn try_call_tool(&mut self, tool: &str, arguments: Value) -> (bool, Value) {
        let response =
            self.send_request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let result = &response["result"];
        let content = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        (result["isError"] == true, content)
    }

    /// Calls `tool`, asserts that it succeeds, and returns its text content parsed as JSON.
    #[track_caller]
    pub fn call_tool(&mut self, tool: &str, arguments: Value) -> Value {
        let (is_error, content) = self.try_call_tool(tool, arguments);
        assert!(!is_error, "{content}");
        content
    }

    /// Calls `tool`, and asserts that it fails with an error that contains `message`.
    #[track_caller]
    pub fn assert_tool_error(&mut self, tool: &str, arguments: Value, message: &str) {
        let (is_error, content) = self.try_call_tool(tool, arguments);
        assert!(is_error, "{content}");
        assert!(content["error"]["message"].as_str().unwrap().contains(message), "{content}");
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        // `wait` closes stdin first, which makes the server exit.
        let _ = self.server.wait();
    }
}
