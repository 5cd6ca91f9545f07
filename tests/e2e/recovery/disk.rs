//! Tests full disks and read-only state directories.

use std::os::unix::process::CommandExt;

use super::create_improved_project;
use crate::support::{
    CommandOutput, RATCHET_FILE, TestProject, create_sample_project, create_seeded_project,
};

/// Runs crapgate with the size of each file limited to `block_count` blocks of 512 bytes.
fn run_with_file_size_limit(
    project: &TestProject,
    block_count: u32,
    arguments: &str,
) -> CommandOutput {
    project.run_shell(&format!("trap '' XFSZ; ulimit -f {block_count}; crapgate {arguments}"))
}

/// Runs crapgate without `CAP_DAC_OVERRIDE`, so that file permissions also apply to root.
fn run_without_root_access(project: &TestProject, arguments: &str) -> CommandOutput {
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    let mut command = project.build_cli_command(arguments);
    // SAFETY: `prctl` is a plain system call, so it is safe after `fork`. It fails for users other
    // than root, who do not have the capability.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
            Ok(())
        })
    };
    CommandOutput::capture(&mut command)
}

#[test]
fn full_disk_gives_no_verdict_and_corrupts_nothing() {
    let project = create_improved_project();
    for block_count in [0, 1, 40, 100] {
        let output = run_with_file_size_limit(&project, block_count, "verify");
        assert!([1, 5].contains(&output.exit_code) && output.stdout.is_empty(), "{output:#?}");
        assert_eq!(project.run_git(&["status", "-s"]), "");
    }
    project.run_cli("verify").assert_exit_code(0).assert_stdout_contains("1 tightened");
    assert!(!project.has_path(".crapgate/crap.sqlite.damaged-1"));
}

#[test]
fn failed_write_leaves_ratchet_file_unchanged() {
    let project = create_seeded_project();
    project.replace_in_file(RATCHET_FILE, "app/shop.py", "# app/shop.py");
    project.commit_all();
    run_with_file_size_limit(&project, 0, "ratchet seed")
        .assert_exit_code(3)
        .assert_stderr_contains(RATCHET_FILE);
    assert_eq!(project.run_git(&["status", "-s"]), "");
}

#[test]
fn state_directory_is_ignored_after_first_run_on_full_disk() {
    let project = create_sample_project();
    run_with_file_size_limit(&project, 0, "inventory")
        .assert_exit_code(1)
        .assert_stderr_contains("free space");
    project.run_cli("inventory").assert_exit_code(0);
    assert_eq!(project.run_git(&["status", "-s"]), "");
}

#[test]
fn partially_written_file_is_removed() {
    let project = create_seeded_project();
    run_with_file_size_limit(&project, 1, "report")
        .assert_exit_code(3)
        .assert_stderr_contains("cannot write");
    assert!(!project.has_path(".crapgate/report.html"));
}

#[test]
fn read_only_state_allows_reads_and_rejects_writes() {
    let project = create_improved_project();
    project.run_shell("chmod -R a-w .crapgate").assert_exit_code(0);
    for read_command in
        ["worklist", "trend", "duplication", "ratchet report", "rescore app/shop.py"]
    {
        run_without_root_access(&project, read_command).assert_exit_code(0);
    }
    for write_command in ["inventory", "coverage", "verify"] {
        run_without_root_access(&project, write_command)
            .assert_exit_code(1)
            .assert_stderr_contains("check its permissions");
    }
    project.run_shell("chmod -R u+w .crapgate").assert_exit_code(0);
    project.run_cli("verify").assert_exit_code(0).assert_stdout_contains("1 tightened");
}
