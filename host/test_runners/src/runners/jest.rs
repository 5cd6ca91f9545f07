//! Jest. It writes test results only if the package declares jest-junit.

use crate::ecosystems::node;
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

pub struct Jest;

impl TestRunner for Jest {
    fn name(&self) -> &'static str {
        "Jest"
    }

    fn lane_name(&self) -> &'static str {
        node::LANE_NAME
    }

    fn languages(&self) -> &'static [&'static str] {
        node::LANGUAGES
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        node::uses_framework(package, "jest")
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let report_directory = target.build_report_path("");
        let jest = node::build_test_command(target.package, "jest");
        let mut lane = LaneTemplate {
            command: format!(
                "{jest} --coverage --coverageReporters=json --coverageDirectory={} --coverageThreshold={{}}",
                report_directory.from_package
            ),
            artifact: format!("{}/{}", report_directory.from_root, node::COVERAGE_FILE_NAME),
            test_command: format!("{jest} --coverage=false"),
            related_test_command: Some(format!(
                "{jest} --coverage=false --findRelatedTests {{files}}"
            )),
            ..LaneTemplate::default()
        };
        if node::declares_dependency(target.package, "jest-junit") {
            let results = target.build_report_path("-junit.xml");
            lane.command += " --reporters=default --reporters=jest-junit";
            lane.env.push(("JEST_JUNIT_OUTPUT_FILE", results.from_package));
            lane.results_artifact = Some(results.from_root);
        }
        lane
    }

    fn is_workspace_root(&self, package: PackageDirectory) -> bool {
        node::read_config_files(package, "jest").contains("projects")
            || node::read_manifest(package)["jest"]["projects"].is_array()
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        node::GENERATED_DIRECTORIES
    }

    fn find_manifest_error(&self, package: PackageDirectory) -> Option<String> {
        node::find_manifest_error(package)
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.has_argument("jest")
            || invocation.get_flag_value("--coverageDirectory").is_some()
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        node::find_missing_dependency(invocation.working_directory, "jest", None)
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some(
            "add jest-junit, pass --reporters=default --reporters=jest-junit and set JEST_JUNIT_OUTPUT_FILE",
        )
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        node::PROBEABLE_PROGRAMS
    }

    fn finds_related_tests(&self, command: &str) -> bool {
        node::has_related_tests_option(command)
    }

    fn build_failure_markers(&self) -> &'static [&'static str] {
        node::BUILD_FAILURE_MARKERS
    }

    fn no_tests_markers(&self) -> &'static [&'static str] {
        &["Tests:       0 total"]
    }
}
