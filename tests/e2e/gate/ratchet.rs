//! Tests `ratchet seed`, `prune`, `move`, `merge` and `report`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{
    RATCHET_FILE, assert_cli_error, build_function, create_sample_project, create_seeded_project,
    format_list,
};

#[test]
fn seed_adds_and_lowers_but_never_raises_marks() {
    let project = create_sample_project();
    assert_cli_error(&project, "ratchet seed", 1, "run `crapgate coverage` first");
    for (statement_count, is_committed, expected) in
        [(4, true, "16"), (0, true, "16"), (6, false, "16"), (6, true, "9")]
    {
        project.set_legacy_coverage(statement_count);
        if is_committed {
            project.commit_all();
        }
        project.run_cli("coverage").assert_exit_code(0);
        project.run_cli("ratchet seed").assert_exit_code(0);
        assert_eq!(project.read_marks(), [format!("app/shop.py legacy(x) {expected}.0000")]);
    }
    assert!(
        project
            .read_file(RATCHET_FILE)
            .starts_with("# crapgate-ratchet=1\n# analysis python=1\npath\tlong_name\tcrap\t")
    );
    assert_cli_error(&project, "ratchet report --baseline 1", 3, "--baseline is for");
}

#[test]
fn partial_run_keeps_marks_of_other_scopes() {
    let project = create_seeded_project();
    let web_config = "[[scope]]\nname = 'web'\npaths = ['web']\nlanguages = ['python']\n[[lane]]\nname = 'web'\ncommand = 'cp web.info out/'\nartifact = 'out/web.info'\nscopes = ['web']\n";
    project.append_to_file("crapgate.toml", web_config);
    project.write_file("web/a.py", build_function("page", 2));
    project.write_file("web.info", "SF:web/a.py\nDA:2,1\nend_of_record\n");
    project.commit_all();
    project.run_cli("coverage --lane web").assert_exit_code(0);
    assert_cli_error(&project, "ratchet prune --baseline 3", 1, "run 3 is neither");
    for command in ["ratchet seed", "ratchet prune"] {
        assert_eq!(project.run_json(command)["changed"], false);
    }
}

#[test]
fn prune_follows_moved_file_and_drops_deleted_functions() {
    let project = create_seeded_project();
    project.edit_legacy_function();
    project.run_git(&["mv", "app/shop.py", "app/store.py"]);
    project.commit_all();
    project.commit_all();
    project.run_git(&["clone", "-q", "--depth=1", "--no-local", ".", "../shallow"]);
    project.replace_in_file("app/store.py", "'plain'", "'simple'");
    std::fs::set_permissions(project.root.join(RATCHET_FILE), PermissionsExt::from_mode(0o640))
        .unwrap();
    project
        .run_cli("ratchet prune")
        .assert_exit_code(0)
        .assert_stdout_contains("pruned 0, followed 1 rename(s)");
    assert_eq!(project.read_marks(), ["app/store.py legacy(x) 16.0000"]);
    assert_eq!(
        project.root.join(RATCHET_FILE).metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_cli_error(&project, "ratchet prune --repo ../shallow", 4, "shallow");
    project.write_file("app/store.py", build_function("plain", 2));
    project.run_cli("ratchet prune").assert_exit_code(0).assert_stdout_contains("pruned 1");
}

#[test]
fn move_keeps_values_and_rejects_conflicts() {
    let project = create_seeded_project();
    assert_cli_error(&project, "ratchet move ap lib", 3, "has no mark in ap");
    project.run_cli("ratchet move ./app/ lib/deep/").assert_exit_code(0);
    project.run_cli("ratchet move lib/deep/shop.py lib/").assert_exit_code(0);
    assert_eq!(project.read_marks(), ["lib/shop.py legacy(x) 16.0000"]);
    project.append_to_file(RATCHET_FILE, "b.py\tlegacy(x)\t9\n");
    assert_cli_error(
        &project,
        "ratchet move b.py lib/shop.py",
        3,
        "already has a mark for legacy(x)",
    );
}

#[test]
fn merge_driver_merges_ratchet_file() {
    let project = create_seeded_project();
    project.run_cli("hook install").assert_exit_code(0);
    project.commit_all();
    for (branch, value) in [("one", "12.0000"), ("two", "10.0000")] {
        project.run_git(&["checkout", "-qb", branch, "main"]);
        project.replace_in_file(RATCHET_FILE, "16.0000", value);
        project.append_to_file(RATCHET_FILE, &format!("app/shop.py\t{branch}()\t7\n"));
        project.commit_all();
    }
    project.run_git(&["merge", "-q", "one", "-m", "merge"]);
    assert_eq!(
        project.read_marks(),
        ["app/shop.py legacy(x) 10.0000", "app/shop.py one() 7.0000", "app/shop.py two() 7.0000"]
    );
    let ours = project.read_file(RATCHET_FILE);
    project.write_file("theirs", ours.replace("python=1", "python=2"));
    assert_cli_error(
        &project,
        &format!("ratchet merge {RATCHET_FILE} {RATCHET_FILE} theirs"),
        3,
        "different rules",
    );
    assert_eq!(project.read_file(RATCHET_FILE), ours);
}

#[test]
fn debt_age_uses_current_date_and_survives_move() {
    let project = create_seeded_project();
    assert_eq!(project.run_json("ratchet report --enforce")["policy_violations"], json!(null));
    project.append_settings("debt_max_age_months = 12");
    project.run_cli("ratchet move app lib").assert_exit_code(0);
    assert_eq!(project.run_json("ratchet report")["uncommitted"], 2);
    project.run_git(&["commit", "-qam", "move", "--date=2099-01-01T00:00:00Z"]);
    project.run_cli_after_days("ratchet report --enforce", 360).assert_exit_code(0);
    let report = project
        .run_cli_after_days("ratchet report --enforce --json", 361)
        .assert_exit_code(1)
        .parse_json();
    assert_eq!(
        (format_list(&report, "oldest", "path age_days"), &report["dropped_total"]),
        (vec!["lib/shop.py 361".into()], &json!(0))
    );
    project.remove_file(RATCHET_FILE);
    project.commit_all();
    project.run_cli_after_days("ratchet --enforce report", 361).assert_exit_code(1);
    assert_cli_error(&project, "ratchet prune --enforce", 3, "is for `ratchet report`");
}

#[test]
fn repayment_quota_counts_last_thirty_days() {
    let project = create_seeded_project();
    project.append_settings("repayment_min_per_30d = 1");
    project.append_to_file(RATCHET_FILE, "app/shop.py\tother()\t7\n");
    project.commit_all();
    project
        .run_cli("ratchet report --enforce")
        .assert_exit_code(1)
        .assert_stdout_contains("0 marks were repaid");
    project.run_cli("ratchet prune").assert_exit_code(0);
    project.commit_all();
    project.run_cli("ratchet report --enforce").assert_exit_code(0);
    project.run_cli_after_days("ratchet report --enforce", 31).assert_exit_code(1);
    project.run_git(&["clone", "-q", "--depth=1", "--no-local", ".", "../shallow"]);
    assert_cli_error(&project, "ratchet report --enforce --repo ../shallow", 4, "shallow");
}

#[test]
fn dry_run_prints_the_plan_that_a_real_run_applies() {
    let project = create_seeded_project();
    let mut rng = fastrand::Rng::with_seed(11);
    let mut nonempty_plan_count = 0;
    for round in 0..5 {
        let functions: Vec<_> = (0..6)
            .map(|index| (format!("f{}", index + round), 9 - round / 2 - rng.usize(..2)))
            .collect();
        project.write_file(
            "app/shop.py",
            functions.iter().map(|(name, ccn)| build_function(name, *ccn)).collect::<String>(),
        );
        project.commit_all();
        project.run_cli("coverage").assert_exit_code(0);
        let mut commands = [
            "ratchet seed",
            "ratchet prune",
            "verify --base HEAD",
            "verify --base HEAD~1 --override why",
        ];
        rng.shuffle(&mut commands);
        for command in commands.into_iter().chain(["ratchet move app lib", "ratchet move lib app"])
        {
            let run_and_get_steps = |flag| {
                let result = project.run_cli(&format!("{command} --json {flag}")).parse_json();
                result.get("steps").unwrap_or(&result["ratchet_steps"]).as_array().unwrap().clone()
            };
            let read_state = || {
                (
                    project.read_file(RATCHET_FILE),
                    format_list(&project.run_json("runs"), "runs", "id"),
                )
            };
            let before = read_state();
            let plan = run_and_get_steps("--dry-run");
            assert_eq!(read_state(), before);
            assert_eq!(run_and_get_steps(""), plan, "{command}");
            assert_eq!(project.read_file(RATCHET_FILE) == before.0, plan.is_empty(), "{command}");
            nonempty_plan_count += usize::from(!plan.is_empty());
        }
    }
    assert!(nonempty_plan_count > 15);
}

#[test]
fn concurrently_modified_ratchet_file_is_not_overwritten() {
    let project = create_seeded_project();
    project.set_legacy_coverage(6);
    project.append_to_file("tests/run", &format!("echo '# a note' >> {RATCHET_FILE}"));
    project.commit_all();
    project
        .run_cli("verify")
        .assert_exit_code(3)
        .assert_stderr_contains("changed while crapgate was running");
    assert!(project.read_file(RATCHET_FILE).ends_with("# a note\n"));
}
