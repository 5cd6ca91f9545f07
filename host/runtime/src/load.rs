//! Compiles and links a component, checks it against the contract, and reads its identity.
//!
//! The caller prefixes each error message with the plugin's path.

use std::cmp::Ordering;

use crapgate_core::identity::{Language, PluginIdentity};
use sha2::{Digest, Sha256};
use wasmtime::Store;
use wasmtime::component::{Component, InstancePre, Linker};

use crate::bindings::crapgate::plugin::identity_types;
use crate::bindings::exports::crapgate::plugin::{analyzer, identity, lane, test_results};
use crate::engine::ON_DEMAND_ENGINE;
use crate::limits::Limits;
use crate::sandbox::{ON_DEMAND_LINKER, Sandbox};

/// The version of the package in `wit/`. The host accepts plugins with the same major version.
pub const CONTRACT_VERSION: &str = "1.0.0";
const IDENTITY_EXPORT_PREFIX: &str = "crapgate:plugin/identity@";
const MAX_NAME_BYTES: usize = 64;

/// Returns the SHA-256 digest of `component`.
pub fn hash_component(component: &[u8]) -> [u8; 32] {
    Sha256::digest(component).into()
}

/// Compiles `component` to machine code for this machine's CPU.
pub fn compile_component(component: &[u8]) -> Result<Vec<u8>, String> {
    // The preamble is the magic number, a two-byte version and a two-byte layer. Layer 0 is a module.
    match component {
        [0, b'a', b's', b'm', _, _, 0, 0, ..] => {
            Err("the file is a core WebAssembly module, not a component; build the plugin for wasm32-wasip2, or with `cargo component build`".into())
        }
        [0, b'a', b's', b'm', ..] => ON_DEMAND_ENGINE.precompile_component(component).map_err(|error| {
            format!("the component is corrupt, or uses a WebAssembly feature that the sandbox does not support: {}; build the plugin again", error.root_cause())
        }),
        _ => Err("the file is not WebAssembly; pass the .wasm file that the plugin's build produces".into()),
    }
}

/// Calls the plugin's `describe`, and checks the result and the plugin's exports against the contract.
///
/// # Safety
/// `machine_code` must be the output of [`compile_component`] or [`crate::precompile_component`] for
/// the component whose hash is `digest`.
pub unsafe fn read_identity(
    digest: [u8; 32],
    machine_code: &[u8],
    limits: Limits,
) -> Result<PluginIdentity, String> {
    // SAFETY: this function has the same requirement on `machine_code`.
    let linked = unsafe { link_component(&ON_DEMAND_LINKER, machine_code) }?;
    let mut store = Sandbox::create_store(&ON_DEMAND_ENGINE, limits);
    Sandbox::reset_deadline(&mut store, 0);
    let description = call_describe(&linked, &mut store).map_err(|error| {
        format!("the call to `describe` failed: {}", store.data().describe_error(&error))
    })?;

    let exports_analyzer = analyzer::GuestIndices::new(&linked).is_ok();
    let exports_lane = lane::GuestIndices::new(&linked).is_ok();
    let exports_test_results = test_results::GuestIndices::new(&linked).is_ok();
    let component_type = linked.component().component_type();
    let identity = PluginIdentity {
        name: description.name,
        version: description.version,
        languages: description.languages.into_iter().map(convert_language).collect(),
        coverage_format: description.format.clone().filter(|_| exports_lane),
        results_format: description.format.filter(|_| exports_test_results),
        exports: component_type.exports(&ON_DEMAND_ENGINE).map(|(name, _)| name.into()).collect(),
        imports: component_type.imports(&ON_DEMAND_ENGINE).map(|(name, _)| name.into()).collect(),
        digest,
    };

    let declares_languages = !identity.languages.is_empty();
    let declares_format = identity.get_report_format().is_some();
    if declares_languages != exports_analyzer || !(declares_languages || declares_format) {
        return Err("a plugin must export `analyzer` and declare its languages, or export `lane` or `test-results` and declare its format; fix the plugin".into());
    }
    check_names(&identity)?;
    Ok(identity)
}

fn call_describe(
    linked: &InstancePre<Sandbox>,
    store: &mut Store<Sandbox>,
) -> wasmtime::Result<identity_types::Plugin> {
    let instance = linked.instantiate(&mut *store)?;
    identity::GuestIndices::new(linked)?.load(&mut *store, &instance)?.call_describe(store)
}

/// Checks the names in `identity` that crapgate writes to config files and to the ratchet file.
fn check_names(identity: &PluginIdentity) -> Result<(), String> {
    for language in &identity.languages {
        for extension in &language.extensions {
            check_name("extension", extension)?;
        }
        check_name("language name", &language.name)?;
    }
    check_name("plugin name", &identity.name)?;
    check_name("plugin version", &identity.version)?;
    if let Some(format) = identity.get_report_format() {
        check_name("format name", format)?;
    }
    Ok(())
}

fn check_name(name_kind: &str, name: &str) -> Result<(), String> {
    let is_valid = (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte));
    if !is_valid {
        return Err(format!(
            "the {name_kind} `{name:.80}` is invalid; change it in the plugin to 1 to {MAX_NAME_BYTES} ASCII letters, digits or `._+-`"
        ));
    }
    Ok(())
}

/// Loads `machine_code`, checks its contract version, and resolves its imports with `linker`.
///
/// # Safety
/// `machine_code` must be the output of [`compile_component`] or [`crate::precompile_component`].
pub(crate) unsafe fn link_component(
    linker: &Linker<Sandbox>,
    machine_code: &[u8],
) -> Result<InstancePre<Sandbox>, String> {
    // SAFETY: this function has the same requirement on `machine_code`.
    let component = unsafe { Component::deserialize(linker.engine(), machine_code) }
        .map_err(|error| format!("{error:#}"))?;
    check_contract_version(&component)?;
    linker.instantiate_pre(&component).map_err(|error| {
        format!("the component has an import that the sandbox does not provide: {error:#}; fix the plugin")
    })
}

fn check_contract_version(component: &Component) -> Result<(), String> {
    let component_type = component.component_type();
    let mut exports = component_type.exports(component.engine());
    let Some(version) = exports.find_map(|(name, _)| name.strip_prefix(IDENTITY_EXPORT_PREFIX))
    else {
        return Err("the component is not a crapgate plugin, because it does not export the interface `identity`; build it against crapgate's WIT contract".into());
    };
    let next_step = match parse_major_version(version).cmp(&parse_major_version(CONTRACT_VERSION)) {
        Ordering::Equal => return Ok(()),
        Ordering::Less => "upgrade the plugin",
        Ordering::Greater => "upgrade crapgate",
    };
    Err(format!(
        "the plugin was built for contract {version}, and this crapgate has {CONTRACT_VERSION}; {next_step}"
    ))
}

fn parse_major_version(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

fn convert_language(language: identity_types::Language) -> Language {
    Language {
        name: language.name,
        analysis_version: language.analysis_version,
        extensions: language.extensions,
        shebangs: language.shebangs,
        test_files: language.test_files,
        dependency_folders: language.dependency_folders,
        manifests: language.manifests,
    }
}
