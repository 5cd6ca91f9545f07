//! Splits a large tool result into pages of its largest list, so that nothing is truncated.

use crapgate_project::error::{Error, Result};
use serde::Serialize;
use serde_json::Value;

/// The limit for the serialized items of one page: about six thousand tokens.
const MAX_PAGE_BYTES: usize = 24_000;

#[derive(Serialize)]
pub struct Page {
    /// The tool's result, with only this page's items in the paginated list.
    #[serde(flatten)]
    body: Value,
    /// `None` if the result is not paginated.
    #[serde(rename = "page", skip_serializing_if = "Option::is_none")]
    position: Option<PagePosition>,
    /// `INDEX:DIGEST`, or `None` on the last page. The digest is of the whole list, so a client
    /// cannot concatenate pages of different lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Serialize)]
struct PagePosition {
    /// The keys that lead to the paginated list, joined with dots.
    list: String,
    /// The index of this page's first item.
    first: usize,
    /// The number of items on all pages.
    total: usize,
}

#[derive(Default)]
struct SerializedList {
    /// The keys that lead from the root object to the list.
    keys: Vec<String>,
    items: Vec<String>,
}

impl SerializedList {
    fn count_bytes(&self) -> usize {
        self.items.iter().map(String::len).sum()
    }
}

/// Returns the page of `body` that starts at `cursor`, or the first page. Every page contains all
/// other fields of `body`.
pub fn paginate(mut body: Value, cursor: Option<&str>) -> Result<Page> {
    let list = find_largest_list(&body).unwrap_or_default();
    if cursor.is_none() && list.count_bytes() <= MAX_PAGE_BYTES {
        return Ok(Page { body, position: None, next_cursor: None });
    }
    let total = list.items.len();
    let digest = format!("{:.12}", blake3::hash(list.items.concat().as_bytes()).to_hex());
    let first = match cursor {
        Some(cursor) => parse_cursor(cursor, &digest, total)?,
        None => 0,
    };
    let end = first + count_page_items(&list.items[first..]);
    if let Value::Array(items) = list.keys.iter().fold(&mut body, |value, key| &mut value[key]) {
        items.truncate(end);
        items.drain(..first);
    }
    Ok(Page {
        body,
        position: Some(PagePosition { list: list.keys.join("."), first, total }),
        next_cursor: (end < total).then(|| format!("{end}:{digest}")),
    })
}

/// Finds the list with the most bytes, among those that are not inside another list.
fn find_largest_list(value: &Value) -> Option<SerializedList> {
    match value {
        Value::Array(items) => Some(SerializedList {
            keys: Vec::new(),
            items: items.iter().map(Value::to_string).collect(),
        }),
        Value::Object(fields) => {
            let (key, mut list) = fields
                .iter()
                .filter_map(|(key, field)| Some((key, find_largest_list(field)?)))
                .max_by_key(|(_, list)| list.count_bytes())?;
            list.keys.insert(0, key.clone());
            Some(list)
        }
        _ => None,
    }
}

/// Counts the leading `items` that fit in one page. A larger item gets a page to itself.
fn count_page_items(items: &[String]) -> usize {
    let mut byte_count = 0;
    for (index, item) in items.iter().enumerate() {
        byte_count += item.len();
        if byte_count > MAX_PAGE_BYTES {
            return index.max(1);
        }
    }
    items.len()
}

/// Returns the index in `cursor`, if it is valid for the list with `list_digest` and `item_count`.
fn parse_cursor(cursor: &str, list_digest: &str, item_count: usize) -> Result<usize> {
    if let Some((index, digest)) = cursor.split_once(':')
        && digest == list_digest
        && let Ok(index) = index.parse::<usize>()
        && index < item_count
    {
        return Ok(index);
    }
    Err(Error::config(
        "`cursor` does not match this list, which may have changed; call again without it",
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Builds a string that serializes to `byte_count` bytes, including its quotes.
    fn build_item(character: &str, byte_count: usize) -> String {
        character.repeat(byte_count - 2)
    }

    fn get_page(body: &Value, cursor: Option<&str>) -> Value {
        json!(paginate(body.clone(), cursor).unwrap())
    }

    #[test]
    fn list_at_the_limit_is_not_paginated() {
        let body = json!({ "rows": [build_item("a", 12_000), build_item("b", 12_000)] });
        assert_eq!(get_page(&body, None), body);
    }

    #[test]
    fn largest_list_is_split_and_other_fields_are_repeated() {
        let rows = ["a", "b", "c"].map(|character| build_item(character, 12_000));
        let body = json!({ "inner": { "rows": rows }, "numbers": [1, 2, 3, 4] });
        let first_page = get_page(&body, None);
        assert_eq!(first_page["inner"]["rows"], json!(rows[..2]));
        assert_eq!(first_page["page"], json!({ "list": "inner.rows", "first": 0, "total": 3 }));
        let expected = json!({
            "inner": { "rows": rows[2..] },
            "numbers": [1, 2, 3, 4],
            "page": { "list": "inner.rows", "first": 2, "total": 3 },
        });
        assert_eq!(get_page(&body, first_page["next_cursor"].as_str()), expected);
    }

    #[test]
    fn oversized_item_is_alone_on_its_page() {
        assert_eq!(count_page_items(&["a".repeat(24_001), "b".into()]), 1);
    }

    #[test]
    fn cursor_needs_the_digest_of_the_list_and_an_index_in_range() {
        assert_eq!(parse_cursor("2:abc", "abc", 3).ok(), Some(2));
        for cursor in ["3:abc", "2:abd", "-1:abc", "2", ""] {
            assert!(parse_cursor(cursor, "abc", 3).is_err(), "{cursor}");
        }
        assert!(paginate(json!({ "count": 1 }), Some("0:abc")).is_err());
    }
}
