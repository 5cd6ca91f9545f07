//! Validates the values of a parsed config, normalizes its paths and expands `{python}` in its
//! commands.

use std::collections::HashSet;
use std::path::Path;

use crapgate_core::paths::{is_absolute, join, normalize};

use crate::config::{Config, Lane, Scope, Settings, is_glob};
use crate::error::{ConfigProblem, Error, Result};
use crate::plugins::PluginRegistry;
use crate::util::text::{suggest_choice, to_normalized_path};

impl Config {
    pub fn validate(&mut self, root: &Path, plugins: &PluginRegistry) -> Result<()> {
        if self.scopes.is_empty() {
            return Err(Error::config(
                "it has no [[scope]]; add one with a name, paths and languages",
            ));
        }
        check_settings(&mut self.settings)?;
        require_unique("scopes are named", self.scopes.iter().map(|scope| scope.name.clone()))?;
        require_unique("lanes are named", self.lanes.iter().map(|lane| lane.name.to_lowercase()))?;
        for scope in &mut self.scopes {
            check_scope(scope, root, plugins)
                .map_err(|error| error.with_prefix(&format!("scope `{}`:", scope.name)))?;
        }
        self.check_lanes(root, plugins)
    }

    fn check_lanes(&mut self, root: &Path, plugins: &PluginRegistry) -> Result<()> {
        for lane in &mut self.lanes {
            check_lane(lane, &self.scopes, root, plugins)
                .map_err(|error| error.with_prefix(&format!("lane `{}`:", lane.name)))?;
            lane.command = expand_python_placeholders(&lane.command);
            lane.retest_command = lane.retest_command.as_deref().map(expand_python_placeholders);
        }
        let root = to_normalized_path(root);
        let outputs = self.lanes.iter().flat_map(Lane::list_outputs);
        require_unique("outputs of lanes are", outputs.map(|output| join(&root, output)))
    }
}

fn check_settings(settings: &mut Settings) -> Result<()> {
    if !(1.0..f64::INFINITY).contains(&settings.tighten_max_jump) {
        return Err(Error::config("tighten_max_jump must be a finite number, 1 or more"));
    }
    if let Some(path) = &mut settings.ratchet_file {
        *path = to_path_below_root(path).map_err(|error| error.with_prefix("ratchet_file:"))?;
    }
    for command in settings.scoped_tests.values_mut().chain([&mut settings.mutation_command]) {
        *command = expand_python_placeholders(command);
    }
    Ok(())
}

/// Fails on the first duplicate in `names`. `subject` completes the message "two … `name`".
fn require_unique(subject: &str, mut names: impl Iterator<Item = String>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(name.clone())) {
        Some(name) => Err(Error::config(format!("two {subject} `{name}`; give each its own name"))),
        None => Ok(()),
    }
}

fn require_choice<'a>(
    subject: &str,
    name: &str,
    choices: impl Iterator<Item = &'a str>,
) -> Result<()> {
    let choices: Vec<_> = choices.collect();
    if choices.contains(&name) {
        Ok(())
    } else {
        Err(Error::config(format!("unknown {subject} `{name}`; {}", suggest_choice(name, choices))))
    }
}

fn check_scope(scope: &mut Scope, root: &Path, plugins: &PluginRegistry) -> Result<()> {
    if scope.paths.is_empty() || scope.languages.is_empty() {
        return Err(Error::config("`paths` and `languages` each need at least one entry"));
    }
    for language in &scope.languages {
        require_choice(
            "language",
            language,
            plugins.list_languages().map(|entry| entry.language.name.as_str()),
        )?;
    }
    for path in &mut scope.paths {
        let relative_path = to_path_below_root(path.trim_start_matches(['/', '\\']))?;
        if is_absolute(&normalize(path)) && !root.join(&relative_path).exists() {
            return Err(Error::config(format!(
                "`{path}` is absolute; write it relative to the config's directory"
            )));
        }
        *path = relative_path;
    }
    Ok(())
}

/// Normalizes `path`. Fails if it is empty or absolute, or contains `:` or a `..` segment.
fn to_path_below_root(path: &str) -> Result<String> {
    let normalized = normalize(path);
    if path.is_empty()
        || is_absolute(&normalized)
        || path.contains(':')
        || path.split(['/', '\\']).any(|segment| segment == "..")
    {
        return Err(Error::config(format!(
            "`{path}` is not a path below the config's directory; write `.` for the directory itself"
        )));
    }
    Ok(normalized)
}

fn check_lane(
    lane: &mut Lane,
    scopes: &[Scope],
    root: &Path,
    plugins: &PluginRegistry,
) -> Result<()> {
    if !is_portable_file_name(&lane.name) {
        return Err(Error::config(
            "the name is part of a file name on every system; use letters, digits, `-` and `_`",
        ));
    }
    if lane.command.trim().is_empty() || lane.artifacts.is_empty() {
        return Err(Error::config("`command` and `artifact` must not be empty"));
    }
    for scope in &lane.scopes {
        require_choice("scope", scope, scopes.iter().map(|scope| scope.name.as_str()))?;
    }
    if let Some(parser) = &lane.parser {
        require_choice("parser", parser, plugins.list_coverage_formats().map(|(name, _)| name))?;
    }
    check_lane_paths(lane, root)
}

fn check_lane_paths(lane: &mut Lane, root: &Path) -> Result<()> {
    for output in lane.artifacts.iter_mut().chain(&mut lane.results_artifacts) {
        *output = normalize(output);
        if root.join(&*output).is_dir() {
            return Err(Error::config(format!(
                "the output `{output}` is a directory; name the report's file"
            ))
            .with_problem(ConfigProblem::OutputIsDirectory));
        }
    }
    for input in &mut lane.inputs {
        if is_glob(input) {
            return Err(Error::config(format!(
                "the input `{input}` is a glob; name its directory instead"
            )));
        }
        *input = to_path_below_root(input)?;
    }
    lane.cwd = normalize(&lane.cwd);
    lane.path_prefix =
        lane.path_prefix.as_deref().map(|prefix| normalize(prefix.trim_start_matches(['/', '\\'])));
    Ok(())
}

fn is_portable_file_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON"
            | b"PRN"
            | b"AUX"
            | b"NUL"
            | [b'C', b'O', b'M', b'1'..=b'9']
            | [b'L', b'P', b'T', b'1'..=b'9']
    );
    let is_reserved = |character: char| character.is_control() || "<>:\"/\\|?*".contains(character);
    !(name.is_empty() || is_device || name.ends_with(['.', ' ']) || name.contains(is_reserved))
}

/// Expands `{python}` and `{python:VENV}`, so that one `command` works on every operating system.
fn expand_python_placeholders(command: &str) -> String {
    let command = command.replace("{python}", if cfg!(windows) { "python" } else { "python3" });
    let mut parts = command.split("{python:");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        expanded += &match part.split_once('}') {
            Some((venv, rest)) if cfg!(windows) => {
                format!("{}\\Scripts\\python.exe{rest}", venv.replace('/', "\\"))
            }
            Some((venv, rest)) => format!("{}/bin/python{rest}", venv.replace('\\', "/")),
            None => format!("{{python:{part}"),
        };
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn path_must_be_below_root() {
        for (path, expected) in [(".", ""), ("./app/", "app"), (r"app\core", "app/core")] {
            assert_eq!(to_path_below_root(path).unwrap(), expected);
        }
        for path in ["", "/srv", "C:app", "../app", r"app\..\core"] {
            assert!(to_path_below_root(path).is_err(), "{path}");
        }
    }

    #[test]
    fn reserved_file_names_are_not_portable() {
        for name in ["unit", "com0", "console", "a.b"] {
            assert!(is_portable_file_name(name), "{name}");
        }
        for name in ["", "nul.txt", "Com1", "a/b", "a.", "a ", "a\n"] {
            assert!(!is_portable_file_name(name), "{name}");
        }
    }

    #[test]
    fn duplicate_name_is_rejected() {
        let names = ["a", "b", "a"].map(String::from).into_iter();
        let error = require_unique("scopes are named", names).unwrap_err();
        assert!(error.message.starts_with("two scopes are named `a`;"));
    }

    #[test]
    #[cfg(unix)]
    fn only_closed_python_placeholders_are_expanded() {
        assert_eq!(
            expand_python_placeholders(r"{python} {python:a\env} {python:open"),
            "python3 a/env/bin/python {python:open"
        );
    }
}
