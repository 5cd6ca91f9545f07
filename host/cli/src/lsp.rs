//! The language server, which provides diagnostics, code lenses and hovers for an editor's buffers,
//! saved or not.

mod params;
mod transport;
mod views;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::mpsc::Receiver;

use crapgate_app::gate::buffer::{BufferCheck, BufferCoverage, check_buffer, is_scored};
use crapgate_output::exit_code::ExitCode;
use crapgate_project::error::Result;
use crapgate_project::plugins::VERSION;
use crapgate_project::project_cache::ProjectCache;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{
    CodeLensOptions, Diagnostic, InitializeResult, MarkupKind, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde_json::from_value;

use self::params::{
    DidChangeParams, DidOpenParams, DocumentParams, HoverParams, InitializeParams,
    PublishDiagnosticsParams,
};
use self::transport::{send_message, spawn_reader};
use self::views::{build_code_lenses, build_diagnostics, build_hover, build_unchecked_warning};
use crate::builtins::BUILTINS;
use crate::message_buffer::MessageBuffer;
use crate::output::Output;
use crate::uri::parse_file_uri;

struct Server {
    projects: ProjectCache,
    /// The open buffers, by URI.
    buffers: BTreeMap<String, Buffer>,
    /// The URIs of the buffers whose diagnostics are out of date.
    stale_uris: BTreeSet<String>,
    state: LifecycleState,
    /// Markdown, unless the client lists its hover formats and Markdown is not among them.
    hover_format: MarkupKind,
}

#[derive(Clone, Copy, PartialEq)]
enum LifecycleState {
    Uninitialized,
    Running,
    ShutDown,
}

struct Buffer {
    text: String,
    version: i32,
    /// Whether the buffer was edited since it was opened or saved.
    is_dirty: bool,
}

/// Serves requests until the client sends `exit`, or stdin or stdout is closed.
pub fn run() -> Output {
    let messages = spawn_reader();
    let mut server = Server {
        projects: ProjectCache::new(BUILTINS),
        buffers: BTreeMap::new(),
        stale_uris: BTreeSet::new(),
        state: LifecycleState::Uninitialized,
        hover_format: MarkupKind::Markdown,
    };
    // A write error means that the client has disconnected.
    let _ = server.serve_messages(&messages);
    let is_shut_down = server.state == LifecycleState::ShutDown;
    Output::from_exit_code(if is_shut_down { ExitCode::Success } else { ExitCode::State })
}

impl Server {
    /// Checks a stale buffer only when no message is queued, so fast typing builds no backlog.
    fn serve_messages(&mut self, messages: &Receiver<Message>) -> io::Result<()> {
        loop {
            let message = if self.stale_uris.is_empty() {
                messages.recv().ok()
            } else {
                messages.try_recv().ok()
            };
            match message {
                Some(Message::Request(request)) => send_message(self.handle_request(request))?,
                Some(Message::Notification(notification)) => {
                    if notification.method == "exit" {
                        return Ok(());
                    }
                    if self.state == LifecycleState::Running {
                        self.handle_notification(notification)?;
                    }
                }
                Some(Message::Response(_)) => {}
                None => match self.stale_uris.pop_first() {
                    Some(uri) => self.update_diagnostics(&uri)?,
                    None => return Ok(()),
                },
            }
        }
    }

    fn handle_request(&mut self, Request { id, method, params }: Request) -> Response {
        match (self.state, method.as_str()) {
            (LifecycleState::Uninitialized, "initialize") => {
                // Decoding fails if the client lists no hover formats.
                if let Ok(params) = from_value::<InitializeParams>(params) {
                    self.hover_format = params.select_hover_format();
                }
                self.state = LifecycleState::Running;
                Response::new_ok(id, build_initialize_result())
            }
            (LifecycleState::Uninitialized, _) => {
                build_error(id, ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            (LifecycleState::ShutDown, _) => {
                build_error(id, ErrorCode::InvalidRequest, "the server is shut down")
            }
            (_, "initialize") => {
                build_error(id, ErrorCode::InvalidRequest, "the server is already initialized")
            }
            (_, "shutdown") => {
                self.state = LifecycleState::ShutDown;
                self.stale_uris.clear();
                Response::new_ok(id, ())
            }
            (_, "textDocument/codeLens") => match from_value(params) {
                Ok(params) => self.handle_code_lens(id, &params),
                Err(error) => build_params_error(id, &method, &error),
            },
            (_, "textDocument/hover") => match from_value(params) {
                Ok(params) => self.handle_hover(id, &params),
                Err(error) => build_params_error(id, &method, &error),
            },
            _ => {
                build_error(id, ErrorCode::MethodNotFound, &format!("there is no method {method}"))
            }
        }
    }

    /// The result is null if the check fails, since a diagnostic reports that error.
    fn handle_code_lens(&self, id: RequestId, params: &DocumentParams) -> Response {
        let lenses = self.check_document(&params.text_document.uri, build_code_lenses);
        Response::new_ok(id, lenses.ok().flatten())
    }

    /// The result is null if the check fails, since a diagnostic reports that error.
    fn handle_hover(&self, id: RequestId, params: &HoverParams) -> Response {
        let hover = self.check_document(&params.text_document.uri, |check| {
            build_hover(check, params.position.line, self.hover_format.clone())
        });
        Response::new_ok(id, hover.ok().flatten().flatten())
    }

    /// Ignores an unknown or malformed notification, since a notification has no response.
    fn handle_notification(&mut self, notification: Notification) -> io::Result<()> {
        let Notification { method, params } = notification;
        match method.as_str() {
            "textDocument/didOpen" => {
                if let Ok(DidOpenParams { text_document: document }) = from_value(params) {
                    let buffer =
                        Buffer { text: document.text, version: document.version, is_dirty: false };
                    self.store_buffer(document.uri, buffer);
                }
            }
            "textDocument/didChange" => {
                if let Ok(mut params) = from_value::<DidChangeParams>(params)
                    && let Some(change) = params.content_changes.pop()
                {
                    let document = params.text_document;
                    let buffer =
                        Buffer { text: change.text, version: document.version, is_dirty: true };
                    self.store_buffer(document.uri, buffer);
                }
            }
            "textDocument/didSave" => {
                if let Ok(DocumentParams { text_document }) = from_value(params) {
                    self.handle_save(&text_document.uri);
                }
            }
            "textDocument/didClose" => {
                if let Ok(DocumentParams { text_document }) = from_value(params) {
                    self.buffers.remove(&text_document.uri);
                    self.stale_uris.remove(&text_document.uri);
                    publish_diagnostics(&text_document.uri, None, Vec::new())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn store_buffer(&mut self, uri: String, buffer: Buffer) {
        self.stale_uris.insert(uri.clone());
        self.buffers.insert(uri, buffer);
    }

    fn handle_save(&mut self, uri: &str) {
        // The saved file may be the config or the ratchet file, which affect every buffer.
        self.stale_uris.extend(self.buffers.keys().cloned());
        if let Some(buffer) = self.buffers.get_mut(uri) {
            buffer.is_dirty = false;
        }
    }

    fn update_diagnostics(&self, uri: &str) -> io::Result<()> {
        let buffer = &self.buffers[uri];
        let result = self.check_document(uri, |check| {
            let has_parse_error = !check.preview.unreadable_files.is_empty();
            (build_diagnostics(check), has_parse_error)
        });
        let diagnostics = match result {
            // Code often does not parse during an edit, so the previous diagnostics are kept.
            Ok(Some((_, has_parse_error))) if has_parse_error && buffer.is_dirty => return Ok(()),
            Ok(Some((diagnostics, _))) => diagnostics,
            Ok(None) => Vec::new(),
            Err(error) => vec![build_unchecked_warning(&error.message)],
        };
        publish_diagnostics(uri, Some(buffer.version), diagnostics)
    }

    /// Checks the buffer at `uri`, and passes the result, which borrows the project, to `convert`.
    /// Returns `None` if the buffer is not open, or if no config scores its file.
    fn check_document<T>(
        &self,
        uri: &str,
        convert: impl FnOnce(&BufferCheck) -> T,
    ) -> Result<Option<T>> {
        let Some(buffer) = self.buffers.get(uri) else { return Ok(None) };
        let Some(file) = parse_file_uri(uri) else { return Ok(None) };
        let Some(root) = ProjectCache::find_file_root(&file) else { return Ok(None) };
        let project = self.projects.open(&root)?;
        let path = project.resolve_path_argument(&file)?;
        if !is_scored(&project, &path)? {
            return Ok(None);
        }
        let observer = MessageBuffer::default();
        let content = buffer.text.as_bytes();
        let check = check_buffer(&project, &path, content, BufferCoverage::Stored, &observer)?;
        Ok(Some(convert(&check)))
    }
}

fn publish_diagnostics(
    uri: &str,
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
) -> io::Result<()> {
    let params = PublishDiagnosticsParams { uri, version, diagnostics };
    send_message(Notification::new("textDocument/publishDiagnostics".into(), params))
}

fn build_error(id: RequestId, code: ErrorCode, message: &str) -> Response {
    Response::new_err(id, code as i32, message.into())
}

fn build_params_error(id: RequestId, method: &str, error: &serde_json::Error) -> Response {
    build_error(id, ErrorCode::InvalidParams, &format!("invalid params for {method}: {error}"))
}

fn build_initialize_result() -> InitializeResult {
    let sync_options = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    InitializeResult {
        server_info: Some(ServerInfo { name: "crapgate".into(), version: Some(VERSION.into()) }),
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync_options.into()),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            hover_provider: Some(true.into()),
            ..ServerCapabilities::default()
        },
    }
}
