//! `hook install`: installs the pre-commit hook, and the merge driver for the ratchet file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crapgate_engine::ratchet::RatchetFile;
use crapgate_project::config::CONFIG_FILE_NAMES;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::root::ConfigRoot;
use crapgate_project::util::fs::{read_if_present, replace_file};
use crapgate_project::util::shell::quote_argument;
use crapgate_project::util::text;

pub(crate) const MERGE_DRIVER: &str = "crapgate-ratchet";
pub(crate) const HOOK_NAME: &str = "pre-commit";
/// The new name of an existing hook that cannot be edited.
const PREVIOUS_HOOK_NAME: &str = "pre-commit.before-crapgate";
const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

enum InstallStep {
    /// Moves an existing hook to the path from which the new hook calls it.
    RenameHook {
        from: PathBuf,
        to: PathBuf,
    },
    WriteHook {
        path: PathBuf,
        content: Vec<u8>,
    },
    WriteAttributes {
        path: PathBuf,
        content: Vec<u8>,
    },
    SetGitConfig {
        key: String,
        value: String,
    },
}

/// The line of a hook that runs the gate.
struct GateCall {
    line: String,
    /// The part of `line` after the program. A hook that has it needs no change, however it names the
    /// program.
    suffix: String,
}

/// Returns a description of each step; none if everything is installed already.
pub fn install_hook(project: &Project, is_dry_run: bool) -> Result<Vec<String>> {
    let program = get_program_command();
    let mut steps = plan_hook_steps(project, &GateCall::new(project, &program))?;
    let key = format!("merge.{MERGE_DRIVER}.driver");
    let value = format!("{program} ratchet merge %O %A %B");
    if project.repository.get_config_value(&key).as_ref() != Some(&value) {
        steps.push(InstallStep::SetGitConfig { key, value });
    }
    if let Some(step) = plan_attributes_step(project)? {
        steps.push(step);
    }
    if !is_dry_run {
        for step in &steps {
            step.apply_to(project)?;
        }
    }
    Ok(steps.iter().map(InstallStep::to_description).collect())
}

/// Returns `crapgate` if that is on `PATH`, so that a shared hook works in every clone. Otherwise
/// returns the path of this executable.
fn get_program_command() -> String {
    match std::env::current_exe() {
        Ok(path) if which::which_global("crapgate").is_err() => {
            quote_argument(&text::to_normalized_path(&path))
        }
        _ => "crapgate".into(),
    }
}

impl GateCall {
    /// `hook-precommit` finds nested projects itself, unless a config at the top of the repository
    /// shadows them. Then the line passes `--repo`, and first tests that the config exists, because the
    /// same hook runs on branches that predate the project.
    fn new(project: &Project, program: &str) -> Self {
        let prefix = project.repository.prefix();
        let mut guard = String::new();
        let mut repo_flag = String::new();
        if !prefix.is_empty()
            && ConfigRoot::find_at_or_above(project.repository_root(), 1).is_some()
        {
            let absence_tests = CONFIG_FILE_NAMES.map(|name| {
                format!(
                    "[ ! -e {} ]",
                    quote_argument(&format!("./{prefix}/{name}").replace("//", "/"))
                )
            });
            guard = format!("{} || ", absence_tests.join(" && "));
            repo_flag = format!(" --repo {}", quote_argument(&format!("./{prefix}")));
        }
        let suffix = format!(" hook-precommit{repo_flag} || exit $?");
        Self { line: format!("{guard}{program}{suffix}\n"), suffix }
    }
}

/// `line_prefix` is the part of a hook's line before `hook-precommit`. Returns false if the line is a
/// comment, or calls crapkit, which has the same subcommand.
pub(crate) fn is_crapgate_call(line_prefix: &str) -> bool {
    let line_prefix = line_prefix.trim().trim_end_matches(['"', '\'']);
    !line_prefix.starts_with('#') && !line_prefix.ends_with("crapkit")
}

fn plan_hook_steps(project: &Project, call: &GateCall) -> Result<Vec<InstallStep>> {
    let path = project.repository.find_hooks_directory()?.join(HOOK_NAME);
    let new_hook = format!("#!/bin/sh\n{}", call.line);
    let Some(existing_hook) = read_if_present(&path)? else {
        return Ok(vec![InstallStep::WriteHook { path, content: new_hook.into() }]);
    };
    let is_installed = String::from_utf8_lossy(&existing_hook)
        .lines()
        .any(|line| line.strip_suffix(&call.suffix).is_some_and(is_crapgate_call));
    if is_installed {
        return Ok(Vec::new());
    }
    // A symbolic link can point to a shared script, and git skips a hook that is not executable.
    if let Some(shebang) = get_shell_shebang(&existing_hook)
        && !path.is_symlink()
        && is_executable(&path)
    {
        // The call goes first, since the rest of the hook can end in `exec` or `exit`.
        let content = [shebang, call.line.as_bytes(), &existing_hook[shebang.len()..]].concat();
        return Ok(vec![InstallStep::WriteHook { path, content }]);
    }
    let previous_path = path.with_file_name(PREVIOUS_HOOK_NAME);
    if previous_path.exists() {
        return Err(Error::config(format!(
            "cannot rename the existing hook, because {} exists; move it",
            previous_path.display()
        )));
    }
    let content = format!(
        "{new_hook}kept=\"$(dirname \"$0\")/{PREVIOUS_HOOK_NAME}\"\n[ ! -x \"$kept\" ] || exec \"$kept\" \"$@\"\n"
    );
    Ok(vec![
        InstallStep::RenameHook { from: path.clone(), to: previous_path },
        InstallStep::WriteHook { path, content: content.into() },
    ])
}

/// Returns the first line of `script`, with its newline, if it is the shebang of a shell.
fn get_shell_shebang(script: &[u8]) -> Option<&[u8]> {
    let line = script.split_inclusive(|&byte| byte == b'\n').next()?;
    let is_shell = line.starts_with(b"#!")
        && line.ends_with(b"\n")
        && String::from_utf8_lossy(line)
            .split(['/', ' ', '\n'])
            .any(|token| SHELLS.contains(&token));
    is_shell.then_some(line)
}

/// Returns `None` if `.gitattributes` already assigns the merge driver to the ratchet file.
fn plan_attributes_step(project: &Project) -> Result<Option<InstallStep>> {
    let ratchet_path = RatchetFile::load(project)?.path;
    let attribute_line = if ratchet_path.contains([' ', '"', '#']) {
        format!("{ratchet_path:?} merge={MERGE_DRIVER}")
    } else {
        format!("{ratchet_path} merge={MERGE_DRIVER}")
    };
    let path = project.root.join(".gitattributes");
    let mut content = read_if_present(&path)?.unwrap_or_default();
    if text::decode_text(&content).lines().any(|line| line.trim() == attribute_line) {
        return Ok(None);
    }
    if !content.is_empty() && !content.ends_with(b"\n") {
        content.push(b'\n');
    }
    content.extend(attribute_line.as_bytes());
    content.push(b'\n');
    Ok(Some(InstallStep::WriteAttributes { path, content }))
}

impl InstallStep {
    /// Returns an imperative clause.
    fn to_description(&self) -> String {
        match self {
            Self::RenameHook { from, to } => format!("keep {} as {}", from.display(), to.display()),
            Self::WriteHook { path, .. } => format!("call the gate from {}", path.display()),
            Self::WriteAttributes { path, .. } => {
                format!("name the merge driver in {}", path.display())
            }
            Self::SetGitConfig { key, value } => format!("set {key} to `{value}`"),
        }
    }

    fn apply_to(&self, project: &Project) -> Result<()> {
        let result = match self {
            Self::RenameHook { from, to } => fs::rename(from, to),
            Self::WriteHook { path, content } => write_executable(path, content),
            Self::WriteAttributes { path, content } => replace_file(path, content),
            Self::SetGitConfig { key, value } => {
                return Ok(project.repository.set_config_value(key, value)?);
            }
        };
        result.map_err(|error| Error::config(format!("cannot {}: {error}", self.to_description())))
    }
}

#[cfg(unix)]
pub(crate) fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
pub(crate) fn is_executable(_path: &Path) -> bool {
    true
}

fn write_executable(path: &Path, content: &[u8]) -> io::Result<()> {
    replace_file(path, content)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata()?.permissions().mode();
        fs::set_permissions(path, fs::Permissions::from_mode(mode | 0o111))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_complete_shell_shebang_is_recognized() {
        assert_eq!(
            get_shell_shebang(b"#!/usr/bin/env bash\nexit\n"),
            Some(&b"#!/usr/bin/env bash\n"[..])
        );
        for script in ["#!/usr/bin/python3\n", "#!/bin/sh", "exec sh\n", ""] {
            assert_eq!(get_shell_shebang(script.as_bytes()), None, "{script}");
        }
    }

    #[test]
    fn a_comment_and_a_call_of_crapkit_are_not_the_gate() {
        assert!(is_crapgate_call("  '/opt/bin/crapgate' "));
        assert!(!is_crapgate_call("  # crapgate "));
        assert!(!is_crapgate_call("\"$HOME/bin/crapkit\" "));
    }
}
