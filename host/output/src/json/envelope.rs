//! Adds the schema version to an output, and serializes it.

use schemars::JsonSchema;
use serde::Serialize;

/// The version of every JSON object that crapgate prints or reads back.
pub const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize, JsonSchema)]
pub struct Envelope<T> {
    /// The version of this format.
    #[schemars(extend("const" = SCHEMA_VERSION))]
    schema: u32,
    #[serde(flatten)]
    body: T,
}

impl<T> Envelope<T> {
    pub fn new(body: T) -> Self {
        Self { schema: SCHEMA_VERSION, body }
    }
}

/// Serializes `body` and the schema version as one line, including the newline.
pub fn to_json_line(body: &impl Serialize) -> String {
    let mut line = serde_json::to_string(&Envelope::new(body)).expect("an output is a JSON object");
    line.push('\n');
    // A CI runner reads `##[` as a command. It occurs only inside strings, where the escape is
    // equivalent.
    if line.contains("##[") { line.replace("##[", r"##\u005b") } else { line }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_line_starts_with_the_version_and_contains_no_ci_command() {
        let line = to_json_line(&BTreeMap::from([("path", "##[error]")]));
        assert_eq!(line, "{\"schema\":1,\"path\":\"##\\u005berror]\"}\n");
    }
}
