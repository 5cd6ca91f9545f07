//! Tests shallow, sparse, nested and linked repositories against real git.

use serde_json::json;

use crate::support::{
    CommandOutput, assert_cli_error, build_function, create_seeded_project, format_list,
};

#[test]
fn changed_paths_match_git_diff() {
    let project = create_seeded_project();
    let mut rng = fastrand::Rng::with_seed(12);
    let base = project.run_git(&["rev-parse", "HEAD"]);
    for round in 0..12 {
        let path = format!(
            "{}/{}.{}",
            ["app", "app/a/b", "docs", "docs-old"][rng.usize(..4)],
            rng.u8(..2),
            ["py", "md"][rng.usize(..2)]
        );
        if project.has_path(&path) && rng.bool() {
            project.remove_file(&path)
        } else {
            project.write_file(&path, format!("x = {round}\n"))
        }
        match rng.u8(..3) {
            0 => _ = project.commit_all(),
            1 => _ = project.run_git(&["add", "-A"]),
            _ => {}
        }
        let expected = project.run_git(&["diff", "--name-only", "--no-renames", &base]);
        assert_eq!(
            project.run_verify(&format!("--base {base}"), 0)["changed_paths"],
            json!(expected.lines().collect::<Vec<_>>())
        );
    }
}

#[test]
fn shallow_clone_does_not_pass_on_empty_diff() {
    let project = create_seeded_project();
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_all();
    project.commit_all();
    project.run_git(&["clone", "-q", "--depth=1", "--no-local", ".", "../one"]);
    project.run_git(&["-C", "../one", "remote", "set-head", "origin", "-d"]);
    project.run_cli("coverage --repo ../one").assert_exit_code(0);
    assert_cli_error(&project, "verify --repo ../one", 4, "shallow");
    project.run_git(&[
        "clone",
        "-q",
        "--depth=1",
        "--no-local",
        "--no-single-branch",
        ".",
        "../all",
    ]);
    assert_cli_error(
        &project,
        "verify --repo ../all --base origin/main",
        4,
        "git fetch --unshallow",
    );
    project.run_git(&["-C", "../all", "fetch", "-q", "--deepen=2"]);
    project.run_verify("--repo ../all --base origin/main", 6);
}

#[test]
fn linked_worktree_is_evaluated_independently() {
    let project = create_seeded_project();
    project.run_git(&["worktree", "add", "-q", "../linked"]);
    project.run_verify("--repo ../linked", 0);
    project.append_to_file("../linked/app/shop.py", &build_function("fresh", 7));
    project.run_verify("--repo ../linked", 6);
    project.run_verify("", 0);
}

#[test]
fn paths_are_relative_to_nested_root() {
    let project = create_seeded_project();
    CommandOutput::capture(
        &mut project.build_command("sh", &["-c", "mkdir pkg; git mv app tests crapgate* pkg"]),
    )
    .assert_exit_code(0);
    project.commit_all();
    project.write_file("app/outside.py", build_function("fresh", 7));
    project.replace_in_file("pkg/app/shop.py", "x == 7", "x == 70");
    project.commit_all();
    let verdict = project.run_verify("--repo pkg --base HEAD~1", 0);
    assert_eq!(
        json!([verdict["changed_paths"], verdict["judged"], verdict["marked"]]),
        json!([["app/shop.py"], 1, 1])
    );
}

#[test]
fn submodule_is_not_scored_by_parent_and_can_be_verified_alone() {
    let project = create_seeded_project();
    let submodule = create_seeded_project();
    project.run_git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        submodule.root.to_str().unwrap(),
        "lib",
    ]);
    project.commit_all();
    assert_eq!(project.run_verify("", 0)["changed_paths"], json!([".gitmodules", "lib"]));
    project.append_to_file("lib/app/shop.py", &build_function("fresh", 7));
    assert_eq!(project.run_verify("", 0)["changed_paths"], json!(["lib"]));
    project.run_verify("--repo lib --base HEAD", 6);
}

#[test]
fn sparse_checkout_hides_no_change_and_loses_no_mark() {
    let project = create_seeded_project();
    project.write_file("app/far/a.py", build_function("fresh", 7));
    project.write_file("app/near/a.py", "");
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.commit_all();
    project.run_git(&["sparse-checkout", "set", "app/near", "tests"]);
    for index_flag in ["--no-sparse-index", "--sparse-index"] {
        project.run_git(&["sparse-checkout", "reapply", index_flag]);
        assert_eq!(
            format_list(&project.run_verify("--base HEAD~2", 6), "unread_files", "path"),
            ["app/far/a.py"],
            "{index_flag}"
        );
        project.run_verify("--base HEAD", 0);
        assert_eq!(project.run_json("ratchet prune")["pruned"], 0, "{index_flag}");
    }
}

#[test]
fn line_ending_conversion_is_not_a_change() {
    let project = create_seeded_project();
    project.write_file(".gitattributes", "tests/** -text\n");
    project.set_legacy_coverage(6);
    project.commit_all();
    project.run_git(&["clone", "-q", "-c", "core.autocrlf=true", ".", "../windows"]);
    assert!(project.read_file("../windows/app/shop.py").contains("\r\n"));
    project.write_file("../windows/app/shop.py", project.read_file("../windows/app/shop.py"));
    let verdict = project.run_verify("--repo ../windows --base HEAD", 0);
    assert_eq!(
        json!([verdict["changed_files"], verdict["ratchet_changes"]["tightened"]]),
        json!([0, 1])
    );
    assert_eq!(
        project.run_git(&["-C", "../windows", "diff", "--shortstat"]),
        "1 file changed, 1 insertion(+), 1 deletion(-)"
    );
}

#[test]
fn assume_unchanged_and_diff_attribute_do_not_hide_debt() {
    let project = create_seeded_project();
    project.write_file(".gitattributes", "*.py -diff\n");
    project.run_git(&["update-index", "--assume-unchanged", "app/shop.py"]);
    project.add_debt();
    project.run_verify("", 6);
}

#[test]
fn repository_that_git_rejects_exits_4() {
    let project = create_seeded_project();
    // Changing the owner requires root. For other users, an invalid config causes the same error.
    let change_owner = |path| std::os::unix::fs::chown(project.root.join(path), Some(12345), None);
    if change_owner("").is_err() || change_owner(".git").is_err() {
        project.append_to_file(".git/config", "[broken");
    }
    CommandOutput::capture(&mut project.build_command("git", &["status"])).assert_exit_code(128);
    assert_cli_error(&project, "verify", 4, "cannot read the git repository");
}
