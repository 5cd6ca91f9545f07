//! The built-in plugins. They run in the same sandbox as third-party plugins, but the build script
//! compiles them to machine code, so the first run on a new machine compiles nothing.

use crapgate_core::identity::PluginIdentity;
use crapgate_runtime::{CodeLoader, Limits, Plugin};

/// A postcard-encoded `Vec<PluginIdentity>`, in the same order as `MACHINE_CODE`.
static IDENTITIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/identities"));
static MACHINE_CODE: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/code.rs"));

/// The `(path, content)` of each file of the SDK and of `wit/`. Paths are relative to the workspace.
pub static SDK_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

/// The directory with this build's `.wasm` components, which tests load as third-party plugins.
pub const COMPONENTS_DIRECTORY: &str = env!("COMPONENTS_DIRECTORY");

/// Returns every built-in plugin. Each one loads its machine code on its first call.
pub fn create_plugins(limits: Limits) -> Vec<Plugin> {
    let identities: Vec<PluginIdentity> =
        postcard::from_bytes(IDENTITIES).expect("the build script encodes valid identities");
    let mut plugins = Vec::with_capacity(identities.len());
    for (identity, &machine_code) in identities.into_iter().zip(MACHINE_CODE) {
        let load_code: CodeLoader = Box::new(move || Ok(machine_code.into()));
        // SAFETY: the build script produced `machine_code` with `precompile_component`, and it is
        // embedded in the binary.
        plugins.push(unsafe { Plugin::new(identity, true, load_code, limits) });
    }
    plugins
}
