//! Checks that the generated parts of docs/ and schemas/ match the code. `make reference` rewrites
//! them.

mod commands;
mod config;
mod markdown;
mod output_tables;
pub mod outputs;
mod validate;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// Objects are indented down to this depth, which is that of a definition's properties.
const MAX_INDENTED_DEPTH: usize = 4;

fn resolve_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read_repository_file(path: &str) -> String {
    fs::read_to_string(resolve_repository_path(path)).unwrap_or_default().replace("\r\n", "\n")
}

/// Asserts that `path` contains `expected`. With `CRAPGATE_WRITE_REFERENCE` set, writes it instead.
fn assert_file_is_current(path: &str, expected: &str) {
    let actual = read_repository_file(path);
    if actual == expected {
        return;
    }
    if std::env::var_os("CRAPGATE_WRITE_REFERENCE").is_some() {
        return fs::write(resolve_repository_path(path), expected).unwrap();
    }
    let difference = actual.lines().zip(expected.lines()).find(|(left, right)| left != right);
    panic!("{path} is out of date; run `make reference`. It first differs in {difference:#?}");
}

/// Replaces the text between the markers of the section `name` in `page`.
fn replace_section(page: &str, name: &str, text: &str) -> String {
    let opening = format!("<!-- make reference: {name} -->");
    let closing = "<!-- end -->";
    let (before, rest) = page.split_once(&opening).expect("the opening marker");
    let (_, after) = rest.split_once(closing).expect("the closing marker");
    format!("{before}{opening}\n\n{text}\n{closing}{after}")
}

/// Puts each property of a definition on one line, which keeps the file short and its diffs
/// readable.
fn format_schema(value: &Value, depth: usize) -> String {
    let members = match value.as_object() {
        Some(members) if depth < MAX_INDENTED_DEPTH && !members.is_empty() => members,
        _ => return value.to_string(),
    };
    let indent = "  ".repeat(depth);
    let lines: Vec<String> = members
        .iter()
        .map(|(name, value)| format!("{indent}  {name:?}: {}", format_schema(value, depth + 1)))
        .collect();
    format!("{{\n{}\n{indent}}}", lines.join(",\n"))
}

// `make reference` runs the tests whose names start with `current_`.
#[test]
fn current_docs_list_the_commands_and_their_outputs() {
    let page = read_repository_file("docs/commands.md");
    let page = replace_section(&page, "commands", &commands::render_markdown());
    let page = replace_section(&page, "outputs", &output_tables::render_markdown());
    assert_file_is_current("docs/commands.md", &page);
}

#[test]
fn current_docs_list_the_config_keys() {
    let page = read_repository_file("docs/config.md");
    assert_file_is_current(
        "docs/config.md",
        &replace_section(&page, "keys", &config::render_markdown()),
    );
}

#[test]
fn current_schemas_are_committed() {
    for (name, schema) in [("config", &config::generate_schema()), ("output", &*outputs::SCHEMA)] {
        let path = format!("schemas/{name}.schema.json");
        assert_file_is_current(&path, &(format_schema(schema, 0) + "\n"));
    }
}
