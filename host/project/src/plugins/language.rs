//! A language with its plugin, and the shebang parsing that detects the language of a script.

use std::io::Read;
use std::path::Path;

use crapgate_core::identity::Language;
use crapgate_runtime::Plugin;

use crate::util::text::decode_source;

const MAX_SHEBANG_BYTES: usize = 256;

/// A language and the plugin that analyzes it.
#[derive(Clone, Copy)]
pub struct LanguagePlugin<'a> {
    pub plugin: &'a Plugin,
    pub language: &'a Language,
}

impl LanguagePlugin<'_> {
    /// Identifies the counting rules; marks are comparable only under equal stamps. A third-party
    /// plugin's stamp includes its version, since any release may change its counts.
    pub fn get_stamp(&self) -> String {
        let identity = &self.plugin.identity;
        let version = self.language.analysis_version;
        if self.plugin.is_builtin {
            version.to_string()
        } else {
            format!("{}@{}/{version}", identity.name, identity.version)
        }
    }
}

/// The first `MAX_SHEBANG_BYTES` of `file`, or `None` if it is not a readable regular file.
pub(crate) fn read_file_start(file: &Path) -> Option<Vec<u8>> {
    // Opening a FIFO would block until it has a writer.
    file.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let mut file_start = Vec::new();
    std::fs::File::open(file)
        .ok()?
        .take(MAX_SHEBANG_BYTES as u64)
        .read_to_end(&mut file_start)
        .ok()?;
    Some(file_start)
}

/// The shebang line's program without its version: `python` for `#!/usr/bin/env -S python3.12 -u`.
pub(super) fn parse_interpreter(file_start: &[u8]) -> Option<String> {
    let file_start = decode_source(&file_start[..file_start.len().min(MAX_SHEBANG_BYTES)]);
    let arguments = file_start.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let program = arguments
        .filter(|argument| !argument.starts_with('-') && !argument.contains('='))
        .map(crapgate_core::paths::file_name)
        .find(|&name| name != "env")?;
    Some(
        program
            .trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
            .into(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interpreter_omits_directory_env_and_version() {
        for (file_start, expected) in [
            ("#!/bin/sh\necho", Some("sh")),
            ("#! /usr/bin/python3\r\n", Some("python")),
            ("#!/usr/bin/env -S A=1 python3.12 -u", Some("python")),
            ("\u{feff}#!/usr/bin/env node", Some("node")),
            ("#!/usr/bin/env\npython", None),
            ("\n#!/bin/sh", None),
            ("", None),
        ] {
            assert_eq!(
                parse_interpreter(file_start.as_bytes()).as_deref(),
                expected,
                "{file_start:?}"
            );
        }
    }
}
