//! The event that Claude Code, Cursor, Copilot CLI or VS Code sends to a hook on stdin.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

const VS_CODE_EDIT_TOOLS: [&str; 5] = [
    "create_file",
    "insert_edit_into_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "apply_patch",
];
const VS_CODE_SHELL_TOOL: &str = "run_in_terminal";
const SHELL_TOOLS: [&str; 3] = ["Bash", "Shell", VS_CODE_SHELL_TOOL];
const PATCH_HEADERS: [&str; 3] = ["*** Update File: ", "*** Add File: ", "*** Move to: "];

/// The fields are `Value`s, so that one with an unexpected type does not invalidate the event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    hook_event_name: String,
    tool_name: Value,
    tool_input: Value,
    /// Not decoded, since a harness may have truncated it in the middle of a character.
    tool_result: Option<IgnoredAny>,
    cwd: Value,
    /// Cursor's equivalent of `cwd`.
    workspace_roots: Value,
    session_id: Value,
    /// Cursor's equivalent of `session_id`.
    conversation_id: Value,
}

impl Event {
    pub fn is_post_tool_use(&self) -> bool {
        self.hook_event_name == "PostToolUse" || self.is_from_cursor()
    }

    pub fn is_from_cursor(&self) -> bool {
        self.hook_event_name == "postToolUse"
    }

    fn is_from_vs_code(&self) -> bool {
        self.tool_name == VS_CODE_SHELL_TOOL
            || VS_CODE_EDIT_TOOLS.iter().any(|tool| self.tool_name == *tool)
    }

    /// Cursor, Copilot CLI and VS Code read a JSON reply on stdout. Claude Code reads stderr after
    /// exit code 2.
    pub fn expects_json_reply(&self) -> bool {
        self.is_from_cursor() || self.tool_result.is_some() || self.is_from_vs_code()
    }

    pub fn is_shell_command(&self) -> bool {
        SHELL_TOOLS.iter().any(|tool| self.tool_name == *tool)
            && self.tool_input["command"].is_string()
    }

    pub fn get_working_directory(&self) -> &Path {
        Path::new(find_non_empty_string([&self.cwd, &self.workspace_roots[0]]).unwrap_or("."))
    }

    pub fn get_session_id(&self) -> Option<&str> {
        find_non_empty_string([&self.session_id, &self.conversation_id])
    }

    /// Lists the files that the tool's input names, joined to the working directory.
    pub fn list_edited_files(&self) -> Vec<PathBuf> {
        let input = &self.tool_input;
        let paths = if self.is_from_vs_code() {
            list_vs_code_paths(input)
        } else {
            Vec::from_iter(input["file_path"].as_str().or(input["path"].as_str()))
        };
        paths.into_iter().map(|path| self.get_working_directory().join(path)).collect()
    }
}

/// Lists the paths in `input`, which is one edit, a list of replacements, or a patch.
fn list_vs_code_paths(input: &Value) -> Vec<&str> {
    let replacements = input["replacements"].as_array().into_iter().flatten();
    let edits = [input].into_iter().chain(replacements);
    let mut paths: Vec<&str> = edits.filter_map(|edit| edit["filePath"].as_str()).collect();
    for line in input["input"].as_str().unwrap_or_default().lines() {
        if let Some(path) = PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)) {
            paths.push(path.trim());
        }
    }
    paths
}

fn find_non_empty_string(values: [&Value; 2]) -> Option<&str> {
    values.into_iter().filter_map(Value::as_str).find(|text| !text.is_empty())
}
