//! Tests `scripts/notices.py`, which collects third-party license notices, on a small workspace
//! that real cargo resolves.

use std::process::Command;

use crate::support::{CommandOutput, TestProject};

fn add_crate(project: &TestProject, directory: &str, name: &str, extra_manifest: &str) {
    let manifest = format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n");
    project.write_file(format!("{directory}/Cargo.toml"), manifest + extra_manifest);
    project.write_file(format!("{directory}/src/lib.rs"), "");
}

/// Creates a workspace whose host and lane depend on crates with valid licenses, and whose analyzer
/// depends on the crate `name` with `license`.
fn create_workspace(name: &str, license: &str) -> TestProject {
    let project = TestProject::with_files(&[
        ("ours/Cargo.toml", "[workspace]\nmembers = ['host', 'analyzer', 'lane']\nresolver = '1'"),
        ("ours/scripts/notices.py", include_str!("../../scripts/notices.py")),
        ("engine/LICENSE", "the engine's notice"),
        ("engine/vendored/COPYING", "the notice of its C"),
        ("reader/LICENSE-MIT", "the reader's notice"),
        ("wasi", "the C library's notice"),
    ]);
    let build_dependency = |name: &str| format!("[dependencies]\n{name}.path = '../../{name}'\n");
    let build_dependencies = "[build-dependencies]\ntool.path = '../../tool'";
    add_crate(
        &project,
        "ours/host",
        "crapgate",
        &(build_dependency("engine") + build_dependencies),
    );
    add_crate(&project, "ours/lane", "crapgate-lane-a", &build_dependency("reader"));
    add_crate(&project, "ours/analyzer", "crapgate-analyzer-a", &build_dependency(name));
    add_crate(&project, "engine", "engine", "license = 'MIT/Apache-2.0'");
    add_crate(&project, "reader", "reader", "license = '(GPL-2.0-only OR MIT) AND Zlib'");
    add_crate(&project, "tool", "tool", "license = 'GPL-3.0-only'");
    add_crate(&project, name, name, &format!("authors = ['its makers']\nlicense = '{license}'"));
    project
}

/// Runs the script with the user's environment, which cargo needs to find its toolchain.
fn run_notices_script(project: &TestProject) -> CommandOutput {
    let directory = project.root.join("ours");
    CommandOutput::capture(
        Command::new("cargo").args(["generate-lockfile", "--offline"]).current_dir(&directory),
    )
    .assert_exit_code(0);
    let mut script = Command::new("python3");
    script.args(["scripts/notices.py", "../out"]).current_dir(&directory);
    CommandOutput::capture(script.env("WASI_LIBC_NOTICE", project.root.join("wasi")))
}

#[test]
fn notices_cover_host_and_plugin_dependencies_but_not_build_tools() {
    let project = create_workspace("tree-sitter-lua", "MIT");
    run_notices_script(&project).assert_exit_code(0);
    let text = project.read_file("out/third-party.txt");
    for fragment in ["engine's", "of its C", "reader's", "C library's", "Copyright (c) its makers"]
    {
        assert!(text.contains(fragment), "{fragment}: {text}");
    }
    assert!(!text.contains("tool 1.0.0") && project.has_path("out/rust-library.html"));
    project.remove_file("wasi");
    run_notices_script(&project).assert_exit_code(1).assert_stderr_contains("set WASI_LIBC_NOTICE");
}

#[test]
fn missing_notice_or_disallowed_license_fails() {
    run_notices_script(&create_workspace("grammar", "MIT"))
        .assert_exit_code(1)
        .assert_stderr_contains("grammar has no licence file");
    for license in ["GPL-3.0-only", "MIT AND GPL-3.0-only", "(MIT OR ISC) AND SSPL-1.0", "(MIT", ""]
    {
        let project = create_workspace("grammar", license);
        project.write_file("grammar/LICENSE", "a notice");
        run_notices_script(&project)
            .assert_exit_code(1)
            .assert_stderr_contains("which is not an allowed licence");
        assert!(!project.has_path("out"));
    }
}
