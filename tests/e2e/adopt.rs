//! Tests `init` and `doctor`. Test runners are stubbed by shell scripts that write a report to the
//! path in their arguments.

mod doctor;
mod doctor_lanes;
mod init;
mod recipes;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;

use crate::support::{CommandOutput, TestProject};

fn write_script(project: &TestProject, path: &str, body: &str) {
    project.write_file(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(project.root.join(path), Permissions::from_mode(0o755)).unwrap();
}

/// Writes the shell script `name` to the directory that [`run_with_stub_tools`] uses as `PATH`.
fn install_stub_tool(project: &TestProject, name: &str, body: &str) {
    write_script(project, &format!("../tools/{name}"), body);
}

/// Runs crapgate with only the stub tools on `PATH`, so that installed runners have no effect.
fn run_with_stub_tools(project: &TestProject, arguments: &str) -> CommandOutput {
    CommandOutput::capture(
        project.build_cli_command(arguments).env("PATH", project.root.join("../tools")),
    )
}

/// Asserts that `doctor` reports each of `expected_messages` at `level`, which is `problems`,
/// `warnings` or `notes`. For `problems`, the number of messages must also match.
#[track_caller]
fn assert_doctor_reports(project: &TestProject, level: &str, expected_messages: &[&str]) {
    let output = run_with_stub_tools(project, "doctor --json");
    let result = output.parse_json();
    let messages: Vec<_> =
        result[level].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    for expected in expected_messages {
        assert!(
            messages.iter().any(|message| message.contains(expected)),
            "no {expected:?} in {level}: {output:#?}"
        );
    }
    assert!(level != "problems" || messages.len() == expected_messages.len(), "{messages:#?}");
    assert_eq!(output.exit_code, i32::from(result["problems"] != serde_json::json!([])));
}

/// Returns the path and content of every file below `directory`, sorted by path.
fn read_directory_tree(directory: &Path) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(read_directory_tree(&path));
        } else {
            files.push((path.display().to_string(), fs::read(&path).unwrap()));
        }
    }
    files.sort();
    files
}
