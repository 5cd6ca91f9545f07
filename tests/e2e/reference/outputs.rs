//! Checks the JSON that the binary prints against the schema that is derived from its structs.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crapgate_builtins::COMPONENTS_DIRECTORY;
use crapgate_output::json::schema::{OUTPUTS, generate_schema, to_definition_key};
use serde_json::{Value, json};

use super::commands::is_command_name;
use super::validate::{UnknownFields, find_schema_violation};
use crate::support::{
    BINARY_PATH, PICK_SOURCE, TestProject, build_pick_report, create_sample_project,
};

pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| generate_schema().to_value());

/// Panics if `stdout` is a JSON output of the binary that violates its schema. The test harness
/// calls this for every process that it runs.
pub fn check(command: &Command, stdout: &[u8]) {
    if Path::new(command.get_program()) != BINARY_PATH || !stdout.starts_with(b"{\"schema\":") {
        return;
    }
    let arguments: Vec<_> = command.get_args().filter_map(|argument| argument.to_str()).collect();
    let output = serde_json::from_slice(stdout).unwrap();
    if let Some(violation) = find_output_violation(&arguments, &output) {
        panic!("{arguments:?}: output{violation}; see host/output/src/json");
    }
}

fn find_output_violation(arguments: &[&str], output: &Value) -> Option<String> {
    let Some(name) = find_output_name(arguments, output) else {
        return Some(" has no entry in `OUTPUTS`".into());
    };
    let pointer = format!("/definitions/{}", to_definition_key(name));
    find_schema_violation(&SCHEMA, &pointer, output, UnknownFields::Reject)
}

/// Selects the longest name in `OUTPUTS` that starts with the command, and has all its other words
/// among `arguments`.
fn find_output_name(arguments: &[&str], output: &Value) -> Option<&'static str> {
    if output.get("error").is_some() {
        return Some("error");
    }
    let command = *arguments
        .iter()
        .find(|&&argument| argument == "--version" || is_command_name(argument))?;
    OUTPUTS
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| name.split(' ').next() == Some(command))
        .filter(|name| name.split(' ').all(|word| arguments.contains(&word)))
        .max_by_key(|name| name.len())
}

#[test]
fn an_added_removed_or_changed_field_violates_the_schema() {
    let valid_output = TestProject::with_files(&[("pick.py", PICK_SOURCE)]).run_json("score");
    let assert_violation = |edit: fn(&mut Value), expected: &str| {
        let mut output = valid_output.clone();
        edit(&mut output["functions"][0]);
        let violation = find_output_violation(&["score"], &output).unwrap_or_default();
        assert!(violation.contains(expected), "{violation:?} lacks {expected:?}");
    };
    assert_violation(|row| row["more"] = json!(1), ".functions.more is not declared");
    assert_violation(
        |row| _ = row.as_object_mut().unwrap().remove("ccn"),
        ".functions.ccn is missing",
    );
    assert_violation(
        |row| _ = row.as_object_mut().unwrap().remove("cov"),
        ".functions.cov is missing",
    );
    assert_violation(|row| row["ccn"] = json!(1.5), ".functions.ccn is 1.5");
    assert_violation(|row| row["flag"] = json!("other"), ".functions.flag is \"other\"");
    assert!(find_output_violation(&["lsp"], &valid_output).is_some());
}

#[test]
fn a_field_that_may_be_absent_may_not_be_null() {
    let mut output = json!({ "schema": 1, "window_months": 1, "pairs": [], "pairs_total": 0 });
    assert_eq!(find_output_violation(&["coupling"], &output), None);
    output["base_commit"] = Value::Null;
    assert!(find_output_violation(&["coupling"], &output).is_some());
}

#[test]
fn every_field_has_a_description_and_is_declared_once() {
    for (type_name, definition) in SCHEMA["definitions"].as_object().unwrap() {
        for (name, property) in definition["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].is_string(), "give {type_name}.{name} a doc comment");
        }
        // If two flattened structs have the same field, serde prints its key twice.
        let mut names = BTreeSet::new();
        for name in definition["required"].as_array().into_iter().flatten() {
            assert!(names.insert(name.as_str()), "{type_name} declares {name} twice");
        }
    }
}

#[test]
fn each_output_is_printed_by_a_real_command() {
    let project = create_sample_project();
    project.append_settings("mutation_command = 'python3 app/shop.py'\nscoped_tests.app = 'true'");
    project.commit_all();
    let component = Path::new(COMPONENTS_DIRECTORY).join("crapgate_lane_lcov.wasm");
    project.write_file("out/lcov.wasm", std::fs::read(component).unwrap());
    project.write_file("out/cases/pick.py", PICK_SOURCE);
    project.write_file("out/cases/report.info", build_pick_report("pick.py"));
    project.write_file(
        "out/cases/expected.tsv",
        "artifact\tpath\tname\tcov\nreport.info\tpick.py\tpick\t1/2\n",
    );
    let command_lines = "--version; man; score; doctor; doctor --tune; doctor --plugin-root out; inventory; coverage; \
        ratchet seed; ratchet report; verify; overrides; rescore app/shop.py --gate; \
        hook-precommit; hook install; worklist --batches 1; next-item; claims add app/shop.py legacy; \
        claims; claims release --all; brief app/shop.py legacy; brief --batch 1; \
        explain app/shop.py legacy --history --tests; test-scoped app/shop.py; trend; report; digest; \
        coupling; duplication; deadcode --base main; signals --base main; comment --verify none; \
        mutate --files app/shop.py --max-mutants 1 --gate; mutate --drop-pool; clean; runs; runs prune; ratchet migrate; plugin list; \
        plugin inspect out/lcov.wasm; plugin add out/lcov.wasm --replaces lcov --dry-run; \
        plugin new lane fresh; plugin test out/lcov.wasm --cases out/cases";
    let unconfigured_project = TestProject::with_repository(&[("pick.py", PICK_SOURCE)]);
    let mut runs: Vec<_> = command_lines.split("; ").map(|line| (&project, line)).collect();
    runs.extend([(&unconfigured_project, "verify"), (&unconfigured_project, "init")]);
    let mut unprinted: Vec<_> = OUTPUTS.iter().map(|(name, _)| *name).collect();
    for (project, command_line) in runs {
        let output = project.run_cli(&format!("{command_line} --json")).parse_json();
        let printed = find_output_name(&Vec::from_iter(command_line.split(' ')), &output);
        unprinted.retain(|&name| Some(name) != printed);
    }
    assert!(unprinted.is_empty(), "no command in this test printed {unprinted:?}");
}

#[test]
#[should_panic(expected = "output.version is missing")]
fn an_output_that_violates_the_schema_fails_its_test() {
    check(&TestProject::new().build_cli_command("--version --json"), b"{\"schema\":1}");
}
