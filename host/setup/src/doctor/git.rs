//! Checks the commit hook, the merge driver, and the crapgate executables that they can start.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crapgate_core::paths::file_name;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::shell::quote_argument;
use crapgate_project::util::text::{decode_text, format_truncated_list, to_normalized_path};
use crapgate_test_runners::package_directory::PackageDirectory;
use crapgate_test_runners::shell::probe::Prober;

use super::findings::Findings;
use crate::hook_install::{HOOK_NAME, MERGE_DRIVER, is_crapgate_call, is_executable};

/// The config of the pre-commit framework. The hook that the framework installs names this file.
const FRAMEWORK_CONFIG: &str = ".pre-commit-config.yaml";

pub fn check_git_setup(
    project: &Project,
    root: PackageDirectory,
    findings: &Findings,
) -> Result<()> {
    let repository = &project.repository;
    if let Err(error) = repository.get_head_commit() {
        findings.warn(&error.to_string());
    }
    check_hook(project, root, findings)?;
    if root.read_text(".gitattributes").contains(&format!("merge={MERGE_DRIVER}"))
        && repository.get_config_value(&format!("merge.{MERGE_DRIVER}.driver")).is_none()
    {
        findings.warn(&format!(".gitattributes names the merge driver {MERGE_DRIVER}, which this clone does not define; run `crapgate hook install`"));
    }
    if let Some(encoding) = repository.get_config_value("i18n.commitEncoding")
        && !encoding.replace('-', "").eq_ignore_ascii_case("utf8")
    {
        findings.note(&format!(
            "i18n.commitEncoding is {encoding}, and crapgate reads authors' names as UTF-8"
        ));
    }
    Ok(())
}

/// Empty if `path` is not a readable regular file.
fn read_bytes(path: &Path) -> Vec<u8> {
    if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() }
}

fn read_text(path: &Path) -> String {
    decode_text(&read_bytes(path)).into_owned()
}

fn calls_gate(hook: &Path) -> bool {
    read_text(hook)
        .lines()
        .filter_map(|line| line.split_once("hook-precommit"))
        .any(|(line_prefix, _)| is_crapgate_call(line_prefix))
}

fn check_hook(project: &Project, root: PackageDirectory, findings: &Findings) -> Result<()> {
    let hooks_directory = project.repository.find_hooks_directory()?;
    let active_hook = hooks_directory.join(HOOK_NAME);
    // husky's hooks are in a directory named `_`, and each calls the script of its name in the parent.
    let husky_calls_gate =
        hooks_directory.ends_with("_") && calls_gate(&hooks_directory.with_file_name(HOOK_NAME));
    let is_in_framework_config =
        read_text(&project.repository_root().join(FRAMEWORK_CONFIG)).contains("crapgate");
    let framework_calls_gate =
        is_in_framework_config && read_text(&active_hook).contains(FRAMEWORK_CONFIG);
    if calls_gate(&active_hook) || husky_calls_gate || framework_calls_gate {
        return check_hook_can_run(project, &active_hook, findings);
    }
    let inactive_hook = root
        .list_files()
        .filter(|path| file_name(path) == HOOK_NAME)
        .map(|path| root.to_absolute_path(path))
        .chain([project.repository.get_default_hooks_directory().join(HOOK_NAME)])
        .find(|hook| calls_gate(hook));
    if let Some(inactive_hook) = inactive_hook {
        findings.warn(&format!(
            "{} calls the gate, but git runs {}; set core.hooksPath, or run `crapgate hook install`",
            inactive_hook.display(),
            active_hook.display()
        ));
    } else if is_in_framework_config {
        findings.warn(&format!("{FRAMEWORK_CONFIG} names crapgate, but its hook is not installed; run `pre-commit install`"));
    } else {
        findings.note("no commit hook calls the gate; `crapgate hook install` adds one");
    }
    Ok(())
}

fn check_hook_can_run(project: &Project, hook: &Path, findings: &Findings) -> Result<()> {
    let path = project.to_relative_path(hook).unwrap_or_else(|| to_normalized_path(hook));
    if encoding_rs::Encoding::for_bom(&read_bytes(hook)).is_some() {
        findings.warn(&format!("{path} starts with a byte order mark, which invalidates its shebang; save it as UTF-8 without one"));
    } else if !is_executable(hook) {
        findings.warn(&format!("{path} is not executable, so git skips it; run `chmod +x` on it"));
    } else if project.repository.is_staged_without_execute_bit(hook)? {
        findings.warn(&format!(
            "{path} is not executable in git, so other clones skip it; run `git update-index --chmod=+x {}`",
            quote_argument(&path)
        ));
    } else {
        findings.add_success(format!("{path} calls the gate"));
    }
    Ok(())
}

/// A hook or an editor can have another `PATH` order than the shell, and so start another version.
pub fn check_versions_on_path(prober: &Prober, working_directory: &Path, findings: &Findings) {
    let executables: BTreeSet<PathBuf> = which::which_all_global("crapgate")
        .into_iter()
        .flatten()
        .filter_map(|path| dunce::canonicalize(path).ok())
        .collect();
    if executables.len() < 2 {
        return;
    }
    let mut paths_by_version = BTreeMap::new();
    for path in executables {
        let command = format!("{} --version", quote_argument(&to_normalized_path(&path)));
        if let Some(output) = prober.run_command(&command, working_directory, &BTreeMap::new()) {
            paths_by_version.insert(output.text, path);
        }
    }
    if paths_by_version.len() > 1 {
        let versions = paths_by_version
            .iter()
            .map(|(version, path)| format!("{} ({version})", path.display()));
        findings.warn(&format!(
            "PATH has several versions: {}; keep one",
            format_truncated_list(versions)
        ));
    }
}
