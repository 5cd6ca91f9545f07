//! Tests the findings of `verify`, their exit codes and their output.

use serde_json::{Value, json};

use crate::support::{
    RATCHET_FILE, assert_cli_error, build_function, create_sample_project, create_seeded_project,
    format_list,
};

#[test]
fn verdict_lists_each_finding_with_status_and_next_action() {
    let project = create_seeded_project();
    project.append_to_file(
        "app/shop.py",
        &(build_function("tangled", 7) + &build_function("untried", 3)),
    );
    project.set_legacy_coverage(2);
    project.write_file("tests/failing", "test_total\n");
    let commit = project.run_git(&["rev-parse", "--short=11", "HEAD"]);
    insta::assert_snapshot!(
        project.run_cli("verify").assert_exit_code(6).stdout.replace(&commit, "SHA")
    );
    let verdict = project.run_verify("", 6);
    assert_eq!(
        format_list(&verdict, "gate_violations", "key_name start ccn crap ceiling status dirty"),
        ["tangled(x) 17 7 56.0 6 new true", "untried(x) 27 3 12.0 6 new true"]
    );
    assert_eq!(
        format_list(
            &verdict,
            "ratchet_regressions",
            "long_name recorded fresh_crap status uncovered_lines"
        ),
        ["legacy(x) 16.0 35.0 worsened [[9,14]]"]
    );
    assert_eq!(
        json!([verdict["committed_findings"], verdict["dirty_findings"], verdict["changed_files"]]),
        json!([1, 3, 3])
    );
}

#[test]
fn edited_unmarked_debt_fails_with_status_unchanged_or_worsened() {
    let project = create_sample_project();
    project.run_cli("coverage").assert_exit_code(0);
    project
        .run_cli("verify")
        .assert_exit_code(0)
        .assert_stderr_contains("no mark exists for 1 function over the ceiling")
        .assert_stdout_contains("evaluated 0 touched");
    project.edit_legacy_function();
    assert_eq!(format_list(&project.run_verify("", 6), "gate_violations", "status"), ["unchanged"]);
    project.set_legacy_coverage(3);
    assert_eq!(format_list(&project.run_verify("", 6), "gate_violations", "status"), ["worsened"]);
}

#[test]
fn lowest_applicable_exit_code_is_used() {
    let project = create_seeded_project();
    project.append_settings("diff_uncovered_max = 1");
    project.append_to_file("app/shop.py", &build_function("small", 2));
    assert_eq!(format_list(&project.run_verify("", 9), "diff_uncovered", "line"), ["18", "19"]);
    project.write_file("tests/failing", "test_total\n");
    project.run_verify("", 8);
    project.set_legacy_coverage(0);
    project.run_verify("", 7);
    project.add_debt();
    project.run_verify("", 6);
}

#[test]
fn uncovered_lines_only_warn_without_a_limit() {
    let project = create_seeded_project();
    project.append_to_file("app/shop.py", &build_function("small", 2));
    project.run_cli("verify").assert_exit_code(0).assert_stdout_contains(
        "2 changed lines never ran, and no limit is set: app/shop.py:18, app/shop.py:19",
    );
}

#[test]
fn unparsable_changed_file_fails_and_keeps_its_marks() {
    let project = create_seeded_project();
    project.append_to_file("app/shop.py", "def broken(:\n");
    project.commit_all();
    assert_eq!(
        format_list(&project.run_verify("", 6), "unread_files", "path dirty"),
        ["app/shop.py false"]
    );
    project.run_verify("--base HEAD", 0);
    project.run_cli("ratchet prune").assert_exit_code(0);
    assert_eq!(project.read_marks(), ["app/shop.py legacy(x) 16.0000"]);
    project.replace_in_file("app/shop.py", "def broken(:\n", "");
    project.edit_legacy_function();
    project.run_verify("--base HEAD", 0);
}

#[test]
fn missing_coverage_never_passes() {
    let project = create_seeded_project();
    project.append_to_file(
        "crapgate.toml",
        "[[scope]]\nname = 'all'\npaths = ['.']\nlanguages = ['python']\n",
    );
    assert_cli_error(&project, "verify", 3, "scope `all` needs coverage");
    project.run_git(&["checkout", "."]);
    project.write_file("tests/run", "exit 0");
    project.run_cli("verify").assert_exit_code(5).assert_stderr_contains("did not write");
    project
        .run_cli("verify --reuse-artifacts")
        .assert_exit_code(5)
        .assert_stderr_contains("failed to write it");
    assert_eq!(project.run_json("runs")["runs"].as_array().unwrap().len(), 2);
    project.run_git(&["mv", "app", "lib"]);
    assert_cli_error(&project, "verify", 3, "scope `app` matches no file");
}

#[test]
fn stale_coverage_gives_no_verdict() {
    let project = create_seeded_project();
    project.run_verify("--reuse-artifacts", 0);
    project.edit_legacy_function();
    assert_cli_error(
        &project,
        "verify --reuse-artifacts",
        5,
        "stale, being older than app/shop.py",
    );
    project.append_to_file("tests/run", "echo 'x = 1' >> app/shop.py");
    assert_cli_error(&project, "verify", 5, "stale, being older than app/shop.py");
}

#[test]
fn untracked_source_is_reported_but_not_evaluated() {
    let project = create_seeded_project();
    project.write_file("app/new.py", build_function("fresh", 7));
    assert_eq!(
        project
            .run_cli("verify --json")
            .assert_exit_code(0)
            .assert_stderr_contains("git add")
            .parse_json()["untracked_in_scope"],
        json!(["app/new.py"])
    );
    project.run_git(&["add", "-N", "app/new.py"]);
    project.run_verify("", 6);
}

#[test]
fn loosened_config_is_reported_and_tightens_no_mark() {
    let project = create_seeded_project();
    project.write_file("app/lax/a.py", build_function("fresh", 7));
    project.append_to_file("crapgate.toml", "[exclude]\nglobs = ['gen/']\n[[scope]]\nname = 'lax'\npaths = ['app/lax']\nlanguages = ['python']\ncoverage_optional = true\n");
    project.append_settings("target = 30");
    project.commit_all();
    let marks = project.read_file(RATCHET_FILE);
    let expected = [
        "target rose from 6 to 30",
        "the exclude `gen/` is new",
        "scope `lax` takes `app/lax` from the stricter scope `app`",
    ];
    assert_eq!(project.run_verify("", 0)["config_loosened"], json!(expected));
    assert_eq!(project.read_file(RATCHET_FILE), marks);
    project.replace_in_file("crapgate.toml", "name = 'lax'", "name = 'other'");
    project.run_cli("verify").assert_stdout_contains("CONFIG LOOSENED  scope `lax` was dropped");
}

#[test]
fn sarif_fingerprints_are_stable_across_unrelated_edits() {
    let project = create_seeded_project();
    project.add_debt();
    project.set_legacy_coverage(0);
    let list_sarif_results = || {
        project.run_cli("verify --sarif out/v.sarif --github").assert_exit_code(6).assert_stdout_contains("title=crapgate/gate::fresh(x): CRAP 56.0 (ccn 7, cov 0%25) -> decompose, new; split it");
        format_list(
            &serde_json::from_str::<Value>(&project.read_file("out/v.sarif")).unwrap()["runs"][0],
            "results",
            "ruleId partialFingerprints",
        )
    };
    let before = list_sarif_results();
    assert_eq!(before.iter().collect::<std::collections::BTreeSet<_>>().len(), 1 + 1 + 7);
    project.write_file("app/shop.py", "import os\n".to_owned() + &project.read_file("app/shop.py"));
    assert_eq!(list_sarif_results(), before);
}

#[test]
fn reformatting_does_not_change_verdict() {
    let mut rng = fastrand::Rng::with_seed(10);
    for project in [create_seeded_project(), create_sample_project()] {
        project.append_settings("diff_uncovered_max = 0");
        project.commit_all();
        for exit_code in [0, 6] {
            let summarize_verdict = || {
                let verdict = project.run_verify("--base HEAD", exit_code);
                (
                    format_list(&verdict, "gate_violations", "key_name crap status"),
                    verdict["judged"].clone(),
                    verdict["diff_uncovered_count"].clone(),
                )
            };
            let source = project.read_file("app/shop.py");
            let expected = summarize_verdict();
            for _ in 0..3 {
                let indent = " ".repeat(rng.usize(1..9));
                let line_ending = ["\n", "\r\n", " \n"][rng.usize(..3)];
                let reformat_line = |line: &str| {
                    line.replace("    ", &indent).replace(" == ", ["==", "  ==  "][rng.usize(..2)])
                        + &line_ending.repeat(rng.usize(1..3))
                };
                project.write_file(
                    "app/shop.py",
                    source.lines().map(reformat_line).collect::<String>(),
                );
                assert_eq!(summarize_verdict(), expected);
            }
            project.write_file("app/shop.py", source);
            project.add_debt();
        }
    }
}
