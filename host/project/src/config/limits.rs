//! The `[limits]` table: size, memory and time limits for one input.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::deserialize_toml;
use crate::error::{Error, Result};

/// A source that exceeds a limit is unread, and a report that exceeds one is rejected. `score
/// --limit KEY=NUMBER` sets the same keys.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The maximum size of a source file
    // Analyzers use 32-bit byte offsets.
    #[schemars(range(max = u32::MAX))]
    pub source_bytes: u32,
    /// The maximum size of a report
    pub report_bytes: u64,
    /// The maximum memory of one plugin
    pub plugin_memory_bytes: u64,
    /// The timeout for one plugin call, plus 2 seconds for each MB of input
    pub plugin_seconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        let plugin_limits = crapgate_runtime::Limits::default();
        Self {
            source_bytes: 16 << 20,
            report_bytes: 4 << 30,
            plugin_memory_bytes: plugin_limits.max_memory_bytes,
            plugin_seconds: plugin_limits.base_timeout_seconds,
        }
    }
}

impl Limits {
    /// Parses `KEY=NUMBER` arguments, for a command that reads no config.
    pub fn from_arguments(arguments: &[String]) -> Result<Self> {
        let lines: Vec<_> =
            arguments.iter().map(|line| line.trim_start_matches("limits.")).collect();
        deserialize_toml(&lines.join("\n"))
            .map_err(|error| Error::config(format!("--limit takes KEY=NUMBER: {}", error.kind)))
    }

    pub(crate) fn to_plugin_limits(self) -> crapgate_runtime::Limits {
        crapgate_runtime::Limits {
            max_memory_bytes: self.plugin_memory_bytes,
            base_timeout_seconds: self.plugin_seconds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_set_limits_with_or_without_table_prefix() {
        let arguments = ["source_bytes=5".into(), "limits.plugin_seconds=7".into()];
        let limits = Limits::from_arguments(&arguments).unwrap();
        assert_eq!(
            (limits.source_bytes, limits.plugin_seconds, limits.report_bytes),
            (5, 7, 4 << 30)
        );
    }

    #[test]
    fn invalid_argument_is_rejected() {
        for (argument, expected) in [
            ("report_byte=20", "did you mean `report_bytes`?"),
            ("report_bytes=-1", "write a whole number, 0 or more"),
            ("source_bytes=4294967296", "write a whole number from 0 to 4294967295"),
        ] {
            let message = Limits::from_arguments(&[argument.into()]).unwrap_err().message;
            assert!(message.ends_with(expected), "{message}");
        }
    }
}
