//! `go test`, with its own coverage profile.

use std::path::PathBuf;

use crate::copy_environment::CopyEnvironment;
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

pub struct GoTest;

impl TestRunner for GoTest {
    fn name(&self) -> &'static str {
        "go test"
    }

    fn lane_name(&self) -> &'static str {
        "go"
    }

    fn languages(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        package.has_file("go.mod")
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let report = target.build_report_path(".out");
        LaneTemplate {
            command: format!("go test -coverprofile={} -coverpkg=./... ./...", report.from_package),
            artifact: report.from_root,
            test_command: "go test ./...".into(),
            ..LaneTemplate::default()
        }
    }

    fn collects_test_file(&self, file_name: &str) -> bool {
        file_name.ends_with("_test.go")
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.get_program_name() == "go" && invocation.has_argument("test")
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some("run it as `gotestsum --junitfile FILE -- FLAGS`")
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn probe_environment(&self) -> &'static [(&'static str, &'static str)] {
        &[("GOTOOLCHAIN", "local")]
    }

    fn build_failure_markers(&self) -> &'static [&'static str] {
        &["[build failed]"]
    }

    /// `-count=1` bypasses the test cache. A cached run is so short that a timeout derived from its
    /// duration would fail every real run.
    fn configure_copy_environment(&self, environment: &mut CopyEnvironment) {
        // The variable overrides the flags that `go env -w` saved, so it must repeat them.
        let flags = (environment.get_inherited)("GOFLAGS")
            .or_else(|| read_saved_flags(environment))
            .unwrap_or_default();
        environment.set_variable("GOFLAGS", format!("{flags} -count=1").trim_start());
    }
}

/// Reads `GOFLAGS` from the file that `go env -w` writes.
fn read_saved_flags(environment: &CopyEnvironment) -> Option<String> {
    let get_inherited = environment.get_inherited;
    let default_directory =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    let config_directory =
        match get_inherited("APPDATA").or_else(|| get_inherited("XDG_CONFIG_HOME")) {
            Some(directory) => PathBuf::from(directory),
            None => std::env::home_dir()?.join(default_directory),
        };
    let file =
        get_inherited("GOENV").map_or_else(|| config_directory.join("go/env"), PathBuf::from);
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix("GOFLAGS=")).map(String::from)
}
