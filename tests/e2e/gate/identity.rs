//! Tests that a mark stays with its function when the function is renamed, moved or edited.

use crate::support::{
    RATCHET_FILE, TestProject, build_function, create_seeded_project, format_list,
};

fn rename_legacy(project: &TestProject) {
    project.replace_in_file("app/shop.py", "def legacy(", "def ancient(");
    project.append_to_file("tests/shop.covers", "ancient 4\n");
}

#[test]
fn mark_follows_signature_change_move_and_rename() {
    type Edit = fn(&TestProject);
    let edits: [(Edit, &str); 5] = [
        (
            |project| project.replace_in_file("app/shop.py", "legacy(x)", "legacy(x: int)"),
            "app/shop.py legacy(x: int)",
        ),
        (
            |project| _ = project.run_git(&["mv", "app/shop.py", "app/store.py"]),
            "app/store.py legacy(x)",
        ),
        (rename_legacy, "app/shop.py ancient(x)"),
        (
            |project| {
                project.edit_legacy_function();
                project.run_git(&["mv", "app/shop.py", "app/store.py"]);
            },
            "app/store.py legacy(x)",
        ),
        (
            |project| {
                project.write_file("app/shop.py", build_function("plain", 2));
                project.write_file("app/old.py", build_function("legacy", 8));
            },
            "app/old.py legacy(x)",
        ),
    ];
    for (edit, expected_key) in edits {
        let project = create_seeded_project();
        edit(&project);
        project.run_git(&["add", "-A"]);
        project.run_cli("hook-precommit").assert_exit_code(0);
        project.commit_all();
        assert_eq!(project.run_verify("", 0)["ratchet_changes"]["moved"], 1);
        assert_eq!(project.read_marks(), [format!("{expected_key} 16.0000")]);
        project.commit_all();
        project.run_verify("--base HEAD~2", 0);
        project.write_file("tests/shop.covers", "plain 2\n");
        project.run_verify("", 7);
    }
}

#[test]
fn mark_follows_function_without_ratchet_file_update() {
    let project = create_seeded_project();
    rename_legacy(&project);
    project.run_git(&["mv", "app/shop.py", "app/store.py"]);
    project.commit_all();
    project.run_verify("--no-tighten", 0);
    project.replace_in_file("app/store.py", "if x == 7:", "if x == 70:");
    project.run_verify("", 0);
    project.write_file("tests/shop.covers", "plain 2\n");
    assert_eq!(
        format_list(&project.run_verify("", 6), "ratchet_regressions", "path long_name"),
        ["app/store.py ancient(x)"]
    );
}

#[test]
fn new_function_with_same_name_does_not_take_mark() {
    for is_edited in [false, true] {
        let project = create_seeded_project();
        if is_edited {
            project.edit_legacy_function();
        }
        project.write_file(
            "app/shop.py",
            "def legacy(x):\n    return x or 1\n\n".to_owned() + &project.read_file("app/shop.py"),
        );
        project.commit_all();
        project.run_verify("", 0);
        assert_eq!(project.read_marks(), ["app/shop.py legacy(x)#2 16.0000"]);
    }
}

#[test]
fn ignore_pragma_does_not_remove_mark() {
    let project = create_seeded_project();
    project.append_to_file("app/shop.py", &build_function("untried", 4));
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.commit_all();
    let marks = project.read_file(RATCHET_FILE);
    project.replace_in_file("app/shop.py", "untried(x):", "untried(x):  # pragma: no cover");
    project.commit_all();
    project.run_verify("--base HEAD~1", 0);
    assert!(marks.contains("untried(x)\t20.0000") && project.read_file(RATCHET_FILE) == marks);
}

#[test]
fn copy_or_ambiguous_match_is_not_exempt() {
    let project = create_seeded_project();
    let copy_legacy =
        |name: &str| build_function("legacy", 8).replace("def legacy", &format!("def {name}"));
    project.append_to_file("tests/shop.covers", "one 4\ntwo 4\n");
    project.append_to_file("app/shop.py", &copy_legacy("one"));
    assert_eq!(format_list(&project.run_verify("", 6), "gate_violations", "long_name"), ["one(x)"]);
    project.write_file("app/shop.py", build_function("plain", 2));
    project.write_file("app/split.py", copy_legacy("one") + &copy_legacy("two"));
    project.run_git(&["add", "-A"]);
    assert_eq!(
        format_list(&project.run_verify("", 6), "gate_violations", "long_name"),
        ["one(x)", "two(x)"]
    );
}

#[test]
fn orphaned_mark_does_not_exempt_new_function() {
    let project = create_seeded_project();
    project.append_to_file(RATCHET_FILE, "app/shop.py\tfresh(x)\t56\n");
    project.commit_all();
    project.run_verify("", 0);
    project.add_debt();
    project.run_verify("", 6);
}

#[test]
fn indentation_that_changes_nesting_counts_as_edit() {
    let python = "def f(x):\n    if x:\n        a()\n        b()\n    return x\n";
    let scala = "def f(x: Boolean): Int =\n  if x then\n    a()\n    b()\n  1\n";
    for (path, text, indent) in [("app/a.py", python, "    "), ("app/a.scala", scala, "  ")] {
        let config = "[[scope]]\nname = 'app'\npaths = ['app']\nlanguages = ['python', 'scala']\ncoverage_optional = true\n";
        let project = TestProject::with_repository(&[("crapgate.toml", config), (path, text)]);
        project.write_file(path, text.replace(indent, "\t"));
        assert_eq!(project.run_verify("--base HEAD", 0)["judged"], 0);
        project.write_file(path, text.replace(&format!("{indent}b()"), "b()"));
        assert_eq!(project.run_verify("--base HEAD", 0)["judged"], 1);
    }
}

#[test]
fn file_moved_to_stricter_scope_is_evaluated() {
    let project = create_seeded_project();
    project.append_to_file("crapgate.toml", "[[scope]]\nname = 'tools'\npaths = ['tools']\nlanguages = ['python']\ncoverage_optional = true\ntarget = 30\n");
    project.write_file("tools/big.py", build_function("big", 20));
    project.write_file("tools/small.py", build_function("small", 1));
    project.commit_all();
    project.run_verify("", 0);
    project.run_git(&["mv", "tools/big.py", "app"]);
    project.run_cli("hook-precommit").assert_exit_code(6);
    assert_eq!(format_list(&project.run_verify("", 6), "gate_violations", "long_name"), ["big(x)"]);
}

#[test]
fn marks_follow_renamed_scope_directory() {
    let project = create_seeded_project();
    project.edit_legacy_function();
    project.run_git(&["add", "-A"]);
    project.run_git(&["mv", "app", "store"]);
    for command in ["hook-precommit", "rescore store/shop.py --gate", "verify"] {
        project
            .run_cli(command)
            .assert_exit_code(3)
            .assert_stderr_contains("scope `app` matches no file");
    }
    project.replace_in_file("crapgate.toml", "paths = ['app']", "paths = ['store']");
    project.replace_in_file("tests/run", "find app", "find store");
    project.run_cli("hook-precommit").assert_exit_code(0);
    assert_eq!(project.run_verify("", 0)["judged"], 1);
}

#[test]
fn mark_survives_move_then_edit_on_one_branch() {
    let project = create_seeded_project();
    project.write_file("app/other.py", build_function("other", 1));
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.write_file("app/shop.py", build_function("plain", 2));
    project.append_to_file("app/other.py", &build_function("legacy", 8));
    project.commit_all();
    project.run_verify("", 0);
    project.commit_all();
    project.replace_in_file("app/other.py", "if x == 7:", "if x == 70:");
    project.run_verify("", 0);
    project.replace_in_file(RATCHET_FILE, "16.0000", "17.0000");
    project.run_verify("", 7);
}
