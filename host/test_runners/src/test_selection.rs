//! Converts test ids to the arguments that select those tests.
//!
//! A test id has the form `GROUP::NAME`, from the `classname` and `name` of a JUnit test case.

use std::collections::BTreeSet;

use crapgate_project::util::shell::{QuotedPlaceholder, expand_template};

use crate::runners::RUNNERS;
use crate::test_runner::TestRunner;

const TESTS: &str = "{tests}";
const FILES: &str = "{files}";
const NAMES: &str = "{names}";
const REGEX_METACHARACTERS: &str = r"\.+*?()|[]{}^$";

/// Finds the runner whose [`TestRunner::convert_test_ids`] must be applied before `command` can
/// take test ids.
pub fn find_test_id_converter(command: &str) -> Option<&'static dyn TestRunner> {
    RUNNERS.iter().copied().find(|runner| runner.needs_test_id_conversion(command))
}

/// Replaces `{tests}`, `{files}` and `{names}` in `template` with shell-quoted arguments that select
/// `test_ids`. Fails if a placeholder is inside a longer quoted string, where the shell would
/// execute a test id as code.
pub fn expand_test_command(
    template: &str,
    test_ids: &[String],
) -> Result<String, QuotedPlaceholder> {
    expand_template(template, &[TESTS, FILES, NAMES], |placeholder, command_prefix| {
        let ids = test_ids.iter().map(String::as_str);
        let arguments: BTreeSet<&str> = match placeholder {
            TESTS => ids.collect(),
            FILES => ids.map(get_test_group).collect(),
            _ => return vec![build_name_filter(command_prefix, test_ids)],
        };
        arguments.into_iter().map(String::from).collect()
    })
}

/// Whether the group of `test_id` is the file `path`, or is its dotted module name or a class in
/// that module.
pub fn is_test_in_file(test_id: &str, path: &str) -> bool {
    let group = get_test_group(test_id);
    let module = path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', ".");
    group == path
        || group.strip_prefix(&module).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether `command` takes source files and finds their tests itself.
pub fn finds_related_tests(command: &str) -> bool {
    RUNNERS.iter().any(|runner| runner.finds_related_tests(command))
}

fn get_test_group(test_id: &str) -> &str {
    test_id.split_once("::").map_or(test_id, |(group, _)| group)
}

fn get_test_name(test_id: &str) -> &str {
    test_id.split_once("::").map_or(test_id, |(_, name)| name)
}

/// Builds one regular expression for the names of `test_ids`, unless `command_prefix` ends with a
/// flag that takes another syntax.
fn build_name_filter(command_prefix: &str, test_ids: &[String]) -> String {
    let names: Vec<&str> = test_ids.iter().map(|id| get_test_name(id)).collect();
    for runner in RUNNERS {
        if let Some(filter) = runner.build_name_filter(command_prefix, &names) {
            return filter;
        }
    }
    let patterns: BTreeSet<String> = names.into_iter().map(build_name_pattern).collect();
    Vec::from_iter(patterns).join("|")
}

fn build_name_pattern(test_name: &str) -> String {
    let mut pattern = String::new();
    for character in test_name.chars() {
        if REGEX_METACHARACTERS.contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    RUNNERS.iter().fold(pattern, |pattern, runner| runner.extend_name_pattern(pattern))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Returns the arguments that a shell would pass to the expanded command.
    fn expand_arguments(template: &str, test_ids: &[&str]) -> Vec<String> {
        let test_ids: Vec<String> = test_ids.iter().map(|&id| id.into()).collect();
        let Ok(command) = expand_test_command(template, &test_ids) else {
            panic!("{template} was rejected");
        };
        shlex::split(&command).unwrap()
    }

    #[test]
    fn ids_and_files_are_sorted_and_deduplicated() {
        let ids = ["b.js::one", "a.js::$(two)", "a.js::three"];
        assert_eq!(expand_arguments("run {files}", &ids), ["run", "a.js", "b.js"]);
        assert_eq!(expand_arguments("'{tests}'", &ids), [ids[1], ids[2], ids[0]]);
    }

    #[test]
    fn names_are_one_escaped_regular_expression() {
        let ids = ["a.js::cart > adds (1+1)", "a.js::b"];
        assert_eq!(expand_arguments("{names}", &ids), [r"b|cart( > | )adds \(1\+1\)"]);
    }

    #[test]
    fn names_after_the_keyword_flag_are_a_keyword_expression() {
        let ids = ["a.py::Cart::test_b[1]", "a.py::Cart::test_b[2]", "a.py::test_a"];
        assert_eq!(expand_arguments("run -k \"{names}\"", &ids), ["run", "-k", "test_a or test_b"]);
    }

    #[test]
    fn a_placeholder_in_a_test_id_is_not_expanded() {
        assert_eq!(expand_arguments("{tests} {files}", &["a::{files}"]), ["a::{files}", "a"]);
    }

    #[test]
    fn a_placeholder_inside_a_quoted_string_is_rejected() {
        assert!(expand_test_command("sh -c 'run {tests}'", &["a::b".into()]).is_err());
    }

    #[test]
    fn a_test_is_in_the_file_that_its_group_names() {
        for (test_id, expected) in [
            ("tests/test_cart.py::adds", true),
            ("tests.test_cart::adds", true),
            ("tests.test_cart.Cart::adds", true),
            ("tests.test_carts::adds", false),
        ] {
            assert_eq!(is_test_in_file(test_id, "tests/test_cart.py"), expected, "{test_id}");
        }
    }
}
