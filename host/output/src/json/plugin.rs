//! The outputs of `plugin`.

use crapgate_app::plugin::conformance::ConformanceCheck;
use crapgate_app::plugin::{CONTRACT_VERSION, PinnedPlugin, PluginEntry};
use crapgate_core::identity::{Language, PluginIdentity};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;

#[derive(Serialize, JsonSchema)]
pub struct PluginListOutput<'a> {
    /// The version of the WIT package that the host implements.
    contract: &'static str,
    /// The built-in and the pinned plugins.
    plugins: Vec<PluginDescriptionJson<'a>>,
}

impl<'a> PluginListOutput<'a> {
    pub fn new(plugins: &'a [PluginEntry]) -> Self {
        Self { contract: CONTRACT_VERSION, plugins: convert_all(plugins) }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PluginInspectOutput<'a> {
    #[serde(flatten)]
    plugin: PluginDescriptionJson<'a>,
}

impl<'a> From<&'a PluginEntry> for PluginInspectOutput<'a> {
    fn from(plugin: &'a PluginEntry) -> Self {
        Self { plugin: plugin.into() }
    }
}

#[derive(Serialize, JsonSchema)]
struct PluginDescriptionJson<'a> {
    /// The plugin's name.
    name: &'a str,
    /// Its version.
    version: &'a str,
    /// What it parses.
    kind: PluginKindJson,
    /// Whether it is built in.
    builtin: bool,
    /// Its component file. Null if it is built in.
    path: Option<&'a str>,
    /// The digest of its component.
    sha256: String,
    /// The languages that it analyzes.
    languages: Vec<PluginLanguageJson<'a>>,
    /// The report format that it parses. Null for an analyzer.
    format: Option<&'a str>,
    /// The interfaces that the component exports.
    exports: &'a [String],
    /// The interfaces that the component imports.
    imports: &'a [String],
}

impl<'a> From<&'a PluginEntry> for PluginDescriptionJson<'a> {
    fn from(PluginEntry { identity, path }: &'a PluginEntry) -> Self {
        Self {
            name: &identity.name,
            version: &identity.version,
            kind: identity.into(),
            builtin: path.is_none(),
            path: path.as_deref(),
            sha256: hex::encode(identity.digest),
            languages: convert_all(&identity.languages),
            format: identity.get_report_format(),
            exports: &identity.exports,
            imports: &identity.imports,
        }
    }
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum PluginKindJson {
    /// Source code.
    Analyzer,
    /// Coverage reports.
    Lane,
    /// Test results.
    TestResults,
}

impl From<&PluginIdentity> for PluginKindJson {
    fn from(identity: &PluginIdentity) -> Self {
        if identity.coverage_format.is_some() {
            Self::Lane
        } else if identity.results_format.is_some() {
            Self::TestResults
        } else {
            Self::Analyzer
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct PluginLanguageJson<'a> {
    /// The language's name in the config.
    name: &'a str,
    /// The version of its counting rules.
    analysis_version: u32,
    /// Its file extensions, without the dot.
    extensions: &'a [String],
    /// The interpreters that identify a script with no extension.
    shebangs: &'a [String],
    /// The globs that match its test files.
    test_files: &'a [String],
    /// The names of directories that hold third-party code.
    #[serde(rename = "dependency_folders")]
    dependency_directories: &'a [String],
    /// The names of its dependency manifests.
    manifests: &'a [String],
}

impl<'a> From<&'a Language> for PluginLanguageJson<'a> {
    fn from(language: &'a Language) -> Self {
        Self {
            name: &language.name,
            analysis_version: language.analysis_version,
            extensions: &language.extensions,
            shebangs: &language.shebangs,
            test_files: &language.test_files,
            dependency_directories: &language.dependency_folders,
            manifests: &language.manifests,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PluginAddOutput<'a> {
    /// The pinned plugin.
    plugin: PluginDescriptionJson<'a>,
    /// Whether the config changes. False if the plugin was already pinned.
    changed: bool,
    /// Whether `--dry-run` prevented the write.
    dry_run: bool,
}

impl<'a> PluginAddOutput<'a> {
    pub fn new(pinned: &'a PinnedPlugin, is_dry_run: bool) -> Self {
        Self {
            plugin: PluginDescriptionJson::from(&pinned.plugin),
            changed: pinned.changes_config,
            dry_run: is_dry_run,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PluginNewOutput<'a> {
    /// The directory of the new crate.
    #[serde(rename = "folder")]
    pub directory: &'a str,
    /// The component that building the crate produces, relative to that directory.
    pub component: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct PluginTestOutput<'a> {
    /// Whether every check passed.
    ok: bool,
    /// The checks that ran.
    checks: Vec<ConformanceCheckJson<'a>>,
}

impl<'a> PluginTestOutput<'a> {
    pub fn new(checks: &'a [ConformanceCheck]) -> Self {
        Self { ok: checks.iter().all(|check| check.ok), checks: convert_all(checks) }
    }
}

#[derive(Serialize, JsonSchema)]
struct ConformanceCheckJson<'a> {
    /// The check's name.
    name: &'a str,
    /// Whether it passed.
    ok: bool,
    /// What was checked, or why it failed.
    detail: &'a str,
}

impl<'a> From<&'a ConformanceCheck> for ConformanceCheckJson<'a> {
    fn from(check: &'a ConformanceCheck) -> Self {
        Self { name: check.name, ok: check.ok, detail: &check.detail }
    }
}
