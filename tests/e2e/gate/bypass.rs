//! Tests changes that could bypass a gate with no finding or warning.

use serde_json::json;

use crate::support::{build_function, create_seeded_project, format_list};

#[test]
fn empty_file_that_grows_past_size_limit_is_unread() {
    let project = create_seeded_project();
    project.append_to_file("crapgate.toml", "[limits]\nsource_bytes = 2000\n");
    project.write_file("app/__init__.py", "");
    project.commit_all();
    project.run_verify("", 0);
    project.run_git(&["checkout", "-qb", "work"]);
    project.write_file("app/__init__.py", build_function("big", 100));
    // The report must omit the file, or the lane would be rejected as stale.
    project.replace_in_file("tests/run", "'*.py'", "shop.py");
    for _ in ["uncommitted", "committed"] {
        assert_eq!(
            format_list(&project.run_verify("", 6), "unread_files", "path"),
            ["app/__init__.py"]
        );
        let result = project.run_cli("deadcode --base main --json").parse_json();
        assert_eq!(format_list(&result, "unmeasured", "path"), ["app/__init__.py"]);
        project.write_file("notes.txt", project.run_git(&["rev-parse", "HEAD"]));
        project.commit_all();
    }
}

#[test]
fn hook_rejects_scope_without_files() {
    let project = create_seeded_project();
    project.add_debt();
    project.run_git(&["mv", "app", "lib"]);
    project.commit_all();
    project
        .run_cli("hook-precommit")
        .assert_exit_code(3)
        .assert_stderr_contains("scope `app` matches no file");
}

#[test]
fn blank_alert_command_counts_as_removed() {
    let project = create_seeded_project();
    project.append_settings("alert_command = 'cat'");
    project.commit_all();
    project.run_verify("", 0);
    project.replace_in_file("crapgate.toml", "'cat'", "' '");
    assert_eq!(project.run_verify("", 0)["config_loosened"], json!(["alert_command was removed"]));
}
