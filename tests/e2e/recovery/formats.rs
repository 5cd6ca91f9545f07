//! Tests files that were written in an older or newer format.

use super::STORE_PATH;
use crate::support::{
    RATCHET_FILE, create_sample_project, create_seeded_project, format_list, get_fixtures_directory,
};

/// `host/store/tests` compares every stored value. This test covers what the higher layers decode.
#[test]
fn format_1_store_keeps_its_history() {
    let project = create_sample_project();
    project.write_file(
        STORE_PATH,
        std::fs::read(get_fixtures_directory().join("formats/1/crap.sqlite")).unwrap(),
    );
    project
        .run_cli("coverage")
        .assert_exit_code(0)
        .assert_stderr_contains("ran 1 tests, down from 2");
    let runs = format_list(&project.run_json("runs"), "runs", "id kind lanes");
    assert_eq!(runs, [r#"1 coverage ["unit"]"#, r#"2 verify ["unit"]"#, r#"3 coverage ["unit"]"#]);
    project
        .run_cli("overrides")
        .assert_exit_code(0)
        .assert_stdout_contains("needed for the release");
}

#[test]
fn newer_format_is_rejected_with_upgrade_advice() {
    let project = create_seeded_project();
    let verdict =
        project.run_cli("verify --json --emit-baseline out/base.tsv").assert_exit_code(0).stdout;
    project.write_file("out/verdict", verdict.replace(r#""schema":1"#, r#""schema":2"#));
    let comment = project.run_json("comment --verify out/verdict");
    assert_eq!(comment["outcome"], "no-verdict");
    assert!(comment["body"].as_str().unwrap().contains("upgrade crapgate"), "{comment}");

    project.replace_in_file("out/base.tsv", "run_kind=verify", "run_kind=verify format=1");
    project.run_cli("verify --baseline-tsv out/base.tsv").assert_exit_code(0);
    project.replace_in_file("out/base.tsv", "run_kind=verify format=1", "format=2");
    project
        .run_cli("verify --baseline-tsv out/base.tsv")
        .assert_exit_code(3)
        .assert_stderr_contains("upgrade crapgate");

    project.replace_in_file(RATCHET_FILE, "ratchet=1", "ratchet=2");
    for arguments in ["verify", "ratchet seed", "ratchet migrate"] {
        project.run_cli(arguments).assert_exit_code(3).assert_stderr_contains("upgrade crapgate");
    }
}
