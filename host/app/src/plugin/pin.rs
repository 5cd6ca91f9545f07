//! `plugin add`: pins a component in the config.

mod config_edit;

use std::path::Path;

use crapgate_core::identity::PluginIdentity;
use crapgate_project::config::{Config, PluginPin};
use crapgate_project::error::{Error, Result};
use crapgate_project::plugins::{Builtins, CompileCache, PluginRegistry};
use crapgate_project::project::create_disk_reader;
use crapgate_project::root::ConfigRoot;
use crapgate_project::util::fs::{canonicalize, replace_file};
use crapgate_project::util::text::to_normalized_path;
use crapgate_runtime::hash_component;

use super::list::PluginEntry;

pub struct PinnedPlugin {
    pub plugin: PluginEntry,
    pub config_name: &'static str,
    pub changes_config: bool,
}

/// Pins the component `file`. The config is written only if the plugins load with the new pin.
pub fn pin_plugin(
    builtins: Builtins,
    root: &ConfigRoot,
    file: &Path,
    replaces: &[String],
    is_dry_run: bool,
) -> Result<PinnedPlugin> {
    let pin = create_pin(root, file, replaces)?;
    let config_name = root.config_name;
    let old_bytes = root.read_config_bytes()?;
    let (config, new_bytes) = config_edit::apply_pin(config_name, &old_bytes, &pin)?;
    let identity = load_pinned_plugin(builtins, root, config, &pin)?;
    let changes_config = new_bytes != old_bytes;
    if changes_config && !is_dry_run {
        replace_file(&root.directory.join(config_name), &new_bytes)
            .map_err(|error| Error::config(format!("cannot write {config_name}: {error}")))?;
    }
    let plugin = PluginEntry { identity, path: Some(pin.path) };
    Ok(PinnedPlugin { plugin, config_name, changes_config })
}

fn create_pin(root: &ConfigRoot, file: &Path, replaces: &[String]) -> Result<PluginPin> {
    let canonical_path = canonicalize(file)?;
    let Ok(relative_path) = canonical_path.strip_prefix(&root.directory) else {
        return Err(Error::config(format!(
            "{} is outside the root, where other clones will not find it; copy it into the repository",
            file.display()
        )));
    };
    let path = to_normalized_path(relative_path);
    let bytes = std::fs::read(root.directory.join(&path))
        .map_err(|error| Error::config(format!("cannot read {path}: {error}")))?;
    Ok(PluginPin { path, sha256: hex::encode(hash_component(&bytes)), replaces: replaces.into() })
}

/// Loads the plugins of the edited `config`, and returns the identity of the one that `pin` names.
fn load_pinned_plugin(
    builtins: Builtins,
    root: &ConfigRoot,
    mut config: Config,
    pin: &PluginPin,
) -> Result<PluginIdentity> {
    let read_file = create_disk_reader(&root.directory);
    // Another plugin may also have been rebuilt. It must not run until its own pin is updated.
    let pin_count = config.plugins.len();
    config.plugins.retain(|other_pin| match read_file(&other_pin.path) {
        Ok(bytes) => other_pin.matches_digest(hash_component(&bytes)),
        // `add_pinned` reports the error.
        Err(_) => true,
    });
    let has_stale_pins = config.plugins.len() < pin_count;
    let mut plugins = PluginRegistry::with_builtins(builtins, config.limits, 0)?;
    let compile_cache = CompileCache::for_user(&root.directory);
    plugins.add_pinned(&config.plugins, compile_cache.as_ref(), &read_file)?;
    if !has_stale_pins && !pin.replaces.is_empty() {
        config.validate(&root.directory, &plugins).map_err(|reason| {
            let config_name = root.config_name;
            Error::config(format!("{config_name} is left as it is, since with this pin: {reason}"))
        })?;
    }
    let plugin =
        plugins.plugins().iter().rfind(|plugin| pin.matches_digest(plugin.identity.digest));
    Ok(plugin.expect("the pinned plugin was loaded").identity.clone())
}
