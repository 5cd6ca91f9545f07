//! The config and its `[[scope]]`, `[[lane]]` and `[[plugin]]` tables.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use crapgate_core::analysis::Analysis;
use crapgate_core::score::{CoverageState, ScoredFile};
use glob::{MatchOptions, Pattern};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::exclude::Exclude;
use super::limits::Limits;
use super::settings::Settings;
use crate::error::{Error, Result};

/// How a glob in a lane's `artifact` or `results_artifact` is matched.
pub const OUTPUT_GLOB_OPTIONS: MatchOptions = MatchOptions {
    case_sensitive: true,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?'])
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default, rename = "crapgate", alias = "crapkit")]
    pub settings: Settings,
    #[serde(default, rename = "scope")]
    pub scopes: Vec<Scope>,
    #[serde(default, rename = "lane")]
    pub lanes: Vec<Lane>,
    #[serde(default)]
    pub exclude: Exclude,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default, rename = "plugin")]
    pub plugins: Vec<PluginPin>,
}

/// A [plugin](plugins.md) to load. `crapgate plugin add FILE` writes one.
#[derive(Debug, Deserialize, Serialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct PluginPin {
    /// The component file, relative to the root
    pub path: String,
    /// The SHA-256 digest of the file. A mismatch is exit 3
    pub sha256: String,
    /// The name of a built-in plugin to unload, or a list of names
    #[serde(default, deserialize_with = "deserialize_one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub replaces: Vec<String>,
}

/// Sources to score. At least one scope is required. A scope that matches no file is an error.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scope {
    /// A unique name
    pub name: String,
    /// Directories or files, not globs. `.` is the root
    // After validation, the root is the empty path.
    pub paths: Vec<String>,
    /// From [the list of languages](languages.md)
    pub languages: Vec<String>,
    /// The scope's ceiling [default: the project's]
    pub target: Option<NonZeroU32>,
    /// Score by complexity alone, with no lane
    #[serde(default)]
    pub coverage_optional: bool,
    /// A list of notes to include in each `brief` in this scope
    #[serde(default)]
    pub notes: Vec<String>,
}

/// A test command and its reports. [Lanes](lanes.md) has one for each runner, and
/// [Running lanes](running-lanes.md) says how they run.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lane {
    /// A unique name that is a valid file name on every system
    pub name: String,
    /// A shell command. `{python}` is the system's Python, and `{python:DIR}` is that of a virtual
    /// environment
    pub command: String,
    /// The coverage report: a path, a glob or a list, relative to the root and not to `cwd`.
    /// Several reports are merged. A wildcard does not follow symbolic links to directories
    #[serde(rename = "artifact", deserialize_with = "deserialize_one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub artifacts: Vec<String>,
    /// The report's required format [default: detected from the content]
    pub parser: Option<String>,
    /// The scopes that the lane measures
    pub scopes: Vec<String>,
    /// JUnit XML, in the same forms as `artifact`. Without it, every test failure counts as new
    #[serde(default, rename = "results_artifact", deserialize_with = "deserialize_one_or_many")]
    #[schemars(with = "OneOrMany")]
    pub results_artifacts: Vec<String>,
    /// The command's working directory [default: the root]
    #[serde(default)]
    pub cwd: String,
    /// The directory that the report's paths are relative to, if that is ambiguous
    pub path_prefix: Option<String>,
    /// Environment variables to add, with no expansion
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    /// The paths that the lane reads, for `--reuse-unchanged` [default: everything]
    #[serde(default)]
    pub inputs: Vec<String>,
    /// `false` declares that the command runs a subset of the tests, so `doctor` does not warn
    /// [default: `true`]
    pub full_suite: Option<bool>,
    /// A crapkit key that is accepted and ignored
    container_ok: Option<bool>,
    /// The timeout for one attempt; 0 is no limit
    #[serde(default)]
    pub timeout_seconds: u64,
    /// The maximum time with no output; 0 is no limit
    #[serde(default)]
    pub no_progress_seconds: u64,
    /// The number of retries after a timeout or a missing report
    #[serde(default)]
    pub retries: u32,
    /// A command that [retries new failures](gate.md#flaky-tests)
    pub retest_command: Option<String>,
}

impl Config {
    pub fn get_ceiling(&self, scope: &Scope) -> u32 {
        scope.target.unwrap_or(self.settings.target).get()
    }

    /// Creates a file of `scope` that has no coverage yet.
    pub fn create_unmeasured_file(
        &self,
        scope: &Scope,
        path: String,
        analysis: Analysis,
    ) -> ScoredFile {
        let coverage = if scope.coverage_optional {
            CoverageState::ComplexityOnly
        } else {
            CoverageState::NoLane
        };
        ScoredFile {
            path,
            scope: scope.name.clone(),
            ceiling: self.get_ceiling(scope),
            analysis,
            coverage,
        }
    }

    /// Sets the ceiling of a stored `file` to its scope's current one, if that scope still exists.
    pub fn apply_ceiling(&self, file: &mut ScoredFile) {
        if let Some(scope) = self.scopes.iter().find(|scope| scope.name == file.scope) {
            file.ceiling = self.get_ceiling(scope);
        }
    }

    pub fn require_scopes(&self, names: &[String]) -> Result<()> {
        let declared: Vec<&str> = self.scopes.iter().map(|scope| scope.name.as_str()).collect();
        match names.iter().find(|name| !declared.contains(&name.as_str())) {
            Some(name) => Err(Error::config(format!(
                "no scope is named `{name}`; the config has {}",
                declared.join(", ")
            ))),
            None => Ok(()),
        }
    }

    pub fn list_lanes_for<'c>(&'c self, scope: &String) -> impl Iterator<Item = &'c Lane> {
        self.lanes.iter().filter(move |lane| lane.scopes.contains(scope))
    }

    pub fn has_lane_for(&self, scope: &String) -> bool {
        self.list_lanes_for(scope).next().is_some()
    }

    /// The scopes that require coverage and that a lane lists.
    pub fn list_measured_scopes(&self) -> impl Iterator<Item = &Scope> {
        self.scopes
            .iter()
            .filter(|scope| !scope.coverage_optional && self.has_lane_for(&scope.name))
    }

    /// The scopes that require coverage and that no lane lists.
    pub fn list_scopes_without_lane(&self) -> impl Iterator<Item = &Scope> {
        self.scopes
            .iter()
            .filter(|scope| !scope.coverage_optional && !self.has_lane_for(&scope.name))
    }
}

impl PluginPin {
    pub fn matches_digest(&self, digest: [u8; 32]) -> bool {
        hex::encode(digest).eq_ignore_ascii_case(self.sha256.trim())
    }
}

impl Lane {
    /// Whether `path`, relative to the root, matches `artifact` or `results_artifact`.
    pub fn declares_output(&self, path: &str) -> bool {
        self.list_outputs().any(|pattern| {
            pattern == path
                || (is_glob(pattern)
                    && Pattern::new(pattern)
                        .is_ok_and(|glob| glob.matches_with(path, OUTPUT_GLOB_OPTIONS)))
        })
    }

    pub fn list_outputs(&self) -> impl Iterator<Item = &String> {
        self.artifacts.iter().chain(&self.results_artifacts)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

fn deserialize_one_or_many<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<String>, D::Error> {
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(text) => vec![text],
        OneOrMany::Many(texts) => texts,
    })
}
