//! Converts the URIs of the MCP and LSP protocols to paths.

use std::path::PathBuf;

use url::Url;

/// Returns `None` unless `uri` is a valid `file:` URI.
pub fn parse_file_uri(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}
