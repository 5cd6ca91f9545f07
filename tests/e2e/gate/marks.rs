//! Tests that marks are checked against the base's, and tightened only by a pass on a clean tree.

use crate::support::{
    RATCHET_FILE, TestProject, assert_cli_error, build_function, create_sample_project,
    create_seeded_project, format_list,
};

#[test]
fn marked_function_may_be_edited_but_not_worsened() {
    let project = create_seeded_project();
    project.edit_legacy_function();
    project.run_verify("", 0);
    project.replace_in_file("app/shop.py", "x == 70", "x == 70 or x");
    let verdict = project.run_verify("", 6);
    assert_eq!(
        format_list(&verdict, "gate_violations", "status"),
        format_list(&verdict, "ratchet_regressions", "status")
    );
}

#[test]
fn manually_raised_mark_is_rejected() {
    let project = create_seeded_project();
    project.replace_in_file(RATCHET_FILE, "16.0000", "72.0000");
    project.commit_all();
    assert_eq!(
        format_list(&project.run_verify("", 7), "unearned_marks", "key_name claimed mark"),
        ["legacy(x) 72.0 16.0"]
    );
    project.set_legacy_coverage(0);
    assert_eq!(
        format_list(&project.run_verify("", 7), "ratchet_regressions", "recorded fresh_crap"),
        ["16.0 72.0"]
    );
}

#[test]
fn seed_does_not_exempt_functions_edited_in_the_change() {
    let project = create_sample_project();
    project.run_cli("coverage").assert_exit_code(0);
    project.add_debt();
    project.edit_legacy_function();
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0).assert_stdout_contains("added 2");
    project.commit_all();
    assert_eq!(
        format_list(&project.run_verify("", 6), "gate_violations", "long_name"),
        ["fresh(x)", "legacy(x)"]
    );
}

#[test]
fn mark_seeded_before_edit_is_valid() {
    let project = create_sample_project();
    project.run_git(&["checkout", "-qb", "work"]);
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.edit_legacy_function();
    project.set_legacy_coverage(6);
    for _ in 0..2 {
        project.commit_all();
        project.run_verify("", 0);
        assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 9.0000"]);
    }
    project.replace_in_file(RATCHET_FILE, "9.0000", "500");
    project.run_verify("", 7);
}

#[test]
fn deleted_mark_or_ratchet_file_is_still_enforced() {
    for deletes_file in [false, true] {
        let project = create_seeded_project();
        if deletes_file {
            project.remove_file(RATCHET_FILE);
        } else {
            project.write_file(
                RATCHET_FILE,
                project
                    .read_file(RATCHET_FILE)
                    .lines()
                    .filter(|line| !line.contains("legacy"))
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
        }
        project.set_legacy_coverage(0);
        project.run_verify("", 7);
        project.set_legacy_coverage(4);
        for _ in 0..3 {
            project.commit_all();
            project
                .run_cli("verify")
                .assert_exit_code(0)
                .assert_stdout_contains("DELETED MARKS still apply: app/shop.py legacy(x)");
        }
        project.set_legacy_coverage(0);
        project.run_verify("", 7);
        std::fs::remove_dir_all(project.root.join(".crapgate")).unwrap();
        project.run_verify("--base HEAD", 7);
    }
}

/// Deletes the mark of `legacy` on `main`, and then removes its coverage on a branch.
fn create_regression_after_mark_deletion() -> TestProject {
    let project = create_seeded_project();
    let text = project.read_file(RATCHET_FILE);
    let header = &text[..text.find("app/shop.py").unwrap()];
    project.write_file(RATCHET_FILE, header.replace("# analysis", "# analysis go=0\n# analysis"));
    project.commit_all();
    // A new analysis version for another language does not invalidate the mark.
    project.replace_in_file(RATCHET_FILE, "go=0", "go=1");
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.set_legacy_coverage(0);
    project.commit_all();
    project
}

#[test]
fn reseeding_restores_deleted_mark_at_its_old_value() {
    let project = create_regression_after_mark_deletion();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 16.0000"]);
    project.run_verify("", 7);
    project.set_legacy_coverage(4);
    project.run_verify("", 0);
}

#[test]
fn restoring_deleted_mark_at_higher_value_requires_override() {
    let project = create_regression_after_mark_deletion();
    project.append_to_file(RATCHET_FILE, "app/shop.py\tlegacy(x)\t72.0000\n");
    project.commit_all();
    let verdict = project.run_verify("", 7);
    assert_eq!(format_list(&verdict, "unearned_marks", "claimed"), ["72.0"]);
    project.run_verify("--sandbox --base main", 7);
    let output = project.run_cli("verify --override accepted").assert_exit_code(0);
    assert!(!output.stderr.contains("ratchet seed"), "{}", output.stderr);
    project.commit_all();
    project.run_verify("", 0);
}

#[test]
fn pass_on_clean_tree_tightens_then_drops_mark() {
    let project = create_seeded_project();
    project.append_to_file(RATCHET_FILE, "# Reviewed each spring.\n");
    project.set_legacy_coverage(6);
    project.commit_all();
    assert!(project.run_verify("--no-tighten", 0)["ratchet_changes"].is_null());
    project
        .run_cli("verify")
        .assert_exit_code(0)
        .assert_stdout_contains("ratchet: 0 dropped, 1 tightened -> git add crapgate-ratchet.tsv");
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 9.0000"]);
    assert!(project.read_file(RATCHET_FILE).contains("# Reviewed each spring.\n"));
    project.write_file("app/shop.py", build_function("legacy", 3));
    project.commit_all();
    assert_eq!(project.run_verify("", 0)["ratchet_changes"]["dropped"], 1);

    // A dropped mark no longer exempts the function.
    project.commit_all();
    project.run_verify("", 0);
    project.write_file("app/shop.py", build_function("legacy", 7));
    project.run_verify("", 6);
}

#[test]
fn uncommitted_test_tightens_no_mark() {
    let project = create_seeded_project();
    project.write_file("tests/untracked.covers", "legacy 6\n");
    project
        .run_cli("verify")
        .assert_exit_code(0)
        .assert_stderr_contains("tests/untracked.covers is not committed");
    project.remove_file("tests/untracked.covers");
    project
        .run_cli("verify --reuse-artifacts")
        .assert_exit_code(0)
        .assert_stderr_contains("measured on uncommitted files");
    project.run_verify("", 0);
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 16.0000"]);
}

#[test]
fn unstable_score_does_not_tighten_mark() {
    let project = create_seeded_project();
    project.append_settings("tighten_max_jump = 1.5");
    project.write_file(".git/info/exclude", "ticket.covers");
    project.commit_all();
    project.run_verify("", 0);
    project.write_file("tests/ticket.covers", "legacy 8\n");
    project
        .run_cli("verify")
        .assert_exit_code(0)
        .assert_stderr_contains("NO TIGHTEN  app/shop.py  legacy(x)");
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 16.0000"]);
}

#[test]
fn malformed_ratchet_file_is_rejected_with_line_and_left_unchanged() {
    let project = create_seeded_project();
    let original = project.read_file(RATCHET_FILE);
    for (row, reason) in [
        ("<<<<<<< HEAD", "this is a merge conflict marker"),
        ("a.py\tf()", "a row needs"),
        ("a.py\tf()\t12,5", "`12,5` is not a valid score"),
        ("a.py\tf()\tNaN", "`NaN`"),
    ] {
        let malformed = format!("{original}{row}\n");
        project.write_file(RATCHET_FILE, &malformed);
        for command in [
            "verify",
            "hook-precommit",
            "rescore app/shop.py --gate",
            "ratchet seed",
            "ratchet prune",
            "ratchet report",
            "ratchet move app lib",
        ] {
            assert_cli_error(&project, command, 3, &format!("{RATCHET_FILE}, line 5: {reason}"));
        }
        assert_eq!(project.read_file(RATCHET_FILE), malformed);
    }
    project.write_file(RATCHET_FILE, original.replace("ratchet=1", "ratchet=2"));
    assert_cli_error(&project, "verify", 3, "upgrade crapgate");
}

#[test]
fn encoding_and_quoting_do_not_change_ratchet_file_meaning() {
    let project = create_seeded_project();
    let original = project.read_file(RATCHET_FILE);
    project.edit_legacy_function();
    let utf16 = format!("\u{feff}{original}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let quoted =
        format!("\"{}\"", original.trim_end().replace('\t', "\"\t\"").replace('\n', "\"\n\""));
    let texts = [
        quoted,
        original.replace('\n', "\t\t\n"),
        original.replace("16.0000", "16").trim_end().into(),
        original.replace('/', "\\"),
        format!("\u{feff}{}", original.replace('\n', "\r\n")),
    ];
    for bytes in [utf16].into_iter().chain(texts.map(String::into_bytes)) {
        project.write_file(RATCHET_FILE, bytes);
        assert_eq!(project.run_verify("", 0)["deleted_marks"], serde_json::json!([]));
    }
    project.run_cli("ratchet move app lib").assert_exit_code(0);
    assert_eq!(
        project.read_file(RATCHET_FILE),
        original.replace("app/", "lib/").replace('\n', "\r\n")
    );
}

#[test]
fn other_analysis_version_requires_migration_or_upgrade() {
    let project = create_seeded_project();
    project.replace_in_file(RATCHET_FILE, "python=1", "python=99");
    assert_cli_error(&project, "verify", 3, "newer rules for python; upgrade crapgate");
    project.replace_in_file(RATCHET_FILE, "python=99", "python=0");
    project.replace_in_file(RATCHET_FILE, "16.0000", "11.0000");
    project.commit_all();
    assert_cli_error(&project, "verify", 3, "run `crapgate ratchet migrate`");
    project
        .run_cli("ratchet migrate")
        .assert_exit_code(0)
        .assert_stdout_contains("legacy(x): 11 -> 16");
    project.run_verify("--base HEAD", 0);
    project.set_legacy_coverage(0);
    assert_eq!(project.run_json("ratchet migrate")["changed"], false);
}

#[test]
fn seeded_function_may_grow_if_it_falls_below_ceiling() {
    let project = create_sample_project();
    project.write_file("app/shop.py", build_function("legacy", 4));
    project.set_legacy_coverage(0);
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.write_file("app/shop.py", build_function("legacy", 5));
    project.set_legacy_coverage(5);
    project.commit_all();
    project.run_verify("", 0);
    assert!(project.read_marks().is_empty());
}

#[test]
fn invalid_byte_in_a_row_is_rejected() {
    let project = create_seeded_project();
    let text = project.read_file(RATCHET_FILE);
    let (before, after) = text.split_once("shop").unwrap();
    project.write_file(RATCHET_FILE, [before.as_bytes(), b"sh\xf6p", after.as_bytes()].concat());
    assert_cli_error(&project, "verify", 3, "line 4: invalid UTF-8");
}

#[test]
fn base_config_with_an_invalid_byte_still_shows_a_loosening() {
    let project = create_seeded_project();
    let config = project.read_file("crapgate.toml");
    project.write_file(
        "crapgate.toml",
        [config.as_bytes(), b"[exclude]\nglobs = ['caf\xe9']\n"].concat(),
    );
    project.commit_all();
    project.write_file("crapgate.toml", config + "[exclude]\nglobs = ['other']\n");
    let verdict = project.run_verify("--base HEAD", 0);
    assert_eq!(verdict["config_loosened"], serde_json::json!(["the exclude `other` is new"]));
}
