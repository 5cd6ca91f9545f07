//! Tests which commit is the base, with remotes, merges, baseline files and no store.

use crate::support::{
    RATCHET_FILE, TestProject, assert_cli_error, build_function, create_sample_project,
    create_seeded_project, format_list,
};

const KNOWN_FAILURE: &str = "tests.test_shop::test_known";

fn remove_state(project: &TestProject) {
    std::fs::remove_dir_all(project.root.join(".crapgate")).unwrap();
}

/// Creates a project on the branch `work`, which starts at `REMOTE/main`. That is one commit, which
/// adds debt, ahead of the local `main`. Also returns that commit.
fn create_project_with_stale_main(remote: &str) -> (TestProject, String) {
    let project = create_seeded_project();
    project.run_git(&["remote", "add", remote, "../absent"]);
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    let remote_commit = project.commit_all();
    project.run_git(&["update-ref", &format!("refs/remotes/{remote}/main"), "HEAD"]);
    project.write_file("README.md", "text\n");
    project.commit_all();
    (project, remote_commit)
}

/// Creates a project with no store, whose `main` has a failing test and a `base.tsv` that lists it.
fn create_project_with_baseline_file() -> TestProject {
    let project = create_seeded_project();
    project.write_file("tests/failing", "test_known\n");
    project.commit_all();
    emit_baseline(&project, "base.tsv");
    project.commit_all();
    project
}

/// Writes a baseline that lists every failure of HEAD, and removes the store.
fn emit_baseline(project: &TestProject, path: &str) {
    project.run_cli("coverage").assert_exit_code(0);
    project.run_verify(&format!("--base HEAD --emit-baseline {path}"), 0);
    remove_state(project);
}

#[test]
fn remote_tracking_branch_takes_precedence_over_stale_local_branch() {
    for remote in ["origin", "upstream"] {
        let (project, remote_commit) = create_project_with_stale_main(remote);
        for flags in ["", "--base main"] {
            let verdict = project.run_verify(flags, 0);
            assert_eq!(verdict["base_commit"], remote_commit);
            assert_eq!(verdict["base_origin"], format!("the merge base with {remote}/main"));
        }
        project.run_cli("hook-precommit --base main").assert_exit_code(0);
        project.run_verify("--base refs/heads/main", 6);
    }
}

#[test]
fn verdict_names_remote_ref_when_local_branch_is_ahead() {
    let project = create_seeded_project();
    project.run_git(&["clone", "-q", ".", "../clone"]);
    project.run_git(&["-C", "../clone", "commit", "-q", "--allow-empty", "-m", "local"]);
    project.run_git(&["-C", "../clone", "checkout", "-qb", "work"]);
    for (flags, expected) in [("", "origin/main"), ("--base main", "main")] {
        let verdict = project.run_verify(&format!("--repo ../clone {flags}"), 0);
        assert_eq!(verdict["base_origin"], format!("the merge base with {expected}"));
    }
}

#[test]
fn local_branch_is_kept_when_detached_head_is_its_remote_tracking_branch() {
    let (project, _) = create_project_with_stale_main("origin");
    project.run_git(&["checkout", "-q", "--detach", "origin/main"]);
    project.run_verify("--base main", 6);
}

#[test]
fn ci_variable_relative_to_head_does_not_use_remote_head() {
    let (project, remote_commit) = create_project_with_stale_main("origin");
    project.run_git(&["remote", "set-head", "origin", "main"]);
    let output = project.run_cli_with_env("verify --json", "CRAPGATE_BASE_REF", "HEAD~1");
    assert_eq!(output.assert_exit_code(0).parse_json()["base_commit"], remote_commit);
}

#[test]
fn pull_request_base_that_contains_head_is_an_error() {
    let project = create_project_with_baseline_file();
    project.commit_all();
    for revision in ["main", "main~1"] {
        project.run_git(&["checkout", "-q", "--detach", revision]);
        for arguments in ["verify", "verify --baseline-tsv base.tsv"] {
            project
                .run_cli_with_env(arguments, "GITHUB_BASE_REF", "main")
                .assert_exit_code(4)
                .assert_stderr_contains("GITHUB_BASE_REF names main, which contains HEAD");
        }
    }
    project.add_debt();
    project.run_cli_with_env("verify --base HEAD", "GITHUB_BASE_REF", "main").assert_exit_code(6);
}

#[test]
fn change_cannot_refresh_its_own_baseline_file() {
    let project = create_project_with_baseline_file();
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.append_to_file("tests/failing", "test_new\n");
    project.commit_all();
    emit_baseline(&project, "base.tsv");
    project.write_file("added.tsv", project.read_file("base.tsv"));
    project.write_file("out/untracked.tsv", project.read_file("base.tsv"));
    project.commit_all();
    for flags in ["--baseline-tsv base.tsv", "--base main --baseline-tsv ./app/../base.tsv"] {
        let verdict = project.run_verify(flags, 6);
        assert_eq!(format_list(&verdict, "gate_violations", "long_name"), ["fresh(x)"]);
        assert_eq!(verdict["new_failures"][0], "tests.test_shop::test_new");
        assert_eq!(verdict["forgiven_failures"][0], KNOWN_FAILURE);
    }
    for (path, reason) in
        [("added.tsv", "the base lacks it"), ("out/untracked.tsv", "not the base")]
    {
        let output = project.run_cli(&format!("verify --json --baseline-tsv {path}"));
        let verdict = output.assert_exit_code(6).assert_stderr_contains(reason).parse_json();
        assert_eq!(verdict["new_failures"][0], KNOWN_FAILURE);
    }
}

#[test]
fn baseline_file_does_not_replace_merge_base() {
    let project = create_project_with_baseline_file();
    project.write_file("out/untracked.tsv", project.read_file("base.tsv"));
    project.add_debt();
    let merge_base = project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.commit_all();
    for flags in ["base.tsv", "base.tsv --base main", "out/untracked.tsv"] {
        let verdict = project.run_verify(&format!("--baseline-tsv {flags}"), 0);
        assert_eq!(verdict["base_commit"], merge_base);
        assert_eq!(verdict["forgiven_failures"][0], KNOWN_FAILURE);
    }
}

#[test]
fn baseline_file_above_nested_root_is_read_from_base() {
    let project = create_project_with_baseline_file();
    project.write_file("pkg/README.md", "text\n");
    project.run_git(&["mv", "app", "tests", "crapgate.toml", RATCHET_FILE, "pkg"]);
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.write_file("pkg/tests/failing", "test_new\n");
    project.replace_in_file("base.tsv", "test_known", "test_new");
    project.commit_all();
    project.run_verify("--repo pkg --baseline-tsv ../base.tsv", 8);
}

#[test]
fn uncommitted_merge_of_default_branch_is_not_part_of_change() {
    let project = create_seeded_project();
    project.run_git(&["branch", "work"]);
    project.add_debt();
    let main_commit = project.commit_all();
    project.run_git(&["checkout", "-q", "work"]);
    project.write_file("README.md", "text\n");
    project.commit_all();
    project.run_git(&["merge", "-q", "--no-commit", "--no-ff", "main"]);
    for flags in ["", "--base main"] {
        assert_eq!(project.run_verify(flags, 0)["base_commit"], main_commit);
    }
    project.write_file("app/own.py", build_function("own", 7));
    project.run_git(&["add", "-A"]);
    assert_eq!(format_list(&project.run_verify("", 6), "gate_violations", "long_name"), ["own(x)"]);
}

#[test]
fn uncommitted_merge_into_default_branch_is_evaluated() {
    let project = create_seeded_project();
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_all();
    project.run_git(&["checkout", "-q", "main"]);
    project.run_git(&["merge", "-q", "--no-commit", "--no-ff", "work"]);
    project.run_verify("", 6);
    project.run_cli_with_env("verify", "CHANGE_TARGET", "main").assert_exit_code(6);
}

#[test]
fn removing_state_does_not_pass_refused_commit() {
    for project in [create_seeded_project(), create_sample_project()] {
        let adoption_commit = project.run_git(&["rev-parse", "HEAD"]);
        project.add_debt();
        project.append_to_file("crapgate.toml", "# edited\n");
        project.commit_all();
        project.run_verify("", 6);
        for arguments in ["inventory", "coverage", "verify --base HEAD"] {
            remove_state(&project);
            project.run_cli(arguments).assert_exit_code(0);
            assert_eq!(project.run_verify("", 6)["base_commit"], adoption_commit);
        }
    }
}

#[test]
fn removing_state_does_not_accept_new_mark_or_failure() {
    let project = create_seeded_project();
    project.add_debt();
    project.write_file("tests/failing", "test_known\n");
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.commit_all();
    remove_state(&project);
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_verify("", 6)["new_failures"][0], KNOWN_FAILURE);
}

#[test]
fn coverage_run_carried_from_lost_store_does_not_pass_refused_commit() {
    let project = create_sample_project();
    project.add_debt();
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.remove_file(".crapgate/crap.sqlite");
    project.run_verify("", 6);
}

#[test]
fn debt_from_before_first_seed_passes_with_or_without_state() {
    let project = create_sample_project();
    project.add_debt();
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.run_verify("", 0);
    project.commit_all();
    project.run_verify("", 0);
    let last_commit = project.commit_all();
    remove_state(&project);
    project.run_verify("", 0);
    assert_eq!(project.run_verify("", 0)["base_commit"], last_commit);
}

#[test]
fn oldest_commit_of_shallow_clone_is_not_adoption_commit() {
    let project = create_seeded_project();
    project.add_debt();
    project.commit_all();
    project.commit_all();
    project.run_git(&["clone", "-q", "--no-local", "--depth=2", ".", "../clone"]);
    project.run_cli("coverage --repo ../clone").assert_exit_code(0);
    assert_cli_error(&project, "verify --repo ../clone", 4, "this clone is shallow");
}
