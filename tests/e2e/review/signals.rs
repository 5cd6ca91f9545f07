//! Tests `signals`, which reports risk indicators for a change.

use serde_json::{Value, json};

use super::create_branch_from;
use crate::support::{McpClient, TestProject, create_seeded_project, format_list};

fn get_signal(project: &TestProject, name: &str) -> Value {
    project.run_git(&["add", "-A"]);
    let result = project.run_json("signals --base main");
    result["signals"]
        .as_array()
        .unwrap()
        .iter()
        .find(|signal| signal["name"] == name)
        .unwrap()
        .clone()
}

#[test]
fn change_size_matches_git_diff() {
    let project = create_branch_from(&[
        ("app/a.py", "one = 1\ntwo = 2\nsix = 6\n"),
        ("docs/old.md", "a\nb\n"),
        ("uv.lock", ""),
    ]);
    project.run_git(&["mv", "app/a.py", "app/b.py"]);
    project.append_to_file("app/b.py", "ten = 10\n");
    project.remove_file("docs/old.md");
    project.write_file("uv.lock", "x\ny\n");
    project.write_file("logo.png", b"\x89PNG\0\n\n");
    let values = ["files_changed", "lines_added", "lines_deleted", "folders_changed"]
        .map(|name| get_signal(&project, name)["value"].clone());
    assert_eq!(values, [4, 3, 2, 3]);
    assert_eq!(
        project.run_git(&["diff", "--shortstat", "main"]),
        "4 files changed, 3 insertions(+), 2 deletions(-)"
    );
    assert_eq!(
        format_list(&get_signal(&project, "dependency_manifests"), "evidence", "path"),
        ["uv.lock"]
    );
    assert_eq!(
        McpClient::new(&project).call_tool("get_change_signals", json!({ "base": "main" })),
        project.run_json("signals --base main")
    );
}

#[test]
fn layout_and_comment_changes_are_distinguished_from_code() {
    let source = "def f(a):\n    if a:\n        g()\n    h()\n";
    let project = create_branch_from(&[("app/a.py", source), ("tests/test_a.py", "x = 1\n")]);
    assert_eq!(get_signal(&project, "layout_only")["unmeasured"], "nothing changed");
    project.write_file(
        "app/a.py",
        "# New.\ndef f( a ):\n\n    if a: \n        g()  # Why.\n    h()\n",
    );
    project.write_file("tests/test_a.py", "x=1\n");
    assert_eq!(get_signal(&project, "layout_only")["value"], true);
    project.write_file("app/a.py", source.replace("    h()", "        h()"));
    assert_eq!(format_list(&get_signal(&project, "layout_only"), "evidence", "path"), ["app/a.py"]);
    project.write_file("app/a.py", "def f(:\n");
    assert!(get_signal(&project, "layout_only")["unmeasured"].is_string());
}

#[test]
fn changed_or_removed_public_signatures_are_listed() {
    let rust = "pub fn same(a: u8) { a }\npub fn wider(a: u8) { 1 }\npub fn result() -> u8 { 2 }\npub fn hidden() { 3 }\npub fn gone() { 4 }\nfn private(a: u8) { 5 }\n";
    let project = create_branch_from(&[("app/a.rs", rust)]);
    let edits = [
        ("same(a: u8) { a }", "same(\n    a: u8,\n) { a + 1 }"),
        ("wider(a: u8)", "wider(a: u8, b: u8)"),
        ("-> u8", "-> u16"),
        ("pub fn hidden", "fn hidden"),
        ("pub fn gone() { 4 }", ""),
        ("private(a: u8)", "private()"),
    ];
    for (old, new) in edits {
        project.replace_in_file("app/a.rs", old, new);
    }
    assert_eq!(
        format_list(&get_signal(&project, "public_signatures"), "evidence", "detail"),
        [
            "wider(a: u8) is now wider(a: u8, b: u8)",
            "result() has another result or other modifiers",
            "hidden() is no longer public",
            "gone() is removed"
        ]
    );
}

#[test]
fn scores_are_reported_only_for_measured_content() {
    let project = create_seeded_project();
    project.run_git(&["checkout", "-qb", "work"]);
    assert_eq!(
        get_signal(&project, "highest_crap")["unmeasured"],
        "the change touches no function"
    );
    project.edit_legacy_function();
    assert!(
        get_signal(&project, "lowest_coverage")["unmeasured"]
            .as_str()
            .unwrap()
            .contains("crapgate coverage")
    );
    project.set_legacy_coverage(2);
    project.run_cli("verify").assert_exit_code(6);
    assert_eq!(
        ["highest_crap", "lowest_coverage"].map(|name| get_signal(&project, name)["value"].clone()),
        [35.0, 0.25]
    );
    assert_eq!(
        format_list(&get_signal(&project, "highest_crap"), "evidence", "path line detail"),
        ["app/shop.py 6 legacy(x)"]
    );
}

#[test]
fn only_fixes_before_the_change_are_counted() {
    let project = create_branch_from(&[("app/a.py", ""), ("app/b.py", "")]);
    project.run_git(&["checkout", "-q", "main"]);
    for (file, message) in [("app/a.py", "Fix the total"), ("app/b.py", "Add a prefix")] {
        project.append_comments(&[file]);
        project.commit_on_date("2040-01-01", "test", message);
    }
    let fix_commit = project.run_git(&["rev-parse", "--short=7", "HEAD~1"]);
    project.run_git(&["checkout", "-qB", "work"]);
    project.append_comments(&["app/a.py", "app/b.py"]);
    project.commit_on_date("2040-01-02", "test", "fix: both");
    assert_eq!(
        format_list(&get_signal(&project, "earlier_fixes"), "evidence", "path detail"),
        [format!("app/a.py 1, last in {fix_commit}")]
    );
}

#[test]
fn line_ending_change_is_layout_only() {
    let project = create_branch_from(&[("app/a.py", "one = 1\ntwo = 2\n")]);
    project.write_file("app/a.py", "one = 1\r\ntwo = 2\r\n");
    assert_eq!(get_signal(&project, "files_changed")["value"], 1);
    assert_eq!(get_signal(&project, "layout_only")["value"], true);
}
