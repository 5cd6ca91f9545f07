//! Adds or updates a `[[plugin]]` table, and preserves every other byte of the config.
//!
//! `toml_edit` only locates the value to replace. Printing its document would drop a byte order mark
//! and convert CRLF line endings.

use std::ops::Range;

use crapgate_core::paths::normalize;
use crapgate_project::config::{Config, PluginPin};
use crapgate_project::error::{Error, Result};
use crapgate_project::util::text::append_paragraph;
use toml_edit::Document;

/// Replaces the digest in the table that has `pin.path`, or else appends a table. Returns the edited
/// config, parsed and as bytes.
pub fn apply_pin(config_name: &str, bytes: &[u8], pin: &PluginPin) -> Result<(Config, Vec<u8>)> {
    let PluginPin { path, sha256, replaces } = pin;
    let old_pins = Config::parse(config_name, bytes)?.plugins;
    let has_same_path = |other_pin: &PluginPin| normalize(&other_pin.path) == *path;
    let edited_bytes = match old_pins.iter().position(has_same_path) {
        None => Some(append_paragraph(bytes, &format_table(pin))),
        Some(index) if !replaces.is_empty() && old_pins[index].replaces != *replaces => {
            return Err(Error::config(format!(
                "{path} is pinned already; change its `replaces` in {config_name}"
            )));
        }
        Some(index) if old_pins[index].sha256 == *sha256 => Some(bytes.to_vec()),
        Some(index) => replace_digest(bytes, index, sha256),
    };
    // An appended table has no effect, or is invalid, if the file is UTF-16 or `plugin` is an inline
    // array.
    if let Some(edited_bytes) = edited_bytes
        && let Ok(config) = Config::parse(config_name, &edited_bytes)
        && config.plugins.iter().any(|new_pin| has_same_path(new_pin) && new_pin.sha256 == *sha256)
    {
        return Ok((config, edited_bytes));
    }
    Err(Error::config(format!(
        "cannot edit {config_name}; give it a [[plugin]] with path = {path:?} and sha256 = {sha256:?}"
    )))
}

fn format_table(pin: &PluginPin) -> String {
    let path = toml::Value::from(pin.path.as_str());
    let mut table = format!("[[plugin]]\npath = {path}\nsha256 = \"{}\"\n", pin.sha256);
    if !pin.replaces.is_empty() {
        table += &format!("replaces = {}\n", toml::Value::from(pin.replaces.clone()));
    }
    table
}

/// Sets `sha256` in the plugin table at `pin_index`. Returns `None` if `bytes` is in UTF-16.
fn replace_digest(bytes: &[u8], pin_index: usize, sha256: &str) -> Option<Vec<u8>> {
    // A comment may have invalid bytes. Each becomes one space, so that offsets stay the same.
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &" ".repeat(chunk.invalid().len());
    }
    let span = find_digest_span(&text.replacen('\u{feff}', "   ", 1), pin_index)?;
    Some([&bytes[..span.start], sha256.as_bytes(), &bytes[span.end..]].concat())
}

/// The byte range of the `sha256` value at `pin_index`, without its quotes.
fn find_digest_span(text: &str, pin_index: usize) -> Option<Range<usize>> {
    let document = Document::parse(text).ok()?;
    let span = document.get("plugin")?.get(pin_index)?.get("sha256")?.span()?;
    let literal = &text[span.clone()];
    let quote_length =
        if literal.starts_with("\"\"\"") || literal.starts_with("'''") { 3 } else { 1 };
    Some(span.start + quote_length..span.end - quote_length)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCOPE: &str = "[[scope]]\nname = 'app'\npaths = ['app']\nlanguages = ['python']\n";
    const NEW_TABLE: &str = "\n[[plugin]]\npath = \"a.wasm\"\nsha256 = \"new\"\n";

    fn edit_config(bytes: &[u8]) -> std::result::Result<Vec<u8>, String> {
        let pin = PluginPin { path: "a.wasm".into(), sha256: "new".into(), replaces: Vec::new() };
        match apply_pin("crapgate.toml", bytes, &pin) {
            Ok((_, edited_bytes)) => Ok(edited_bytes),
            Err(error) => Err(error.message),
        }
    }

    fn assert_cannot_edit(bytes: &[u8]) {
        let message = edit_config(bytes).unwrap_err();
        assert!(
            message.starts_with("cannot edit crapgate.toml; give it a [[plugin]]"),
            "{message}"
        );
    }

    #[test]
    fn appended_table_preserves_byte_order_mark_and_crlf() {
        let config = format!("\u{feff}{SCOPE}").replace('\n', "\r\n");
        let expected = format!("\u{feff}{SCOPE}{NEW_TABLE}").replace('\n', "\r\n");
        assert_eq!(edit_config(config.as_bytes()), Ok(expected.into_bytes()));
    }

    #[test]
    fn only_digest_of_matching_table_is_replaced() {
        let format_config = |digest: &str| {
            format!(
                "\u{feff}# é old\r\n{SCOPE}[[plugin]]\r\npath = 'b.wasm'\r\nsha256 = 'old'\r\n\
                 [[plugin]]\r\nsha256  =  '{digest}' # old\r\npath = './a.wasm'"
            )
            .into_bytes()
        };
        assert_eq!(edit_config(&format_config("old")), Ok(format_config("new")));
        assert_eq!(edit_config(&format_config("new")), Ok(format_config("new")));
    }

    #[test]
    fn digest_in_inline_table_keeps_its_quotes() {
        for quote in ["'", "\"", "'''", "\"\"\""] {
            let format_config = |digest: &str| {
                format!(
                    "plugin = [{{ path = 'a.wasm', sha256 = {quote}{digest}{quote} }}]\n{SCOPE}"
                )
                .into_bytes()
            };
            assert_eq!(edit_config(&format_config("old")), Ok(format_config("new")));
            assert_eq!(edit_config(&format_config("")), Ok(format_config("new")));
        }
    }

    #[test]
    fn invalid_byte_in_comment_allows_appending_and_replacing() {
        let config = [b"# \xe9\n", SCOPE.as_bytes()].concat();
        assert_eq!(edit_config(&config), Ok([&config, NEW_TABLE.as_bytes()].concat()));
        let pinned = [&config, NEW_TABLE.replace("new", "old").as_bytes()].concat();
        assert_eq!(edit_config(&pinned), Ok([&config, NEW_TABLE.as_bytes()].concat()));
    }

    #[test]
    fn utf16_config_is_not_edited() {
        for tables in [String::new(), NEW_TABLE.replace("new", "old")] {
            let text = format!("\u{feff}{SCOPE}{tables}");
            assert_cannot_edit(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        }
    }

    #[test]
    fn table_is_not_appended_to_inline_array() {
        assert_cannot_edit(format!("plugin = []\n{SCOPE}").as_bytes());
    }
}
