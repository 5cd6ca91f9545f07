//! Tests the churn weights of `worklist`, and `coupling`.

use serde_json::json;

use crate::support::{APP_SCOPE, TestProject, build_function, format_list};

/// Creates a repository in which `a.py` and `b.py` change on the 10th of each month from January to
/// May, `c.py` on June 11, and `old.py` before the churn window.
fn create_project_with_history() -> TestProject {
    let config = format!("{APP_SCOPE}coverage_optional = true\n");
    let project = TestProject::with_files(&[
        ("crapgate.toml", &config),
        ("app/old.py", &build_function("old", 9)),
    ]);
    project.run_git(&["init", "-q", "-b", "main"]);
    project.commit_on_date("2022-06-10", "first", "start");
    project.write_file("app/a.py", build_function("a", 7));
    project.write_file("app/b.py", build_function("b", 5) + &build_function("small", 2));
    for month in 1..=5 {
        project.append_comments(&["app/a.py", "app/b.py"]);
        project.commit_on_date(
            &format!("2023-0{month}-10"),
            ["first", "second"][month % 2],
            "edit",
        );
    }
    project.write_file("app/c.py", build_function("c", 5));
    project.commit_on_date("2023-06-11", "first", "add");
    project
}

fn measure_and_rank(project: &TestProject) -> Vec<String> {
    project.run_cli("coverage").assert_exit_code(0);
    format_list(&project.run_json("worklist"), "active", "path handle commits authors weight risk")
}

const EXPECTED_RANKING: [&str; 3] =
    ["app/c.py c 1 1 0.5 2.5", "app/a.py a 5 2 0.0822 0.5754", "app/b.py b 5 2 0.0822 0.411"];

#[test]
fn risk_is_complexity_times_churn_weight() {
    let project = create_project_with_history();
    assert_eq!(measure_and_rank(&project), EXPECTED_RANKING);
    let worklist = project.run_json("worklist --top 1");
    assert_eq!((&worklist["active_total"], &worklist["dormant_count"]), (&json!(3), &json!(1)));
    assert_eq!(format_list(&worklist, "active", "handle"), ["c"]);
    assert_eq!(format_list(&worklist, "dormant_top", "handle remedy risk"), ["old decompose 0.0"]);
    project
        .run_cli("worklist")
        .assert_exit_code(0)
        .assert_stdout_contains("app/a.py:1  a(x)")
        .assert_stdout_contains("-> next: crapgate ratchet seed");
}

#[test]
fn commit_without_scored_file_changes_no_weight() {
    let project = create_project_with_history();
    assert_eq!(measure_and_rank(&project), EXPECTED_RANKING);
    project.append_comments(&["crapgate.toml"]);
    project.commit_on_date("2023-12-01", "first", "config");
    assert_eq!(measure_and_rank(&project), EXPECTED_RANKING);
}

#[test]
fn history_follows_renames_with_and_without_edits() {
    let project = create_project_with_history();
    project.run_git(&["mv", "app/a.py", "app/moved.py"]);
    project.run_git(&["mv", "app/b.py", "app/edited.py"]);
    project.replace_in_file("app/edited.py", "x == 4", "x == 40");
    project.commit_on_date("2023-06-11", "first", "move");
    project.write_file("app/a.py", build_function("newcomer", 6));
    project.commit_on_date("2023-06-11", "first", "reuse the name");
    let expected = [
        "app/moved.py a 6 2 0.5822 4.0754",
        "app/a.py newcomer 1 1 0.5 3.0",
        "app/edited.py b 6 2 0.5822 2.911",
    ];
    assert_eq!(measure_and_rank(&project)[..3], expected);
}

#[test]
fn edit_under_old_name_on_merged_branch_is_counted() {
    let project = create_project_with_history();
    project.run_git(&["branch", "side"]);
    project.run_git(&["mv", "app/a.py", "app/moved.py"]);
    project.commit_on_date("2023-06-12", "first", "move");
    project.run_git(&["checkout", "-q", "side"]);
    project.append_comments(&["app/a.py"]);
    project.commit_on_date("2023-06-13", "third", "edit");
    project.run_git(&["checkout", "-q", "main"]);
    project.run_git(&["merge", "-q", "--no-commit", "side"]);
    project.commit_on_date("2023-06-14", "fourth", "merge");
    assert!(measure_and_rank(&project)[0].starts_with("app/moved.py a 7 3 "));
}

#[test]
fn cached_history_equals_uncached_history() {
    let project = create_project_with_history();
    measure_and_rank(&project);
    // Moves the churn window past January, and then rewrites history.
    project.append_comments(&["app/b.py"]);
    project.commit_on_date("2024-01-20", "third", "late");
    assert!(measure_and_rank(&project)[0].starts_with("app/b.py b 5 3 "));
    project.run_git(&["reset", "-q", "--hard", "HEAD~1"]);
    project.append_comments(&["app/a.py"]);
    project.commit_on_date("2023-07-01", "third", "other");
    let cached_ranking = measure_and_rank(&project);
    std::fs::remove_dir_all(project.root.join(".crapgate")).unwrap();
    assert_eq!(cached_ranking, measure_and_rank(&project));
    assert!(cached_ranking[0].starts_with("app/a.py a 6 3 "));
}

#[test]
fn batches_keep_coupled_files_together() {
    let project = create_project_with_history();
    measure_and_rank(&project);
    let batches = format_list(&project.run_json("worklist --batches 5"), "batches", "files");
    assert_eq!(batches, [r#"["app/c.py"]"#, r#"["app/a.py","app/b.py"]"#]);
    let coupled = format_list(
        &project.run_json("brief app/a.py a"),
        "coupling",
        "path support confidence is_test",
    );
    assert_eq!(coupled, ["app/b.py 5 1.0 false"]);
}

#[test]
fn coupling_needs_no_run_and_reports_files_missing_from_change() {
    let project = create_project_with_history();
    let pairs = format_list(&project.run_json("coupling"), "pairs", "files support confidence");
    assert_eq!(pairs, [r#"["app/a.py","app/b.py"] 5 1.0"#]);
    assert!(!project.has_path(".crapgate"));
    project.run_git(&["checkout", "-q", "-b", "change"]);
    for _ in 0..6 {
        project.append_comments(&["app/a.py"]);
        project.commit_on_date("2023-06-12", "first", "alone");
    }
    assert_eq!(
        format_list(&project.run_json("coupling --base main"), "pairs", "left_out"),
        ["app/b.py"]
    );
    project
        .run_cli("coupling --base main")
        .assert_exit_code(0)
        .assert_stdout_contains("LEFT OUT  app/b.py");
    project.append_comments(&["app/b.py"]);
    assert_eq!(project.run_json("coupling --base main")["pairs"], json!([]));
    for flags in [
        "--min-confidence 50",
        "--min-confidence nan",
        "--min-confidence -1",
        "--top 0",
        "--min-support 0",
    ] {
        project.run_cli(&format!("coupling {flags}")).assert_exit_code(3);
    }
}

#[test]
fn churn_works_in_nested_root_and_shallow_clone() {
    let outer = create_project_with_history();
    outer.write_file("part/crapgate.toml", outer.read_file("crapgate.toml"));
    outer.write_file("part/app/a.py", build_function("inner", 5));
    outer.commit_on_date("2023-06-12", "first", "part");
    outer.run_cli("coverage --repo part").assert_exit_code(0);
    let rows =
        format_list(&outer.run_json("worklist --repo part"), "active", "path commits weight");
    assert_eq!(rows, ["app/a.py 1 1.0"]);

    let clone = TestProject::new();
    clone.run_git(&[
        "clone",
        "-q",
        "--depth",
        "1",
        &format!("file://{}", outer.root.display()),
        ".",
    ]);
    clone.run_cli("inventory").assert_exit_code(0);
    let worklist = clone
        .run_cli("worklist --json")
        .assert_exit_code(0)
        .assert_stderr_contains("shallow")
        .parse_json();
    assert_eq!(
        format_list(&worklist, "active", "handle crap remedy"),
        ["old", "a", "b", "c"].map(|name| format!("{name} null null"))
    );
    assert_eq!(worklist["shallow"], true);
}
