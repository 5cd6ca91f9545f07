//! Decodes the arguments of a tool call into structs, and derives a tool's input schema from the
//! same structs.

use std::fmt;

use crapgate_output::json::schema::simplify_schema;
use crapgate_project::error::Error;
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess};
use serde::{Deserialize, Serialize};

use super::argument_types::Text;

/// Some harnesses add this argument to every call for their own use, so it is ignored.
const HARNESS_ARGUMENT: &str = "wait_for_previous";

/// The arguments that every tool accepts.
#[derive(Deserialize, JsonSchema)]
pub struct CommonArguments {
    /// A directory in the project. Default: the workspace
    pub repo: Option<Text>,
    /// The next_cursor of the previous page
    pub cursor: Option<Text>,
}

impl CommonArguments {
    const NAMES: [&str; 2] = ["repo", "cursor"];
}

/// The arguments of one call. The common ones are decoded first, because serde does not support
/// `flatten` together with `deny_unknown_fields`.
pub struct Arguments {
    tool_name: &'static str,
    pub common: CommonArguments,
    tool_specific: JsonObject,
}

impl Arguments {
    /// Treats an argument that is null as absent.
    pub fn parse(tool_name: &'static str, mut object: JsonObject) -> Result<Self, Error> {
        object.retain(|name, value| name != HARNESS_ARGUMENT && !value.is_null());
        let common = decode_object(tool_name, &object)?;
        object.retain(|name, _| !CommonArguments::NAMES.contains(&name.as_str()));
        Ok(Self { tool_name, common, tool_specific: object })
    }

    pub fn decode_tool_specific<T: DeserializeOwned>(&self) -> Result<T, Error> {
        decode_object(self.tool_name, &self.tool_specific)
    }
}

fn decode_object<T: DeserializeOwned>(tool_name: &str, object: &JsonObject) -> Result<T, Error> {
    let access = ArgumentAccess { entries: object.iter().peekable() };
    T::deserialize(MapAccessDeserializer::new(access))
        .map_err(|error| Error::config(format!("{tool_name}: {error}")))
}

/// Passes an object's entries to serde, and adds the argument's name to the error for a value.
struct ArgumentAccess<'a> {
    entries: std::iter::Peekable<serde_json::map::Iter<'a>>,
}

impl<'de> MapAccess<'de> for ArgumentAccess<'de> {
    type Error = ArgumentError;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, ArgumentError> {
        let Some((name, _)) = self.entries.peek() else { return Ok(None) };
        seed.deserialize(StrDeserializer::new(name)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, ArgumentError> {
        let (name, value) = self.entries.next().expect("serde reads a value only after its key");
        seed.deserialize(value).map_err(|error| {
            ArgumentError(format!("`{name}` {error}, not {:.80}", value.to_string()))
        })
    }
}

/// A serde error whose message refers to arguments instead of struct fields.
#[derive(Debug)]
struct ArgumentError(String);

impl fmt::Display for ArgumentError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for ArgumentError {}

impl de::Error for ArgumentError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }

    fn missing_field(name: &'static str) -> Self {
        Self(format!("the argument `{name}` is needed"))
    }

    fn unknown_field(name: &str, expected: &'static [&'static str]) -> Self {
        let names = [expected, &CommonArguments::NAMES].concat().join(", ");
        Self(format!("there is no argument `{name}`; it takes {names}"))
    }
}

/// The keywords of a derived schema that clients receive. `additionalProperties` is omitted, since
/// it would forbid [`HARNESS_ARGUMENT`].
#[derive(Deserialize, Serialize)]
struct ObjectSchema {
    r#type: String,
    #[serde(default)]
    properties: JsonObject,
    #[serde(default)]
    required: Vec<String>,
}

/// Builds the input schema of the tool whose specific arguments are the fields of `T`.
pub fn build_input_schema<T: JsonSchema>() -> JsonObject {
    let mut schema = derive_object_schema::<T>();
    schema.properties.extend(derive_object_schema::<CommonArguments>().properties);
    rmcp::model::object(serde_json::to_value(schema).expect("a schema is a JSON object"))
}

/// The schema has no `$ref` and no nullable type, since some clients reject those.
fn derive_object_schema<T: JsonSchema>() -> ObjectSchema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = T::json_schema(&mut settings.into_generator());
    simplify_schema(&mut schema);
    serde_json::from_value(schema.to_value()).expect("`T` is a struct with named fields")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::mcp::argument_types::{Count, Flag, Fraction, TextList};

    #[derive(Deserialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        /// A
        path: Text,
        /// B
        top: Option<Count>,
        /// C
        ratio: Option<Fraction>,
        /// D
        #[serde(default)]
        scope: TextList,
        /// E
        #[serde(default)]
        tests: Flag,
    }

    fn decode_sample(arguments: Value) -> Result<Sample, Error> {
        Arguments::parse("sample", rmcp::model::object(arguments))?.decode_tool_specific()
    }

    #[test]
    fn null_common_and_harness_arguments_are_accepted() {
        let arguments = json!({ "path": "a", "scope": null, "x": null, "repo": ".", "wait_for_previous": true });
        let sample = decode_sample(arguments).unwrap();
        assert_eq!(sample.path.as_str(), "a");
        assert!(sample.top.is_none() && sample.scope.0.is_empty() && !sample.tests.0);
    }

    #[test]
    fn integers_and_floats_are_interchangeable() {
        for (top, expected) in [(5.0, 5), (1e30, u32::MAX)] {
            let sample = decode_sample(json!({ "path": "a", "top": top, "ratio": 1 })).unwrap();
            assert_eq!(sample.top.unwrap().0, expected);
            assert_eq!(sample.ratio.unwrap().0, 1.0);
        }
    }

    #[test]
    fn error_names_the_argument() {
        for (arguments, expected) in [
            (json!({ "path": null }), "the argument `path` is needed"),
            (
                json!({ "x": 1 }),
                "there is no argument `x`; it takes path, top, ratio, scope, tests, repo, cursor",
            ),
            (json!({ "path": "\0" }), r#"`path` must be a string without NUL, not "\u0000""#),
            (json!({ "repo": 1 }), "`repo` must be a string without NUL, not 1"),
            (json!({ "top": 0 }), "`top` must be a whole number, 1 or more, not 0"),
            (json!({ "top": 1.5 }), "`top` must be a whole number, 1 or more, not 1.5"),
            (json!({ "ratio": 2 }), "`ratio` must be a number from 0 to 1, not 2"),
            (json!({ "scope": [1] }), "`scope` must be a list of strings, not [1]"),
            (json!({ "tests": 1 }), "`tests` must be true or false, not 1"),
        ] {
            let error = decode_sample(arguments).err().unwrap();
            assert_eq!(error.message, format!("sample: {expected}"));
        }
    }

    #[test]
    fn input_schema_is_flat_and_has_no_nullable_type() {
        let expected = json!({
            "type": "object",
            "required": ["path"],
            "properties": {
                "path": { "type": "string", "description": "A" },
                "top": { "type": "integer", "minimum": 1, "description": "B" },
                "ratio": { "type": "number", "minimum": 0, "maximum": 1, "description": "C" },
                "scope": { "type": "array", "items": { "type": "string" }, "description": "D" },
                "tests": { "type": "boolean", "description": "E" },
                "repo": {
                    "type": "string",
                    "description": "A directory in the project. Default: the workspace",
                },
                "cursor": { "type": "string", "description": "The next_cursor of the previous page" },
            },
        });
        assert_eq!(Value::Object(build_input_schema::<Sample>()), expected);
    }
}
