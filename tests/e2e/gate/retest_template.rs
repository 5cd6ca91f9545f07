//! Test ids come from a report, so `retest_command` must never pass one to the shell as code.

use crate::support::{TestProject, create_seeded_project};

/// Creates a project with a new failure whose test id, if run as shell code, creates `executed`.
fn create_project_with_retest(retest_command: &str) -> TestProject {
    let project = create_seeded_project();
    project.append_to_file("crapgate.toml", &format!("retest_command = '''{retest_command} '''\n"));
    project.write_file("tests/failing", "a $(touch executed) `touch executed`; touch executed\n");
    project.commit_all();
    project
}

#[test]
fn a_placeholder_inside_a_quoted_string_is_a_config_error() {
    for (retest_command, placeholder) in [
        ("sh -c 'echo {tests}'", "{tests}"),
        ("sh -c \"echo '{tests}'\"", "{tests}"),
        ("echo \"-t {names}\"", "{names}"),
        ("echo \"./{files}\"", "{files}"),
    ] {
        let project = create_project_with_retest(retest_command);
        let expected =
            format!("lane unit: retest_command has {placeholder} inside a quoted string");
        project.run_cli("verify").assert_exit_code(3).assert_stderr_contains(&expected);
        assert!(!project.has_path("executed"), "{retest_command}");
    }
}

#[test]
fn a_test_id_reaches_a_nested_shell_as_one_argument() {
    for placeholder in ["{tests}", "'{tests}'", "\"{tests}\""] {
        let retest_command =
            format!("sh -c 'printf \"%s\\n\" \"$@\"' sh {placeholder} > out/arguments");
        let project = create_project_with_retest(&retest_command);
        project.run_cli("verify").assert_exit_code(8);
        let expected = format!("tests.test_shop::{}", project.read_file("tests/failing"));
        assert_eq!(project.read_file("out/arguments"), expected);
        assert!(!project.has_path("executed"), "{retest_command}");
    }
}
