//! `test-scoped`: runs only the tests for the given files.

use std::collections::BTreeMap;

use crapgate_core::paths::relative_to;
use crapgate_engine::scoped_tests::run_scoped_tests;
use crapgate_project::config::Scope;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::select::TestFileMatcher;
use crapgate_project::util::shell::{expand_template, to_path_argument};

pub struct ScopedTestRun {
    pub scope: String,
    pub command: String,
    pub exit_code: i32,
}

/// Runs the command of each scope of `paths`, which are relative to the project root. Runs identical
/// commands once, and stops at the first failure.
pub fn test_files(
    project: &LocalProject,
    paths: &[String],
    keeps_stdout: bool,
    observer: &dyn Observer,
) -> Result<Vec<ScopedTestRun>> {
    let mut runs: Vec<ScopedTestRun> = Vec::new();
    for (scope, command) in build_commands(project, paths)? {
        if runs.iter().any(|run| run.command == command) {
            continue;
        }
        observer.note(&format!("scope {scope}: {command}"));
        let exit_code = run_scoped_tests(project, &command, keeps_stdout).map_err(|error| {
            Error::tool(format!("cannot run the tests of scope {scope}: {error}"))
        })?;
        runs.push(ScopedTestRun { scope: scope.into(), command, exit_code });
        if exit_code != 0 {
            break;
        }
    }
    Ok(runs)
}

/// Returns the name and the command of each scope, ordered by name.
fn build_commands<'a>(project: &'a Project, paths: &[String]) -> Result<Vec<(&'a str, String)>> {
    let mut arguments_by_scope: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for path in paths {
        let argument = to_path_argument(path);
        for scope in find_scopes(project, path)? {
            arguments_by_scope.entry(&scope.name).or_default().push(argument.clone());
        }
    }
    let mut commands = Vec::new();
    for (scope, arguments) in arguments_by_scope {
        let template = project.config.settings.scoped_tests.get(scope).ok_or_else(|| {
            Error::config(format!(
                "scope `{scope}` has no entry in [crapgate.scoped_tests]; add one"
            ))
        })?;
        let command = expand_template(template, &["{files}"], |_, _| arguments.clone()).map_err(|_| {
            Error::config(format!(
                "in [crapgate.scoped_tests], scope `{scope}` has {{files}} inside a quoted string; make it a separate argument"
            ))
        })?;
        commands.push((scope, command));
    }
    Ok(commands)
}

/// Returns the innermost scope that contains `path`, preferring scopes of the file's language. For a
/// test file that is in no scope of its language, returns the nearest scopes that have a
/// `scoped_tests` entry.
fn find_scopes<'a>(project: &'a Project, path: &str) -> Result<Vec<&'a Scope>> {
    let config = &project.config;
    let plugin = project.detect_language(path);
    let has_language =
        |scope: &Scope| plugin.is_none_or(|plugin| scope.languages.contains(&plugin.language.name));
    let mut scopes = select_highest_ranked(&config.scopes, |scope| {
        let containing_paths =
            scope.paths.iter().filter(|scope_path| relative_to(path, scope_path).is_some());
        Some((has_language(scope), containing_paths.map(String::len).max()?))
    });
    scopes.truncate(1);
    if !scopes.iter().any(|scope| has_language(scope))
        && TestFileMatcher::new(&project.plugins).is_test(project, path)
    {
        scopes = select_highest_ranked(&config.scopes, |scope| {
            if !config.settings.scoped_tests.contains_key(&scope.name) {
                return None;
            }
            let prefix_lengths =
                scope.paths.iter().map(|scope_path| count_common_prefix(scope_path, path));
            Some((has_language(scope), prefix_lengths.max()?))
        });
    }
    if scopes.is_empty() {
        return Err(Error::config(format!(
            "{path} is in no scope, and is not a test of a scope that has an entry in [crapgate.scoped_tests]; name another file, or add the entry"
        )));
    }
    Ok(scopes)
}

/// Returns the items that share the highest rank. An item whose rank is `None` is never selected.
fn select_highest_ranked<T, R: Ord>(items: &[T], get_rank: impl Fn(&T) -> Option<R>) -> Vec<&T> {
    let Some(max_rank) = items.iter().filter_map(&get_rank).max() else { return Vec::new() };
    items.iter().filter(|item| get_rank(item).is_some_and(|rank| rank == max_rank)).collect()
}

/// Returns the number of leading components that the two paths share.
fn count_common_prefix(left_path: &str, right_path: &str) -> usize {
    left_path
        .split('/')
        .zip(right_path.split('/'))
        .take_while(|(left, right)| left == right)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_every_item_with_the_highest_rank() {
        let selected = select_highest_ranked(&["ab", "c", "de"], |name| Some(name.len()));
        assert_eq!(selected, [&"ab", &"de"]);
    }

    #[test]
    fn selects_no_unranked_item() {
        assert!(select_highest_ranked(&["a", "b"], |_| None::<usize>).is_empty());
    }

    #[test]
    fn common_prefix_counts_complete_components() {
        assert_eq!(count_common_prefix("packages/api/src", "packages/api/tests/a.py"), 2);
        assert_eq!(count_common_prefix("packages/api", "packages/api2/a.py"), 1);
    }
}
