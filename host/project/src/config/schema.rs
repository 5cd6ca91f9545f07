//! Deserializes TOML with typed errors. serde reports a failure only as text that names Rust types,
//! so a rejected document is checked against the type's JSON schema to find the cause.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::util::text::suggest_choice;

/// The key that crapkit's files use for `SETTINGS_KEY`. The schema does not list serde aliases.
const SETTINGS_ALIAS: &str = "crapkit";
const SETTINGS_KEY: &str = "crapgate";

pub(super) struct TomlError {
    /// The byte offset of the invalid key, value or table.
    pub offset: usize,
    pub kind: TomlErrorKind,
}

pub(super) enum TomlErrorKind {
    UnknownKey {
        key: String,
        valid_keys: Vec<String>,
    },
    UnknownValue {
        value: String,
        valid_values: Vec<String>,
    },
    MissingKey(String),
    /// The document has both `[crapgate]` and `[crapkit]`.
    DuplicateSettings,
    /// The value has the wrong type or is out of range. Both fields are noun phrases.
    InvalidValue {
        actual: String,
        expected: String,
    },
    /// toml's message, for a syntax error or a failure that the schema does not explain.
    Other(String),
}

impl fmt::Display for TomlErrorKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownKey { key, valid_keys } => {
                let advice = suggest_choice(key, valid_keys.iter().map(String::as_str));
                write!(formatter, "unknown key `{key}`; {advice}")
            }
            Self::UnknownValue { value, valid_values } => {
                let advice = suggest_choice(value, valid_values.iter().map(String::as_str));
                write!(formatter, "unknown value `{value}`; {advice}")
            }
            Self::MissingKey(key) => write!(formatter, "this table needs the key `{key}`; add it"),
            Self::DuplicateSettings => {
                write!(formatter, "[crapgate] and [crapkit] are one table; keep one of them")
            }
            Self::InvalidValue { actual, expected } => {
                write!(formatter, "invalid value: {actual}; write {expected}")
            }
            Self::Other(message) => write!(formatter, "{message}; correct this line"),
        }
    }
}

pub(super) fn deserialize_toml<T: DeserializeOwned + JsonSchema>(
    text: &str,
) -> Result<T, TomlError> {
    toml::from_str(text).map_err(|error| {
        find_violation::<T>(text).unwrap_or_else(|| TomlError {
            offset: error.span().map_or(0, |span| span.start),
            kind: TomlErrorKind::Other(error.message().into()),
        })
    })
}

/// The first violation of `T`'s schema in `text`. `None` if it has none, or is not valid TOML.
fn find_violation<T: JsonSchema>(text: &str) -> Option<TomlError> {
    let document = DeTable::parse(text).ok()?;
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let schema = settings.into_generator().into_root_schema_for::<T>();
    let schema = Schema::deserialize(schema.as_value()).ok()?;
    schema.check_table(document.get_ref(), 0).err()
}

/// The JSON Schema keywords that the config's types generate.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Schema {
    #[serde(rename = "type")]
    types: Option<TypeList>,
    any_of: Vec<Schema>,
    #[serde(rename = "enum")]
    valid_values: Vec<String>,
    minimum: Option<f64>,
    maximum: Option<f64>,
    items: Option<Box<Schema>>,
    properties: BTreeMap<String, Schema>,
    additional_properties: Option<AdditionalProperties>,
    required: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TypeList {
    Required(ValueType),
    /// The second type is `null`, which TOML does not have.
    Optional([ValueType; 2]),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ValueType {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum AdditionalProperties {
    /// The schema of each value of a map.
    Schema(Box<Schema>),
    /// `false`, which `deny_unknown_fields` generates.
    Denied(serde::de::IgnoredAny),
}

impl Schema {
    fn get_type(&self) -> Option<ValueType> {
        let (TypeList::Required(value_type) | TypeList::Optional([value_type, _])) =
            self.types.as_ref()?;
        Some(*value_type)
    }

    fn check_value(&self, value: &Spanned<DeValue>) -> Result<(), TomlError> {
        let offset = value.span().start;
        if !self.accepts_type_and_range(value) {
            let kind = TomlErrorKind::InvalidValue {
                actual: describe_value(value.get_ref()),
                expected: self.describe_expected(),
            };
            return Err(TomlError { offset, kind });
        }
        match (value.get_ref(), &self.items) {
            (DeValue::Table(table), _) => self.check_table(table, offset),
            (DeValue::Array(items), Some(item_schema)) => {
                items.iter().try_for_each(|item| item_schema.check_value(item))
            }
            (DeValue::String(text), _) if !self.accepts_string(text) => {
                let kind = TomlErrorKind::UnknownValue {
                    value: text.to_string(),
                    valid_values: self.valid_values.clone(),
                };
                Err(TomlError { offset, kind })
            }
            _ => Ok(()),
        }
    }

    /// Checks for missing keys last, so that a misspelled required key is reported as unknown.
    fn check_table(&self, table: &DeTable, table_offset: usize) -> Result<(), TomlError> {
        let has_key = |name: &str| table.keys().any(|key| key.get_ref() == name);
        for (key, value) in table {
            let offset = key.span().start;
            let mut name: &str = key.get_ref();
            if name == SETTINGS_ALIAS && self.properties.contains_key(SETTINGS_KEY) {
                if has_key(SETTINGS_KEY) {
                    return Err(TomlError { offset, kind: TomlErrorKind::DuplicateSettings });
                }
                name = SETTINGS_KEY;
            }
            let Some(value_schema) = self.find_property(name) else {
                let valid_keys = self.properties.keys().cloned().collect();
                let kind = TomlErrorKind::UnknownKey { key: name.into(), valid_keys };
                return Err(TomlError { offset, kind });
            };
            value_schema.check_value(value)?;
        }
        match self.required.iter().find(|key| !has_key(key)) {
            Some(key) => Err(TomlError {
                offset: table_offset,
                kind: TomlErrorKind::MissingKey(key.clone()),
            }),
            None => Ok(()),
        }
    }

    fn find_property(&self, key: &str) -> Option<&Self> {
        match &self.additional_properties {
            Some(AdditionalProperties::Schema(schema)) => Some(schema),
            _ => self.properties.get(key),
        }
    }

    fn accepts_type_and_range(&self, value: &Spanned<DeValue>) -> bool {
        let Some(value_type) = self.get_type() else {
            return self.any_of.iter().any(|schema| schema.check_value(value).is_ok());
        };
        match (value_type, value.get_ref()) {
            (ValueType::Integer, DeValue::Integer(integer)) => {
                let range = self.minimum.unwrap_or(f64::MIN)..=self.maximum.unwrap_or(f64::MAX);
                i128::from_str_radix(integer.as_str(), integer.radix())
                    .is_ok_and(|number| range.contains(&(number as f64)))
            }
            (ValueType::Number, DeValue::Integer(_) | DeValue::Float(_))
            | (ValueType::String, DeValue::String(_))
            | (ValueType::Boolean, DeValue::Boolean(_))
            | (ValueType::Array, DeValue::Array(_))
            | (ValueType::Object, DeValue::Table(_)) => true,
            _ => false,
        }
    }

    fn accepts_string(&self, text: &str) -> bool {
        self.valid_values.is_empty() || self.valid_values.iter().any(|valid| valid == text)
    }

    fn describe_expected(&self) -> String {
        match self.get_type() {
            Some(ValueType::Integer) => {
                let minimum = self.minimum.unwrap_or_default();
                match self.maximum {
                    Some(maximum) => format!("a whole number from {minimum} to {maximum}"),
                    None => format!("a whole number, {minimum} or more"),
                }
            }
            Some(ValueType::Number) => "a number".into(),
            Some(ValueType::String) => "a string in quotes".into(),
            Some(ValueType::Boolean) => "true or false".into(),
            Some(ValueType::Array) => "a list in square brackets".into(),
            Some(ValueType::Object) => "a table".into(),
            // The config's only `anyOf` is that of a key that takes one string or several.
            Some(ValueType::Null) | None => "a string or a list of strings".into(),
        }
    }
}

fn describe_value(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => format!("string {text:?}"),
        DeValue::Integer(integer) => format!("integer `{integer}`"),
        DeValue::Float(float) => format!("float `{float}`"),
        DeValue::Boolean(boolean) => format!("boolean `{boolean}`"),
        _ => value.type_str().into(),
    }
}
