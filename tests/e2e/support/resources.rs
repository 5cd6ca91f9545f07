//! The build artifacts and fixtures that tests read.

use std::path::{Path, PathBuf};

pub const BINARY_PATH: &str = env!("CARGO_BIN_EXE_crapgate");

pub fn get_fixtures_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures")
}

/// Reads the WebAssembly component that was built from the crate `crapgate_{name}`.
pub fn read_component(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/crapgate_{name}.wasm", crapgate_builtins::COMPONENTS_DIRECTORY))
        .unwrap()
}
