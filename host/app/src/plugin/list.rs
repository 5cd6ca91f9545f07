//! `plugin list` and `plugin inspect`: report the identities of plugins.

use std::path::Path;

use crapgate_core::identity::PluginIdentity;
use crapgate_project::config::Limits;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::plugins::{Builtins, PluginRegistry};
use crapgate_project::project::Project;
use crapgate_project::root::{ConfigRoot, MAX_SEARCH_DEPTH};
use crapgate_project::util::fs::canonicalize;
use crapgate_project::util::text::to_normalized_path;

pub struct PluginEntry {
    pub identity: PluginIdentity,
    /// The path of the component. `None` for a built-in.
    pub path: Option<String>,
}

/// Returns the project's plugins, or only the built-ins if there is no config.
pub fn list_plugins(
    builtins: Builtins,
    explicit_root: Option<&Path>,
    observer: &dyn Observer,
) -> Result<Vec<PluginEntry>> {
    let has_config = explicit_root.is_some()
        || ConfigRoot::find_at_or_above(&canonicalize(Path::new("."))?, MAX_SEARCH_DEPTH).is_some();
    let (plugins, pins) = if has_config {
        let Project { plugins, config, .. } =
            LocalProject::open(&ConfigRoot::find(explicit_root, observer)?, builtins)?
                .into_project();
        (plugins, config.plugins)
    } else {
        (PluginRegistry::with_builtins(builtins, Limits::default(), 1)?, Vec::new())
    };
    // The registry has the pinned plugins in the order of their pins.
    let mut pinned_paths = pins.into_iter().map(|pin| pin.path);
    let mut entries = Vec::new();
    for plugin in plugins.plugins() {
        let path = if plugin.is_builtin { None } else { pinned_paths.next() };
        entries.push(PluginEntry { identity: plugin.identity.clone(), path });
    }
    Ok(entries)
}

pub fn inspect_plugin(builtins: Builtins, file: &Path) -> Result<PluginEntry> {
    let identity =
        PluginRegistry::with_builtins(builtins, Limits::default(), 0)?.load_file(file)?.identity;
    Ok(PluginEntry { identity, path: Some(to_normalized_path(file)) })
}
