//! Derives the JSON Schema of every output. `make reference` writes it to
//! schemas/output.schema.json.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::brief::{BriefBatchOutput, BriefOutput};
use super::claims::{ClaimAddOutput, ClaimListOutput, ClaimReleaseOutput};
use super::comment::CommentOutput;
use super::coupling::CouplingOutput;
use super::coverage::CoverageOutput;
use super::doctor::{AgentPluginOutput, DoctorOutput, TuneOutput};
use super::envelope::Envelope;
use super::error::ErrorOutput;
use super::explain::ExplainOutput;
use super::hook::{HookInstallOutput, PrecommitOutput};
use super::init::InitOutput;
use super::inventory::InventoryOutput;
use super::manual::ManOutput;
use super::mutate::{CleanOutput, DropPoolOutput, MutateOutput};
use super::next_item::NextItemOutput;
use super::plugin::{
    PluginAddOutput, PluginInspectOutput, PluginListOutput, PluginNewOutput, PluginTestOutput,
};
use super::ratchet::{MigrateOutput, RatchetOutput, RatchetReportOutput};
use super::report::ReportOutput;
use super::rescore::RescoreOutput;
use super::review::{DeadcodeOutput, DuplicationOutput};
use super::runs::{OverridesOutput, RunListOutput, RunPruneOutput};
use super::score::ScoreOutput;
use super::signals::SignalsOutput;
use super::test_scoped::TestScopedOutput;
use super::trend::{DigestOutput, TrendOutput};
use super::verify::VerifyOutput;
use super::version::VersionOutput;
use super::worklist::WorklistOutput;

type DeriveSchema = fn(&mut SchemaGenerator) -> Schema;

/// Every output, named by its command and the arguments that select it.
pub const OUTPUTS: &[(&str, DeriveSchema)] = &[
    ("score", Envelope::<ScoreOutput>::json_schema),
    ("init", Envelope::<InitOutput>::json_schema),
    ("doctor", Envelope::<DoctorOutput>::json_schema),
    ("doctor --tune", Envelope::<TuneOutput>::json_schema),
    ("doctor --plugin-root", Envelope::<AgentPluginOutput>::json_schema),
    ("inventory", Envelope::<InventoryOutput>::json_schema),
    ("coverage", Envelope::<CoverageOutput>::json_schema),
    ("verify", Envelope::<VerifyOutput>::json_schema),
    ("rescore", Envelope::<RescoreOutput>::json_schema),
    ("hook-precommit", Envelope::<PrecommitOutput>::json_schema),
    ("hook install", Envelope::<HookInstallOutput>::json_schema),
    ("ratchet", Envelope::<RatchetOutput>::json_schema),
    ("ratchet migrate", Envelope::<MigrateOutput>::json_schema),
    ("ratchet report", Envelope::<RatchetReportOutput>::json_schema),
    ("overrides", Envelope::<OverridesOutput>::json_schema),
    ("worklist", Envelope::<WorklistOutput>::json_schema),
    ("next-item", Envelope::<NextItemOutput>::json_schema),
    ("claims", Envelope::<ClaimListOutput>::json_schema),
    ("claims add", Envelope::<ClaimAddOutput>::json_schema),
    ("claims release", Envelope::<ClaimReleaseOutput>::json_schema),
    ("brief", Envelope::<BriefOutput>::json_schema),
    ("brief --batch", Envelope::<BriefBatchOutput>::json_schema),
    ("explain", Envelope::<ExplainOutput>::json_schema),
    ("test-scoped", Envelope::<TestScopedOutput>::json_schema),
    ("trend", Envelope::<TrendOutput>::json_schema),
    ("report", Envelope::<ReportOutput>::json_schema),
    ("digest", Envelope::<DigestOutput>::json_schema),
    ("coupling", Envelope::<CouplingOutput>::json_schema),
    ("duplication", Envelope::<DuplicationOutput>::json_schema),
    ("deadcode", Envelope::<DeadcodeOutput>::json_schema),
    ("signals", Envelope::<SignalsOutput>::json_schema),
    ("comment", Envelope::<CommentOutput>::json_schema),
    ("mutate", Envelope::<MutateOutput>::json_schema),
    ("mutate --drop-pool", Envelope::<DropPoolOutput>::json_schema),
    ("clean", Envelope::<CleanOutput>::json_schema),
    ("runs", Envelope::<RunListOutput>::json_schema),
    ("runs prune", Envelope::<RunPruneOutput>::json_schema),
    ("plugin list", Envelope::<PluginListOutput>::json_schema),
    ("plugin inspect", Envelope::<PluginInspectOutput>::json_schema),
    ("plugin add", Envelope::<PluginAddOutput>::json_schema),
    ("plugin new", Envelope::<PluginNewOutput>::json_schema),
    ("plugin test", Envelope::<PluginTestOutput>::json_schema),
    ("man", Envelope::<ManOutput>::json_schema),
    ("--version", Envelope::<VersionOutput>::json_schema),
    ("error", Envelope::<ErrorOutput>::json_schema),
];

/// Converts a name in [`OUTPUTS`] to its key under `definitions`: `brief --batch` to `brief-batch`.
pub fn to_definition_key(output_name: &str) -> String {
    output_name.replace("--", "").replace(' ', "-")
}

pub fn generate_schema() -> Schema {
    let mut generator = SchemaSettings::draft07().for_serialize().into_generator();
    let mut references = Vec::new();
    for (name, derive_schema) in OUTPUTS {
        let key = to_definition_key(name);
        references.push(Schema::new_ref(format!("#/definitions/{key}")));
        let definition = derive_schema(&mut generator);
        generator.definitions_mut().insert(key, definition.to_value());
    }
    let mut schema = json_schema!({
        "$schema": generator.settings().meta_schema,
        "title": "What crapgate prints under --json",
        "anyOf": references,
        "definitions": generator.take_definitions(true),
    });
    RecursiveTransform(remove_json_suffixes).transform(&mut schema);
    simplify_schema(&mut schema);
    schema
}

/// Removes what schemars derives from Rust but is not part of a contract, such as `null` in the
/// type of an optional field.
pub fn simplify_schema(schema: &mut Schema) {
    RecursiveTransform(remove_rust_details).transform(schema);
    RecursiveTransform(forbid_null_in_omitted_fields).transform(schema);
}

/// Renames each type `XJson` to `X`, in the definitions and in the references to them.
fn remove_json_suffixes(schema: &mut Schema) {
    let remove_suffix = |name: &str| name.strip_suffix("Json").unwrap_or(name).to_owned();
    if let Some(Value::String(reference)) = schema.get_mut("$ref") {
        *reference = remove_suffix(reference);
    }
    if let Some(Value::Object(definitions)) = schema.get_mut("definitions") {
        for (name, definition) in std::mem::take(definitions) {
            definitions.insert(remove_suffix(&name), definition);
        }
    }
}

/// Removes Rust's names for number types, and the line breaks of doc comments.
fn remove_rust_details(schema: &mut Schema) {
    schema.remove("format");
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// schemars allows null for every `Option`, but a field that is omitted when it is `None` is never
/// null. The exception is a field with a `_note`, which is null if it was requested and could not
/// be measured.
fn forbid_null_in_omitted_fields(schema: &mut Schema) {
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    let names: Vec<String> = properties.keys().cloned().collect();
    for (name, property) in properties {
        let is_required = required.iter().any(|required_name| required_name == name);
        if !is_required && !names.contains(&format!("{name}_note")) {
            remove_null_type(property);
        }
    }
}

fn remove_null_type(property: &mut Value) {
    if let Some(Value::Array(alternatives)) = property.get_mut("anyOf") {
        alternatives.retain(|schema| schema.get("type").is_none_or(|name| name != "null"));
    }
    if let Some(types) = property.get_mut("type")
        && let Some([name, null]) = types.as_array().map(Vec::as_slice)
        && null == "null"
    {
        *types = name.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_and_references_have_no_json_suffix() {
        let schema = generate_schema().to_value();
        assert!(schema["definitions"]["Remedy"].is_object());
        let text = schema.to_string();
        assert!(text.contains(r##""#/definitions/Remedy""##));
        assert!(!text.contains("Json\""));
    }
}
