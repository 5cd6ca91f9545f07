//! Tests the language server, `crapgate lsp`.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{LspClient, build_function, create_seeded_project, format_rows};

#[test]
fn unsaved_buffer_gets_gate_diagnostics_and_code_lenses() {
    let project = create_seeded_project();
    let saved = project.read_file("app/shop.py");
    let (mut client, diagnostics) = LspClient::open(&project, "app/shop.py", &saved);
    assert_eq!(diagnostics, [""; 0]);
    assert_eq!(
        client.get_code_lens_titles(),
        ["ccn 2 · cov 100% · CRAP 2.0", "ccn 8 · cov 50% · CRAP 16.0"]
    );
    let edited = saved.replace("x == 7", "x == 70")
        + &build_function("fresh", 7).replace("(x):", "(x):  # 🦀");
    client.change_text(&edited.replace('\n', "\r\n"));
    let [diagnostic] = &client.read_diagnostics()[..] else { panic!() };
    assert_eq!(
        diagnostic["range"],
        json!({ "start": { "line": 16, "character": 0 }, "end": { "line": 16, "character": 19 } })
    );
    assert!(diagnostic["message"].as_str().unwrap().contains("fresh(x); split it"));
    assert_eq!(
        client.get_code_lens_titles()[1..],
        ["ccn 8 · cov 50% (before this edit) · CRAP 16.0", "ccn 7 · not measured"]
    );
    client.notify_document("didClose", json!({ "textDocument": { "uri": client.uri } }));
    assert_eq!(client.read_diagnostics(), [""; 0]);
    assert_eq!(project.read_file("app/shop.py"), saved);
}

#[test]
fn syntax_and_config_errors_are_reported_on_save() {
    let project = create_seeded_project();
    let (mut client, diagnostics) =
        LspClient::open(&project, "app/new folder/a.py", &build_function("fresh", 7));
    assert_eq!(format_rows(&diagnostics, "severity"), ["1"]);
    client.change_text("def broken(:\n");
    assert!(format_rows(&client.save_document(), "message")[0].starts_with("not checked: line 1"));
    project.append_settings("targte = 3");
    assert!(format_rows(&client.save_document(), "message")[0].contains("did you mean `target`"));
}

#[test]
fn server_survives_invalid_messages() {
    let project = create_seeded_project();
    let (mut client, diagnostics) =
        LspClient::open(&project, "../outside.py", &build_function("fresh", 7));
    assert_eq!((diagnostics.len(), client.get_code_lens_titles().len()), (0, 0));
    client.send_message("{ not json");
    client.send_message(
        json!({ "jsonrpc": "2.0", "method": "$/cancelRequest", "params": { "id": 1 } }),
    );
    client.notify_document("didChange", json!(null));
    assert_eq!(client.send_request("no/such", json!({}))["error"]["code"], -32601);
    assert_eq!(client.send_request("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(client.send_request("shutdown", json!({}))["result"], Value::Null);
    client.send_message(json!({ "jsonrpc": "2.0", "method": "exit" }));
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn server_accepts_brackets_in_uri_and_survives_malformed_header() {
    let project = create_seeded_project();
    let (mut client, diagnostics) =
        LspClient::open(&project, "app/[id].py", &build_function("tangled", 9));
    assert_eq!(diagnostics.len(), 1);
    write!(client.server.stdin.as_mut().unwrap(), "Content-Length: x\r\n\r\n{{}}").unwrap();
    assert_eq!(client.get_code_lens_titles().len(), 1);
}

#[test]
fn server_enforces_lifecycle_and_client_hover_format() {
    let project = create_seeded_project();
    let mut client = LspClient::start(&project, "app/new.py");
    assert_eq!(client.send_request("textDocument/codeLens", json!({}))["error"]["code"], -32002);
    let hover = json!({ "hover": { "contentFormat": ["plaintext"] } });
    client.send_request("initialize", json!({ "capabilities": { "textDocument": hover } }));
    assert_eq!(client.send_request("initialize", json!({}))["error"]["code"], -32600);
    client.change_text(&build_function("fresh", 7));
    assert_eq!(client.read_message()["params"]["version"], 2);
    let hover = client.send_request("textDocument/hover", json!({ "position": { "line": 0 } }));
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().starts_with("ccn 7"));
    let document = json!({ "textDocument": { "uri": client.uri } });
    client.notify_document("didClose", document.clone());
    assert_eq!(client.read_message()["params"], json!({ "uri": client.uri, "diagnostics": [] }));
    client.send_request("shutdown", json!({}));
    client.notify_document("didClose", document);
    client.send_message(json!({ "jsonrpc": "2.0", "id": 2, "method": "shutdown" }));
    assert_eq!(client.read_message()["error"]["code"], -32600);
}
