//! The input and the output of [`TestRunner::build_lane`](crate::TestRunner::build_lane).

use std::collections::BTreeSet;

use crate::package_directory::PackageDirectory;

/// The package for which a lane is generated.
#[derive(Clone, Copy)]
pub struct LaneTarget<'a> {
    /// The lane's working directory.
    pub package: PackageDirectory<'a>,
    pub lane_name: &'a str,
    /// The git-ignored directory for reports, relative to the root.
    pub report_directory: &'a str,
    /// The sources that the lane measures, relative to `package`.
    pub sources: &'a [&'a str],
    /// Directories whose tests belong to another lane or to none, relative to `package`.
    pub excluded_test_directories: &'a [&'a str],
}

/// The location of one file or directory that a lane writes.
pub struct ReportPath {
    /// Relative to the root, for the config's `artifact` and `results_artifact`.
    pub from_root: String,
    /// Relative to the lane's working directory, for its command.
    pub from_package: String,
}

/// The runner-specific part of a `[[lane]]` table, and of its entries in `scoped_tests`.
#[derive(Default)]
pub struct LaneTemplate {
    /// Runs the tests with coverage, in the package's directory.
    pub command: String,
    pub env: Vec<(&'static str, String)>,
    /// The coverage report's path or glob, relative to the root. Its format is detected from its
    /// content. Prefer [`LaneTarget::build_report_path`], whose directory git ignores. If the tool
    /// writes to a fixed path in the package, use [`PackageDirectory::to_root_relative`].
    pub artifact: String,
    /// The test results' path or glob, relative to the root.
    pub results_artifact: Option<String>,
    /// Runs the tests without coverage, in the package's directory.
    pub test_command: String,
    /// Like `test_command`, for only the tests that are related to `{files}`.
    pub related_test_command: Option<String>,
    pub helper_file: Option<HelperFile>,
    /// Named lanes that each run a part of the suite, and that together can replace this lane.
    pub partial_lanes: Vec<(String, LaneTemplate)>,
}

/// A file that a lane's command needs, and that `init` writes in the root.
#[derive(Clone, Copy, PartialEq)]
pub struct HelperFile {
    pub name: &'static str,
    pub content: &'static str,
}

impl LaneTarget<'_> {
    /// Lists the files and directories directly in the package that are or contain sources.
    pub fn list_source_roots(&self) -> BTreeSet<&str> {
        self.sources.iter().filter_map(|path| path.split('/').next()).collect()
    }

    /// Returns the path in `report_directory` whose name is `lane_name` followed by `suffix`.
    pub fn build_report_path(&self, suffix: &str) -> ReportPath {
        let from_root = format!("{}/{}{suffix}", self.report_directory, self.lane_name);
        ReportPath { from_package: self.package.to_directory_relative(&from_root), from_root }
    }
}
