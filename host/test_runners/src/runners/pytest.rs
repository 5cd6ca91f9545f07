//! pytest with pytest-cov and coverage.py. It also holds the output markers of unittest, whose
//! tests pytest can run.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crapgate_core::paths::{file_name, normalize};

use crate::copy_environment::CopyEnvironment;
use crate::ecosystems::python;
use crate::ecosystems::settings::{get_value, list_strings, parse_ini_list};
use crate::lane_template::{LaneTarget, LaneTemplate};
use crate::package_directory::{PackageDirectory, quote_argument, quote_path_argument};
use crate::shell::invocation::Invocation;
use crate::shell::parse::is_in_list;
use crate::test_runner::{DataFile, TestRunner};

/// In pytest's order of priority.
const CONFIG_FILES: [&str; 5] =
    ["pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
const COVERAGE_PLUGIN: &str = "pytest-cov";
const DATA_FILE_VARIABLE: &str = "COVERAGE_FILE";
/// One `--cov` for each source directory keeps the tests untraced. Above this count the command
/// would be unreadable, so it measures the whole package.
const MAX_COV_DIRECTORIES: usize = 6;
/// The flags whose value can be a separate argument.
const VALUE_FLAGS: &str = "-c -k -m -n -o -p -r -W --basetemp --confcutdir --cov \
    --cov-config --cov-context --cov-report --deselect --dist --durations --ignore --ignore-glob \
    --import-mode --junitxml --log-file --maxfail --numprocesses --rootdir --timeout";

pub struct Pytest;

impl TestRunner for Pytest {
    fn name(&self) -> &'static str {
        "pytest"
    }

    fn lane_name(&self) -> &'static str {
        "py"
    }

    fn languages(&self) -> &'static [&'static str] {
        &["python"]
    }

    fn is_used_in(&self, package: PackageDirectory) -> bool {
        package.is_root()
            || package.has_any_file(&CONFIG_FILES)
            || (package.has_any_file(&["setup.py", "requirements.txt", "Pipfile"])
                && !python::is_import_package(package))
    }

    fn build_lane(&self, target: &LaneTarget) -> LaneTemplate {
        let test_paths = read_test_paths(target.package);
        let mut target = *target;
        if !test_paths.is_empty() {
            // pytest searches only `testpaths`, so there is nothing to ignore.
            target.excluded_test_directories = &[];
        }
        let mut lane = build_lane_for_path(&target, None);
        if test_paths.len() > 1 {
            for (number, path) in (1..).zip(&test_paths) {
                let name = format!("{}-{number}", target.lane_name);
                let partial_lane =
                    build_lane_for_path(&LaneTarget { lane_name: &name, ..target }, Some(path));
                lane.partial_lanes.push((name, partial_lane));
            }
        }
        lane
    }

    fn collects_test_file(&self, file_name: &str) -> bool {
        file_name.starts_with("test_") || file_name.ends_with("_test.py")
    }

    fn generated_directories(&self) -> &'static [&'static str] {
        &[python::BYTECODE_DIRECTORY]
    }

    fn build_scripts(&self) -> &'static [&'static str] {
        &["noxfile.py", "setup.py"]
    }

    fn is_importable_directory(&self, directory: PackageDirectory) -> bool {
        python::is_import_package(directory)
    }

    fn matches_invocation(&self, invocation: &Invocation) -> bool {
        get_pytest_arguments(invocation).is_some()
    }

    fn find_missing_dependency(&self, invocation: &Invocation) -> Option<String> {
        // A command that names the plugin, as in `uv run --with pytest-cov`, installs it.
        if !measures_coverage(invocation) || invocation.has_argument(COVERAGE_PLUGIN) {
            return None;
        }
        let command = format!("{} {COVERAGE_PLUGIN}", find_plugin_installer(invocation)?);
        let command = invocation.working_directory.to_root_command(&command);
        Some(format!("{COVERAGE_PLUGIN} is not installed; run `{command}`"))
    }

    fn list_selected_tests(&self, invocation: &Invocation) -> Vec<String> {
        if !measures_coverage(invocation) {
            return Vec::new();
        }
        let mut selected = Vec::new();
        let mut previous = "";
        for argument in get_pytest_arguments(invocation).unwrap_or_default() {
            if is_test_path_argument(previous, argument) {
                selected.push(normalize(argument));
            }
            previous = argument;
        }
        let test_paths = read_test_paths(invocation.working_directory);
        let selects_working_directory = selected.iter().any(String::is_empty);
        let selects_all_test_paths =
            !test_paths.is_empty() && test_paths.iter().all(|path| selected.contains(path));
        if selects_working_directory || selects_all_test_paths { Vec::new() } else { selected }
    }

    fn results_advice(&self) -> Option<&'static str> {
        Some("pass --junitxml=FILE")
    }

    fn find_data_file(&self, invocation: &Invocation) -> Option<DataFile> {
        let is_coverage_run = invocation.argv.windows(2).any(|pair| pair == ["coverage", "run"]);
        if !is_coverage_run && !measures_coverage(invocation) {
            return None;
        }
        let path =
            invocation.get_variable(DATA_FILE_VARIABLE).unwrap_or_else(|| ".coverage".into());
        Some(DataFile {
            path: invocation.working_directory.to_root_relative(&normalize(&path)),
            variable: DATA_FILE_VARIABLE,
        })
    }

    fn probeable_programs(&self) -> &'static [&'static str] {
        &["python", "python3", "py", "pytest"]
    }

    fn probe_environment(&self) -> &'static [(&'static str, &'static str)] {
        &[("PYTHONDONTWRITEBYTECODE", "1")]
    }

    /// A parallel coverage.py run that is killed leaves one data file for each process. They can be
    /// incomplete, so the user decides whether to combine them.
    fn suggest_report_recovery(
        &self,
        working_directory: &Path,
        report_path: &str,
    ) -> Option<String> {
        let entries = working_directory.read_dir().ok()?.flatten();
        let shard_count = entries
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".coverage."))
            .count();
        if shard_count == 0 {
            return None;
        }
        Some(format!(
            "{shard_count} .coverage.* shards are in {}, where `coverage combine && coverage json -o {report_path}` would build a report from them",
            working_directory.display()
        ))
    }

    fn per_test_coverage_advice(&self) -> Option<&'static str> {
        Some("add `--cov-context=test` to the lane and set `show_contexts` for the JSON report")
    }

    fn needs_test_id_conversion(&self, command: &str) -> bool {
        command.contains("pytest")
    }

    /// pytest reports `tests.test_a.Group::name`, and takes the node id
    /// `tests/test_a.py::Group::name`. An id whose module is not tracked is left unchanged.
    fn convert_test_ids(&self, test_ids: &[String], tracked_files: &[&str]) -> Vec<String> {
        let files_by_module: HashMap<String, &str> = tracked_files
            .iter()
            .filter_map(|&file| Some((file.strip_suffix(".py")?.replace('/', "."), file)))
            .collect();
        test_ids
            .iter()
            .map(|id| build_node_id(id, &files_by_module).unwrap_or_else(|| id.clone()))
            .collect()
    }

    /// `-k` takes a boolean expression of identifiers, so classes and parameters are removed.
    fn build_name_filter(&self, command_prefix: &str, test_names: &[&str]) -> Option<String> {
        if !command_prefix.trim_end().ends_with(" -k") {
            return None;
        }
        let function_names: BTreeSet<&str> = test_names
            .iter()
            .filter_map(|name| name.split('[').next()?.rsplit("::").next())
            .collect();
        Some(Vec::from_iter(function_names).join(" or "))
    }

    fn no_tests_markers(&self) -> &'static [&'static str] {
        &[
            "ERROR collecting",
            "during collection !",
            "while loading conftest",
            // From unittest.
            "Failed to import test module",
        ]
    }

    /// unittest uses the same code.
    fn no_tests_exit_codes(&self) -> &'static [i32] {
        &[5]
    }

    fn cache_directories(&self) -> &'static [&'static str] {
        &[python::BYTECODE_DIRECTORY]
    }

    fn list_cache_files(&self, source: &Path) -> Option<Vec<PathBuf>> {
        python::list_bytecode_files(source)
    }

    fn configure_copy_environment(&self, environment: &mut CopyEnvironment) {
        python::configure_copy_environment(environment);
    }

    fn enable_fail_fast(&self, environment: &mut CopyEnvironment) {
        let options = (environment.get_inherited)("PYTEST_ADDOPTS").unwrap_or_default();
        environment.set_variable("PYTEST_ADDOPTS", options + " -x");
    }
}

/// Builds a lane for the tests in `test_path`, or for the whole suite if it is `None`.
fn build_lane_for_path(target: &LaneTarget, test_path: Option<&str>) -> LaneTemplate {
    let interpreter = python::build_interpreter_command(target.package, "pytest", COVERAGE_PLUGIN);
    let mut pytest = format!("{interpreter} -m pytest");
    if let Some(path) = test_path {
        pytest += &format!(" {}", quote_path_argument(path));
    }
    if needs_src_on_import_path(target) {
        pytest += " -o pythonpath=src";
    }
    for directory in target.excluded_test_directories {
        pytest += &format!(" --ignore={}", quote_argument(directory));
    }
    let report = target.build_report_path(".json");
    let results = target.build_report_path("-junit.xml");
    LaneTemplate {
        // `--cov-fail-under=0`: a missed coverage threshold must not look like a failed test.
        command: format!(
            "{pytest} {} --cov-branch --cov-fail-under=0 --cov-report=json:{} --junitxml={} --continue-on-collection-errors",
            build_cov_flags(target),
            report.from_package,
            results.from_package
        ),
        env: vec![(DATA_FILE_VARIABLE, target.build_report_path(".data").from_package)],
        artifact: report.from_root,
        results_artifact: Some(results.from_root),
        test_command: format!("{pytest} -q -p no:cacheprovider"),
        ..LaneTemplate::default()
    }
}

/// Without `src` on the import path, the tests of a `src` layout import an installed copy or fail.
/// It is not added if a package manager installs the work tree itself, or if the package has
/// extension modules, which exist only in the installed copy.
fn needs_src_on_import_path(target: &LaneTarget) -> bool {
    let package = target.package;
    let is_extension_source = |path: &str| {
        [".c", ".cpp", ".pyx", ".rs"].iter().any(|extension| path.ends_with(extension))
    };
    target.sources.iter().any(|path| path.starts_with("src/"))
        && !package.has_file("src/__init__.py")
        && python::find_package_manager(package).is_none()
        && !package.list_files().any(is_extension_source)
        && !CONFIG_FILES.iter().any(|name| package.read_text(name).contains("pythonpath"))
}

/// Builds the `--cov` flags. They override the project's `source` setting, which can name an
/// installed copy or omit sources. If the project sets `include`, they name no source: coverage.py
/// warns about that combination, and many suites turn warnings into errors.
fn build_cov_flags(target: &LaneTarget) -> String {
    let package = target.package;
    if has_coverage_include(package) {
        return "--cov".into();
    }
    let source_roots = target.list_source_roots();
    if source_roots.len() > MAX_COV_DIRECTORIES
        || !source_roots.iter().all(|path| package.to_absolute_path(path).is_dir())
    {
        return "--cov=.".into();
    }
    let flags = source_roots.iter().map(|directory| format!("--cov={}", quote_argument(directory)));
    Vec::from_iter(flags).join(" ")
}

fn has_coverage_include(package: PackageDirectory) -> bool {
    get_value(&python::read_pyproject(package), "tool.coverage.run.include").is_some()
        || [".coveragerc", "setup.cfg", "tox.ini"].iter().any(|name| {
            parse_ini_list(&package.read_text(name), &["[run]", "[coverage:run]"], "include")
                .is_some_and(|globs| !globs.is_empty())
        })
}

/// Reads `testpaths` from the first config file that configures pytest.
fn read_test_paths(package: PackageDirectory) -> Vec<String> {
    CONFIG_FILES.iter().find_map(|name| read_test_paths_from(package, name)).unwrap_or_default()
}

/// Returns `None` if `config_file` does not configure pytest.
fn read_test_paths_from(package: PackageDirectory, config_file: &str) -> Option<Vec<String>> {
    if config_file == "pyproject.toml" {
        let pyproject = python::read_pyproject(package);
        let section = get_value(&pyproject, "tool.pytest")?;
        let paths = section.get("ini_options").unwrap_or(section).get("testpaths");
        return Some(paths.into_iter().flat_map(list_strings).map(normalize).collect());
    }
    let text = package.read_text(config_file);
    match parse_ini_list(&text, &["[pytest]", "[tool:pytest]"], "testpaths") {
        Some(paths) => Some(paths.into_iter().map(normalize).collect()),
        // pytest uses `pytest.ini` even if it is empty.
        None if config_file == "pytest.ini" && package.has_file(config_file) => Some(Vec::new()),
        None => None,
    }
}

/// Returns the arguments after `pytest`. `None` if `invocation` does not run it.
fn get_pytest_arguments<'a>(invocation: &'a Invocation) -> Option<&'a [String]> {
    if invocation.has_argument("install") {
        return None;
    }
    let index = invocation
        .argv
        .iter()
        .rposition(|argument| matches!(file_name(argument), "pytest" | "pytest.exe" | "py.test"))?;
    Some(&invocation.argv[index + 1..])
}

fn measures_coverage(invocation: &Invocation) -> bool {
    let arguments = get_pytest_arguments(invocation).unwrap_or_default();
    arguments.iter().any(|argument| argument.starts_with("--cov"))
}

/// Returns the command that installs a package for `invocation`, if pytest-cov is known to be
/// missing.
fn find_plugin_installer(invocation: &Invocation) -> Option<String> {
    let program_name = invocation.get_program_name();
    let program = quote_argument(&invocation.argv[0]);
    if let Some(manager) =
        python::PACKAGE_MANAGERS.iter().find(|manager| manager.program == program_name)
    {
        let is_locked = manager.is_locked(invocation.working_directory, COVERAGE_PLUGIN)?;
        (!is_locked).then(|| manager.add_command.into())
    } else if program_name == "pytest" {
        let help = invocation.run_probe(&format!("{program} --help"))?;
        (help.exit_code == 0 && !help.text.contains("--cov-branch")).then(|| "pip install".into())
    } else if program_name.starts_with("python") || program_name == "py" {
        let import = invocation.run_probe(&format!("{program} -c \"import pytest_cov\""))?;
        (import.exit_code == 1).then(|| format!("{program} -m pip install"))
    } else {
        None
    }
}

/// Whether `argument`, which follows `previous`, selects tests. An unknown flag is assumed to take
/// a value, unless `argument` looks like a path.
fn is_test_path_argument(previous: &str, argument: &str) -> bool {
    if argument.starts_with('-') || argument.contains('=') || is_in_list(previous, VALUE_FLAGS) {
        return false;
    }
    let looks_like_path =
        argument.contains(['/', '\\']) || argument.contains("::") || argument.ends_with(".py");
    let follows_bare_flag = previous.starts_with('-') && !previous.contains('=');
    looks_like_path || !follows_bare_flag
}

/// Splits the group of `test_id` into the longest prefix that is a module, and class names.
fn build_node_id(test_id: &str, files_by_module: &HashMap<String, &str>) -> Option<String> {
    let (group, name) = test_id.split_once("::")?;
    let mut module = group;
    loop {
        if let Some(file) = files_by_module.get(module) {
            let classes = group[module.len()..].replace('.', "::");
            return Some(format!("{file}{classes}::{name}"));
        }
        module = module.rsplit_once('.')?.0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    #[test]
    fn test_ids_become_node_ids() {
        let tracked_files = ["tests.py", "tests/test_a.py"];
        for (test_id, expected) in [
            ("tests.test_a::test_b[1.5]", "tests/test_a.py::test_b[1.5]"),
            ("tests.test_a.Outer.Inner::test_b", "tests/test_a.py::Outer::Inner::test_b"),
            ("untracked.test_a::test_b", "untracked.test_a::test_b"),
            ("no_group", "no_group"),
        ] {
            assert_eq!(Pytest.convert_test_ids(&[test_id.into()], &tracked_files), [expected]);
        }
    }

    #[test]
    fn only_positional_paths_of_a_coverage_run_select_tests() {
        let package = TestPackage::new(&[("tox.ini", "[pytest]\ntestpaths = unit api\n")]);
        for (command, expected) in [
            ("pytest --cov=app ./unit", &["unit"][..]),
            ("pytest --cov=app -q unit/test_a.py::b", &["unit/test_a.py::b"]),
            ("pytest --cov app --ignore api/slow --unknown value", &[]),
            ("pytest --cov=app unit api/", &[]),
            ("pytest --cov=app .", &[]),
            ("pytest unit", &[]),
        ] {
            let invocation = package.parse_invocation(command);
            assert_eq!(Pytest.list_selected_tests(&invocation), expected, "{command}");
        }
    }

    #[test]
    fn each_of_several_test_paths_gets_a_partial_lane() {
        let package = TestPackage::new(&[("api/pytest.ini", "[pytest]\ntestpaths = a b\n")]);
        let lane = package.build_lane(&Pytest, "api");
        assert_eq!(lane.env, [("COVERAGE_FILE", "../cov/unit.data".into())]);
        let artifacts = lane.partial_lanes.iter().map(|(_, partial_lane)| &partial_lane.artifact);
        assert_eq!(Vec::from_iter(artifacts), ["cov/unit-1.json", "cov/unit-2.json"]);
    }
}
