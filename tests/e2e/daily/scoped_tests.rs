//! Tests `test-scoped`, which runs the test command of each given file's scope.

use crate::support::{CommandOutput, PICK_SOURCE, TestProject, format_list};

fn create_multi_scope_project() -> TestProject {
    let build_scope = |name: &str, path: &str, language: &str| {
        format!("[[scope]]\nname = '{name}'\npaths = ['{path}']\nlanguages = ['{language}']\n")
    };
    let config = [
        "[crapgate.scoped_tests]\napi = 'printf \"api <%s>\\n\" {files}'\njobs = 'printf \"jobs <%s>\\n\" \"{files}\"; test ! -e red'\nweb = 'echo web'\n",
        &build_scope("api", "services/api/src", "python"),
        &build_scope("jobs", "services/jobs/src", "python"),
        &build_scope("web", "web", "javascript"),
        &build_scope("bare", "bare", "go"),
    ];
    TestProject::with_repository(&[
        ("crapgate.toml", &config.concat()),
        ("services/api/src/a b; $(touch ran).py", PICK_SOURCE),
        ("services/jobs/src/job.py", PICK_SOURCE),
        ("services/jobs/tests/test_job.py", ""),
        ("tests/test_all.py", ""),
        ("web/app.js", ""),
        ("bare/main.go", ""),
        ("notes.md", ""),
    ])
}

#[test]
fn each_scope_receives_its_files_as_literal_arguments() {
    let project = create_multi_scope_project();
    let mut command = project.build_cli_command("test-scoped web/app.js services/jobs/src/job.py");
    let output = CommandOutput::capture(command.arg("services/api/src/a b; $(touch ran).py"))
        .assert_exit_code(0);
    assert_eq!(
        output.stdout,
        "api <services/api/src/a b; $(touch ran).py>\njobs <services/jobs/src/job.py>\nweb\n"
    );
    assert!(!project.has_path("ran"));
}

#[test]
fn unscoped_test_file_goes_to_nearest_scope_of_its_language() {
    let project = create_multi_scope_project();
    let run_scoped_tests =
        |file: &str| project.run_cli(&format!("test-scoped {file}")).assert_exit_code(0).stdout;
    assert_eq!(
        run_scoped_tests("services/jobs/tests/test_job.py"),
        "jobs <services/jobs/tests/test_job.py>\n"
    );
    assert_eq!(
        run_scoped_tests("tests/test_all.py"),
        "api <tests/test_all.py>\njobs <tests/test_all.py>\n"
    );
}

#[test]
fn invalid_file_runs_nothing_and_failing_suite_stops_the_rest() {
    let project = create_multi_scope_project();
    for file in ["web/missing.js", "bare/main.go", "notes.md"] {
        assert_eq!(
            project.run_cli(&format!("test-scoped web/app.js {file}")).assert_exit_code(3).stdout,
            ""
        );
    }
    project.write_file("red", "");
    let output = project
        .run_cli("test-scoped web/app.js services/jobs/src/job.py --json")
        .assert_exit_code(1)
        .assert_stderr_contains("jobs <");
    assert_eq!(format_list(&output.parse_json(), "runs", "scope exit_code"), ["jobs 1"]);
}

#[test]
fn files_placeholder_inside_quoted_string_is_rejected() {
    let project = create_multi_scope_project();
    project.replace_in_file("crapgate.toml", "'echo web'", "'sh -c \"echo {files}\"'");
    project
        .run_cli("test-scoped web/app.js")
        .assert_exit_code(3)
        .assert_stderr_contains("inside a quoted string");
}
