//! Tests the work queue of `next-item` and `worklist`.

use serde_json::json;

use crate::support::{
    build_function, create_measured_project, create_sample_project, format_list, format_rows,
};

#[test]
fn highest_score_comes_first_with_uncovered_lines() {
    let project = create_measured_project();
    let result = project.run_cli("next-item").assert_exit_code(0).parse_json();
    let field_names = "path handle crap remedy target est_splits est_uncovered_paths commits";
    assert_eq!(
        format_rows(&[result["item"].clone()], field_names),
        ["app/worst.py worst 90.0 decompose 6 2 9 1"]
    );
    assert_eq!((&result["stale"], &result["scored_changes"]), (&json!(false), &json!(0)));
    let items = format_list(
        &project.run_json("next-item --top 9"),
        "items",
        "handle remedy uncovered_lines",
    );
    assert_eq!(items[1..], ["legacy decompose [11,12,13,14]", "untested add-tests [2,3,4]"]);
}

#[test]
fn empty_queue_reports_reasons() {
    let result = create_measured_project()
        .run_json("next-item --exclude ./app/w --exclude legacy( --exclude untested");
    assert_eq!(result["empty"], true);
    let reasons = format_rows(
        &[result["reasons"].clone()],
        "excluded_by_flag below_floor no_lane_over_target",
    );
    assert_eq!(reasons, ["3 1 0"]);
}

#[test]
fn run_from_another_branch_is_ignored() {
    let project = create_measured_project();
    project.run_git(&["checkout", "-q", "-b", "side"]);
    project.write_file("app/side.py", build_function("elsewhere", 20));
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_json("next-item")["item"]["handle"], "elsewhere");
    project.run_git(&["checkout", "-q", "main"]);
    assert_eq!(project.run_json("next-item")["item"]["handle"], "worst");
    assert_eq!(project.run_json("worklist")["run_id"], 1);
    assert_eq!(format_list(&project.run_json("trend"), "runs", "run_id"), ["1"]);
    let history = format_list(
        &project.run_json("explain app/worst.py worst")["functions"][0],
        "history",
        "run_id",
    );
    assert_eq!(history, ["1"]);
}

#[test]
fn edits_since_run_are_counted_and_deleted_file_is_skipped() {
    let project = create_measured_project();
    project.remove_file("app/worst.py");
    project.edit_legacy_function();
    project.write_file("app/untested.py", project.read_file("app/untested.py"));
    let result = project.run_json("next-item");
    assert_eq!(result["scored_changes"], 2);
    assert_eq!(format_rows(&[result["item"].clone()], "handle uncovered_lines"), ["legacy null"]);
    assert!(result["item"]["uncovered_lines_note"].as_str().unwrap().contains("edited"));
    project
        .run_cli("worklist")
        .assert_exit_code(0)
        .assert_stderr_contains("2 scored files changed");
}

#[test]
fn queue_uses_current_ceiling() {
    let project = create_measured_project();
    project.append_settings("target = 20");
    assert_eq!(
        format_list(&project.run_json("next-item --top 9"), "items", "handle remedy target"),
        ["worst add-tests 20"]
    );
}

#[test]
fn invalid_counts_and_scopes_are_rejected_without_side_effects() {
    let project = create_measured_project();
    for command in [
        "worklist --top 0",
        "worklist --batches -1",
        "next-item --top 0 --claim",
        "next-item --claim --hours 0",
        "brief --batch 0",
        "watch --interval -1",
        "watch --cycles 0",
    ] {
        project.run_cli(command).assert_exit_code(3);
    }
    let output = project
        .run_cli("next-item --claim --scope ap")
        .assert_exit_code(3)
        .assert_stderr_contains("the config has app");
    assert_eq!(output.parse_json()["error"]["kind"], "config");
    project.run_cli("worklist --scope ap").assert_exit_code(3);
    assert_eq!(project.run_json("claims")["open"], 0);
}

#[test]
fn commands_fail_without_a_run_and_create_no_state() {
    let project = create_sample_project();
    for command in [
        "worklist",
        "next-item",
        "brief app/shop.py plain",
        "explain app/shop.py plain",
        "trend",
        "digest",
    ] {
        project.run_cli(command).assert_exit_code(1).assert_stderr_contains("crapgate coverage");
    }
    assert!(!project.has_path(".crapgate"));
}

#[test]
fn moved_file_keeps_coverage_and_history_and_is_reported_missing() {
    let project = create_measured_project();
    let before = project.run_json("brief app/shop.py legacy");
    std::fs::create_dir(project.root.join("app/core")).unwrap();
    project.run_git(&["mv", "app/shop.py", "app/worst.py", "app/untested.py", "app/core"]);
    for command in ["next-item", "brief --batch 1"] {
        assert_eq!(project.run_json(command)["skipped_missing"], 3, "{command}");
    }
    let after = project.run_json("brief app/core/shop.py legacy");
    assert_eq!(
        (&after["scored"]["crap"], &after["uncovered_lines"]),
        (&16.0.into(), &before["uncovered_lines"])
    );
    project.commit_all();
    project.run_cli("inventory").assert_exit_code(0);
    let explained = project.run_json("explain app/core/worst.py worst");
    assert_eq!(format_list(&explained["functions"][0], "history", "run_id"), ["1", "2"]);
    project.append_to_file("app/core/worst.py", "def added():\n    pass\n");
    project
        .run_cli("brief app/core/worst.py added")
        .assert_exit_code(0)
        .assert_stdout_contains("cov not measured");
}
