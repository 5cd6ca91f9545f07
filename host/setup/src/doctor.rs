//! `doctor`: checks a project's setup. It runs no lane, stores no run and changes no file.

mod findings;
mod gates;
mod git;
mod lanes;
mod sources;
mod store;
pub mod tune;

use crapgate_core::run::RunKind;
pub use crapgate_engine::coverage::lanes::LaneStatus;
use crapgate_project::error::{ConfigProblem, Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::plugins::Builtins;
use crapgate_project::project::Project;
use crapgate_project::root::ConfigRoot;
use crapgate_project::source_tree::list_tracked_files;
use crapgate_project::util::env::count_cores;
use crapgate_store::Run;
use crapgate_test_runners::package_directory::PackageDirectory;
use crapgate_test_runners::preflight::Preflight;
use findings::Findings;
pub use findings::{Finding, Level};
pub use store::StoreStatus;

#[derive(Default)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
    /// The name and the files of each scope, in the config's order.
    pub scopes: Vec<(String, Vec<String>)>,
    pub lanes: Vec<LaneStatus>,
    pub plugins: Vec<PluginDigest>,
    pub store: StoreStatus,
    pub newest_run: Option<Run>,
    pub resources: Resources,
}

pub struct PluginDigest {
    pub name: String,
    pub version: String,
    pub is_builtin: bool,
    pub sha256: String,
}

#[derive(Default)]
pub struct Resources {
    pub cpu_count: usize,
    /// The config's `analysis_workers`; 0 derives the count from the machine.
    pub requested_workers: usize,
    /// The number of analysis threads in use.
    pub worker_count: usize,
    pub log_max_bytes: u64,
}

impl Diagnosis {
    pub fn list_messages(&self, level: Level) -> Vec<&str> {
        let findings = self.findings.iter().filter(|finding| finding.level == level);
        findings.map(|finding| finding.message.as_str()).collect()
    }

    /// Whether the newest run measured coverage.
    pub fn has_measured(&self) -> bool {
        self.newest_run.as_ref().is_some_and(|run| run.kind != RunKind::Inventory)
    }

    /// Whether no finding has [`Level::Fail`].
    pub fn is_ok(&self) -> bool {
        self.findings.iter().all(|finding| finding.level != Level::Fail)
    }
}

/// If `may_probe` is false, no process is started: programs are only searched for on `PATH`.
pub fn diagnose_project(
    builtins: Builtins,
    root: &ConfigRoot,
    may_probe: bool,
) -> Result<Diagnosis> {
    let findings = Findings::default();
    let mut diagnosis = match LocalProject::open(root, builtins) {
        Ok(project) => {
            findings.add_success(format!("{} loads", root.config_name));
            run_checks(&project, may_probe, &findings)?
        }
        Err(error) => {
            findings.add_failure(describe_config_problem(&error).ok_or(error)?);
            Diagnosis::default()
        }
    };
    diagnosis.resources.cpu_count = count_cores();
    diagnosis.store = store::read_store_status(root);
    diagnosis.findings = findings.into_vec();
    Ok(diagnosis)
}

/// Fills in the fields that need a project that opens.
fn run_checks(project: &LocalProject, may_probe: bool, findings: &Findings) -> Result<Diagnosis> {
    let tracked = list_tracked_files(&project.repository)?;
    let root = PackageDirectory::from_root(&project.root, &tracked);
    let preflight = Preflight::new(root, &project.repository, may_probe);
    let plugins = list_plugin_digests(project);
    for PluginDigest { name, version, sha256, .. } in
        plugins.iter().filter(|plugin| !plugin.is_builtin)
    {
        findings.add_success(format!("plugin {name} {version} matches its pinned sha256 {sha256}"));
    }
    let state = store::open_existing_state(project, findings);
    let mut scan = sources::check_sources(project, state.as_ref(), root, findings)?;
    let lanes =
        lanes::check_lanes(project, state.as_ref(), root, &preflight, &mut scan.files, findings)?;
    sources::check_untested_directories(&scan, findings);
    gates::check_gates(project, &scan.test_paths, findings);
    git::check_git_setup(project, root, findings)?;
    if let Some(prober) = preflight.prober() {
        git::check_versions_on_path(prober, &project.root, findings);
    }
    Ok(Diagnosis {
        scopes: scan.scopes,
        lanes,
        plugins,
        newest_run: state.and_then(|state| store::read_newest_run(&state, findings)),
        resources: Resources {
            requested_workers: project.config.settings.analysis_workers,
            worker_count: project.plugins.run_in_pool(rayon::current_num_threads),
            log_max_bytes: project.config.settings.log_max_bytes,
            ..Resources::default()
        },
        ..Diagnosis::default()
    })
}

/// The message for an error that `doctor` lists as a finding. `None` if it is fatal, as it is for
/// every other command.
fn describe_config_problem(error: &Error) -> Option<String> {
    match error.config_problem.as_deref()? {
        ConfigProblem::UnknownKey { unlisted_keys } if !unlisted_keys.is_empty() => {
            Some(format!("{error} This table takes one of `{}`", unlisted_keys.join("`, `")))
        }
        _ => Some(error.to_string()),
    }
}

fn list_plugin_digests(project: &Project) -> Vec<PluginDigest> {
    let plugins = project.plugins.plugins().iter();
    plugins
        .map(|plugin| PluginDigest {
            name: plugin.identity.name.clone(),
            version: plugin.identity.version.clone(),
            is_builtin: plugin.is_builtin,
            sha256: hex::encode(plugin.identity.digest),
        })
        .collect()
}
