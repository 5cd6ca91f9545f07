//! Node.js packages: `package.json`, its test scripts, and package managers.

use std::path::PathBuf;

use serde_json::Value;

use crate::package_directory::{PackageDirectory, quote_argument};

pub const LANE_NAME: &str = "js";
pub const LANGUAGES: &[&str] = &["javascript", "typescript", "tsx", "vue"];
pub const GENERATED_DIRECTORIES: &[&str] = &["node_modules"];
pub const PROBEABLE_PROGRAMS: &[&str] = &["node", "npm", "npx"];
/// From the TypeScript compiler.
pub const BUILD_FAILURE_MARKERS: &[&str] = &["error TS"];
/// The name of the Istanbul JSON report in a report directory.
pub const COVERAGE_FILE_NAME: &str = "coverage-final.json";

const MANIFEST: &str = "package.json";
/// The frameworks that a package can depend on at the same time, with only one in use.
const COMPETING_FRAMEWORKS: [&str; 2] = ["vitest", "jest"];
/// A test script that contains one of these is a compound command, or has flags that conflict with
/// the lane's.
const SCRIPT_CONFLICTS: [&str; 7] = ["&", "|", ";", "coverage", "watch", "--ui", "reporter"];

struct PackageManager {
    lockfile: &'static str,
    program: &'static str,
    /// The arguments that add a development dependency.
    add_arguments: &'static str,
}

const NPM: PackageManager = PackageManager {
    lockfile: "package-lock.json",
    program: "npm",
    add_arguments: "install --save-dev",
};

/// In order of priority.
const PACKAGE_MANAGERS: [PackageManager; 4] = [
    PackageManager { lockfile: "pnpm-lock.yaml", program: "pnpm", add_arguments: "add --save-dev" },
    PackageManager { lockfile: "yarn.lock", program: "yarn", add_arguments: "add --dev" },
    PackageManager { lockfile: "bun.lock", program: "bun", add_arguments: "add --dev" },
    NPM,
];

pub fn find_manifest_error(package: PackageDirectory) -> Option<String> {
    if !package.has_file(MANIFEST) {
        return None;
    }
    let error = serde_json::from_str::<Value>(&package.read_text(MANIFEST)).err()?;
    Some(format!("{} is not JSON: {error}", package.to_root_relative(MANIFEST)))
}

/// Returns `null` if `package.json` is missing or does not parse.
pub fn read_manifest(package: PackageDirectory) -> Value {
    serde_json::from_str(&package.read_text(MANIFEST)).unwrap_or_default()
}

/// Concatenates the tracked files of `package` that are named `PREFIX*.config.*`.
pub fn read_config_files(package: PackageDirectory, name_prefix: &str) -> String {
    package
        .list_file_names()
        .filter(|name| name.starts_with(name_prefix) && name.contains(".config."))
        .map(|name| package.read_text(name))
        .collect()
}

/// Whether `package`, or a workspace that contains it, declares `dependency`.
pub fn declares_dependency(package: PackageDirectory, dependency: &str) -> bool {
    package.list_ancestors().any(|ancestor| has_dependency(&read_manifest(ancestor), dependency))
}

fn has_dependency(manifest: &Value, dependency: &str) -> bool {
    ["devDependencies", "dependencies"].iter().any(|table| manifest[table][dependency].is_string())
}

/// Lists the name and command of each script whose name starts with `test`, sorted by name.
fn list_test_scripts(manifest: &Value) -> Vec<(&str, &str)> {
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    let mut test_scripts: Vec<_> = scripts
        .filter(|(name, _)| name.starts_with("test"))
        .filter_map(|(name, command)| Some((name.as_str(), command.as_str()?)))
        .collect();
    test_scripts.sort_unstable();
    test_scripts
}

fn mentions_program(command: &str, program: &str) -> bool {
    command.split([' ', '/', '.']).any(|token| token == program)
}

/// Whether `package` is tested with `framework`. The first test script that names a framework
/// decides. If none does, a dependency or a config file is enough.
pub fn uses_framework(package: PackageDirectory, framework: &str) -> bool {
    let manifest = read_manifest(package);
    for (_, command) in list_test_scripts(&manifest) {
        if mentions_program(command, framework) {
            return true;
        }
        if COMPETING_FRAMEWORKS.iter().any(|competitor| mentions_program(command, competitor)) {
            return false;
        }
    }
    let config_prefix = format!("{framework}.config.");
    has_dependency(&manifest, framework)
        || (manifest.is_object()
            && package.list_file_names().any(|name| name.starts_with(&config_prefix)))
}

/// Whether `command` has a subcommand or flag, such as `related` or `--findRelatedTests`, that
/// selects the tests of the given sources.
pub fn has_related_tests_option(command: &str) -> bool {
    command.to_lowercase().contains("related")
}

/// Whether Yarn Plug'n'Play is in use, so that there is no `node_modules`.
fn uses_plug_and_play(package: PackageDirectory) -> bool {
    package.list_ancestors().any(|ancestor| ancestor.has_file(".pnp.cjs"))
}

/// Builds the command that starts the installed `program`. It never downloads the program.
pub fn build_exec_command(package: PackageDirectory, program: &str) -> String {
    if uses_plug_and_play(package) {
        format!("yarn {program}")
    } else {
        format!("npx --no-install {program}")
    }
}

/// Builds a command that starts `program` and accepts more flags. It prefers the package's test
/// script, which has the project's own options.
pub fn build_test_command(package: PackageDirectory, program: &str) -> String {
    let manifest = read_manifest(package);
    let script = list_test_scripts(&manifest)
        .into_iter()
        .find(|(_, command)| mentions_program(command, program))
        .filter(|(_, command)| !SCRIPT_CONFLICTS.iter().any(|conflict| command.contains(conflict)));
    match script {
        Some((name, _)) if uses_plug_and_play(package) => {
            format!("yarn run {}", quote_argument(name))
        }
        Some((name, _)) => format!("npm run {} --", quote_argument(name)),
        None => build_exec_command(package, program),
    }
}

/// Finds the manifest of `dependency` as Node.js resolves it, which can be above the project root.
fn find_installed_manifest(package: PackageDirectory, dependency: &str) -> Option<PathBuf> {
    package
        .root
        .join(package.directory)
        .ancestors()
        .map(|ancestor| ancestor.join("node_modules").join(dependency).join(MANIFEST))
        .find(|manifest| manifest.is_file())
}

pub fn read_installed_version(package: PackageDirectory, dependency: &str) -> Option<String> {
    let bytes = std::fs::read(find_installed_manifest(package, dependency)?).ok()?;
    let manifest: Value = serde_json::from_slice(&bytes).ok()?;
    manifest["version"].as_str().map(String::from)
}

/// Returns a message with the install command if `dependency` is not installed. If it is not
/// declared either, the command adds it at `version`.
pub fn find_missing_dependency(
    package: PackageDirectory,
    dependency: &str,
    version: Option<&str>,
) -> Option<String> {
    if find_installed_manifest(package, dependency).is_some() {
        return None;
    }
    let is_declared = declares_dependency(package, dependency);
    if is_declared && uses_plug_and_play(package) {
        return None;
    }
    let PackageManager { program, add_arguments, .. } = find_package_manager(package);
    let command = if is_declared {
        format!("{program} install")
    } else {
        let workspace_flag =
            if package.has_file("pnpm-workspace.yaml") { " --workspace-root" } else { "" };
        let specifier = match version {
            Some(version) => format!("{dependency}@{version}"),
            None => dependency.into(),
        };
        format!("{program} {add_arguments}{workspace_flag} {}", quote_argument(&specifier))
    };
    Some(format!("{dependency} is not installed; run `{}`", package.to_root_command(&command)))
}

/// Returns the manager of the nearest lockfile, or else npm.
fn find_package_manager(package: PackageDirectory) -> PackageManager {
    package
        .list_ancestors()
        .find_map(|ancestor| {
            PACKAGE_MANAGERS.into_iter().find(|manager| ancestor.has_file(manager.lockfile))
        })
        .unwrap_or(NPM)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::test_package::TestPackage;

    #[test]
    fn the_first_test_script_decides_between_two_frameworks() {
        let manifest = r#"{ "scripts": { "test:old": "vitest", "test": "jest --ci" },
            "devDependencies": { "jest": "30", "vitest": "5" } }"#;
        let package = TestPackage::new(&[("package.json", manifest)]);
        assert!(uses_framework(package.as_directory(), "jest"));
        assert!(!uses_framework(package.as_directory(), "vitest"));
    }

    #[test]
    fn a_test_script_is_used_only_if_it_can_take_more_flags() {
        for (script, expected) in [
            ("jest --ci", "npm run test --"),
            ("tsc && jest", "npx --no-install jest"),
            ("jest --coverage", "npx --no-install jest"),
        ] {
            let manifest = format!(r#"{{ "scripts": {{ "test": "{script}" }} }}"#);
            let package = TestPackage::new(&[("package.json", &manifest)]);
            assert_eq!(build_test_command(package.as_directory(), "jest"), expected);
        }
    }

    #[test]
    fn the_nearest_lockfile_selects_the_install_command() {
        let manifest = r#"{ "devDependencies": { "jest": "30" } }"#;
        let package = TestPackage::new(&[("yarn.lock", ""), ("web/package.json", manifest)]);
        let web = package.as_directory().with_directory("web");
        assert_eq!(
            find_missing_dependency(web, "jest", None).unwrap(),
            "jest is not installed; run `cd web && yarn install`"
        );
        assert_eq!(
            find_missing_dependency(web, "c8", None).unwrap(),
            "c8 is not installed; run `cd web && yarn add --dev c8`"
        );
    }
}
