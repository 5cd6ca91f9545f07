//! Generates the config's JSON Schema and the tables of docs/config.md from the config's types.

use crapgate_project::config::Config;
use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};

use super::markdown::{render_table, split_default};
use super::validate::{UnknownFields, find_schema_violation};
use crate::support::TestProject;

const TABLES: [&str; 6] = ["scope", "lane", "crapgate", "exclude", "plugin", "limits"];

/// The descriptions in the result are Markdown.
fn derive_schema() -> Schema {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(adapt_to_toml));
    settings.inline_subschemas = true;
    settings.into_generator().into_root_schema_for::<Config>()
}

/// Removes null, which TOML lacks, Rust's names for number types, and empty defaults.
fn adapt_to_toml(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::Array(types)) = schema.get("type") {
        let non_null_type = types[0].clone();
        schema.insert("type".into(), non_null_type);
    }
    if let Some(default) = schema.get("default")
        && (default.is_null() || default.is_object() || *default == json!([]) || default == "")
    {
        schema.remove("default");
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
}

/// Replaces each Markdown link with its label, since an editor cannot resolve a link into docs/.
fn remove_links(schema: &mut Schema) {
    let Some(Value::String(text)) = schema.get_mut("description") else { return };
    while let Some((before, rest)) = text.split_once("](") {
        let (before, label) = before.rsplit_once('[').unwrap();
        *text = format!("{before}{label}{}", rest.split_once(')').unwrap().1);
    }
}

pub fn generate_schema() -> Value {
    let mut schema = derive_schema();
    RecursiveTransform(remove_links).transform(&mut schema);
    let mut schema = schema.to_value();
    schema["title"] = json!("crapgate.toml");
    schema["required"] = json!(["scope"]);
    schema["properties"]["crapkit"] = json!({ "$ref": "#/properties/crapgate" });
    schema
}

pub fn render_markdown() -> String {
    let tables = &derive_schema().to_value()["properties"];
    assert_eq!(tables.as_object().unwrap().len(), TABLES.len(), "add the new table to TABLES");
    TABLES.map(|name| render_section(name, &tables[name])).join("\n")
}

/// Lists the required keys first.
fn render_section(name: &str, schema: &Value) -> String {
    let (heading, schema) = match schema.get("items") {
        Some(item) => (format!("[[{name}]]"), item),
        None => (format!("[{name}]"), schema),
    };
    let properties = schema["properties"].as_object().unwrap();
    let required: Vec<String> =
        serde_json::from_value(schema["required"].clone()).unwrap_or_default();
    let mut rows = Vec::new();
    for key in required.iter().chain(properties.keys().filter(|key| !required.contains(key))) {
        let (description, described_default) =
            split_default(get_description(key, &properties[key]));
        let default = match described_default {
            _ if required.contains(key) => "required".into(),
            Some(default) => default.into(),
            None => format_default(key, &properties[key]["default"]),
        };
        rows.push([format!("`{key}`"), default, description.into()]);
    }
    let table = render_table(["Key", "Default", "Meaning"], rows);
    format!("## `{heading}`\n\n{}\n\n{table}", get_description(name, schema))
}

fn get_description<'a>(name: &str, schema: &'a Value) -> &'a str {
    schema["description"].as_str().unwrap_or_else(|| panic!("give `{name}` a doc comment"))
}

fn format_default(key: &str, value: &Value) -> String {
    if key.ends_with("_bytes")
        && let Some(bytes @ 1..) = value.as_u64()
    {
        for (unit_size, unit) in [(1 << 30, "GiB"), (1 << 20, "MiB")] {
            if bytes % unit_size == 0 {
                return format!("{} {unit}", bytes / unit_size);
            }
        }
    }
    if value.is_null() { "none".into() } else { format!("`{value}`") }
}

#[test]
fn the_schema_and_the_binary_accept_the_same_configs() {
    let scope = json!([{ "name": "app", "paths": ["."], "languages": ["python"] }]);
    let create_lane = |artifact| json!([{ "name": "a", "command": "b", "artifact": artifact, "scopes": ["app"] }]);
    let cases = [
        (true, "crapgate", json!({ "extra_gates": ["deadcode"], "tighten_max_jump": 3 })),
        (true, "crapkit", json!({ "target": 9, "test_retention_days": 1 })),
        (true, "lane", create_lane(json!("one"))),
        (true, "lane", create_lane(json!(["one", "two"]))),
        (false, "lane", create_lane(json!(1))),
        (false, "lane", json!([{ "name": "a" }])),
        (false, "crapkit", json!({ "target": 0 })),
        (false, "crapgate", json!({ "tighten_max_jump": 0.5 })),
        (false, "crapgate", json!({ "extra_gates": ["other"] })),
        (false, "limits", json!({ "source_bytes": 1_u64 << 32 })),
        (false, "exclude", json!({ "glob": [] })),
    ];
    let schema = generate_schema();
    let project = TestProject::with_repository(&[("a.py", "def a(): pass\n")]);
    for (is_valid, name, table) in cases {
        // No string in these values contains `":`, so the replacement converts JSON to inline TOML.
        let text = format!("scope = {scope}\n{name} = {table}\n").replace("\":", "\" = ");
        project.write_file("crapgate.toml", &text);
        project.run_cli("inventory").assert_exit_code(if is_valid { 0 } else { 3 });
        let config = json!({ "scope": scope, name: table });
        let violation =
            find_schema_violation(&schema, "", &config, UnknownFields::AsSchemaSpecifies);
        assert_eq!(violation.is_none(), is_valid, "{text}{violation:?}");
    }
}
