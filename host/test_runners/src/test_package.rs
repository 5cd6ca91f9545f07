//! A temporary package, for unit tests.

use std::collections::BTreeMap;
use std::fs;

use tempfile::TempDir;

use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::PackageDirectory;
use crate::shell::invocation::Invocation;
use crate::test_runner::TestRunner;

pub struct TestPackage {
    root: TempDir,
    tracked_files: Vec<String>,
}

impl TestPackage {
    /// Writes `files`, each a path and its content, and treats all of them as tracked.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let root = TempDir::new().unwrap();
        for (path, content) in files {
            let file = root.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, content).unwrap();
        }
        let mut tracked_files: Vec<String> = files.iter().map(|&(path, _)| path.into()).collect();
        tracked_files.sort();
        Self { root, tracked_files }
    }

    pub fn as_directory(&self) -> PackageDirectory<'_> {
        PackageDirectory::from_root(self.root.path(), &self.tracked_files)
    }

    /// Builds the lane `unit` for `directory`, with reports in `cov`.
    pub fn build_lane(&self, runner: &dyn TestRunner, directory: &str) -> LaneTemplate {
        runner.build_lane(&LaneTarget {
            package: self.as_directory().with_directory(directory),
            lane_name: "unit",
            report_directory: "cov",
            sources: &[],
            excluded_test_directories: &[],
        })
    }

    /// Parses `command` as a simple command at the root, with probes disabled.
    pub fn parse_invocation(&self, command: &str) -> Invocation<'_> {
        let argv = shlex::split(command).unwrap();
        Invocation::new(argv, self.as_directory(), BTreeMap::new(), None)
    }
}
