//! The output of `--version`.

use crapgate_project::plugins::VERSION;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct VersionOutput<'a> {
    /// The program's version.
    version: &'static str,
    /// The version of the counting rules.
    analysis_version: u32,
    /// The source commit. Null unless the build set `CRAPGATE_BUILD_COMMIT`.
    commit: Option<&'a str>,
}

impl<'a> VersionOutput<'a> {
    pub fn new(analysis_version: u32, commit: Option<&'a str>) -> Self {
        Self { version: VERSION, analysis_version, commit }
    }
}
