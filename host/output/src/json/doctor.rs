//! The outputs of `doctor`, `doctor --tune` and `doctor --plugin-root`.

use crapgate_core::score::round_to_decimals;
use crapgate_project::plugins::VERSION;
use crapgate_setup::agent_plugin::{PluginDiagnosis, VersionedPath};
use crapgate_setup::doctor::tune::Tuning;
use crapgate_setup::doctor::{Diagnosis, LaneStatus, Level, PluginDigest, Resources};
use crapgate_store::Run;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;
use super::enums::RunKindJson;

#[derive(Serialize, JsonSchema)]
pub struct DoctorOutput<'a> {
    /// The failed checks. Any entry makes the exit code 1.
    problems: Vec<&'a str>,
    /// Likely mistakes, which fail nothing.
    warnings: Vec<&'a str>,
    /// Other observations.
    notes: Vec<&'a str>,
    /// The scopes, in the config's order.
    scopes: Vec<DoctorScopeJson<'a>>,
    /// The lanes.
    lanes: Vec<DoctorLaneJson<'a>>,
    /// The plugins.
    plugins: Vec<DoctorPluginJson<'a>>,
    /// The database of runs.
    store: DoctorStoreJson<'a>,
    /// The newest stored run, if there is one.
    newest_run: Option<DoctorRunJson>,
    /// The limits on threads and logs.
    resources: DoctorResourcesJson,
    /// The program's version.
    versions: DoctorVersionsJson,
    /// The version of the counting rules.
    analysis_version: u32,
}

impl<'a> DoctorOutput<'a> {
    /// With `list_files`, each scope includes its paths.
    pub fn new(diagnosis: &'a Diagnosis, analysis_version: u32, list_files: bool) -> Self {
        let scopes = diagnosis.scopes.iter().map(|(name, paths)| DoctorScopeJson {
            name,
            files: paths.len(),
            paths: list_files.then_some(paths),
        });
        Self {
            problems: diagnosis.list_messages(Level::Fail),
            warnings: diagnosis.list_messages(Level::Warn),
            notes: diagnosis.list_messages(Level::Note),
            scopes: scopes.collect(),
            lanes: convert_all(&diagnosis.lanes),
            plugins: convert_all(&diagnosis.plugins),
            store: DoctorStoreJson {
                path: &diagnosis.store.path,
                present: diagnosis.store.size_bytes.is_some(),
                size_bytes: diagnosis.store.size_bytes.unwrap_or(0),
            },
            newest_run: diagnosis.newest_run.as_ref().map(DoctorRunJson::from),
            resources: DoctorResourcesJson::from(&diagnosis.resources),
            versions: DoctorVersionsJson { crapgate: VERSION },
            analysis_version,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct DoctorScopeJson<'a> {
    /// The scope's name.
    name: &'a str,
    /// The number of its files.
    files: usize,
    /// Those files. Null without `--show-files`.
    paths: Option<&'a [String]>,
}

#[derive(Serialize, JsonSchema)]
struct DoctorLaneJson<'a> {
    /// The lane's name.
    name: &'a str,
    /// The first of `artifacts`.
    artifact: &'a str,
    /// The paths or globs of its coverage reports.
    artifacts: &'a [String],
    /// Whether the reports exist.
    artifact_present: bool,
    /// The commit of its last run, if it has run.
    commit: Option<&'a str>,
    /// The duration of that run.
    seconds: Option<f64>,
    /// Why its reports would not be reused.
    refusal: Option<&'a str>,
    /// The number of files that its reports list. Null if they were not read.
    report_files: Option<usize>,
    /// How many of those are scored files.
    matched_files: Option<usize>,
}

impl<'a> From<&'a LaneStatus> for DoctorLaneJson<'a> {
    fn from(lane: &'a LaneStatus) -> Self {
        let (report_files, matched_files) = lane.file_counts.unzip();
        Self {
            name: &lane.name,
            artifact: &lane.artifacts[0],
            artifacts: &lane.artifacts,
            artifact_present: lane.has_artifact,
            commit: lane.commit.as_deref(),
            seconds: lane.duration_seconds.map(|seconds| round_to_decimals(seconds, 1)),
            refusal: lane.reuse_blocker.as_deref(),
            report_files,
            matched_files,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct DoctorPluginJson<'a> {
    /// The plugin's name.
    name: &'a str,
    /// Its version.
    version: &'a str,
    /// Whether it is built in.
    builtin: bool,
    /// The digest of its component.
    sha256: &'a str,
}

impl<'a> From<&'a PluginDigest> for DoctorPluginJson<'a> {
    fn from(plugin: &'a PluginDigest) -> Self {
        Self {
            name: &plugin.name,
            version: &plugin.version,
            builtin: plugin.is_builtin,
            sha256: &plugin.sha256,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct DoctorStoreJson<'a> {
    /// The database file, relative to the project root.
    path: &'a str,
    /// Whether it exists.
    present: bool,
    /// Its size, or 0 if it does not exist.
    size_bytes: u64,
}

#[derive(Serialize, JsonSchema)]
struct DoctorRunJson {
    /// The run's id.
    id: i64,
    /// What created it.
    kind: RunKindJson,
    /// Whether it passed. Null if it has no verdict.
    verdict_ok: Option<bool>,
}

impl From<&Run> for DoctorRunJson {
    fn from(run: &Run) -> Self {
        Self { id: run.id, kind: run.into(), verdict_ok: run.verdict_ok }
    }
}

#[derive(Serialize, JsonSchema)]
struct DoctorResourcesJson {
    /// The number of CPUs.
    available_cpus: usize,
    /// The config's limit on analysis threads. 0 is one per CPU.
    requested_analysis_workers: usize,
    /// The number of analysis threads in use.
    pool_worker_limit: usize,
    /// The same as `pool_worker_limit`.
    shared_pool_limit: usize,
    /// The size limit of each log file. 0 is no limit.
    log_max_bytes: u64,
}

impl From<&Resources> for DoctorResourcesJson {
    fn from(resources: &Resources) -> Self {
        Self {
            available_cpus: resources.cpu_count,
            requested_analysis_workers: resources.requested_workers,
            pool_worker_limit: resources.worker_count,
            shared_pool_limit: resources.worker_count,
            log_max_bytes: resources.log_max_bytes,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct DoctorVersionsJson {
    /// The program's version.
    crapgate: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct TuneOutput<'a> {
    /// The number of CPUs.
    cpus: usize,
    /// The suggested value of this config key.
    max_parallel_lanes: usize,
    /// The suggested value of this config key.
    analysis_workers: usize,
    /// The suggested value of this config key.
    mutation_workers: usize,
    /// A file that several lanes write, so that they cannot run in parallel.
    shared_file: Option<&'a str>,
}

impl<'a> From<&'a Tuning> for TuneOutput<'a> {
    fn from(tuning: &'a Tuning) -> Self {
        Self {
            cpus: tuning.cpu_count,
            max_parallel_lanes: tuning.max_parallel_lanes,
            analysis_workers: tuning.analysis_workers,
            mutation_workers: tuning.mutation_workers,
            shared_file: tuning.shared_file.as_deref(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct AgentPluginOutput<'a> {
    /// Whether `problems` is empty.
    ok: bool,
    /// The crapgate program that the agent plugin starts, if it was found.
    program: Option<InstallationJson<'a>>,
    /// The installed copies of the agent plugin.
    plugins: Vec<InstallationJson<'a>>,
    /// The failed checks, each with its fix.
    problems: &'a [String],
}

impl<'a> From<&'a PluginDiagnosis> for AgentPluginOutput<'a> {
    fn from(diagnosis: &'a PluginDiagnosis) -> Self {
        Self {
            ok: diagnosis.problems.is_empty(),
            program: diagnosis.program.as_ref().map(InstallationJson::from),
            plugins: convert_all(&diagnosis.plugins),
            problems: &diagnosis.problems,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct InstallationJson<'a> {
    /// Where it is installed.
    path: &'a str,
    /// Its version. Null if that could not be read.
    version: Option<&'a str>,
}

impl<'a> From<&'a VersionedPath> for InstallationJson<'a> {
    fn from(installation: &'a VersionedPath) -> Self {
        Self { path: &installation.path, version: installation.version.as_deref() }
    }
}
