//! Tests recovery from a corrupt or deleted store.

use super::{STORE_PATH, create_failing_project};
use crate::support::{
    WRITE_REPORT_COMMAND, create_lane_project, create_sample_project, create_seeded_project,
};

const BACKUP_PATH: &str = ".crapgate/crap.sqlite.damaged-1";
const PAGE_SIZE: usize = 16384;

#[test]
fn writing_command_backs_up_corrupt_store() {
    let project = create_seeded_project();
    let corrupt_content = "not a database, though long enough to have had a header";
    project.write_file(STORE_PATH, corrupt_content);
    project
        .run_cli("worklist")
        .assert_exit_code(1)
        .assert_stderr_contains("it is damaged")
        .assert_stderr_contains("run `crapgate coverage`");
    project.run_cli("overrides").assert_exit_code(0).assert_stderr_contains("it is damaged");
    assert_eq!(project.read_file(STORE_PATH), corrupt_content);
    project
        .run_cli("coverage")
        .assert_exit_code(0)
        .assert_stderr_contains("kept as")
        .assert_stderr_contains(BACKUP_PATH);
    project.run_cli("worklist").assert_exit_code(0).assert_stdout_contains("legacy");
    project.write_file(STORE_PATH, corrupt_content.to_uppercase());
    project.run_cli("verify").assert_exit_code(0).assert_stderr_contains("damaged-2");
    assert_eq!(project.read_file(BACKUP_PATH), corrupt_content);
    assert_eq!(project.run_git(&["status", "-s"]), "");
}

#[test]
fn file_given_with_db_flag_is_never_moved() {
    let project = create_sample_project();
    project
        .run_cli("inventory --db tests/run")
        .assert_exit_code(1)
        .assert_stderr_contains("not a database");
    assert_eq!(project.run_git(&["status", "-s"]), "");
}

#[test]
fn corrupt_page_does_not_change_verdict() {
    let project = create_failing_project();
    let original = project.read_bytes(STORE_PATH);
    for page in 0..original.len() / PAGE_SIZE {
        let mut bytes = original.clone();
        bytes[page * PAGE_SIZE..][..PAGE_SIZE].fill(0x5a);
        project.write_file(STORE_PATH, bytes);
        project.run_cli("verify").assert_exit_code(6).assert_stdout_contains("fresh(x)");
    }
    assert!(project.has_path(BACKUP_PATH));
}

#[test]
fn bit_flips_never_turn_failure_into_pass() {
    let project = create_failing_project();
    let mut rng = fastrand::Rng::with_seed(2);
    let original = project.read_bytes(STORE_PATH);
    let nonzero_offsets =
        Vec::from_iter((PAGE_SIZE..original.len()).filter(|&offset| original[offset] != 0));
    for _ in 0..25 {
        let mut bytes = original.clone();
        for _ in 0..4 {
            bytes[nonzero_offsets[rng.usize(..nonzero_offsets.len())]] ^= 1 << rng.u8(..8);
        }
        project.write_file(STORE_PATH, bytes);
        let output = project.run_cli("verify");
        assert!([1, 4, 6].contains(&output.exit_code), "{output:#?}");
    }
}

#[test]
fn corrupt_but_decodable_cache_entry_is_rebuilt() {
    let project = create_sample_project();
    project.run_cli("inventory --export out/before").assert_exit_code(0);
    let mut bytes = project.read_bytes(STORE_PATH);
    let offset = bytes.windows(6).position(|window| window == b"legacy").unwrap();
    bytes[offset] = b'L';
    project.write_file(STORE_PATH, bytes);
    project
        .run_cli("inventory --export out/after")
        .assert_exit_code(0)
        .assert_stdout_contains("(0 cached)");
    assert_eq!(project.read_file("out/after"), project.read_file("out/before"));
    project.run_cli("inventory").assert_exit_code(0).assert_stdout_contains("(1 cached)");
    assert!(!project.has_path(BACKUP_PATH));
}

#[test]
fn recreated_store_keeps_baseline_of_lost_store() {
    let unverified = create_sample_project();
    unverified.run_cli("coverage").assert_exit_code(0);
    unverified.add_debt();
    unverified.commit_all();
    for project in [create_failing_project(), unverified] {
        for destructive_command in ["echo damage damage >", ": >", "rm"] {
            project.run_shell(&format!("{destructive_command} {STORE_PATH}")).assert_exit_code(0);
            project.run_cli("coverage").assert_exit_code(0);
            project.run_cli("runs prune --keep 1").assert_exit_code(0);
            project
                .run_cli("verify")
                .assert_exit_code(6)
                .assert_stdout_contains("carried over from a lost store");
        }
        for read_command in ["worklist", "trend", "explain app/shop.py legacy", "report", "runs"] {
            project.run_cli(read_command).assert_exit_code(0);
        }
        project.run_git(&["revert", "--no-edit", "HEAD"]);
        project.run_cli("verify").assert_exit_code(0);
        project.run_cli("verify").assert_exit_code(0).assert_stdout_contains("the last to pass");
    }
}

#[test]
fn failed_lane_does_not_pass_after_store_is_deleted() {
    let project = create_lane_project(&format!("{WRITE_REPORT_COMMAND}; exit 3"), "");
    let verify_command = "verify --base HEAD --reuse-artifacts";
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli(verify_command).assert_exit_code(8);
    project.remove_file(STORE_PATH);
    project
        .run_cli(verify_command)
        .assert_exit_code(5)
        .assert_stderr_contains("run the lane again");
    project.run_shell(WRITE_REPORT_COMMAND).assert_exit_code(0);
    project.run_cli(verify_command).assert_exit_code(0);
}

#[test]
fn run_record_that_does_not_decode_is_reported_as_damage() {
    for (intact, damaged) in
        [(r#""languages":{"#, r#""languagez":{"#), (r#""exit_code":"#, r#""exit_codd":"#)]
    {
        let project = create_sample_project();
        project.run_cli("coverage").assert_exit_code(0);
        let mut bytes = std::fs::read(project.root.join(STORE_PATH)).unwrap();
        let offset =
            bytes.windows(intact.len()).position(|window| window == intact.as_bytes()).unwrap();
        bytes[offset..][..damaged.len()].copy_from_slice(damaged.as_bytes());
        project.write_file(STORE_PATH, bytes);
        project.run_cli("ratchet seed").assert_exit_code(1).assert_stderr_contains("damaged");
        assert!(!project.has_path("crapgate-ratchet.tsv"));
        project.run_cli("coverage").assert_exit_code(0).assert_stderr_contains(BACKUP_PATH);
    }
}
