//! Tests `mutate` and `clean`, with test suites that need only Python and a shell.

#[cfg(unix)]
mod checkout_copies;
#[cfg(unix)]
mod false_kills;
mod targets;
mod verdicts;

use serde_json::Value;

use crate::support::{APP_SCOPE, TestProject, format_rows};

/// Has four mutants. [`TEST_SOURCE`] kills all but `>=` to `>`, which [`BOUNDARY_TEST`] kills.
const PRICE_SOURCE: &str = "def price(total, member):\n    if member and total >= 100:\n        return total - 10\n    return total\n\n\ndef is_free(total):\n    return total == 0\n";
const TEST_SOURCE: &str = "from app.price import *\nassert price(200, True) == 190\nassert price(200, False) == 200\nassert is_free(0)\n";
const BOUNDARY_TEST: &str = "assert price(100, True) == 90\n";
const SUITE_COMMAND: &str = "python3 -m tests.check";
const MUTATE_COMMAND: &str = "mutate --files app/price.py";

/// Builds a config whose `mutation_command` appends a line to `~/runs`, and then runs `command`.
fn build_config(command: &str, extra_config: &str) -> String {
    format!(
        "[crapgate]\nmutation_command = '''echo >> ~/runs; {command} '''\n{extra_config}\n{APP_SCOPE}"
    )
}

fn create_project_with_command(command: &str, extra_config: &str) -> TestProject {
    TestProject::with_repository(&[
        ("crapgate.toml", &build_config(command, extra_config)),
        (".gitignore", "out/\n.venv/\n"),
        ("app/price.py", PRICE_SOURCE),
        ("tests/check.py", TEST_SOURCE),
    ])
}

fn create_price_project() -> TestProject {
    create_project_with_command(SUITE_COMMAND, "")
}

fn count_suite_runs(project: &TestProject) -> usize {
    if project.has_path("../runs") { project.read_file("../runs").len() } else { 0 }
}

fn format_counts(result: &Value, field_names: &str) -> String {
    format_rows(std::slice::from_ref(result), field_names).remove(0)
}

fn format_array(array: &Value, field_names: &str) -> Vec<String> {
    format_rows(array.as_array().unwrap(), field_names)
}
