//! Tests `trend` and `digest`.

use crate::support::{build_function, create_measured_project, format_list};

#[test]
fn trend_applies_current_ceiling_to_all_runs() {
    let project = create_measured_project();
    project.set_legacy_coverage(8);
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("inventory").assert_exit_code(0);
    let list_totals = || {
        format_list(
            &project.run_json("trend"),
            "runs",
            "run_id functions over_target crap_load avg",
        )
    };
    assert_eq!(list_totals(), ["1 4 3 120.0 30.0", "2 4 3 112.0 28.0"]);
    project.append_settings("target = 12");
    assert_eq!(list_totals(), ["1 4 2 120.0 30.0", "2 4 1 112.0 28.0"]);
    assert_eq!(project.run_json("trend")["runs"][1]["by_scope"]["app"]["grade"], "F");
}

#[test]
fn digest_lists_changes_and_is_empty_without_any() {
    let project = create_measured_project();
    project.run_cli("digest").assert_exit_code(0).assert_stdout_contains("nothing to compare yet");
    project.run_cli("digest --alert").assert_exit_code(3).assert_stderr_contains("alert_command");
    project.append_settings("alert_command = 'cat > out/alert'");
    project.run_git(&["mv", "app/worst.py", "app/moved.py"]);
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_cli("digest --alert").assert_exit_code(0).stdout, "");
    assert!(!project.has_path("out/alert"));
    project.write_file("tests/shop.covers", "plain 1\nlegacy 8\n");
    project.append_to_file("app/shop.py", &build_function("fresh", 3));
    project.run_cli("coverage").assert_exit_code(0);
    let expected_digest = "CRAP load 120.00 -> 124.50; over ceiling 3 -> 4; functions 4 -> 5
regressed +0.5: app/shop.py plain(x) (crap 2.5)
new over ceiling: app/shop.py fresh(x) (crap 12.0)
improved -8.0: app/shop.py legacy(x) (crap 8.0)
";
    assert_eq!(project.run_cli("digest --alert").assert_exit_code(0).stdout, expected_digest);
    assert_eq!(
        project.read_file("out/alert"),
        format!("crapgate digest (runs 2 -> 3):\n{expected_digest}")
    );
    project.replace_in_file("crapgate.toml", "cat > out/alert", "exit 9");
    project.run_cli("digest --alert").assert_exit_code(5).assert_stderr_contains("exited 9");
}
