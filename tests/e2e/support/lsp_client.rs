//! A minimal LSP client that drives `crapgate lsp` for one document.

use std::io::{BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::Message;
use serde_json::{Value, json};

use super::{TestProject, format_rows};

pub struct LspClient {
    pub server: Child,
    /// The URI of the document.
    pub uri: String,
    stdout: BufReader<ChildStdout>,
}

impl LspClient {
    /// Starts the server without initializing it. `path` is the document's path.
    pub fn start(project: &TestProject, path: &str) -> Self {
        let mut command = project.build_cli_command("lsp");
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(server.stdout.take().unwrap());
        let uri = format!("file://{}/{path}", project.root.display()).replace(' ', "%20");
        Self { server, uri, stdout }
    }

    /// Initializes a server and opens `path` with `text`. Returns the client and the diagnostics.
    pub fn open(project: &TestProject, path: &str, text: &str) -> (Self, Vec<Value>) {
        let mut client = Self::start(project, path);
        let response = client.send_request("initialize", json!({}));
        assert_eq!(response["result"]["capabilities"]["hoverProvider"], true);
        let document =
            json!({ "uri": client.uri, "languageId": "python", "version": 1, "text": text });
        client.notify_document("didOpen", json!({ "textDocument": document }));
        let diagnostics = client.read_diagnostics();
        (client, diagnostics)
    }

    pub fn send_message(&mut self, body: impl ToString) {
        let body = body.to_string();
        write!(self.server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }

    pub fn read_message(&mut self) -> Value {
        json!(Message::read(&mut self.stdout).unwrap().unwrap())
    }

    /// Sends the notification `textDocument/{event}`.
    pub fn notify_document(&mut self, event: &str, params: Value) {
        let method = format!("textDocument/{event}");
        self.send_message(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Sends a request about the document and returns the response. Skips other messages.
    pub fn send_request(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        self.send_message(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        std::iter::repeat_with(|| self.read_message()).find(|message| message["id"] == 1).unwrap()
    }

    /// Reads the next message, which must be `textDocument/publishDiagnostics`.
    pub fn read_diagnostics(&mut self) -> Vec<Value> {
        self.read_message()["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Replaces the whole buffer with `text`, as version 2.
    pub fn change_text(&mut self, text: &str) {
        let document = json!({ "uri": self.uri, "version": 2 });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify_document("didChange", params);
    }

    /// Sends `didSave`, and returns the diagnostics that follow.
    pub fn save_document(&mut self) -> Vec<Value> {
        self.notify_document("didSave", json!({ "textDocument": { "uri": self.uri } }));
        self.read_diagnostics()
    }

    pub fn get_code_lens_titles(&mut self) -> Vec<String> {
        let response = self.send_request("textDocument/codeLens", json!({}));
        let lenses = response["result"].as_array().into_iter().flatten();
        let commands: Vec<Value> = lenses.map(|lens| lens["command"].clone()).collect();
        format_rows(&commands, "title")
    }
}

impl Drop for LspClient {
    fn drop(&mut self) {
        // `wait` closes stdin first, which makes the server exit.
        let _ = self.server.wait();
    }
}
