//! The trait that each test runner implements.

use std::path::{Path, PathBuf};

use crate::copy_environment::CopyEnvironment;
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;

/// A file in which a coverage tool accumulates data while the tests run. Two lanes that write the
/// same file cannot run in parallel.
#[derive(Clone, Debug, PartialEq)]
pub struct DataFile {
    /// Relative to the project root.
    pub path: String,
    /// The environment variable that sets the path.
    pub variable: &'static str,
}

/// The facts about one test runner. Only the first five methods are required.
///
/// A user's command can hide its runner behind a script, such as `make test`. So a method that is
/// documented as *called on every runner* runs whether or not the project uses this runner, and
/// must have no effect on a project that does not.
pub trait TestRunner: Sync {
    /// The name that is shown to the user, and the `runner` field of `init --json`.
    fn name(&self) -> &'static str;

    /// The name of the lane that `init` writes. If several packages get a lane of this name, each
    /// has its directory appended.
    fn lane_name(&self) -> &'static str;

    /// The languages that it measures, by the names that `docs/languages.md` lists.
    fn languages(&self) -> &'static [&'static str];

    /// Whether `package` is the top directory of a package that is tested with this runner.
    /// The package gets a lane only if it also has sources and tests: see
    /// [`Self::collects_test_file`].
    fn is_used_in(&self, package: PackageDirectory) -> bool;

    /// Builds the commands that run the tests of `target`, with and without coverage.
    ///
    /// It is also called for a project in which [`Self::is_used_in`] is false, to write a
    /// commented-out example for sources that have no lane.
    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate;

    // Package layout, for `init`.

    /// Whether a run in `package` also tests the packages below it, which then get no lane.
    fn is_workspace_root(&self, _package: PackageDirectory) -> bool {
        false
    }

    /// Whether `package` needs its own lane although it is below a workspace root.
    fn is_outside_workspace(&self, _package: PackageDirectory) -> bool {
        false
    }

    /// Whether tests are written inside the sources, so that a package gets a lane even if it has
    /// no test file.
    fn has_inline_tests(&self) -> bool {
        false
    }

    /// Whether the runner collects tests from `file_name`, which is known to be test code. A
    /// package with no such file gets no lane, unless [`Self::has_inline_tests`].
    fn collects_test_file(&self, _file_name: &str) -> bool {
        true
    }

    /// The names of the directories that a run writes in the work tree. `init` adds them to
    /// `.gitignore`. It adds no pattern for a single file.
    fn generated_directories(&self) -> &'static [&'static str] {
        &[]
    }

    /// The names of the source files, at the top of a package, that build it and that no test
    /// executes. Called on every runner.
    fn build_scripts(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether every source file in `directory` is an importable module, even one that has the name
    /// of a build script. Called on every runner.
    fn is_importable_directory(&self, _directory: PackageDirectory) -> bool {
        false
    }

    /// Lists the directories below `root` that are projects containing only tests. Called on every
    /// runner.
    fn list_test_project_directories<'a>(&self, _root: PackageDirectory<'a>) -> Vec<&'a str> {
        Vec::new()
    }

    /// Returns a message if the manifest in `package` does not parse, since [`Self::is_used_in`]
    /// cannot detect the runner then. Called on every runner.
    fn find_manifest_error(&self, _package: PackageDirectory) -> Option<String> {
        None
    }

    // Preflight checks of a lane's command, for `init` and `doctor`.

    /// Whether `invocation` starts this runner. It selects the runner for the next three methods.
    fn matches_invocation(&self, _invocation: &Invocation) -> bool {
        false
    }

    /// Returns a message if `invocation` needs a package that is not installed. The message ends
    /// with the command that installs it.
    fn find_missing_dependency(&self, _invocation: &Invocation) -> Option<String> {
        None
    }

    /// Lists the test paths to which `invocation` restricts a coverage run. Empty if it runs the
    /// whole suite.
    fn list_selected_tests(&self, _invocation: &Invocation) -> Vec<String> {
        Vec::new()
    }

    /// How to make the runner write test results, as an imperative clause. `None` gives generic
    /// advice.
    fn results_advice(&self) -> Option<&'static str> {
        None
    }

    /// Returns the coverage data file that `invocation` writes. Called on every runner.
    fn find_data_file(&self, _invocation: &Invocation) -> Option<DataFile> {
        None
    }

    /// The programs for which `--version` returns at once and has no side effect. Do not list a
    /// package manager that installs before it answers. Called on every runner.
    fn probeable_programs(&self) -> &'static [&'static str] {
        &[]
    }

    /// The environment variables that stop a probe from writing a cache or downloading a toolchain.
    /// Called on every runner.
    fn probe_environment(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    // Advice about reports.

    /// Returns advice on recovering the report from partial data, after a lane's command has exited
    /// without writing it. `report_path` is relative to `working_directory`. Called on every runner.
    fn suggest_report_recovery(
        &self,
        _working_directory: &Path,
        _report_path: &str,
    ) -> Option<String> {
        None
    }

    /// How to make the report record which tests executed each line, as an imperative clause.
    /// Called on every runner.
    fn per_test_coverage_advice(&self) -> Option<&'static str> {
        None
    }

    // Test selection, for `retest_command` and `scoped_tests`.

    /// Whether `command` starts this runner, and needs [`Self::convert_test_ids`] because the runner
    /// does not accept the test ids of its own report. Called on every runner.
    fn needs_test_id_conversion(&self, _command: &str) -> bool {
        false
    }

    /// Converts each of `test_ids`, which have the report's form `GROUP::NAME`, to the argument that
    /// selects that test. `tracked_files` are relative to the lane's working directory.
    fn convert_test_ids(&self, test_ids: &[String], _tracked_files: &[&str]) -> Vec<String> {
        test_ids.to_vec()
    }

    /// Builds the argument that selects `test_names`, if `command_prefix` ends with a flag of this
    /// runner that does not take a regular expression. Called on every runner.
    fn build_name_filter(&self, _command_prefix: &str, _test_names: &[&str]) -> Option<String> {
        None
    }

    /// Extends `pattern`, a regular expression for a test's name in the report, so that it also
    /// matches the name by which this runner filters. Called on every runner.
    fn extend_name_pattern(&self, pattern: String) -> String {
        pattern
    }

    /// Whether `command` takes source files and finds their tests itself. Called on every runner.
    fn finds_related_tests(&self, _command: &str) -> bool {
        false
    }

    // Failures that are not test failures. Each method is called on every runner.

    /// Substrings of the output that indicate a failed build.
    fn build_failure_markers(&self) -> &'static [&'static str] {
        &[]
    }

    /// Substrings of the output that indicate that the tests could not be loaded, or that none ran.
    fn no_tests_markers(&self) -> &'static [&'static str] {
        &[]
    }

    /// The exit codes that indicate that no test ran.
    fn no_tests_exit_codes(&self) -> &'static [i32] {
        &[]
    }

    /// Whether `output` comes from a runner whose exit code is its number of failed tests, so that
    /// no exit code has a special meaning.
    fn exits_with_failure_count(&self, _output: &str) -> bool {
        false
    }

    // Copies of the checkout. Each method is called on every runner.

    /// The names of the directories that cache compiled sources. They are not copied: each copy
    /// fills its own.
    fn cache_directories(&self) -> &'static [&'static str] {
        &[]
    }

    /// Lists the files that cache the compiled form of `source`. `None` if they are unknown for its
    /// language; the copy then invalidates caches by modification time, which can take a second.
    fn list_cache_files(&self, _source: &Path) -> Option<Vec<PathBuf>> {
        None
    }

    /// Sets the variables that make the runner build and load the copy's sources, and share no
    /// build output with the work tree or with another copy.
    fn configure_copy_environment(&self, _environment: &mut CopyEnvironment) {}

    /// Sets the variables that make the runner stop at the first failed test.
    fn enable_fail_fast(&self, _environment: &mut CopyEnvironment) {}
}
