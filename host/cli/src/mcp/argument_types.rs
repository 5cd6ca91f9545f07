//! The types of tool arguments. Each defines its JSON Schema, and enforces it when it is
//! deserialized.

use schemars::JsonSchema;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};

/// A string without NUL, which neither a path nor a process argument may contain.
#[derive(JsonSchema)]
pub struct Text(String);

/// A list of strings without NUL.
#[derive(Default, JsonSchema)]
pub struct TextList(pub Vec<String>);

/// A positive integer. It may be written as `5.0`, and saturates at `u32::MAX`.
#[derive(JsonSchema)]
pub struct Count(#[schemars(range(min = 1))] pub u32);

/// A number from 0 to 1.
#[derive(JsonSchema)]
pub struct Fraction(#[schemars(range(min = 0, max = 1))] pub f64);

/// A boolean that is false by default.
#[derive(Default, JsonSchema)]
pub struct Flag(pub bool);

impl Text {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_valid = |text: &String| !text.contains('\0');
        deserialize_valid(deserializer, is_valid, "a string without NUL").map(Self)
    }
}

impl<'de> Deserialize<'de> for TextList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_valid = |items: &Vec<String>| items.iter().all(|text| !text.contains('\0'));
        deserialize_valid(deserializer, is_valid, "a list of strings").map(Self)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_valid = |number: &f64| *number >= 1.0 && number.fract() == 0.0;
        let number = deserialize_valid(deserializer, is_valid, "a whole number, 1 or more")?;
        Ok(Self(number as u32))
    }
}

impl<'de> Deserialize<'de> for Fraction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_valid = |number: &f64| (0.0..=1.0).contains(number);
        deserialize_valid(deserializer, is_valid, "a number from 0 to 1").map(Self)
    }
}

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize_valid(deserializer, |_| true, "true or false").map(Self)
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
enum TypedValue<T> {
    Expected(T),
    OtherType(IgnoredAny),
}

/// Fails with "must be `expected`" if the value is not a `T`, or `is_valid` returns false for it.
fn deserialize_valid<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    is_valid: impl FnOnce(&T) -> bool,
    expected: &str,
) -> Result<T, D::Error> {
    // The deserializer's own error is propagated, since that is how serde reports a missing field.
    match TypedValue::deserialize(deserializer)? {
        TypedValue::Expected(value) if is_valid(&value) => Ok(value),
        _ => Err(D::Error::custom(format!("must be {expected}"))),
    }
}
