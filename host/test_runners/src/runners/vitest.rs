//! Vitest, with its Istanbul or V8 coverage provider.

use crate::ecosystems::node;
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;
use crate::shell::parse::is_in_list;
use crate::test_runner::TestRunner;

/// Matches both `vite.config.*` and `vitest.config.*`.
const CONFIG_PREFIX: &str = "vite";
const SOURCE_EXTENSIONS: [&str; 8] = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"];
/// The flags whose value can be a separate argument.
const VALUE_FLAGS: &str = "-c -t --config --coverage.exclude --coverage.extension \
    --coverage.include --coverage.provider --coverage.reporter --coverage.reportsDirectory --diff \
    --dir --environment --exclude --globalSetup --outputFile --pool --project --reporter --root \
    --setupFiles --shard --snapshotEnvironment --testNamePattern --typecheck.tsconfig --workspace";

pub struct Vitest;

impl TestRunner for Vitest {
    fn name(&self) -> &'static str {
        "Vitest"
    }

    fn lane_name(&self) -> &'static str {
        node::LANE_NAME
    }

    fn languages(&self) -> &'static [&'static str] {
        node::LANGUAGES
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        node::uses_framework(package, "vitest")
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let package = target.package;
        let report_directory = target.build_report_path("");
        let results = target.build_report_path("-junit.xml");
        let has_only_v8 = node::declares_dependency(package, "@vitest/coverage-v8")
            && !node::declares_dependency(package, "@vitest/coverage-istanbul");
        let provider = if has_only_v8 { "v8" } else { "istanbul" };
        // A missed coverage threshold must not look like a failed test.
        let mut threshold_flags = String::new();
        if node::read_config_files(package, CONFIG_PREFIX).contains("thresholds") {
            for metric in ["lines", "functions", "branches", "statements"] {
                threshold_flags += &format!(" --coverage.thresholds.{metric}=0");
            }
        }
        let vitest = node::build_test_command(package, "vitest");
        LaneTemplate {
            command: format!(
                "{vitest} --run --coverage.enabled --coverage.provider={provider} --coverage.reporter=json --coverage.reportsDirectory={} --coverage.reportOnFailure{threshold_flags} --reporter=default --reporter=junit --outputFile.junit={}",
                report_directory.from_package, results.from_package
            ),
            artifact: format!("{}/{}", report_directory.from_root, node::COVERAGE_FILE_NAME),
            results_artifact: Some(results.from_root),
            test_command: format!("{vitest} --run"),
            related_test_command: Some(format!(
                "{} related --run {{files}}",
                node::build_exec_command(package, "vitest")
            )),
            ..LaneTemplate::default()
        }
    }

    fn is_workspace_root(&self, package: PackageDirectory) -> bool {
        let config = node::read_config_files(package, CONFIG_PREFIX);
        package.list_file_names().any(|name| name.starts_with("vitest.workspace."))
            || config.contains("projects:")
            || config.contains("workspace:")
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        node::GENERATED_DIRECTORIES
    }

    fn find_manifest_error(&self, package: PackageDirectory) -> Option<String> {
        node::find_manifest_error(package)
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        invocation.has_argument("vitest")
            || invocation.get_flag_value("--coverage.provider").is_some()
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        let package = invocation.working_directory;
        if let Some(message) = node::find_missing_dependency(package, "vitest", None) {
            return Some(message);
        }
        let provider = match invocation.get_flag_value("--coverage.provider") {
            Some(provider) => provider,
            None if node::read_config_files(package, CONFIG_PREFIX).contains("istanbul") => {
                "istanbul"
            }
            None => "v8",
        };
        if provider == "custom" || !measures_coverage(invocation) {
            return None;
        }
        // A provider works only with the same version of Vitest.
        let version = node::read_installed_version(package, "vitest");
        node::find_missing_dependency(
            package,
            &format!("@vitest/coverage-{provider}"),
            version.as_deref(),
        )
    }

    fn list_selected_tests(&self, invocation: &Invocation) -> Vec<String> {
        if !measures_coverage(invocation) {
            return Vec::new();
        }
        let argv = &invocation.argv;
        let start_index =
            argv.iter().position(|argument| argument == "run" || argument == "vitest").unwrap_or(0);
        let mut selected = Vec::new();
        for [previous, argument] in argv[start_index..].array_windows() {
            if SOURCE_EXTENSIONS.iter().any(|extension| argument.ends_with(extension))
                && !argument.starts_with('-')
                && !is_in_list(previous, VALUE_FLAGS)
            {
                selected.push(argument.clone());
            }
        }
        selected
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some("pass --reporter=default --reporter=junit --outputFile.junit=FILE")
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        node::PROBEABLE_PROGRAMS
    }

    /// Vitest reports `group > test`, and matches a pattern against `group test`.
    fn extend_name_pattern(&self, pattern: String) -> String {
        pattern.replace(" > ", "( > | )")
    }

    fn finds_related_tests(&self, command: &str) -> bool {
        node::has_related_tests_option(command)
    }

    fn build_failure_markers(&self) -> &'static [&'static str] {
        node::BUILD_FAILURE_MARKERS
    }

    fn no_tests_markers(&self) -> &'static [&'static str] {
        &["Tests  no tests"]
    }
}

fn measures_coverage(invocation: &Invocation) -> bool {
    invocation.argv.iter().any(|argument| argument.starts_with("--coverage"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    #[test]
    fn only_positional_files_of_a_coverage_run_select_tests() {
        let package = TestPackage::new(&[]);
        let command = "vitest run --coverage --config other.ts a.test.ts";
        assert_eq!(Vitest.list_selected_tests(&package.parse_invocation(command)), ["a.test.ts"]);
        assert!(
            Vitest.list_selected_tests(&package.parse_invocation("vitest a.test.ts")).is_empty()
        );
    }

    #[test]
    fn a_missing_provider_is_installed_at_the_version_of_vitest() {
        let manifest = ("node_modules/vitest/package.json", r#"{ "version": "5.1.2" }"#);
        let package = TestPackage::new(&[manifest]);
        let invocation = package.parse_invocation("vitest --coverage");
        let message = Vitest.find_missing_dependency(&invocation).unwrap();
        assert!(message.contains("@vitest/coverage-v8@5.1.2"), "{message}");
    }
}
