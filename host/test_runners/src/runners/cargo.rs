//! `cargo test`, with cargo-llvm-cov.

use std::path::Path;

use crapgate_core::paths::{normalize, relative_to};

use crate::copy_environment::CopyEnvironment;
use crate::ecosystems::settings::{list_strings, read_toml};
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

const MANIFEST: &str = "Cargo.toml";

pub struct Cargo;

impl TestRunner for Cargo {
    fn name(&self) -> &'static str {
        "cargo"
    }

    fn lane_name(&self) -> &'static str {
        "rust"
    }

    fn languages(&self) -> &'static [&'static str] {
        &["rust"]
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        package.has_file(MANIFEST)
    }

    /// `--ignore-run-fail` would write a report after failed tests, but it also exits 0, so the
    /// failures would pass the gate.
    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let report = target.build_report_path(".json");
        LaneTemplate {
            command: format!(
                "cargo llvm-cov --workspace --json --output-path {}",
                report.from_package
            ),
            artifact: report.from_root,
            test_command: "cargo test --workspace".into(),
            ..LaneTemplate::default()
        }
    }

    fn is_workspace_root(&self, package: PackageDirectory) -> bool {
        read_workspace_table(package).is_some()
    }

    /// True if `package` is a workspace itself, or if the nearest workspace lists it in `exclude`
    /// and not in `members`.
    fn is_outside_workspace(&self, package: PackageDirectory) -> bool {
        for ancestor in package.list_ancestors() {
            let Some(workspace) = read_workspace_table(ancestor) else { continue };
            let is_listed_in = |key: &str| {
                workspace.get(key).into_iter().flat_map(list_strings).any(|path| {
                    relative_to(package.directory, &ancestor.to_root_relative(&normalize(path)))
                        .is_some()
                })
            };
            return ancestor.directory == package.directory
                || (is_listed_in("exclude") && !is_listed_in("members"));
        }
        false
    }

    fn has_inline_tests(&self) -> bool {
        true
    }

    /// `cargo test --workspace` runs whatever tests a package has, so test files decide nothing.
    fn collects_test_file(&self, _file_name: &str) -> bool {
        false
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        &["target"]
    }

    fn build_scripts(&self) -> &'static [&'static str] {
        &["build.rs"]
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.get_program_name() == "cargo" && invocation.has_argument("llvm-cov")
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        let mut commands = Vec::new();
        if invocation.run_probe("cargo llvm-cov --version")?.exit_code != 0 {
            commands.push("cargo install cargo-llvm-cov --locked");
        }
        let library_directory = invocation.run_probe("rustc --print target-libdir")?.text;
        let llvm_cov = Path::new(library_directory.trim())
            .with_file_name("bin")
            .join("llvm-cov")
            .with_extension(std::env::consts::EXE_EXTENSION);
        if invocation.get_variable("LLVM_COV").is_none() && !llvm_cov.is_file() {
            commands.push("rustup component add llvm-tools");
        }
        if commands.is_empty() {
            return None;
        }
        Some(format!("cargo cannot measure coverage yet; run `{}`", commands.join(" && ")))
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some("run `cargo llvm-cov nextest` with a profile that writes JUnit XML")
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        &["cargo"]
    }

    fn probe_environment(&self) -> &'static [(&'static str, &'static str)] {
        &[("RUSTUP_AUTO_INSTALL", "0")]
    }

    fn build_failure_markers(&self) -> &'static [&'static str] {
        &["error: could not compile"]
    }

    /// With a shared build directory, one copy would run the binaries that another copy or the user
    /// built.
    fn configure_copy_environment(&self, environment: &mut CopyEnvironment) {
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            let directory = [name, "CARGO_TARGET_DIR"]
                .into_iter()
                .filter_map(|variable| environment.overrides.get(variable))
                .find(|path| Path::new(path).starts_with(environment.copy_root))
                .map_or_else(|| "target".into(), String::clone);
            environment.set_variable(name, directory);
        }
    }
}

fn read_workspace_table(package: PackageDirectory) -> Option<toml::Value> {
    read_toml(package, MANIFEST).get("workspace").cloned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    #[test]
    fn an_excluded_package_and_a_nested_workspace_are_outside_the_workspace() {
        let package = TestPackage::new(&[
            (MANIFEST, "[workspace]\nmembers = ['tools/member']\nexclude = ['./tools']\n"),
            ("nested/Cargo.toml", "[workspace]\n"),
        ]);
        for (directory, expected) in
            [("tools/other", true), ("nested", true), ("tools/member", false), ("core", false)]
        {
            let member = package.as_directory().with_directory(directory);
            assert_eq!(Cargo.is_outside_workspace(member), expected, "{directory}");
        }
    }
}
