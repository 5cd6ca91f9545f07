//! Reads the base's ratchet file, which a sandboxed run enforces, and the marks and config that the
//! change proposes.

use crapgate_core::paths::normalize;
use crapgate_core::ratchet::Mark;
use crapgate_engine::ratchet;
use crapgate_engine::ratchet::RatchetFile;
use crapgate_project::config::{CONFIG_FILE_NAMES, Config};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::{Project, read_committed_config};

use super::open::Sandbox;

pub struct BasePolicy {
    /// From the base commit.
    pub ratchet_file: RatchetFile,
    /// From the change's ratchet file.
    pub proposed_marks: Vec<Mark>,
    /// The ways in which the change's config is less strict than the base's.
    pub loosened: Vec<String>,
}

impl BasePolicy {
    pub fn read(sandbox: &Sandbox, observer: &dyn Observer) -> Result<Self> {
        let project = &sandbox.project;
        let ratchet_file = RatchetFile::load_at(project, &sandbox.base_commit)?
            .require_current_rules(project, observer)?;
        // An invalid config or ratchet file is rejected here. Once merged, it would fail every later
        // run, including that of the change that repairs it.
        let add_context = |error: Error| error.with_prefix("in the change,");
        let proposed_config =
            match read_committed_config(&project.repository, &sandbox.head_commit)? {
                Some((name, bytes)) => Some(Config::parse(name, &bytes).map_err(add_context)?),
                None => None,
            };
        let proposed_marks =
            read_proposed_marks(sandbox, &ratchet_file, proposed_config.as_ref(), observer)
                .map_err(add_context)?;
        let loosened =
            proposed_config.map_or_default(|config| config.list_loosenings(&project.config));
        Ok(Self { ratchet_file, proposed_marks, loosened })
    }

    /// The paths of the files that are read from the base, even if the change edits them.
    pub fn list_paths(&self, project: &Project) -> impl Iterator<Item = String> {
        let config_paths = CONFIG_FILE_NAMES.map(String::from).into_iter();
        let plugin_paths = project.config.plugins.iter().map(|pin| normalize(&pin.path));
        config_paths.chain([self.ratchet_file.path.clone()]).chain(plugin_paths)
    }
}

/// Fails if the change edits the ratchet file and its analysis versions are not current. That is not
/// checked if `proposed_config` pins other plugins, since those are not loaded.
fn read_proposed_marks(
    sandbox: &Sandbox,
    base_file: &RatchetFile,
    proposed_config: Option<&Config>,
    observer: &dyn Observer,
) -> Result<Vec<Mark>> {
    let project = &sandbox.project;
    let mut proposed = RatchetFile::load_at(project, &sandbox.head_commit)?;
    let is_repinned =
        proposed_config.is_some_and(|config| config.plugins != project.config.plugins);
    if !is_repinned && proposed.bytes != base_file.bytes {
        proposed = proposed.require_current_rules(project, observer)?;
    }
    Ok(ratchet::select_comparable_marks(project, proposed.ratchet))
}
