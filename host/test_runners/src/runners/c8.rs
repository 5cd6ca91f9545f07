//! c8 around a package's `test` script, for `node --test`, AVA, Mocha, tape and uvu.

use crate::ecosystems::node;
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

/// A `test` script with one of these tokens runs its tests in Node.js, where c8 can measure them.
const TEST_SCRIPT_TOKENS: [&str; 5] = ["--test", "ava", "mocha", "tape", "uvu"];

pub struct C8;

impl TestRunner for C8 {
    fn name(&self) -> &'static str {
        "c8"
    }

    fn lane_name(&self) -> &'static str {
        node::LANE_NAME
    }

    fn languages(&self) -> &'static [&'static str] {
        node::LANGUAGES
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        let manifest = node::read_manifest(package);
        let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
        script.split_whitespace().any(|token| TEST_SCRIPT_TOKENS.contains(&token))
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let report_directory = target.build_report_path("");
        LaneTemplate {
            command: format!(
                "{} --reporter=json --reports-dir={} --check-coverage=false npm test",
                node::build_exec_command(target.package, "c8"),
                report_directory.from_package
            ),
            artifact: format!("{}/{}", report_directory.from_root, node::COVERAGE_FILE_NAME),
            test_command: "npm test".into(),
            ..LaneTemplate::default()
        }
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        node::GENERATED_DIRECTORIES
    }

    fn find_manifest_error(&self, package: PackageDirectory) -> Option<String> {
        node::find_manifest_error(package)
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.has_argument("c8")
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        node::find_missing_dependency(invocation.working_directory, "c8", None)
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        node::PROBEABLE_PROGRAMS
    }

    fn build_failure_markers(&self) -> &'static [&'static str] {
        node::BUILD_FAILURE_MARKERS
    }

    /// Mocha prints `N failing`, and exits with `N`.
    fn exits_with_failure_count(&self, output: &str) -> bool {
        output.contains(" failing\n")
    }
}
