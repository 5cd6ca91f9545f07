//! Conventional names of the files and directories that are not production code.

use crapgate_core::paths::relative_to;

use crate::package_directory::PackageDirectory;
use crate::runners::RUNNERS;

/// Not production code when they are at the top of a package. Deeper in the tree they can be, as in
/// `com/example`.
const AUXILIARY_DIRECTORIES: [&str; 19] = [
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "build",
    "demo",
    "demos",
    "dist",
    "doc",
    "docs",
    "e2e",
    "example",
    "fixtures",
    "fuzz",
    "performance_tests",
    "sample",
    "samples",
    "vendor",
    "website",
];

/// Test directories that source selection does not exclude by default, relative to a package.
const TEST_DIRECTORIES: [&str; 5] =
    ["spec", "src/androidTest", "src/integrationTest", "src/it", "src/testFixtures"];

/// Directories of vendored or generated code, at any depth.
pub const VENDORED_AND_GENERATED_DIRECTORIES: [&str; 8] = [
    "__fixtures__",
    "__generated__",
    "__mocks__",
    "_vendor",
    "generated",
    "third-party",
    "third_party",
    "vendor",
];

pub const GENERATED_AND_CONFIG_FILES: [&str; 10] = [
    "*.generated.*",
    "*.min.js",
    "*.pb.go",
    "*_pb2.py",
    "*_pb2_grpc.py",
    "*.config.js",
    "*.config.cjs",
    "*.config.mjs",
    "*.config.ts",
    "*.config.mts",
];

/// crapkit writes these exclude globs into every config, whether or not they match a file.
pub const CRAPKIT_GLOBS: [&str; 4] = ["**/dist/**", "**/build/**", "**/*.test.*", "**/*.spec.*"];

/// The build scripts of toolchains that have no registered runner.
const OTHER_BUILD_SCRIPTS: [&str; 1] = ["build.zig"];

/// Whether a directory called `name` holds examples, documentation, benchmarks or build output.
pub fn is_auxiliary_directory(name: &str, is_at_package_top: bool) -> bool {
    let name = name.trim_matches('_').to_lowercase();
    name == "examples" || (is_at_package_top && AUXILIARY_DIRECTORIES.contains(&name.as_str()))
}

/// Whether `file_name`, at the top of `package`, is a build script or a hidden configuration file.
pub fn is_tooling_file(package: PackageDirectory, file_name: &str) -> bool {
    if file_name.starts_with('.') {
        return true;
    }
    let is_build_script = OTHER_BUILD_SCRIPTS.contains(&file_name)
        || RUNNERS.iter().any(|runner| runner.build_scripts().contains(&file_name));
    is_build_script && !RUNNERS.iter().any(|runner| runner.is_importable_directory(package))
}

/// Lists the directories below `root` that are projects containing only tests.
pub fn list_test_project_directories<'a>(root: PackageDirectory<'a>) -> Vec<&'a str> {
    RUNNERS.iter().flat_map(|runner| runner.list_test_project_directories(root)).collect()
}

/// Returns the conventional test directory that contains `path_in_package`.
pub fn find_test_directory(path_in_package: &str) -> Option<&'static str> {
    TEST_DIRECTORIES.into_iter().find(|directory| relative_to(path_in_package, directory).is_some())
}

/// Returns a message if a manifest in `package` does not parse. Such a package gets no lane.
pub fn find_manifest_error(package: PackageDirectory) -> Option<String> {
    RUNNERS.iter().find_map(|runner| runner.find_manifest_error(package))
}
