//! The set of loaded plugins: adds plugins, rejects conflicts, and looks up languages and formats.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crapgate_core::run::ToolVersions;
use crapgate_runtime::Plugin;

use super::builtins::{Builtins, VERSION};
use super::compile_cache::{CompileCache, load_plugin};
use super::language::{LanguagePlugin, parse_interpreter, read_file_start};
use super::thread_pool::PluginThreadPool;
use crate::config::{Limits, PluginPin};
use crate::error::{ConfigProblem, Error, Result};
use crate::util::text::suggest_choice;

pub struct PluginRegistry {
    plugins: Vec<Plugin>,
    pub builtins: Builtins,
    pub limits: Limits,
    pool: PluginThreadPool,
}

impl PluginRegistry {
    /// Loads the built-in plugins, and starts at most `max_workers` threads; 0 is one per core.
    pub fn with_builtins(builtins: Builtins, limits: Limits, max_workers: usize) -> Result<Self> {
        let pool = PluginThreadPool::new(max_workers)?;
        let plugins = (builtins.load_plugins)(limits.to_plugin_limits());
        Ok(Self { plugins, builtins, limits, pool })
    }

    /// Loads unpinned plugin `files`, for a command that has no config. They cannot replace a
    /// built-in.
    pub fn add_files(&mut self, files: &[PathBuf]) -> Result<()> {
        for file in files {
            self.add(self.load_file(file)?, &[])?;
        }
        Ok(())
    }

    pub fn load_file(&self, file: &Path) -> Result<Plugin> {
        let name = file.display().to_string();
        let component =
            std::fs::read(file).map_err(|error| create_load_error(&name, &error.to_string()))?;
        self.run_in_pool(|| {
            let digest = crapgate_runtime::hash_component(&component);
            load_plugin(component, digest, None, self.limits)
        })
        .map_err(|reason| create_load_error(&name, &reason))
    }

    /// Loads `pins`, reading each file with `read_plugin`. Without a `cache`, each is compiled
    /// again.
    pub fn add_pinned(
        &mut self,
        pins: &[PluginPin],
        cache: Option<&CompileCache>,
        read_plugin: impl Fn(&str) -> std::result::Result<Vec<u8>, String>,
    ) -> Result<()> {
        for pin @ PluginPin { path, sha256, replaces } in pins {
            let create_mismatch_error = |reason: &str| {
                create_load_error(path, reason).with_problem(ConfigProblem::PinMismatch)
            };
            let component = read_plugin(path).map_err(|reason| create_mismatch_error(&reason))?;
            let digest = crapgate_runtime::hash_component(&component);
            if !pin.matches_digest(digest) {
                let actual_sha256 = hex::encode(digest);
                return Err(create_mismatch_error(&format!(
                    "the config pins sha256 {sha256}, and the file has {actual_sha256}; if you trust the file, pin it with `crapgate plugin add`"
                )));
            }
            let plugin = self.run_in_pool(|| load_plugin(component, digest, cache, self.limits));
            self.add(plugin.map_err(|reason| create_load_error(path, &reason))?, replaces)?;
        }
        Ok(())
    }

    /// Removes the built-ins named in `replaces`, then adds `plugin` unless it conflicts with a
    /// loaded one.
    pub fn add(&mut self, plugin: Plugin, replaces: &[String]) -> Result<()> {
        let name = &plugin.identity.name;
        for builtin_name in replaces {
            self.remove_builtin(builtin_name).map_err(|reason| create_load_error(name, &reason))?;
        }
        if let Some((loaded, capability)) = self.find_conflicts(&plugin).next() {
            let loaded_name = &loaded.identity.name;
            let advice = if loaded.is_builtin {
                format!("to replace it, pin this one with replaces = \"{loaded_name}\"")
            } else {
                "keep one of the two".into()
            };
            let reason = format!("plugin {loaded_name} already reads {capability}; {advice}");
            return Err(create_load_error(name, &reason));
        }
        self.plugins.push(plugin);
        Ok(())
    }

    fn remove_builtin(&mut self, name: &str) -> std::result::Result<(), String> {
        let builtins = self.plugins.iter().filter(|plugin| plugin.is_builtin);
        let builtin_names: Vec<&str> =
            builtins.map(|plugin| plugin.identity.name.as_str()).collect();
        if !builtin_names.contains(&name) {
            let advice = suggest_choice(name, builtin_names);
            return Err(format!("it replaces `{name}`, which is not a built-in plugin; {advice}"));
        }
        self.plugins.retain(|plugin| !plugin.is_builtin || plugin.identity.name != name);
        Ok(())
    }

    /// The loaded plugins that share an extension, language or format with `plugin`, each with a
    /// description of the first shared one.
    pub fn find_conflicts(&self, plugin: &Plugin) -> impl Iterator<Item = (&Plugin, String)> {
        let capabilities = list_capabilities(plugin);
        self.plugins.iter().filter_map(move |loaded| {
            let mut loaded_capabilities = list_capabilities(loaded).into_iter();
            let shared =
                loaded_capabilities.find(|capability| capabilities.contains(capability))?;
            Some((loaded, shared))
        })
    }

    pub fn plugins(&self) -> &[Plugin] {
        &self.plugins
    }

    /// Plugins need a large stack, so every plugin call must be inside `operation`.
    pub fn run_in_pool<T: Send>(&self, operation: impl FnOnce() -> T + Send) -> T {
        self.pool.run(operation)
    }

    pub fn list_languages(&self) -> impl Iterator<Item = LanguagePlugin<'_>> {
        self.plugins.iter().flat_map(|plugin| {
            plugin
                .identity
                .languages
                .iter()
                .map(move |language| LanguagePlugin { plugin, language })
        })
    }

    pub fn list_coverage_formats(&self) -> impl Iterator<Item = (&str, &Plugin)> {
        self.plugins
            .iter()
            .filter_map(|plugin| Some((plugin.identity.coverage_format.as_deref()?, plugin)))
    }

    pub fn list_results_formats(&self) -> impl Iterator<Item = (&str, &Plugin)> {
        self.plugins
            .iter()
            .filter_map(|plugin| Some((plugin.identity.results_format.as_deref()?, plugin)))
    }

    /// Maps each language name to its [`LanguagePlugin::get_stamp`].
    pub fn get_language_stamps(&self) -> BTreeMap<String, String> {
        self.list_languages()
            .map(|entry| (entry.language.name.clone(), entry.get_stamp()))
            .collect()
    }

    pub fn get_tool_versions(&self) -> ToolVersions {
        ToolVersions { crapgate: VERSION.into(), languages: self.get_language_stamps() }
    }

    /// Detects the language of `file` by its extension or, if it has none, by its shebang line.
    pub fn detect_language(&self, file: &Path) -> Option<LanguagePlugin<'_>> {
        self.detect_language_with(file, || read_file_start(file))
    }

    /// Like [`Self::detect_language`], with the file's first bytes supplied by `read_start`.
    pub fn detect_language_with(
        &self,
        file: &Path,
        read_start: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Option<LanguagePlugin<'_>> {
        match file.extension() {
            Some(extension) => self.find_language_by_extension(extension.to_str()?),
            None => {
                let interpreter = parse_interpreter(&read_start()?)?;
                self.list_languages().find(|entry| entry.language.shebangs.contains(&interpreter))
            }
        }
    }

    fn find_language_by_extension(&self, extension: &str) -> Option<LanguagePlugin<'_>> {
        self.list_languages().find(|entry| {
            entry
                .language
                .extensions
                .iter()
                .any(|candidate| candidate.eq_ignore_ascii_case(extension))
        })
    }
}

fn create_load_error(plugin: &str, reason: &str) -> Error {
    Error::config(format!("cannot load the plugin {plugin}: {reason}"))
}

/// Describes each extension, language and report format that `plugin` registers.
fn list_capabilities(plugin: &Plugin) -> Vec<String> {
    let languages = plugin.identity.languages.iter();
    let extensions = languages
        .clone()
        .flat_map(|language| &language.extensions)
        .map(|extension| format!(".{} files", extension.to_lowercase()));
    let names = languages.map(|language| format!("the language {}", language.name));
    extensions
        .chain(names)
        .chain(plugin.identity.get_report_format().map(|format| format!("the format {format}")))
        .collect()
}
