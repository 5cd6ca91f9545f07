//! Tests baseline selection. A change must never be its own baseline.

use crate::support::{assert_cli_error, create_sample_project, create_seeded_project, format_list};

#[test]
fn later_coverage_run_does_not_advance_baseline() {
    for project in [create_seeded_project(), create_sample_project()] {
        project.run_cli("coverage").assert_exit_code(0);
        let base = project.run_git(&["rev-parse", "HEAD"]);
        project.add_debt();
        project.commit_all();
        for _ in 0..2 {
            project.run_cli("coverage").assert_exit_code(0);
            assert_eq!(project.run_verify("", 6)["baseline_commit"], base);
        }
    }
}

#[test]
fn coverage_run_does_not_forgive_new_test_failure() {
    for (on_branch, is_committed) in [(false, true), (true, true), (true, false), (false, false)] {
        let project = if is_committed { create_seeded_project() } else { create_sample_project() };
        if on_branch {
            project.run_git(&["checkout", "-qb", "work"]);
        }
        project.write_file("tests/failing", "test_total\n");
        if is_committed {
            project.commit_all();
        }
        project.run_cli("coverage").assert_exit_code(0);
        assert_eq!(project.run_verify("", 8)["new_failures"][0], "tests.test_shop::test_total");
    }
}

#[test]
fn only_pass_on_clean_tree_advances_baseline() {
    let project = create_seeded_project();
    let original_source = project.read_file("app/shop.py");
    project.add_debt();
    project.commit_all();
    project.write_file("app/shop.py", &original_source);
    project.run_verify("", 0);
    project.run_git(&["checkout", "."]);
    project.run_verify("", 6);
    project.write_file("app/shop.py", &original_source);
    let fixed_commit = project.commit_all();
    let run_id = project.run_verify("", 0)["run_id"].clone();
    let next_verdict = project.run_verify("", 0);
    assert_eq!(
        (&next_verdict["baseline_run"], next_verdict["baseline_commit"].as_str()),
        (&run_id, Some(&*fixed_commit))
    );
}

#[test]
fn branch_is_compared_with_merge_base() {
    let project = create_sample_project();
    let merge_base = project.run_git(&["rev-parse", "HEAD"]);
    project.run_git(&["checkout", "-qb", "work"]);
    project.replace_in_file("app/shop.py", "'plain'", "'simple'");
    project.commit_all();
    project.run_git(&["checkout", "-q", "main"]);
    project.edit_legacy_function();
    project.commit_all();
    project.run_git(&["checkout", "-q", "work"]);
    let verdict = project.run_verify("", 0);
    assert_eq!(
        (verdict["base_commit"].as_str(), verdict["judged"].as_u64()),
        (Some(&*merge_base), Some(1))
    );
    assert_eq!(verdict["unmarked_over_target"], 1);

    // Neither a pass on the branch nor a detached HEAD changes the base.
    project.add_debt();
    project.commit_all();
    project.run_git(&["checkout", "-q", "--detach"]);
    assert_eq!(project.run_verify("", 6)["base_commit"], merge_base);
}

#[test]
fn fresh_clone_needs_no_store() {
    let project = create_seeded_project();
    project.run_git(&["branch", "-m", "trunk"]);
    project.run_git(&["clone", "-q", ".", "../clone"]);
    assert_cli_error(
        &project,
        "verify --repo ../clone",
        1,
        "run `crapgate coverage` before the change, or pass --base REF",
    );
    project.run_git(&["-C", "../clone", "checkout", "-qb", "work"]);
    project.write_file("../clone/tests/failing", "test_total\n");
    for flags in ["", "--base origin/trunk"] {
        let verdict = project.run_verify(&format!("--repo ../clone {flags}"), 8);
        assert!(
            verdict["baseline_run"].is_null()
                && verdict["lanes_without_baseline_results"][0] == "unit"
        );
    }
}

#[test]
fn github_base_ref_takes_precedence() {
    let project = create_seeded_project();
    project.run_git(&["branch", "release"]);
    project.add_debt();
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.run_verify("", 0);
    project
        .run_cli_with_env("verify", "GITHUB_BASE_REF", "release")
        .assert_exit_code(6)
        .assert_stdout_contains("the merge base with release");
    project
        .run_cli_with_env("verify", "GITHUB_BASE_REF", "gone")
        .assert_exit_code(4)
        .assert_stderr_contains("`gone` names no commit");
}

#[test]
fn baseline_that_is_not_an_ancestor_is_rejected_with_reason() {
    let project = create_sample_project();
    project.run_git(&["checkout", "-qb", "work"]);
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_git(&["checkout", "-q", "main"]);
    assert_cli_error(&project, "verify", 4, "it is on another branch, work");
    project.run_git(&["branch", "-qD", "work"]);
    assert_cli_error(&project, "verify --baseline 1", 4, "history was rewritten");
    assert_cli_error(&project, "verify --baseline 9", 1, "run 9 is neither");

    // The next run does not become the baseline of the commit that it measures.
    project.add_debt();
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_verify("", 6);
}

#[test]
fn baseline_file_is_written_only_by_passing_run() {
    let project = create_sample_project();
    project.write_file("tests/failing", "test_known\n");
    project.run_git(&["commit", "-qa", "--amend", "--no-edit"]);
    let first_commit = project.run_git(&["rev-parse", "HEAD"]);
    project.run_cli("coverage").assert_exit_code(0);
    project.run_verify("--emit-baseline base.tsv", 0);
    assert!(project.read_file("base.tsv").starts_with(&format!("# commit={first_commit} run_kind=verify results={{\"unit\":{{\"failures\":[\"tests.test_shop::test_known\"]")));
    let second_commit = project.commit_all();
    std::fs::remove_dir_all(project.root.join(".crapgate")).unwrap();
    let flags = "--baseline-tsv base.tsv --emit-baseline base.tsv";
    assert_eq!(project.run_verify(flags, 0)["forgiven_failures"][0], "tests.test_shop::test_known");
    let advanced_baseline = project.read_file("base.tsv");
    assert!(advanced_baseline.contains(&second_commit));
    project.add_debt();
    project.commit_all();
    assert_eq!(
        format_list(&project.run_verify(flags, 6), "gate_violations", "long_name"),
        ["fresh(x)"]
    );
    assert_eq!(project.read_file("base.tsv"), advanced_baseline);

    project.write_file("base.tsv", format!("\u{feff}{}", advanced_baseline.replace('\n', "\r\n")));
    project.run_verify(flags, 6);
    project.write_file("base.tsv", advanced_baseline + "cut\tshort\n");
    assert_cli_error(&project, "verify --baseline-tsv base.tsv", 3, "base.tsv, line 5");
    assert_cli_error(&project, "verify --baseline-tsv missing.tsv", 1, "missing.tsv");
}

#[test]
fn prune_keeps_baseline_runs() {
    let project = create_seeded_project();
    for _ in 0..3 {
        project.edit_legacy_function();
        project.run_cli("coverage").assert_exit_code(0);
        project.run_git(&["checkout", "."]);
    }
    assert_cli_error(&project, "runs prune --keep 0", 3, "--keep is 0");
    assert_eq!(project.run_json("runs prune --keep 1")["pruned_runs"], 2);
    let expected = ["1 coverage null false", "2 verify true true", "5 coverage null false"];
    assert_eq!(
        format_list(&project.run_json("runs"), "runs", "id kind verdict_ok baseline"),
        expected
    );
    assert_eq!(project.run_verify("", 0)["run_id"], 6);
    assert_cli_error(&create_sample_project(), "runs", 1, "run `crapgate coverage` first");
}

#[test]
fn pass_against_later_base_does_not_advance_default_branch_baseline() {
    let project = create_seeded_project();
    project.add_debt();
    project.commit_all();
    project.run_verify("--base HEAD", 0);
    project.run_git(&["checkout", "-qb", "work"]);
    project.run_verify("", 0);
    project.run_git(&["checkout", "-q", "main"]);
    project.run_verify("", 6);
}

#[test]
fn topic_branch_is_not_mistaken_for_default_branch() {
    let project = create_seeded_project();
    project.run_git(&["branch", "-m", "trunk"]);
    project.run_verify("", 0);
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_all();
    assert_cli_error(&project, "verify", 4, "the default branch is unknown");
    project.run_git(&["config", "init.defaultBranch", "trunk"]);
    project.run_verify("", 6);
    project.run_git(&["checkout", "-q", "trunk"]);
    project.run_git(&["clone", "-q", "--single-branch", "-b", "work", ".", "../clone"]);
    project.run_cli("coverage --repo ../clone").assert_exit_code(0);
    assert_cli_error(&project, "verify --repo ../clone", 4, "the default branch is unknown");
}

#[test]
fn shallow_clone_of_default_branch_is_not_its_own_baseline() {
    let project = create_seeded_project();
    project.add_debt();
    project.commit_all();
    project.run_git(&["clone", "-q", "--no-local", "--depth=1", ".", "../clone"]);
    project.run_cli("coverage --repo ../clone").assert_exit_code(0);
    assert_cli_error(&project, "verify --repo ../clone", 4, "the only candidate is HEAD");
}

#[test]
fn uncommitted_change_writes_no_baseline_file() {
    let project = create_seeded_project();
    let original_source = project.read_file("app/shop.py");
    project.add_debt();
    project.commit_all();
    project.write_file("app/shop.py", original_source);
    project
        .run_cli("verify --emit-baseline base.tsv")
        .assert_exit_code(0)
        .assert_stderr_contains("no baseline is written");
    assert!(!project.has_path("base.tsv"));
}

#[test]
fn reused_reports_from_another_commit_do_not_advance_baseline() {
    let project = create_seeded_project();
    let passed_commit = project.run_git(&["rev-parse", "HEAD"]);
    project.write_file("tests/failing", "test_total\n");
    project.commit_all();
    project.run_verify("--reuse-artifacts", 0);
    assert_eq!(project.run_verify("", 8)["base_commit"], passed_commit);
}
