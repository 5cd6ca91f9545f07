//! Finds the tools that compile the plugins, and reports what to install if one is missing.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const CC_VARIABLE: &str = "CC_wasm32_wasip2";
const AR_VARIABLE: &str = "AR_wasm32_wasip2";
const CFLAGS_VARIABLE: &str = "CFLAGS_wasm32_wasip2";
const WASI_SDK_VARIABLE: &str = "WASI_SDK_PATH";

/// The directories in which Linux distributions install wasi-libc's headers.
const HEADER_DIRECTORIES: [&str; 4] = [
    "/usr/include/wasm32-wasi",
    "/usr/share/wasi-sysroot/include/wasm32-wasi",
    "/usr/wasm32-wasi/include",
    "/usr/include/wasm32-wasip1",
];

/// The version suffixes of `clang` and `llvm-ar`, in order of preference.
const LLVM_SUFFIXES: [&str; 8] = ["-19", "", "-22", "-21", "-20", "-18", "-17", "-16"];

const MISSING_C_COMPILER_MESSAGE: &str = "\
No C compiler for WebAssembly was found, and the tree-sitter grammars need one.
  Debian or Ubuntu:  apt-get install clang-19 llvm-19 wasi-libc
  Other systems:     extract the WASI SDK, and set WASI_SDK_PATH to its directory
`make setup` installs these on supported systems.";

struct CToolchain {
    compiler: PathBuf,
    archiver: PathBuf,
    flags: String,
}

/// Checks that Rust and C can be compiled for `target`, and returns the environment variables that
/// configure the `cc` crate for it. Returns none if the user has set `CC_wasm32_wasip2`.
pub fn build_environment(target: &str) -> Result<Vec<(&'static str, OsString)>, String> {
    for variable in [CC_VARIABLE, AR_VARIABLE, CFLAGS_VARIABLE, WASI_SDK_VARIABLE] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    if !has_rust_target(target) {
        return Err(format!(
            "The Rust target {target} is not installed. Install it with:\n  rustup target add {target}"
        ));
    }
    if env::var_os(CC_VARIABLE).is_some() {
        return Ok(Vec::new());
    }
    let toolchain = match env::var_os(WASI_SDK_VARIABLE) {
        Some(sdk_directory) => find_sdk_toolchain(Path::new(&sdk_directory))?,
        None => find_system_toolchain().ok_or(MISSING_C_COMPILER_MESSAGE)?,
    };
    Ok(vec![
        (CC_VARIABLE, toolchain.compiler.into()),
        (AR_VARIABLE, toolchain.archiver.into()),
        (CFLAGS_VARIABLE, format!("{} -mbulk-memory -DNDEBUG", toolchain.flags).into()),
    ])
}

fn has_rust_target(target: &str) -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let output =
        Command::new(rustc).args(["--print", "target-libdir", "--target", target]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

fn find_sdk_toolchain(sdk_directory: &Path) -> Result<CToolchain, String> {
    Ok(CToolchain {
        compiler: find_sdk_tool(sdk_directory, "clang")?,
        archiver: find_sdk_tool(sdk_directory, "llvm-ar")?,
        flags: String::new(),
    })
}

fn find_sdk_tool(sdk_directory: &Path, name: &str) -> Result<PathBuf, String> {
    let path = sdk_directory.join("bin").join(name);
    which::which(&path).map_err(|_| {
        format!(
            "{} is missing; set {WASI_SDK_VARIABLE} to the directory of the WASI SDK",
            path.display()
        )
    })
}

fn find_system_toolchain() -> Option<CToolchain> {
    let header_directory = HEADER_DIRECTORIES
        .iter()
        .find(|directory| Path::new(directory).join("stdlib.h").exists())?;
    for suffix in LLVM_SUFFIXES {
        if let Ok(compiler) = which::which(format!("clang{suffix}"))
            && let Ok(archiver) = which::which(format!("llvm-ar{suffix}"))
        {
            let flags = format!("--target=wasm32-wasi -isystem {header_directory}");
            return Some(CToolchain { compiler, archiver, flags });
        }
    }
    None
}
