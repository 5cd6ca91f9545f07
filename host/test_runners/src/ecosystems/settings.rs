//! Reads a package's settings from TOML and INI files.

use toml::{Table, Value};

use crate::package_directory::PackageDirectory;

/// Returns an empty table if `file_name` is missing or does not parse.
pub fn read_toml(package: PackageDirectory, file_name: &str) -> Value {
    Value::Table(package.read_text(file_name).parse::<Table>().unwrap_or_default())
}

/// `dotted_key` is a path of keys, such as `tool.pytest`.
pub fn get_value<'a>(table: &'a Value, dotted_key: &str) -> Option<&'a Value> {
    dotted_key.split('.').try_fold(table, |value, key| value.get(key))
}

/// Lists the strings of an array, or the whitespace-separated items of a string.
pub fn list_strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        Value::String(text) => text.split_whitespace().collect(),
        _ => Vec::new(),
    }
}

/// Lists the whitespace-separated items of `key`, with its continuation lines, in the first section
/// of `text` that has one of `section_headers`. `None` if there is no such section.
pub fn parse_ini_list<'a>(
    text: &'a str,
    section_headers: &[&str],
    key: &str,
) -> Option<Vec<&'a str>> {
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.find(|line| section_headers.contains(&line.trim()))?;
    let mut section = lines.take_while(|line| !line.starts_with('['));
    let first_line =
        section.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(['=', ':']));
    let continuation_lines = section.take_while(|line| line.starts_with([' ', '\t']));
    Some(first_line.into_iter().chain(continuation_lines).flat_map(str::split_whitespace).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ini_list_includes_continuation_lines_and_no_comments() {
        let text = "[other]\npaths = x\n[run]\npaths = a b\n  # c\n  d\nnext = e\n";
        assert_eq!(parse_ini_list(text, &["[run]"], "paths"), Some(vec!["a", "b", "d"]));
        assert_eq!(parse_ini_list(text, &["[run]"], "absent"), Some(vec![]));
        assert_eq!(parse_ini_list(text, &["[absent]"], "paths"), None);
    }
}
