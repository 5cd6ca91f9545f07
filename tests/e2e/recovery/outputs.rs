//! Tests closed output pipes, and output files that remain from an earlier run.

use super::create_failing_project;
use crate::support::{CommandOutput, create_seeded_project};

fn create_closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn closed_pipe_does_not_change_exit_code() {
    let project = create_failing_project();
    let commands = [
        ("verify", 6),
        ("verify --json --github", 6),
        ("verify --base absent", 4),
        ("worklist", 0),
        ("man", 0),
        ("--help", 0),
        ("claude-hook --unknown", 0),
    ];
    for (arguments, exit_code) in commands {
        CommandOutput::capture(
            project
                .build_cli_command(arguments)
                .stdout(create_closed_pipe())
                .stderr(create_closed_pipe()),
        )
        .assert_exit_code(exit_code);
    }
    project
        .run_shell("crapgate worklist > /dev/full")
        .assert_exit_code(5)
        .assert_stderr_contains("cannot write to stdout");
}

#[test]
fn run_without_verdict_removes_old_output_files() {
    let project = create_seeded_project();
    let flags = "--sarif out/sarif --gitlab out/gitlab";
    let breaking_edits = [("tests/run", "exit 1", 5), ("crapgate.toml", "unknown = 1", 3)];
    for (command, (file, content, exit_code)) in ["verify", "coverage"]
        .into_iter()
        .flat_map(|command| breaking_edits.map(|edit| (command, edit)))
    {
        project.run_cli(&format!("{command} {flags}")).assert_exit_code(0);
        assert!(project.has_path("out/sarif") && project.has_path("out/gitlab"));
        project.write_file(file, content);
        project.run_cli(&format!("{command} {flags}")).assert_exit_code(exit_code);
        assert!(!project.has_path("out/sarif") && !project.has_path("out/gitlab"));
        project.run_git(&["checkout", "-q", file]);
    }
    project.remove_file("out/unit.info");
    project.write_file("out/receipt", "an earlier pass");
    project.run_cli("verify --sandbox --base HEAD --receipt out/receipt").assert_exit_code(5);
    assert!(!project.has_path("out/receipt"));
    project.run_cli("verify --gitlab /dev/stdout").assert_exit_code(0).assert_stdout_contains("[");
}
