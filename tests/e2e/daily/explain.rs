//! Tests the score history and the commit history that `explain` prints.

use crate::support::{build_function, create_measured_project, format_list};

#[test]
fn history_follows_rename_and_survives_deletion() {
    let project = create_measured_project();
    project.replace_in_file("app/worst.py", "def worst(x)", "def better(x)");
    project.run_cli("inventory").assert_exit_code(0);
    let list_history = |name: &str| {
        let result = project.run_json(&format!("explain app/worst.py {name}"));
        format_list(&result["functions"][0], "history", "run_id kind ccn crap")
    };
    assert_eq!(list_history("better"), ["1 coverage 9 90.0", "2 inventory 9 null"]);
    project.remove_file("app/worst.py");
    assert_eq!(list_history("better").len(), 2);
    project
        .run_cli("explain app/shop.py legaci")
        .assert_exit_code(1)
        .assert_stderr_contains("the nearest are legacy");
}

#[test]
fn commits_match_git_line_log() {
    let project = create_measured_project();
    let edit_and_commit = |path: &str, old: &str, new: &str, day: u32, message: &str| {
        project.replace_in_file(path, old, new);
        project.commit_on_date(&format!("2040-01-{day:02}"), "test", message);
    };
    edit_and_commit("app/shop.py", "x == 7", "x == 70", 1, "Edit legacy\n\nFor a reason.");
    edit_and_commit("app/shop.py", "'plain'", "'other'", 2, "Edit plain");
    project.run_git(&["checkout", "-q", "-b", "side"]);
    edit_and_commit("app/shop.py", "x == 3", "x == 30", 3, "Edit legacy on a branch");
    project.run_git(&["checkout", "-q", "main"]);
    edit_and_commit("app/shop.py", "def plain", "import os\ndef plain", 4, "Import");
    project.run_git(&["merge", "-q", "--no-commit", "side"]);
    project.commit_on_date("2040-01-05", "test", "Merge");
    project.run_git(&["mv", "app/shop.py", "app/store.py"]);
    edit_and_commit("app/store.py", "x == 5", "x == 50", 6, "Move and edit");
    let expected = project.run_git(&["log", "-L7,15:app/store.py", "-s", "--format=%h %as %s"]);
    project.write_file(
        "app/store.py",
        build_function("uncommitted", 3) + &project.read_file("app/store.py"),
    );
    let function = &project.run_json("explain app/store.py legacy --history")["functions"][0];
    assert_eq!(
        format_list(function, "commits", "sha date subject"),
        Vec::from_iter(expected.lines())
    );
    assert_eq!(format_list(function, "commits", "body"), ["", "", "For a reason.", ""]);
    let commits =
        project.run_cli("explain app/store.py legacy --history").assert_exit_code(0).stdout;
    let commits: Vec<_> = commits.split_once("commits:\n").unwrap().1.split_whitespace().collect();
    assert_eq!(commits, Vec::from_iter(expected.split_whitespace()));
    project
        .run_cli("explain app/store.py uncommitted --history")
        .assert_exit_code(0)
        .assert_stdout_contains("no commit has the function yet");
}
