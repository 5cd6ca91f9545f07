//! Tests git's storage formats, and the staging of the ratchet file, which is crapgate's only write
//! to the index.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, UNIX_EPOCH};

use crate::support::{
    CommandOutput, RATCHET_FILE, TestProject, assert_cli_error, build_function,
    create_sample_project, create_seeded_project, format_list,
};

const OVERRIDE_REASON_VARIABLE: &str = "CRAPGATE_OVERRIDE_REASON";

impl TestProject {
    fn set_modified_time(&self, path: &str, offset_milliseconds: u64) {
        let file = File::options().write(true).open(self.root.join(path)).unwrap();
        file.set_modified(
            UNIX_EPOCH + Duration::from_millis(1_700_000_000_000 + offset_milliseconds),
        )
        .unwrap();
    }

    /// Deletes `.git`, and runs `git init` with `flags`.
    fn reinitialize_repository(&self, flags: &[&str]) {
        std::fs::remove_dir_all(self.root.join(".git")).unwrap();
        self.run_git(&[&["init", "-q", "-b", "main"], flags].concat());
    }

    #[track_caller]
    fn override_staged_debt(&self) {
        self.run_cli_with_env("hook-precommit", OVERRIDE_REASON_VARIABLE, "urgent")
            .assert_exit_code(0)
            .assert_stdout_contains("overridden");
    }
}

#[test]
fn gates_and_override_work_with_each_storage_format() {
    for (flags, setting) in [
        (&["--object-format=sha256"][..], "core.preloadIndex"),
        (&["--separate-git-dir=../elsewhere"], "core.preloadIndex"),
        (&[], "core.splitIndex"),
        (&[], "feature.manyFiles"),
    ] {
        let project = create_sample_project();
        project.reinitialize_repository(flags);
        project.run_git(&["config", setting, "true"]);
        project.run_cli("hook install").assert_exit_code(0);
        project.commit_all();
        project.add_debt();
        project.run_verify("--base HEAD", 6);
        let mut commit = project.build_command("git", &["commit", "-qm", "debt", "app"]);
        CommandOutput::capture(&mut commit).assert_exit_code(1).assert_stderr_contains("fresh(x)");
        CommandOutput::capture(commit.env(OVERRIDE_REASON_VARIABLE, "urgent")).assert_exit_code(0);
        assert!(project.run_git(&["show", &format!("HEAD:{RATCHET_FILE}")]).contains("urgent"));
        assert_eq!(project.run_git(&["status", "--porcelain"]), "", "{flags:?} {setting}");
    }
}

#[test]
fn reftable_repository_is_rejected_with_migration_command() {
    let project = create_seeded_project();
    // The config is written directly, because git before 2.45 cannot create a reftable repository.
    project.append_to_file(
        ".git/config",
        "[core]\nrepositoryformatversion = 1\n[extensions]\nrefstorage = reftable\n",
    );
    project.write_file(".git/HEAD", "ref: refs/heads/.invalid\n");
    for command in ["verify", "hook-precommit", "coverage"] {
        assert_cli_error(&project, command, 4, "git refs migrate --ref-format=files");
    }
}

#[test]
fn partial_clone_without_base_objects_suggests_refetch() {
    let project = create_seeded_project();
    project.run_git(&["config", "uploadpack.allowFilter", "true"]);
    project.add_debt();
    project.commit_all();
    for filter in ["blob:none", "tree:0"] {
        let clone = format!("../{}", &filter[..4]);
        project.run_git(&["clone", "-q", "--no-local", &format!("--filter={filter}"), ".", &clone]);
        let verify_command = format!("verify --repo {clone} --base HEAD~1");
        assert_cli_error(&project, &verify_command, 4, "`git fetch --refetch --no-filter`");
        project.run_git(&["-C", &clone, "fetch", "-q", "--refetch", "--no-filter"]);
        project.run_cli(&verify_command).assert_exit_code(6);
    }
}

#[test]
fn filtered_source_is_evaluated_as_checked_out() {
    let project = create_sample_project();
    // In the blob every line is a comment, so it parses and contains no function.
    project.run_git(&["config", "filter.hide.clean", "sed 's/^/#/'"]);
    project.run_git(&["config", "filter.hide.smudge", "sed 's/^#//'"]);
    project.write_file(".gitattributes", "shop.py filter=hide\n");
    project.run_git(&["add", "--renormalize", "."]);
    project.commit_all();
    project.add_debt();
    project.write_file("app/open.py", build_function("open", 7));
    project.run_git(&["add", "-A"]);
    let hook_result = project.run_cli("hook-precommit --json").assert_exit_code(6).parse_json();
    assert_eq!(
        format_list(&hook_result["roots"][0], "breaches", "long_name"),
        ["open(x)", "fresh(x)"]
    );
    assert_eq!(project.run_verify("--base HEAD", 6)["judged"], 2);
}

#[test]
fn edit_with_same_size_and_mtime_second_is_detected() {
    let project = create_seeded_project();
    // A test can set the mtime, but not the ctime.
    project.run_git(&["config", "core.trustctime", "false"]);
    project.set_modified_time("app/shop.py", 100);
    project.run_git(&["add", "-A"]);
    project.replace_in_file("app/shop.py", "x == 7", "x or 7");
    project.set_modified_time("app/shop.py", 600);
    assert_eq!(project.run_verify("--base HEAD", 6)["judged"], 1);
}

#[test]
fn staging_ratchet_file_does_not_hide_racy_edit_from_git() {
    let project = create_seeded_project();
    project.run_git(&["config", "core.trustctime", "false"]);
    project.set_modified_time("tests/shop.covers", 0);
    project.add_debt();
    project.run_git(&["add", "-A"]);
    project.set_legacy_coverage(5);
    for path in ["tests/shop.covers", ".git/index"] {
        project.set_modified_time(path, 0);
    }
    project.override_staged_debt();
    assert_eq!(project.run_git(&["diff", "--name-only"]), "tests/shop.covers");
}

#[test]
fn staging_respects_file_mode_and_shared_repository_settings() {
    let project = create_seeded_project();
    project.run_git(&["config", "core.fileMode", "false"]);
    project.run_git(&["config", "core.sharedRepository", "0660"]);
    std::fs::set_permissions(project.root.join(RATCHET_FILE), Permissions::from_mode(0o755))
        .unwrap();
    project.add_debt();
    project.run_git(&["add", "-A"]);
    project.override_staged_debt();
    let index = project.root.join(".git/index").metadata().unwrap();
    assert_eq!(index.permissions().mode() & 0o777, 0o660);
    assert!(project.run_git(&["ls-files", "--stage", RATCHET_FILE]).starts_with("100644"));
}
