//! Tests `verify --sandbox` on pull requests that try to influence their own verdict.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{
    CommandOutput, RATCHET_FILE, TestProject, assert_cli_error, build_function,
    create_seeded_project, format_list, read_component,
};

const SANDBOX_COMMAND: &str = "verify --sandbox --base main";

fn create_pull_request_branch() -> TestProject {
    let project = create_seeded_project();
    project.run_git(&["checkout", "-qb", "work"]);
    project
}

impl TestProject {
    /// Commits and runs the tests, as the CI job without secrets does.
    fn commit_and_test(&self) {
        self.commit_all();
        self.build_command("sh", &["tests/run"]).status().unwrap();
    }

    #[track_caller]
    fn run_sandboxed_verify(&self, exit_code: i32) -> Value {
        self.run_verify("--sandbox --base main", exit_code)
    }

    /// Returns the checksums of all files in the project and its home directory.
    fn checksum_all_files(&self) -> String {
        CommandOutput::capture(
            &mut self.build_command("sh", &["-c", "find .. -type f -exec cksum {} + | sort"]),
        )
        .stdout
    }
}

#[test]
fn sandbox_gives_same_exit_codes_as_verify() {
    let project = create_pull_request_branch();
    project.edit_legacy_function();
    project.commit_and_test();
    assert_eq!(project.run_sandboxed_verify(0)["judged"], 1);
    project.write_file("tests/failing", "test_total\n");
    project.commit_and_test();
    project.run_sandboxed_verify(8);
    project.set_legacy_coverage(0);
    project.write_file("app/shop.py", build_function("legacy", 8));
    project.commit_and_test();
    project.run_sandboxed_verify(7);
}

#[test]
fn sandbox_starts_no_process_and_writes_no_file() {
    let project = create_seeded_project();
    project.replace_in_file(
        "crapgate.toml",
        "'sh tests/run'",
        "'touch ran'\nretest_command = 'touch ran'",
    );
    project.append_settings("alert_command = 'touch ran'");
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.write_file(".gitattributes", "* filter=own diff=own\n");
    project.write_file("tests/failing", "test_total\n");
    project.add_debt();
    project.commit_and_test();
    for key in ["filter.own.clean", "filter.own.smudge", "diff.own.textconv", "core.fsmonitor"] {
        project.run_git(&["config", key, "touch ran; cat"]);
    }
    project.write_file("app/shop.py", project.read_file("app/shop.py"));
    let before = project.checksum_all_files();
    project.run_sandboxed_verify(6);
    assert_eq!(project.checksum_all_files(), before);
    project.run_cli(&format!("{SANDBOX_COMMAND} --override why")).assert_exit_code(2);
}

#[test]
fn raised_ceiling_is_reported_and_ignored() {
    let project = create_pull_request_branch();
    project.add_debt();
    project.append_settings("target = 100");
    project.commit_and_test();
    project.run_verify("--dry-run", 0);
    let verdict = project.run_sandboxed_verify(6);
    assert_eq!(verdict["not_obeyed"], json!(["crapgate.toml"]));
    assert_eq!(verdict["config_loosened"].as_array().unwrap().len(), 1);
    project.remove_file("crapgate.toml");
    project.commit_all();
    project.run_sandboxed_verify(6);
}

#[test]
fn marks_and_overrides_added_by_change_are_ignored() {
    let project = create_pull_request_branch();
    project.add_debt();
    project.run_verify("--override why", 0);
    project.commit_and_test();
    let verdict = project.run_sandboxed_verify(6);
    assert_eq!(verdict["not_obeyed"], json!([RATCHET_FILE]));
    assert_eq!(format_list(&verdict, "new_overrides", "long_name"), ["fresh(x)"]);

    let project = create_pull_request_branch();
    project.set_legacy_coverage(0);
    project.replace_in_file(RATCHET_FILE, "16.0000", "72");
    project.commit_and_test();
    assert_eq!(
        format_list(&project.run_sandboxed_verify(7), "ratchet_regressions", "recorded"),
        ["16.0"]
    );
}

#[test]
fn replaced_plugin_and_compile_cache_are_not_loaded() {
    let project = create_seeded_project();
    project.write_file("lcov.wasm", read_component("lane_lcov"));
    project.run_cli("plugin add lcov.wasm --replaces lcov").assert_exit_code(0);
    project.commit_all();
    std::fs::remove_dir_all(project.root.join("../.cache")).unwrap();
    project.run_git(&["checkout", "-qb", "work"]);
    project.write_file("lcov.wasm", "no plugin");
    project.commit_and_test();
    assert_eq!(project.run_sandboxed_verify(0)["not_obeyed"], json!(["lcov.wasm"]));
    assert!(!project.has_path("../.cache"));
}

#[test]
fn committed_state_directory_is_not_read() {
    let project = create_pull_request_branch();
    project.add_debt();
    project.commit_and_test();
    for entry in std::fs::read_dir(project.root.join(".crapgate")).unwrap().flatten() {
        let _ = std::fs::write(entry.path(), "poison");
    }
    project.run_git(&["add", "-f", ".crapgate"]);
    project.commit_all();
    assert_eq!(project.run_cli(SANDBOX_COMMAND).assert_exit_code(6).stderr, "");
}

#[test]
fn symlinks_outside_root_are_not_followed() {
    let project = create_pull_request_branch();
    project.write_file("../secret.py", build_function("secret", 9));
    symlink("../../secret.py", project.root.join("app/link.py")).unwrap();
    symlink("../secret.py", project.root.join("receipt.json")).unwrap();
    project.commit_and_test();
    project.append_to_file("out/unit.info", "SF:../secret.py\nDA:1,1\nend_of_record\n");
    assert_eq!(project.run_sandboxed_verify(0)["judged"], 0);
    assert_cli_error(
        &project,
        &format!("{SANDBOX_COMMAND} --receipt receipt.json"),
        3,
        "is a symbolic link",
    );
    std::fs::rename(project.root.join("out"), project.root.join("../out")).unwrap();
    symlink("../out", project.root.join("out")).unwrap();
    assert_cli_error(&project, SANDBOX_COMMAND, 5, "behind a symbolic link");
    assert_eq!(project.read_file("../secret.py"), build_function("secret", 9));
}

#[test]
fn uncommitted_sources_and_missing_reports_give_no_verdict() {
    let project = create_pull_request_branch();
    project.remove_file("out/unit.info");
    assert_cli_error(&project, SANDBOX_COMMAND, 5, "out/unit.info");
    project.add_debt();
    assert_cli_error(&project, SANDBOX_COMMAND, 5, "app/shop.py differs from HEAD");
}

#[test]
fn run_that_cannot_start_removes_old_output_files() {
    let project = create_pull_request_branch();
    project.commit_and_test();
    let outputs = "--receipt out/receipt.json --sarif out/found.sarif";
    project.run_cli(&format!("{SANDBOX_COMMAND} {outputs}")).assert_exit_code(0);
    project.write_file("../kept", "kept");
    symlink("../../kept", project.root.join("out/link")).unwrap();
    project
        .run_cli(&format!("verify --sandbox --base nowhere {outputs} --gitlab out/link"))
        .assert_exit_code(4);
    assert!(!project.has_path("out/receipt.json") && !project.has_path("out/found.sarif"));
    assert_eq!(project.read_file("../kept"), "kept");
}

#[test]
fn receipt_depends_only_on_its_inputs() {
    let project = create_pull_request_branch();
    project.add_debt();
    project.commit_and_test();
    project.run_git(&["clone", "-q", ".", "../clone"]);
    for report in ["out/unit.info", "out/junit.xml"] {
        project.write_file(format!("../clone/{report}"), project.read_file(report));
    }
    project.run_cli(&format!("{SANDBOX_COMMAND} --receipt here.json")).assert_exit_code(6);
    let clone_command = "verify --sandbox --base origin/main --receipt there.json --repo ../clone";
    project.run_cli_after_days(clone_command, 30).assert_exit_code(6);
    assert_eq!(project.read_file("here.json"), project.read_file("../clone/there.json"));

    let receipt: Value = serde_json::from_str(&project.read_file("here.json")).unwrap();
    let compute_sha256 = |path| {
        CommandOutput::capture(&mut project.build_command("sha256sum", &[path])).stdout[..64]
            .to_owned()
    };
    let inputs = &receipt["inputs"];
    assert_eq!(inputs["sources"], json!({ "app/shop.py": compute_sha256("app/shop.py") }));
    assert_eq!(inputs["reports"]["out/unit.info"], compute_sha256("out/unit.info"));
    assert_eq!(
        [&inputs["config"], &inputs["ratchet"]],
        [&compute_sha256("crapgate.toml"), &compute_sha256(RATCHET_FILE)]
    );
    assert_eq!(inputs["base_commit"], project.run_git(&["rev-parse", "main"]));
    assert_eq!(receipt["verdict"]["ok"], false);
}

#[test]
fn file_name_cannot_inject_workflow_command_in_text_or_json() {
    let config = "[[scope]]\nname = 'all'\npaths = ['.']\nlanguages = ['python']\ncoverage_optional = true\n";
    let name = "::warning::##[error].py";
    let source = build_function("big", 9);
    let project = TestProject::with_repository(&[("crapgate.toml", config), (name, &source)]);
    project.run_cli("coverage").assert_exit_code(0);
    for command in ["doctor --show-files", &format!("brief {name} big"), "score --json"] {
        let text = project.run_cli(command).assert_stdout_contains("warning::").stdout;
        let is_command = |line: &str| line.trim().starts_with("::") || line.contains("##[");
        assert!(!text.lines().any(is_command), "{text}");
    }
    assert_eq!(project.score_functions("")[0]["path"], name);
}

#[test]
fn file_names_are_escaped_in_annotations_and_sarif() {
    let project = create_pull_request_branch();
    project.write_file(
        "app/a\n::stop-commands::x\n##[error]\u{1b}[2J[link](x).py",
        build_function("big", 9),
    );
    project.commit_all();
    let output = project
        .run_cli(&format!("{SANDBOX_COMMAND} --github --sarif out/found.sarif"))
        .assert_exit_code(6);
    let text = output.stdout + &output.stderr;
    assert!(!text.contains('\u{1b}') && !text.contains("##["), "{text}");
    let commands: Vec<_> = text.lines().filter(|line| line.trim().starts_with("::")).collect();
    assert!(
        commands[0].starts_with("::error file=")
            && commands[1..].iter().all(|line| line.starts_with("::warning file=")),
        "{text}"
    );
    let sarif: Value = serde_json::from_str(&project.read_file("out/found.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    let uri =
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap();
    assert!(!uri.contains(['\n', '#', '[', ':']), "{uri}");
    assert!(!result["message"]["text"].as_str().unwrap().contains("[link]("));
}

#[test]
fn non_utf8_file_name_is_rejected() {
    let project = create_pull_request_branch();
    project.write_file(OsStr::from_bytes(b"app/b\xfe.py"), build_function("big", 9));
    project.write_file(OsStr::from_bytes(b"app/b\xff.py"), "");
    project.commit_all();
    assert_cli_error(&project, SANDBOX_COMMAND, 3, "names that are not UTF-8");
}

#[test]
fn scored_file_that_becomes_oversized_or_symlink_is_unread() {
    for is_link in [false, true] {
        let project = create_seeded_project();
        project.append_to_file("crapgate.toml", "[exclude]\nmax_file_bytes = 2000\n");
        project.write_file("app/other.py", build_function("other", 1));
        project.commit_and_test();
        project.run_git(&["checkout", "-qb", "work"]);
        if is_link {
            project.run_git(&["mv", "app/other.py", "app/other.txt"]);
            symlink("other.txt", project.root.join("app/other.py")).unwrap();
        } else {
            project.append_to_file("app/other.py", &"#".repeat(2000));
        }
        project.commit_all();
        for verdict in [project.run_sandboxed_verify(6), project.run_verify("", 6)] {
            assert_eq!(format_list(&verdict, "unread_files", "path"), ["app/other.py"]);
        }
    }
}

#[test]
fn change_that_breaks_config_or_ratchet_file_is_rejected() {
    for (path, old, new) in [
        ("crapgate.toml", "[[scope]]", "[[scope"),
        (RATCHET_FILE, "16.0000", "many"),
        (RATCHET_FILE, "python=1", "python=2"),
    ] {
        let project = create_pull_request_branch();
        project.replace_in_file(path, old, new);
        project.commit_all();
        assert_cli_error(&project, SANDBOX_COMMAND, 3, &format!("in the change, {path}"));
    }
}

#[test]
fn mark_added_before_its_function_exempts_nothing() {
    let project = create_seeded_project();
    let original_source = project.read_file("app/shop.py");
    project.add_debt();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.write_file("app/shop.py", original_source);
    project.commit_all();
    project.run_git(&["checkout", "-qb", "work"]);
    project.add_debt();
    project.commit_and_test();
    assert_eq!(project.read_marks().len(), 2);
    project.run_sandboxed_verify(6);
}

#[test]
fn glob_and_aliased_root_do_not_follow_symlinks() {
    let project = create_seeded_project();
    project.replace_in_file("crapgate.toml", "'out/unit.info'", "'out/**/*.info'");
    project.commit_all();
    project.write_file("../outside/secret.info", "no report");
    let links =
        [("out/one", "."), ("out/two", "."), ("out/far", "../../outside"), ("../via", "project")];
    for (link, target) in links {
        symlink(target, project.root.join(link)).unwrap();
    }
    project.run_sandboxed_verify(0);
    let receipt = project.root.with_file_name("via/out/far/receipt.json");
    assert_cli_error(
        &project,
        &format!("{SANDBOX_COMMAND} --receipt {}", receipt.display()),
        3,
        "symbolic link",
    );
}

#[test]
fn line_ending_that_turns_comment_into_code_is_a_change() {
    let config =
        "[[scope]]\nname = 'app'\npaths = ['.']\nlanguages = ['go']\ncoverage_optional = true\n";
    let project = TestProject::with_repository(&[
        ("crapgate.toml", config),
        ("a.go", "package a\n// a\n/*\nfunc f() {}\n// */\n"),
    ]);
    project.run_git(&["checkout", "-qb", "work"]);
    project.replace_in_file("a.go", "// a\n", "// a\r");
    project.commit_all();
    for verdict in [project.run_sandboxed_verify(6), project.run_verify("", 6)] {
        assert_eq!(format_list(&verdict, "unread_files", "path"), ["a.go"]);
    }
}

#[test]
fn non_utf8_file_name_outside_the_scopes_is_listed() {
    let project = create_pull_request_branch();
    project.write_file(OsStr::from_bytes(b"notes\xe9.txt"), "");
    project.commit_all();
    assert_eq!(project.run_json(SANDBOX_COMMAND)["unreadable_names"], json!([r"notes\xe9.txt"]));
}
