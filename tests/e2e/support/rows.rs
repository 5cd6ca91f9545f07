//! Converts tabular output to values that are short to compare.

use std::collections::BTreeMap;

use serde_json::Value;

/// Parses TSV `text` with a header line into one map from column name to cell for each row.
pub fn parse_tsv(text: &str) -> Vec<BTreeMap<String, String>> {
    let mut lines = text.lines().map(|line| line.split('\t').map(String::from));
    let header: Vec<String> = lines.next().unwrap().collect();
    lines.map(|cells| header.iter().cloned().zip(cells).collect()).collect()
}

/// Formats each JSON object in `rows` as the values of the space-separated `field_names`, joined
/// by spaces. Strings are not quoted.
pub fn format_rows(rows: &[Value], field_names: &str) -> Vec<String> {
    rows.iter().map(|row| format_row(row, field_names)).collect()
}

/// Applies [`format_rows`] to the array `object[list_name]`.
pub fn format_list(object: &Value, list_name: &str, field_names: &str) -> Vec<String> {
    format_rows(object[list_name].as_array().unwrap(), field_names)
}

fn format_row(row: &Value, field_names: &str) -> String {
    let values = field_names.split(' ').map(|name| match &row[name] {
        Value::String(text) => text.clone(),
        value => value.to_string(),
    });
    values.collect::<Vec<_>>().join(" ")
}
