//! Decodes a file that holds the `--json` output of a command.

use std::io;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::error::Category;

use super::saved::{CommandError, MissingResult, Saved};
use crate::json::envelope::SCHEMA_VERSION;

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
struct Document<T> {
    schema: u32,
    error: Option<CommandError>,
    /// Its error is deferred, because another `schema` or an `error` is the more useful message.
    #[serde(flatten, deserialize_with = "defer_error")]
    result: Result<T, String>,
}

fn defer_error<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Result<T, String>, D::Error> {
    Ok(T::deserialize(deserializer).map_err(|error| error.to_string()))
}

/// `content` is the result of reading `path`, which is used only in messages.
pub fn decode_saved_output<T: DeserializeOwned>(
    path: &Path,
    content: io::Result<Vec<u8>>,
) -> Saved<T> {
    let invalid_file =
        |reason: String| MissingResult::InvalidFile(format!("{} {reason}", path.display()));
    let bytes = content.map_err(|error| invalid_file(format!("cannot be read: {error}")))?;
    let Document { schema, error, result } = parse_document(&bytes).map_err(invalid_file)?;
    if schema != SCHEMA_VERSION {
        let fix = if schema > SCHEMA_VERSION {
            "upgrade crapgate"
        } else {
            "use the crapgate that wrote it"
        };
        return Err(invalid_file(format!("has schema {schema}; {fix}")));
    }
    if let Some(error) = error {
        return Err(MissingResult::CommandFailed(error));
    }
    result.map_err(|error| {
        invalid_file(format!("is not what that command prints under --json: {error}"))
    })
}

fn parse_document<T: DeserializeOwned>(bytes: &[u8]) -> Result<Document<T>, String> {
    // A byte order mark selects UTF-16, which Windows PowerShell uses for redirected output.
    let (text, encoding, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
    if has_invalid_bytes {
        return Err(format!(
            "is not valid {}; save the command's stdout unmodified",
            encoding.name()
        ));
    }
    if text.trim().is_empty() {
        return Err("is empty".into());
    }
    serde_json::from_str(&text).map_err(|error| match error.classify() {
        Category::Eof => "is truncated".into(),
        Category::Data => format!("was not written by crapgate: {error}"),
        Category::Syntax | Category::Io => {
            format!("is not JSON ({error}); save stdout alone, under --json")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::comment::saved::Worklist;

    const WORKLIST: &str = r#"{"schema":1,"commit":"é","active":[],"active_total":0,"added":1}"#;

    fn decode_worklist(bytes: impl Into<Vec<u8>>) -> Saved<Worklist> {
        decode_saved_output(Path::new("saved.json"), Ok(bytes.into()))
    }

    #[test]
    fn utf8_and_utf16_with_a_byte_order_mark_are_decoded() {
        assert_eq!(decode_worklist(WORKLIST).unwrap().commit, "é");
        let text = format!("\u{feff}{WORKLIST}\r\n");
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode_worklist(utf16).unwrap().commit, "é");
    }

    #[test]
    fn an_error_object_is_a_failed_command() {
        let saved = decode_worklist(r#"{"schema":1,"error":{"exit":4,"message":"m"}}"#);
        assert!(matches!(saved, Err(MissingResult::CommandFailed(CommandError { exit: 4, .. }))));
    }

    #[test]
    fn each_invalid_file_has_its_own_reason() {
        let cases: [(&[u8], &str); 6] = [
            (b"{\"schema\":1,\"commit\":\"\xff\"}", "is not valid UTF-8"),
            (br#"{"schema":1}"#, "missing field `commit`"),
            (br#"{"commit":5,"schema":2}"#, "has schema 2; upgrade"),
            (br#"{"schema":0}"#, "has schema 0; use"),
            (b"{}", "was not written by crapgate"),
            (b"{\"schema\":1} {}", "is not JSON"),
        ];
        for (bytes, expected) in cases {
            let Err(MissingResult::InvalidFile(reason)) = decode_worklist(bytes) else {
                panic!("expected an error that contains {expected:?}");
            };
            assert!(reason.contains(expected), "{reason}");
        }
    }
}
