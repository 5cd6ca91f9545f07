//! Python environments: package managers, interpreters, import paths and bytecode caches.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::Value;

use super::settings::{get_value, list_strings, read_toml};
use crate::copy_environment::CopyEnvironment;
use crate::package_directory::{PackageDirectory, quote_argument};

pub const BYTECODE_DIRECTORY: &str = "__pycache__";
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

#[derive(Clone, Copy)]
pub struct PackageManager {
    pub lockfile: &'static str,
    pub program: &'static str,
    /// The command that adds a development dependency.
    pub add_command: &'static str,
}

/// In order of priority.
pub const PACKAGE_MANAGERS: [PackageManager; 4] = [
    PackageManager { lockfile: "uv.lock", program: "uv", add_command: "uv add --dev" },
    PackageManager {
        lockfile: "poetry.lock",
        program: "poetry",
        add_command: "poetry add --group dev",
    },
    PackageManager { lockfile: "pdm.lock", program: "pdm", add_command: "pdm add --dev" },
    PackageManager {
        lockfile: "Pipfile.lock",
        program: "pipenv",
        add_command: "pipenv install --dev",
    },
];

impl PackageManager {
    /// Whether the nearest lockfile of this manager, at or above `package`, lists `dependency`.
    /// `None` if there is no lockfile.
    pub fn is_locked(&self, package: PackageDirectory, dependency: &str) -> Option<bool> {
        let directory =
            package.list_ancestors().find(|ancestor| ancestor.has_file(self.lockfile))?;
        // Every lockfile format has the name in double quotes.
        Some(directory.read_text(self.lockfile).contains(&format!("\"{dependency}\"")))
    }
}

/// Returns the manager of the nearest lockfile at or above `package`.
pub fn find_package_manager(package: PackageDirectory) -> Option<PackageManager> {
    package.list_ancestors().find_map(|ancestor| {
        PACKAGE_MANAGERS.into_iter().find(|manager| ancestor.has_file(manager.lockfile))
    })
}

pub fn read_pyproject(package: PackageDirectory) -> Value {
    read_toml(package, "pyproject.toml")
}

/// Whether `directory` is an import package, in which `setup.py` is an ordinary module.
pub fn is_import_package(directory: PackageDirectory) -> bool {
    directory.has_file("__init__.py")
}

/// Builds the command that starts a Python interpreter in which `tool` and its `plugin` are
/// expected: the package manager's, or else a virtual environment's, or else the system's.
pub fn build_interpreter_command(package: PackageDirectory, tool: &str, plugin: &str) -> String {
    match find_package_manager(package) {
        Some(manager) if manager.program == "uv" => {
            let mut flags = list_uv_flags(package, tool);
            if manager.is_locked(package, plugin) != Some(true) {
                flags.push(format!("--with {plugin}"));
            }
            format!("uv run {} python", flags.join(" "))
        }
        Some(manager) => format!("{} run python", manager.program),
        None => match find_virtual_environment(package, tool) {
            Some(directory) => format!("{{python:{directory}}}"),
            None => find_system_interpreter().into(),
        },
    }
}

/// Lists the flags with which `uv run` installs `tool`, without changing the project or its
/// lockfile.
fn list_uv_flags(package: PackageDirectory, tool: &str) -> Vec<String> {
    let pyproject = read_pyproject(package);
    let mut flags = vec!["--frozen".to_owned()];
    if get_value(&pyproject, "tool.uv.workspace").is_some() {
        flags.push("--all-packages".into());
    }
    if let Some(group) = find_dependency_group(&pyproject, "dependency-groups", tool) {
        flags.push(format!("--group {}", quote_argument(group)));
    } else if let Some(extra) =
        find_dependency_group(&pyproject, "project.optional-dependencies", tool)
    {
        flags.push(format!("--extra {}", quote_argument(extra)));
    }
    flags
}

/// Returns the first group in the table `table_key` with a requirement that starts with `tool`.
fn find_dependency_group<'a>(pyproject: &'a Value, table_key: &str, tool: &str) -> Option<&'a str> {
    let groups = get_value(pyproject, table_key)?.as_table()?;
    let (name, _) = groups.iter().find(|(_, requirements)| {
        list_strings(requirements).iter().any(|requirement| requirement.starts_with(tool))
    })?;
    Some(name)
}

/// Returns the nearest virtual environment in which `tool` is installed, relative to `package`.
fn find_virtual_environment(package: PackageDirectory, tool: &str) -> Option<String> {
    for ancestor in package.list_ancestors() {
        for name in [".venv", "venv"] {
            let directory = ancestor.to_root_relative(name);
            let environment = package.with_directory(&directory);
            let executables = [&*format!("bin/{tool}"), &*format!("Scripts/{tool}.exe")];
            if environment.has_file("pyvenv.cfg") && environment.has_any_file(&executables) {
                return Some(package.to_directory_relative(&directory));
            }
        }
    }
    None
}

/// Returns the portable `{python}` placeholder, unless the interpreter that it expands to is
/// missing and another one is on `PATH`.
fn find_system_interpreter() -> &'static str {
    let default = if cfg!(windows) { "python" } else { "python3" };
    [default, "python", "python3", "py"]
        .into_iter()
        .find(|name| which::which(name).is_ok())
        .filter(|&name| name != default)
        .unwrap_or("{python}")
}

fn is_python_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

/// Lists the bytecode files of `source`. `None` if it is not Python, or if its cache directory is a
/// symbolic link, which can point outside the copy.
pub fn list_bytecode_files(source: &Path) -> Option<Vec<PathBuf>> {
    if !is_python_source(source) {
        return None;
    }
    let cache_directory = source.with_file_name(BYTECODE_DIRECTORY);
    if cache_directory.is_symlink() {
        return None;
    }
    let name_prefix = format!("{}.", source.file_stem()?.to_str()?);
    let entries = cache_directory.read_dir().into_iter().flatten().flatten();
    let bytecode_entries =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&name_prefix));
    Some(bytecode_entries.map(|entry| entry.path()).collect())
}

/// Appends the copy's import roots to `PYTHONPATH`, where they take precedence over an editable
/// install of the original checkout. Keeps bytecode beside the sources, where
/// [`list_bytecode_files`] finds it.
pub fn configure_copy_environment(environment: &mut CopyEnvironment) {
    let python_sources = environment.sources.iter().filter(|source| is_python_source(source));
    let directories: BTreeSet<&Path> =
        python_sources.filter_map(|source| source.parent()).collect();
    let import_roots: BTreeSet<&Path> = directories
        .into_iter()
        .filter_map(|directory| find_import_root(environment.repository_root, directory))
        .collect();
    let inherited_path = environment
        .overrides
        .remove("PYTHONPATH")
        .or_else(|| (environment.get_inherited)("PYTHONPATH"));
    let mut entries = Vec::from_iter(inherited_path);
    for import_root in import_roots {
        entries.push(environment.copy_root.join(import_root).to_string_lossy().into_owned());
    }
    environment.set_variable("PYTHONPATH", entries.join(if cfg!(windows) { ";" } else { ":" }));
    environment.set_variable("PYTHONPYCACHEPREFIX", "");
}

/// Returns the directory that an editable install would add to `sys.path` for the sources in
/// `source_directory`. Both are relative to `repository_root`.
fn find_import_root<'a>(repository_root: &Path, source_directory: &'a Path) -> Option<&'a Path> {
    let has_file =
        |directory: &Path, name: &str| repository_root.join(directory).join(name).exists();
    let project = source_directory
        .ancestors()
        .find(|directory| MANIFESTS.iter().any(|name| has_file(directory, name)))?;
    let below_project: Vec<&Path> =
        source_directory.ancestors().take_while(|directory| *directory != project).collect();
    match below_project[..] {
        [.., outermost] if has_file(outermost, "__init__.py") => Some(project),
        [.., outermost] if outermost.ends_with("src") => Some(outermost),
        [.., package, outermost] if has_file(package, "__init__.py") => Some(outermost),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    fn build_command(files: &[(&str, &str)]) -> String {
        let package = TestPackage::new(files);
        build_interpreter_command(package.as_directory().with_directory("api"), "tool", "tool-cov")
    }

    #[test]
    #[cfg(unix)]
    fn uv_installs_the_group_of_the_tool_and_an_unlocked_plugin() {
        let pyproject = ("api/pyproject.toml", "[dependency-groups]\nqa = ['tool>=9']\n");
        assert_eq!(
            build_command(&[pyproject, ("uv.lock", "")]),
            "uv run --frozen --group qa --with tool-cov python"
        );
        assert_eq!(build_command(&[("uv.lock", "name = \"tool-cov\"")]), "uv run --frozen python");
    }

    #[test]
    fn a_package_manager_takes_precedence_over_a_virtual_environment() {
        let files = [(".venv/pyvenv.cfg", ""), (".venv/bin/tool", ""), ("poetry.lock", "")];
        assert_eq!(build_command(&files), "poetry run python");
        assert_eq!(build_command(&files[..2]), "{python:../.venv}");
    }
}
