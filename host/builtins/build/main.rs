//! Builds every crate under `analyzers/` and `lanes/` as a component, compiles each component to
//! machine code, and generates the files in `OUT_DIR` that `src/lib.rs` embeds.

mod toolchain;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use crapgate_core::identity::PluginIdentity;
use crapgate_runtime::{
    Limits, compute_compatibility_key, hash_component, precompile_component, read_identity,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WASM_TARGET: &str = "wasm32-wasip2";
const GUEST_PROFILE: &str = "guest";

/// Recursive parsers need a large stack. Its pages use no memory until they are accessed.
const GUEST_RUSTFLAGS: [&str; 2] =
    ["-Ctarget-feature=+simd128", "-Clink-arg=-zstack-size=16777216"];

fn main() -> ExitCode {
    match run_build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("\n{error}");
            ExitCode::FAILURE
        }
    }
}

fn run_build() -> Result<()> {
    let workspace_root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .ok_or("CARGO_MANIFEST_DIR is not of the form WORKSPACE/host/builtins")?;
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    // This is outside the profile's directory, so that all profiles share one build of the plugins.
    let guest_target_directory = output_directory
        .ancestors()
        .nth(5)
        .ok_or("OUT_DIR is not of the form TARGET/PROFILE/build/PACKAGE/HASH/out")?
        .join("guests");
    for input in ["analyzers", "lanes", "sdk", "wit", "tests/plugins", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", workspace_root.join(input).display());
    }
    let components_directory = get_components_directory(&guest_target_directory);
    println!("cargo::rustc-env=COMPONENTS_DIRECTORY={}", components_directory.display());

    fs::write(output_directory.join("sdk.rs"), generate_sdk_table(workspace_root)?)?;

    let mut builtin_packages = list_packages(&workspace_root.join("analyzers"), "analyzer")?;
    builtin_packages.extend(list_packages(&workspace_root.join("lanes"), "lane")?);
    // The test plugins are built too, but not embedded.
    let test_packages = list_packages(&workspace_root.join("tests/plugins"), "test")?;
    let all_packages = [&builtin_packages[..], &test_packages].concat();
    build_components(workspace_root, &guest_target_directory, &all_packages)?;
    write_plugin_tables(&builtin_packages, &guest_target_directory, &output_directory)
}

fn get_components_directory(guest_target_directory: &Path) -> PathBuf {
    guest_target_directory.join(WASM_TARGET).join(GUEST_PROFILE)
}

/// Returns the Rust expression for `SDK_FILES`: the files that `plugin new` copies into each crate
/// that it generates.
fn generate_sdk_table(workspace_root: &Path) -> Result<String> {
    let mut pending_paths =
        Vec::from(["sdk/Cargo.toml", "sdk/src", "wit"].map(|path| workspace_root.join(path)));
    let mut rows = Vec::new();
    while let Some(path) = pending_paths.pop() {
        if path.is_dir() {
            pending_paths.extend(fs::read_dir(&path)?.flatten().map(|entry| entry.path()));
        } else {
            let relative_path = path.strip_prefix(workspace_root)?;
            rows.push(format!("    ({relative_path:?}, include_str!({path:?})),\n"));
        }
    }
    rows.sort();
    Ok(format!("&[\n{}]\n", rows.concat()))
}

/// Returns the sorted package names of the crates in `directory`. The crate in the subdirectory NAME
/// must be named `crapgate-KIND-NAME`.
fn list_packages(directory: &Path, kind: &str) -> Result<Vec<String>> {
    let mut packages = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.path().join("Cargo.toml").exists() {
            packages.push(format!("crapgate-{kind}-{}", entry.file_name().display()));
        }
    }
    packages.sort();
    Ok(packages)
}

/// Runs a nested `cargo build` of `packages` for `WASM_TARGET`.
fn build_components(
    workspace_root: &Path,
    guest_target_directory: &Path,
    packages: &[String],
) -> Result<()> {
    let status = Command::new(env::var_os("CARGO").ok_or("CARGO is not set")?)
        .args(["build", "--profile", GUEST_PROFILE, "--target", WASM_TARGET, "--target-dir"])
        .arg(guest_target_directory)
        .args(packages.iter().flat_map(|package| ["--package", package]))
        .current_dir(workspace_root)
        .envs(toolchain::build_environment(WASM_TARGET)?)
        .env("CARGO_ENCODED_RUSTFLAGS", GUEST_RUSTFLAGS.join("\x1f"))
        // These configure the host's build: clippy, coverage instrumentation and CPU tuning.
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CFLAGS")
        .env_remove("CARGO_INCREMENTAL")
        .stdout(std::io::stderr())
        .status()?;
    if !status.success() {
        return Err(format!("building the plugins failed ({status}); fix the errors above").into());
    }
    Ok(())
}

/// Writes three things to `output_directory`: the machine code of each of `packages`, `code.rs`
/// (an array that includes those files), and `identities`, in the same order.
fn write_plugin_tables(
    packages: &[String],
    guest_target_directory: &Path,
    output_directory: &Path,
) -> Result<()> {
    let target = env::var("TARGET")?;
    let mut identities = Vec::new();
    let mut code_rows = String::new();
    for package in packages {
        let file_name = format!("{}.wasm", package.replace('-', "_"));
        let component = fs::read(get_components_directory(guest_target_directory).join(file_name))?;
        identities.push(identify_component(guest_target_directory, package, &component)?);

        let cached_path = precompile_cached(guest_target_directory, package, &component, &target)?;
        let embedded_path = output_directory.join(package);
        fs::copy(cached_path, &embedded_path)?;
        code_rows += &format!("    include_bytes!({embedded_path:?}),\n");
    }
    fs::write(output_directory.join("identities"), postcard::to_vec(&identities)?)?;
    fs::write(output_directory.join("code.rs"), format!("&[\n{code_rows}]\n"))?;
    Ok(())
}

/// Runs `component` to read its identity. That needs machine code for `HOST`, which differs from
/// `TARGET` when cross-compiling.
fn identify_component(
    guest_target_directory: &Path,
    package: &str,
    component: &[u8],
) -> Result<PluginIdentity> {
    let path = precompile_cached(guest_target_directory, package, component, &env::var("HOST")?)?;
    let machine_code = fs::read(path)?;
    // SAFETY: the file contains the output of `precompile_component` for `component`.
    Ok(unsafe { read_identity(hash_component(component), &machine_code, Limits::default()) }?)
}

/// Returns the path of the machine code of `component` for the triple `target`. The file is cached
/// between builds, so that editing one plugin recompiles only that plugin.
fn precompile_cached(
    guest_target_directory: &Path,
    package: &str,
    component: &[u8],
    target: &str,
) -> Result<PathBuf> {
    let cache_directory = guest_target_directory.join("compiled").join(target).join(package);
    let compatibility_key = compute_compatibility_key(target)?;
    let path = cache_directory.join(format!("{}-{compatibility_key:x}", blake3::hash(component)));
    if path.exists() {
        return Ok(path);
    }
    if cache_directory.exists() {
        fs::remove_dir_all(&cache_directory)?;
    }
    fs::create_dir_all(&cache_directory)?;
    let temporary_path = path.with_extension("part");
    fs::write(&temporary_path, precompile_component(component, target)?)?;
    fs::rename(temporary_path, &path)?;
    Ok(path)
}
