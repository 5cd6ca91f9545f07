//! The parameters of the messages that the server handles and sends.
//!
//! These replace the structs of `lsp_types`, whose `Uri` rejects the unescaped brackets that some
//! clients send. They keep a URI as the client's string, and require only the fields that are used.

use lsp_types::{Diagnostic, MarkupKind};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct InitializeParams {
    capabilities: ClientCapabilities,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientCapabilities {
    text_document: TextDocumentCapabilities,
}

#[derive(Deserialize)]
struct TextDocumentCapabilities {
    hover: HoverCapabilities,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HoverCapabilities {
    content_format: Vec<String>,
}

impl InitializeParams {
    pub fn select_hover_format(&self) -> MarkupKind {
        let formats = &self.capabilities.text_document.hover.content_format;
        if formats.iter().any(|format| format == "markdown") {
            MarkupKind::Markdown
        } else {
            MarkupKind::PlainText
        }
    }
}

/// The parameters of `codeLens`, `didSave` and `didClose`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: DocumentId,
}

#[derive(Deserialize)]
pub struct DocumentId {
    pub uri: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HoverParams {
    pub text_document: DocumentId,
    pub position: LinePosition,
}

#[derive(Deserialize)]
pub struct LinePosition {
    /// Zero-based.
    pub line: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DidOpenParams {
    pub text_document: OpenedDocument,
}

#[derive(Deserialize)]
pub struct OpenedDocument {
    pub uri: String,
    pub version: i32,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DidChangeParams {
    pub text_document: VersionedDocumentId,
    /// Each change contains the complete text, since the server requests full synchronization.
    pub content_changes: Vec<ContentChange>,
}

#[derive(Deserialize)]
pub struct ContentChange {
    pub text: String,
}

#[derive(Deserialize)]
pub struct VersionedDocumentId {
    pub uri: String,
    pub version: i32,
}

#[derive(Serialize)]
pub struct PublishDiagnosticsParams<'a> {
    pub uri: &'a str,
    /// The protocol allows this to be absent, but not null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    pub diagnostics: Vec<Diagnostic>,
}
