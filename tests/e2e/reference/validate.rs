//! Validates a value against the JSON Schema keywords that our schemas use.
//!
//! `jsonschema` and `boon` both change the features of crates that wasmtime shares, which rebuilds
//! wasmtime. They would also accept undeclared fields, since the published output schema allows
//! them.

use std::collections::HashSet;

use serde_json::{Map, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum UnknownFields {
    /// They are rejected only by `additionalProperties`.
    AsSchemaSpecifies,
    /// They are rejected by every schema that has `properties`.
    Reject,
}

/// An error is the path of the invalid value, followed by the violation.
type Validation = Result<(), String>;

struct Validator<'a> {
    root: &'a Value,
    unknown_fields: UnknownFields,
}

/// Describes the first violation by `value` of the schema at the JSON pointer `pointer` in `root`.
pub fn find_schema_violation(
    root: &Value,
    pointer: &str,
    value: &Value,
    unknown_fields: UnknownFields,
) -> Option<String> {
    Validator { root, unknown_fields }.validate_at(pointer, value).err()
}

fn has_type(value: &Value, type_name: &Value) -> bool {
    match value {
        Value::Null => type_name == "null",
        Value::Bool(_) => type_name == "boolean",
        Value::Number(number) => {
            type_name == "number" || (type_name == "integer" && !number.is_f64())
        }
        Value::String(_) => type_name == "string",
        Value::Array(_) => type_name == "array",
        Value::Object(_) => type_name == "object",
    }
}

/// Returns an empty slice if `value` is not an array.
fn get_elements(value: &Value) -> &[Value] {
    value.as_array().map_or_default(Vec::as_slice)
}

/// Evaluates a `keyword` whose `argument` is not a schema.
fn satisfies_keyword(value: &Value, keyword: &str, argument: &Value) -> bool {
    let length = value.as_array().map(|elements| elements.len() as u64);
    match keyword {
        "type" => {
            has_type(value, argument)
                || get_elements(argument).iter().any(|name| has_type(value, name))
        }
        "const" => value == argument,
        "enum" => get_elements(argument).contains(value),
        "minimum" => !value.is_number() || value.as_f64() >= argument.as_f64(),
        "maximum" => !value.is_number() || value.as_f64() <= argument.as_f64(),
        "minItems" => length.is_none() || length >= argument.as_u64(),
        "maxItems" => length <= argument.as_u64(),
        "uniqueItems" => {
            let elements = get_elements(value);
            elements.iter().collect::<HashSet<_>>().len() == elements.len()
        }
        // `validate_object` evaluates these.
        "properties" | "required" | "additionalProperties" => true,
        "$schema" | "title" | "description" | "default" => true,
        _ => panic!("implement the keyword {keyword} in {}", file!()),
    }
}

impl Validator<'_> {
    fn validate_at(&self, pointer: &str, value: &Value) -> Validation {
        match self.root.pointer(pointer) {
            Some(schema) => self.validate(schema, value),
            None => Err(format!(" has no schema {pointer}")),
        }
    }

    fn validate(&self, schema: &Value, value: &Value) -> Validation {
        for (keyword, argument) in schema.as_object().unwrap() {
            self.validate_keyword(keyword, argument, value)?;
        }
        match value.as_object() {
            Some(members) => self.validate_object(schema, members),
            None => Ok(()),
        }
    }

    fn validate_keyword(&self, keyword: &str, argument: &Value, value: &Value) -> Validation {
        match keyword {
            "$ref" => self.validate_at(&argument.as_str().unwrap()[1..], value),
            "allOf" => {
                get_elements(argument).iter().try_for_each(|schema| self.validate(schema, value))
            }
            // Our only `oneOf`s list distinct constants, so at most one alternative can match.
            "anyOf" | "oneOf" => self.validate_alternatives(get_elements(argument), value),
            "items" => self.validate_elements(argument, get_elements(value)),
            _ if satisfies_keyword(value, keyword, argument) => Ok(()),
            _ => Err(format!(" is {:.60}, which violates {keyword} {argument}", value.to_string())),
        }
    }

    fn validate_alternatives(&self, schemas: &[Value], value: &Value) -> Validation {
        let mut violations = Vec::new();
        for schema in schemas {
            match self.validate(schema, value) {
                Ok(()) => return Ok(()),
                Err(violation) => violations.push(violation),
            }
        }
        Err(violations.join(", or "))
    }

    /// `items` is one schema for all `elements`, or for a tuple an array with one schema for each.
    fn validate_elements(&self, items: &Value, elements: &[Value]) -> Validation {
        for (index, element) in elements.iter().enumerate() {
            let schema = if items.is_array() { items.get(index) } else { Some(items) };
            if let Some(schema) = schema {
                self.validate(schema, element)?;
            }
        }
        Ok(())
    }

    fn validate_object(&self, schema: &Value, members: &Map<String, Value>) -> Validation {
        for name in get_elements(&schema["required"]).iter().filter_map(Value::as_str) {
            if !members.contains_key(name) {
                return Err(format!(".{name} is missing"));
            }
        }
        let additional_properties = &schema["additionalProperties"];
        let rejects_unknown = additional_properties == false
            || (self.unknown_fields == UnknownFields::Reject && schema["properties"].is_object());
        for (name, value) in members {
            let property = schema["properties"].get(name).unwrap_or(additional_properties);
            if property.is_object() {
                self.validate(property, value)
                    .map_err(|violation| format!(".{name}{violation}"))?;
            } else if rejects_unknown {
                return Err(format!(".{name} is not declared"));
            }
        }
        Ok(())
    }
}
