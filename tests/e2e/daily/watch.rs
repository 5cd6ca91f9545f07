//! Tests `watch`, which scores files as they change.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{build_function, create_measured_project};

#[test]
fn scores_changed_file_and_ignores_unchanged_content() {
    let project = create_measured_project();
    let mut child = project
        .build_cli_command("watch --interval 60 --cycles 1")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut read_line_containing = |text: &str| lines.find(|line| line.contains(text)).unwrap();
    assert_eq!(read_line_containing("watching"), "watching 3 files in scope");
    project.write_file("app/shop.py", project.read_file("app/shop.py"));
    project.write_file("app/notes.txt", "no source");
    project.write_file("app/new/deep/part.py", build_function("added", 7));
    assert_eq!(read_line_containing("changed"), "--- changed: app/new/deep/part.py");
    assert!(read_line_containing("added").contains("decompose"));
    project.remove_file("app/new/deep/part.py");
    assert_eq!(read_line_containing("changed"), "--- changed: app/new/deep/part.py");
    // After its stdout is closed, `watch` exits at the next change.
    drop(lines);
    project.write_file("app/last.py", build_function("last", 2));
    assert!(child.wait().unwrap().success());
    project
        .run_cli("watch --interval 0.01 --cycles 2")
        .assert_exit_code(0)
        .assert_stdout_contains("watching 4 files");
}
