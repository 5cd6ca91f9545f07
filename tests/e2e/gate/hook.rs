//! Tests `hook-precommit` and `hook install`, including under a real `git commit`.

use std::os::unix::fs::PermissionsExt;

use crate::support::{
    APP_SCOPE, CommandOutput, RATCHET_FILE, TestProject, build_function, create_seeded_project,
    format_list,
};

fn create_project_with_hook() -> TestProject {
    let project = create_seeded_project();
    project.run_cli("hook install").assert_exit_code(0);
    project.commit_all();
    project
}

fn run_git_commit(project: &TestProject, arguments: &[&str]) -> CommandOutput {
    CommandOutput::capture(
        project.build_command("git", &["commit", "-qm", "change"]).args(arguments),
    )
}

#[test]
fn rejects_certain_failures_and_prints_required_coverage() {
    let project = create_seeded_project();
    project.edit_legacy_function();
    project.append_to_file("app/shop.py", &build_function("small", 4));
    project.run_git(&["add", "-A"]);
    project
        .run_cli("hook-precommit")
        .assert_exit_code(0)
        .assert_stdout_contains("needs  50% coverage  ccn   4  app/shop.py:17  small(x)")
        .assert_stdout_contains("evaluated 2 staged");
    project.append_to_file("tests/shop.covers", "small 2\n");
    project.run_verify("", 0);

    project.write_file("app/shop.py", build_function("legacy", 17) + &build_function("fresh", 7));
    project.run_git(&["add", "-A"]);
    let output = project.run_cli("hook-precommit").assert_exit_code(6);
    output.assert_stdout_contains(
        "  ccn  17  app/shop.py:1  legacy(x)\n           worsened; split it: ccn 17 is above 16",
    )
    .assert_stdout_contains("  ccn   7  app/shop.py:21  fresh(x)");
}

#[test]
fn evaluates_staged_content_and_writes_nothing() {
    let project = create_seeded_project();
    let original_source = project.read_file("app/shop.py");
    project.add_debt();
    project.run_git(&["add", "-A"]);
    project.write_file("app/shop.py", original_source);
    let checksum_git_directory = || {
        CommandOutput::capture(
            &mut project.build_command("sh", &["-c", "find .git -type f | sort | xargs cksum"]),
        )
        .stdout
    };
    let before = checksum_git_directory();
    project
        .run_cli("hook-precommit")
        .assert_exit_code(6)
        .assert_stderr_contains("app/shop.py was evaluated as staged");
    project.run_verify("", 0);
    project.run_cli("ratchet report").assert_exit_code(0);
    assert_eq!(checksum_git_directory(), before);
    project.write_file("app/shop.py", "def broken(:");
    project.write_file("other/a.py", "");
    project.run_git(&["add", "-A"]);
    project
        .run_cli("hook-precommit")
        .assert_exit_code(6)
        .assert_stdout_contains("UNREAD  app/shop.py")
        .assert_stderr_contains("in no scope, so not evaluated: other/a.py");
}

#[test]
fn reads_temporary_index_of_each_commit_mode() {
    let project = create_project_with_hook();
    project.add_debt();
    run_git_commit(&project, &["-a"]).assert_exit_code(1).assert_stderr_contains("fresh(x)");
    run_git_commit(&project, &["app/shop.py"])
        .assert_exit_code(1)
        .assert_stderr_contains("fresh(x)");
    project.run_git(&["add", "-A"]);
    project.write_file("tests/failing", "\n");
    run_git_commit(&project, &["tests/failing"]).assert_exit_code(0);
    run_git_commit(&project, &[]).assert_exit_code(1);
}

#[test]
fn override_is_staged_into_commit_and_passes_verify() {
    for (variable, arguments) in [
        ("CRAPGATE_OVERRIDE_REASON", &[][..]),
        ("CRAPKIT_OVERRIDE_REASON", &["-a"]),
        ("CRAPGATE_OVERRIDE_REASON", &["app/shop.py"]),
    ] {
        let project = create_project_with_hook();
        project.add_debt();
        project.run_git(&["add", "-A"]);
        project
            .run_cli_with_env("hook-precommit --dry-run", variable, "why")
            .assert_exit_code(0)
            .assert_stdout_contains("overridden  app/shop.py  fresh(x): 56");
        project.run_cli_with_env("hook-precommit", variable, " ").assert_exit_code(6);
        CommandOutput::capture(
            project
                .build_command("git", &["commit", "-qm", "change"])
                .args(arguments)
                .env(variable, "why"),
        )
        .assert_exit_code(0)
        .assert_stderr_contains("unset");
        assert!(
            project
                .run_git(&["show", &format!("HEAD:{RATCHET_FILE}")])
                .contains("fresh(x)\t56.0000")
        );
        assert_eq!(
            (project.run_git(&["status", "--porcelain"]), project.read_marks().len()),
            (String::new(), 2)
        );
        assert_eq!(format_list(&project.run_json("runs"), "runs", "kind")[2], "hook");
        project.run_verify("", 0);
    }
}

#[test]
fn without_staged_changes_checks_all_files_or_changes_since_base() {
    let project = create_seeded_project();
    project
        .run_cli("hook-precommit")
        .assert_exit_code(0)
        .assert_stdout_contains("evaluated 2 tracked functions");
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_all();
    project.run_cli("hook-precommit").assert_exit_code(6);
    project
        .run_cli("hook-precommit --base main")
        .assert_exit_code(6)
        .assert_stdout_contains("evaluated 1 staged");
    project.run_cli_with_env("hook-precommit", "GIT_INDEX_FILE", ".git/index").assert_exit_code(0);
}

#[test]
fn checks_first_commit_and_each_nested_root() {
    let project = TestProject::with_files(&[
        ("a/crapgate.toml", APP_SCOPE),
        ("b/crapkit.toml", APP_SCOPE),
        ("a/app/x.py", &build_function("fine", 2)),
        ("b/app/x.py", &build_function("fresh", 7)),
    ]);
    project.run_git(&["init", "-q"]);
    project.run_git(&["add", "-A"]);
    assert_eq!(
        format_list(
            &project.run_cli("hook-precommit --json").assert_exit_code(6).parse_json(),
            "roots",
            "ok judged"
        ),
        ["true 1", "false 1"]
    );
    project.commit_all();
    project.write_file("README.md", "");
    project.run_git(&["add", "-A"]);
    project
        .run_cli("hook-precommit")
        .assert_exit_code(0)
        .assert_stderr_contains("no config covers what is staged");
}

#[test]
fn merge_ignores_findings_from_merged_branch() {
    let project = create_project_with_hook();
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_all();
    project.run_git(&["checkout", "-q", "main"]);
    project.run_git(&["merge", "-q", "--no-ff", "--no-commit", "work"]);
    project.run_cli("hook-precommit").assert_exit_code(0);
    project.append_to_file("app/shop.py", &build_function("smuggled", 9));
    run_git_commit(&project, &["-a"]).assert_exit_code(1).assert_stderr_contains("smuggled");
}

#[test]
fn install_preserves_existing_hook_and_is_idempotent() {
    for existing_hook in [
        "#!/usr/bin/env sh\ntouch ran; exit 0\n",
        "#!/usr/bin/awk -f\nBEGIN { print \"\" > \"ran\" }\n",
    ] {
        let project = create_seeded_project();
        project.run_git(&["config", "core.hooksPath", "hooks"]);
        project.write_file("hooks/pre-commit", existing_hook);
        std::fs::set_permissions(
            project.root.join("hooks/pre-commit"),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        let plan = project.run_json("hook install --dry-run")["steps"].clone();
        assert_eq!(project.read_file("hooks/pre-commit"), existing_hook);
        assert_eq!(project.run_json("hook install")["steps"], plan);
        project.run_cli("hook install").assert_stdout_contains("are already installed");
        run_git_commit(&project, &["--allow-empty"]).assert_exit_code(0);
        assert!(project.has_path("ran"));
        project.add_debt();
        run_git_commit(&project, &["-a"]).assert_exit_code(1);
    }
}

#[test]
fn one_hook_covers_all_worktrees_and_nested_root() {
    let project = TestProject::with_repository(&[
        ("my pkg/crapgate.toml", APP_SCOPE),
        ("my pkg/app/x.py", &build_function("fine", 2)),
    ]);
    project.run_git(&["worktree", "add", "-q", "../linked"]);
    CommandOutput::capture(
        project
            .build_cli_command("hook install")
            .current_dir(project.root.join("../linked/my pkg")),
    )
    .assert_exit_code(0);
    assert_eq!(
        project.run_git(&["config", "merge.crapgate-ratchet.driver"]),
        "crapgate ratchet merge %O %A %B"
    );
    for worktree in [".", "../linked"] {
        project.append_to_file(&format!("{worktree}/my pkg/app/x.py"), &build_function("fresh", 7));
        CommandOutput::capture(
            &mut project.build_command("git", &["-C", worktree, "commit", "-qam", "change"]),
        )
        .assert_exit_code(1)
        .assert_stderr_contains("app/x.py:6  fresh(x)");
    }
}

#[test]
fn commit_succeeds_on_branch_without_the_nested_root() {
    for has_top_level_config in [false, true] {
        let config = format!("{APP_SCOPE}coverage_optional = true\n");
        let project = TestProject::with_repository(&[("app/a.py", "")]);
        if has_top_level_config {
            project.write_file("crapgate.toml", &config);
        }
        let earlier_commit = project.commit_all();
        project.write_file("sub/crapgate.toml", &config);
        project.write_file("sub/app/a.py", "");
        project.run_cli("hook install --repo sub").assert_exit_code(0);
        project.commit_all();
        project.write_file("sub/app/a.py", build_function("big", 9));
        run_git_commit(&project, &["-a"]).assert_exit_code(1);
        project.run_git(&["checkout", "-qf", &earlier_commit]);
        project.write_file("app/a.py", "x = 1\n");
        run_git_commit(&project, &["-a"]).assert_exit_code(0);
    }
}

#[test]
fn findings_claim_no_coverage_measurement() {
    let project = create_seeded_project();
    project.add_debt();
    project.run_git(&["add", "-A"]);
    let result = project.run_cli("hook-precommit --json").assert_exit_code(6).parse_json();
    assert_eq!(result["roots"][0]["breaches"][0]["flag"], "no-lane");
}
