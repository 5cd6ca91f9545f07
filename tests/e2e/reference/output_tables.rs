//! Generates the tables of JSON fields in docs/commands.md from the output schema.

use std::collections::BTreeSet;

use crapgate_output::json::schema::{OUTPUTS, to_definition_key};
use serde_json::Value;

use super::markdown::render_table;
use super::outputs::SCHEMA;

pub fn render_markdown() -> String {
    let definitions = SCHEMA["definitions"].as_object().unwrap();
    let output_rows = OUTPUTS.iter().map(|(name, _)| {
        [format!("`{name}`"), format_fields(&definitions[&to_definition_key(name)])]
    });
    let output_keys: BTreeSet<String> =
        OUTPUTS.iter().map(|(name, _)| to_definition_key(name)).collect();
    let object_rows = definitions
        .iter()
        .filter(|(name, schema)| !output_keys.contains(*name) && schema["properties"].is_object())
        .map(|(name, schema)| [format!("*{name}*"), format_fields(schema)]);
    render_table(["Output", "Fields"], output_rows)
        + "\n"
        + &render_table(["Object", "Fields"], object_rows)
}

/// Lists the required fields of `object` in the order of its struct, then the optional ones. The
/// page's introduction covers `schema` and the `_note` fields.
fn format_fields(object: &Value) -> String {
    let properties = object["properties"].as_object().unwrap();
    let required: Vec<String> = serde_json::from_value(object["required"].clone()).unwrap();
    let mut fields = Vec::new();
    for name in required.iter().chain(properties.keys().filter(|name| !required.contains(name))) {
        if name == "schema" || name.ends_with("_note") {
            continue;
        }
        let suffix = if required.contains(name) { "" } else { "?" };
        fields.push(match &list_object_types(&properties[name])[..] {
            [] => format!("`{name}{suffix}`"),
            types => format!("`{name}{suffix}` (*{}*)", types.join("* or *")),
        });
    }
    fields.join(", ")
}

/// Lists the object definitions that `schema` refers to, directly or as its elements.
fn list_object_types(schema: &Value) -> Vec<&str> {
    if let Some(reference) = schema["$ref"].as_str() {
        let name = reference.trim_start_matches("#/definitions/");
        let definition = &SCHEMA["definitions"][name];
        return if definition["properties"].is_object() {
            vec![name]
        } else {
            list_object_types(definition)
        };
    }
    let mut types = Vec::new();
    for keyword in ["allOf", "anyOf", "items", "additionalProperties"] {
        match schema.get(keyword) {
            Some(Value::Array(subschemas)) => {
                types.extend(subschemas.iter().flat_map(list_object_types))
            }
            Some(subschema) => types.extend(list_object_types(subschema)),
            None => {}
        }
    }
    types
}
