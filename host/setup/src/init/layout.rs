//! Finds the packages that have a test runner, and divides the sources into scopes and lanes.

use std::collections::{BTreeMap, BTreeSet};

use crapgate_core::paths::{file_name, relative_to};
use crapgate_project::root::STATE_DIRECTORY;
use crapgate_test_runners::lane_template::{LaneTarget, LaneTemplate};
use crapgate_test_runners::package_directory::{PackageDirectory, list_parent_directories};
use crapgate_test_runners::{RUNNERS, TestRunner};

use super::file_classification::FileClassification;
use super::path_classifier::CodeFile;
use super::plan::{PlannedLane, PlannedScope};

#[derive(Default)]
pub struct Layout<'a> {
    pub scopes: Vec<PlannedScope>,
    pub lanes: Vec<GeneratedLane<'a>>,
    /// For scopes that have no runner: the default lane of their language, written as a comment.
    pub example_lanes: Vec<GeneratedLane<'a>>,
    /// The tests of packages that have a runner but no source, and therefore no lane.
    pub tests_without_lane: Vec<&'a str>,
}

pub struct GeneratedLane<'a> {
    pub name: String,
    pub runner: &'static dyn TestRunner,
    /// The lane's working directory.
    pub package: PackageDirectory<'a>,
    pub template: LaneTemplate,
    pub scopes: Vec<String>,
}

/// A directory, and a runner that is used in it. The order is by directory, then by runner priority.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Package<'a> {
    directory: &'a str,
    /// An index into [`RUNNERS`].
    runner_index: usize,
}

type PackageSet<'a> = BTreeSet<Package<'a>>;

impl Package<'_> {
    fn get_runner(self) -> &'static dyn TestRunner {
        RUNNERS[self.runner_index]
    }
}

impl<'a> Layout<'a> {
    pub fn new(root: PackageDirectory<'a>, files: &FileClassification<'a>) -> Self {
        let tested_packages = find_tested_packages(root, files);
        let mut sources_by_package: BTreeMap<Package, Vec<&CodeFile>> = BTreeMap::new();
        let mut unmeasured_sources = Vec::new();
        for file in &files.sources {
            match find_owning_package(&tested_packages, file) {
                Some(package) => sources_by_package.entry(package).or_default().push(file),
                None => unmeasured_sources.push(file),
            }
        }
        let lane_packages: PackageSet = sources_by_package.keys().copied().collect();
        let mut layout = Self::default();
        for test in &files.tests {
            if find_owning_package(&lane_packages, test).is_none()
                && find_collecting_package(&tested_packages, test).is_some()
            {
                layout.tests_without_lane.push(test.path);
            }
        }
        for (package, sources) in sources_by_package {
            let mut lane = GeneratedLane::new(
                layout.choose_lane_name(package, &lane_packages),
                package.get_runner(),
                root.with_directory(package.directory),
                &sources,
                &list_excluded_test_directories(package, &lane_packages, files),
            );
            lane.scopes = layout.add_scopes(package.directory, &sources, Some(&lane.name));
            layout.lanes.push(lane);
        }
        layout.add_scopes("", &unmeasured_sources, None);
        layout.add_example_lanes(root, &unmeasured_sources);
        layout
    }

    /// Returns the runner's lane name, followed by the directory if several lanes would have that name.
    fn choose_lane_name(&self, package: Package, lane_packages: &PackageSet) -> String {
        let base_name = package.get_runner().lane_name();
        let lane_count = lane_packages
            .iter()
            .filter(|other| other.get_runner().lane_name() == base_name)
            .count();
        let directory = if lane_count == 1 { "" } else { package.directory };
        let candidates = [file_name(directory), directory]
            .map(|suffix| to_slug(&format!("{base_name}-{suffix}")));
        choose_unique_name(&candidates, |name| self.lanes.iter().any(|lane| lane.name == name))
    }

    /// Adds the scopes for `sources`, and returns their names. A package below the root is one scope.
    /// The root package has one for each top-level directory, and one for its other files.
    fn add_scopes(
        &mut self,
        package_directory: &str,
        sources: &[&CodeFile],
        lane_name: Option<&str>,
    ) -> Vec<String> {
        let mut sources_by_path: BTreeMap<&str, Vec<&CodeFile>> = BTreeMap::new();
        for file in sources {
            let scope_path = match file.path.split_once('/') {
                Some((top_directory, _))
                    if package_directory.is_empty() && is_valid_scope_path(top_directory) =>
                {
                    top_directory
                }
                _ => package_directory,
            };
            sources_by_path.entry(scope_path).or_default().push(file);
        }
        let mut names = Vec::new();
        for (path, sources) in sources_by_path {
            let languages: BTreeSet<String> =
                sources.iter().map(|file| file.language.name.clone()).collect();
            let languages = Vec::from_iter(languages);
            let name = self.choose_scope_name(path, &languages[0]);
            names.push(name.clone());
            self.scopes.push(PlannedScope {
                name,
                path: if path.is_empty() { ".".into() } else { path.into() },
                languages,
                file_count: sources.len(),
                lane: lane_name.map(String::from),
            });
        }
        names
    }

    fn choose_scope_name(&self, path: &str, language: &str) -> String {
        let path = if path.is_empty() { "root" } else { path };
        let short_name = file_name(path);
        let candidates =
            [short_name.into(), path.replace('/', "-"), format!("{short_name}-{language}")];
        choose_unique_name(&candidates, |name| self.scopes.iter().any(|scope| scope.name == name))
    }

    /// Skips a language that already has a lane, which serves as the example.
    fn add_example_lanes(&mut self, root: PackageDirectory<'a>, unmeasured_sources: &[&CodeFile]) {
        for &runner in RUNNERS {
            let scopes: Vec<String> = self
                .scopes
                .iter()
                .filter(|scope| scope.lane.is_none())
                .filter(|scope| {
                    scope.languages.iter().any(|language| measures_language(runner, language))
                })
                .map(|scope| scope.name.clone())
                .collect();
            let has_example = self
                .lanes
                .iter()
                .chain(&self.example_lanes)
                .any(|lane| lane.runner.languages() == runner.languages());
            if scopes.is_empty() || has_example {
                continue;
            }
            let mut sources = unmeasured_sources.to_vec();
            sources.retain(|file| measures_language(runner, &file.language.name));
            let lane = GeneratedLane::new(runner.lane_name().into(), runner, root, &sources, &[]);
            self.example_lanes.push(GeneratedLane { scopes, ..lane });
        }
    }
}

impl<'a> GeneratedLane<'a> {
    fn new(
        name: String,
        runner: &'static dyn TestRunner,
        package: PackageDirectory<'a>,
        sources: &[&CodeFile],
        excluded_test_directories: &[&str],
    ) -> Self {
        let sources: Vec<&str> =
            sources.iter().filter_map(|file| relative_to(file.path, package.directory)).collect();
        let template = runner.build_lane(&LaneTarget {
            package,
            lane_name: &name,
            report_directory: &get_report_directory(),
            sources: &sources,
            excluded_test_directories,
        });
        Self { name, runner, package, template, scopes: Vec::new() }
    }

    pub fn to_planned_lane(&self) -> PlannedLane {
        PlannedLane {
            name: self.name.clone(),
            runner: self.runner.name(),
            cwd: self.package.directory.into(),
        }
    }
}

/// Returns the directory in which generated lanes write their reports, relative to the root.
pub fn get_report_directory() -> String {
    format!("{STATE_DIRECTORY}/cov")
}

/// In a scope's path, the config reads `:` as a drive and `\` as a directory separator.
fn is_valid_scope_path(path: &str) -> bool {
    !path.contains([':', '\\'])
}

fn measures_language(runner: &dyn TestRunner, language: &str) -> bool {
    runner.languages().contains(&language)
}

/// Finds the innermost of `packages` that contains `file` and whose runner measures its language.
fn find_owning_package<'a>(packages: &PackageSet<'a>, file: &CodeFile<'a>) -> Option<Package<'a>> {
    list_parent_directories(file.path).find_map(|directory| {
        let first = Package { directory, runner_index: 0 };
        let end = Package { directory, runner_index: RUNNERS.len() };
        packages
            .range(first..end)
            .copied()
            .find(|package| measures_language(package.get_runner(), &file.language.name))
    })
}

/// Finds the package whose runner would collect tests from the file `test`.
fn find_collecting_package<'a>(
    packages: &PackageSet<'a>,
    test: &CodeFile<'a>,
) -> Option<Package<'a>> {
    find_owning_package(packages, test)
        .filter(|package| package.get_runner().collects_test_file(file_name(test.path)))
}

/// Finds the packages that can have a lane. A package with no test is omitted, because its lane would
/// fail, and so is a workspace member, because its tests would run twice.
fn find_tested_packages<'a>(
    root: PackageDirectory<'a>,
    files: &FileClassification<'a>,
) -> PackageSet<'a> {
    let mut packages = PackageSet::new();
    let mut workspaces = PackageSet::new();
    // A directory sorts before its subdirectories, so a workspace is found before its members.
    for &directory in files.source_directories.iter().filter(|path| is_valid_scope_path(path)) {
        let package_directory = root.with_directory(directory);
        for (runner_index, runner) in RUNNERS.iter().enumerate() {
            if !runner.is_used_in(package_directory) {
                continue;
            }
            let is_below_workspace = list_parent_directories(directory)
                .any(|parent| workspaces.contains(&Package { directory: parent, runner_index }));
            if is_below_workspace && !runner.is_outside_workspace(package_directory) {
                continue;
            }
            let package = Package { directory, runner_index };
            packages.insert(package);
            if runner.is_workspace_root(package_directory) {
                workspaces.insert(package);
            }
        }
    }
    let mut tested_packages: PackageSet =
        files.tests.iter().filter_map(|test| find_collecting_package(&packages, test)).collect();
    tested_packages
        .extend(packages.iter().filter(|package| package.get_runner().has_inline_tests()));
    tested_packages
}

/// Lists the outermost directories below `package`, relative to it, whose tests belong to another lane
/// of the same runner or to no lane.
fn list_excluded_test_directories<'a>(
    package: Package,
    lane_packages: &PackageSet<'a>,
    files: &'a FileClassification,
) -> Vec<&'a str> {
    let other_lane_directories = lane_packages
        .iter()
        .filter(|other| other.runner_index == package.runner_index)
        .map(|other| other.directory);
    let excluded_directories = files
        .excluded_tests
        .iter()
        .filter(|(test, _)| measures_language(package.get_runner(), &test.language.name))
        .map(|(_, directory)| directory.as_str());
    let directories: BTreeSet<&str> = other_lane_directories
        .chain(excluded_directories)
        .filter_map(|directory| relative_to(directory, package.directory))
        .filter(|path| !path.is_empty())
        .collect();
    directories
        .iter()
        .copied()
        .filter(|path| !list_parent_directories(path).any(|parent| directories.contains(parent)))
        .collect()
}

/// Converts `text` to lowercase ASCII letters, digits and hyphens, which are safe in a file name and in
/// a command on every platform.
fn to_slug(text: &str) -> String {
    let parts = text
        .split(|character: char| !character.is_ascii_alphanumeric())
        .filter(|part| !part.is_empty());
    Vec::from_iter(parts).join("-").to_ascii_lowercase()
}

/// Returns the first of `candidates` that is not taken, or else the last one with a numeric suffix.
fn choose_unique_name(candidates: &[String], is_taken: impl Fn(&str) -> bool) -> String {
    let last_candidate = &candidates[candidates.len() - 1];
    let numbered_names = (2..).map(|number| format!("{last_candidate}-{number}"));
    let mut names = candidates.iter().cloned().chain(numbered_names);
    names.find(|name| !is_taken(name)).expect("there are infinitely many numbered names")
}

#[cfg(test)]
mod tests {
    use crapgate_core::identity::Language;

    use super::*;

    /// Describes the layout of a project in `language`: one line for each scope, example lane and test
    /// without a lane. Of `files`, a path that contains `test` is a test, and any other path that ends
    /// in `extension` is a source.
    fn describe_layout(language: &str, extension: &str, files: &[(&str, &str)]) -> Vec<String> {
        let directory = tempfile::tempdir().unwrap();
        let language = Language {
            name: language.into(),
            analysis_version: 1,
            extensions: Vec::new(),
            shebangs: Vec::new(),
            test_files: Vec::new(),
            dependency_folders: Vec::new(),
            manifests: Vec::new(),
        };
        let mut classification = FileClassification::default();
        for &(path, content) in files {
            let absolute_path = directory.path().join(path);
            std::fs::create_dir_all(absolute_path.parent().unwrap()).unwrap();
            std::fs::write(absolute_path, content).unwrap();
            let file = CodeFile { path, language: &language };
            if path.contains("test") {
                classification.tests.push(file);
            } else if path.ends_with(extension) {
                classification.source_directories.extend(list_parent_directories(path));
                classification.sources.push(file);
            }
        }
        let layout =
            Layout::new(PackageDirectory::from_root(directory.path(), &[]), &classification);
        let mut lines = Vec::new();
        for PlannedScope { name, path, lane, .. } in &layout.scopes {
            lines.push(format!(
                "scope {name} in {path}, lane {}",
                lane.as_deref().unwrap_or("none")
            ));
        }
        lines.extend(layout.example_lanes.iter().map(|lane| format!("example {}", lane.name)));
        lines.extend(layout.tests_without_lane.iter().map(|path| format!("no lane for {path}")));
        lines
    }

    #[test]
    fn packages_with_the_same_name_get_distinct_scopes_and_lanes() {
        let files = [
            "a/api/go.mod",
            "a/api/x.go",
            "a/api/x_test.go",
            "b/api/go.mod",
            "b/api/x.go",
            "b/api/x_test.go",
        ];
        assert_eq!(
            describe_layout("go", ".go", &files.map(|path| (path, ""))),
            ["scope api in a/api, lane go-api", "scope b-api in b/api, lane go-b-api"]
        );
    }

    #[test]
    fn a_package_without_tests_gets_only_an_example_lane() {
        assert_eq!(
            describe_layout("go", ".go", &[("go.mod", ""), ("main.go", ""), ("cart/x.go", "")]),
            ["scope root in ., lane none", "scope cart in cart, lane none", "example go"]
        );
    }

    #[test]
    fn a_workspace_has_one_lane_for_its_members() {
        let files = [
            ("Cargo.toml", "[workspace]\nexclude = ['tool']\n"),
            ("core/Cargo.toml", ""),
            ("core/lib.rs", ""),
            ("tool/Cargo.toml", ""),
            ("tool/main.rs", ""),
        ];
        assert_eq!(
            describe_layout("rust", ".rs", &files),
            ["scope core in core, lane rust", "scope tool in tool, lane rust-tool"]
        );
    }

    #[test]
    fn tests_outside_every_package_with_sources_are_listed() {
        let files = ["api/setup.cfg", "api/x.py", "api/test_x.py", "tests/test_all.py"];
        assert_eq!(
            describe_layout("python", ".py", &files.map(|path| (path, ""))),
            ["scope api in api, lane py", "no lane for tests/test_all.py"]
        );
    }

    #[test]
    fn a_name_is_numbered_when_every_candidate_is_taken() {
        let candidates = ["a".into(), to_slug("A é/B_")];
        assert_eq!(choose_unique_name(&candidates, |name| name == "a"), "a-b");
        assert_eq!(choose_unique_name(&candidates, |name| name != "a-b-3"), "a-b-3");
    }
}
