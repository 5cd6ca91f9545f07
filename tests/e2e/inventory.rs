//! Tests `inventory`: file selection, the analysis cache and the store.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::support::{APP_SCOPE, PICK_SOURCE, TestProject, assert_cli_error, parse_tsv};

fn create_project() -> TestProject {
    TestProject::with_repository(&[
        ("crapgate.toml", APP_SCOPE),
        ("app/pick.py", PICK_SOURCE),
        ("app/other.py", "def f(): pass\n"),
    ])
}

fn export_scoped_paths(project: &TestProject) -> Vec<String> {
    project.run_cli("inventory --export out/rows.tsv").assert_exit_code(0);
    parse_tsv(&project.read_file("out/rows.tsv"))
        .iter()
        .map(|row| format!("{} {}", row["scope"], row["path"]))
        .collect()
}

#[test]
fn run_is_stored_and_work_tree_stays_clean() {
    let project = create_project();
    let commit = project.run_git(&["rev-parse", "HEAD"]);
    let store = project.root.join(".crapgate/crap.sqlite");
    let expected = json!({
        "schema": 1, "run_id": 1, "commit": commit, "files": 2, "functions": 2, "cache_hits": 0, "skipped_max_bytes": 0,
        "empty_scopes": {}, "unreadable_names": [], "unread_files": [], "db": store,
    });
    assert_eq!(project.run_json("inventory"), expected);
    let expected_line = format!(
        "run 2 @ {}: 2 functions in 2 files (2 cached) -> {}\n",
        &commit[..11],
        store.display()
    );
    assert_eq!(project.run_cli("inventory").stdout, expected_line);
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
    assert_eq!(project.run_json("inventory --db other/runs.sqlite")["run_id"], 1);
}

#[test]
fn cache_is_keyed_by_content() {
    let project = create_project();
    project.run_cli("inventory --export cold.tsv").assert_exit_code(0);
    project.run_cli("inventory --export warm.tsv").assert_stdout_contains("(2 cached)");
    assert_eq!(project.read_file("cold.tsv"), project.read_file("warm.tsv"));

    let file = project.root.join("app/pick.py");
    let modified = file.metadata().unwrap().modified().unwrap();
    project.replace_in_file("app/pick.py", "return 3", "a or bcd");
    std::fs::File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
    project.run_git(&["mv", "app/other.py", "app/moved.py"]);
    project.run_cli("inventory --export edited.tsv").assert_stdout_contains("(1 cached)");
    assert_eq!(parse_tsv(&project.read_file("edited.tsv"))[1]["ccn"], "4");
}

#[test]
fn file_belongs_to_deepest_scope_with_its_language() {
    let build_scope = |name, path, language| {
        format!("[[scope]]\nname = '{name}'\npaths = ['{path}']\nlanguages = ['{language}']\n")
    };
    let scopes = [
        build_scope("all", ".", "python"),
        build_scope("web", "app/deep", "typescript"),
        APP_SCOPE.into(),
    ]
    .concat();
    let config = format!(
        "{scopes}[exclude]\nglobs = ['**/GEN_*.py', 'app/old/', 'app/*/x.py', 'skip']\nmax_file_bytes = 200\n"
    );
    let excluded_paths = [
        "app/Tests/a.py",
        "app/.hidden/a.py",
        "gen_a.py",
        "app/gen_b.py",
        "app/old/a/b.py",
        "app/a/b/x.py",
    ];
    let included_paths = ["app/deep/a.PY", "app/test_a.py", "application/a.py", "skip/a.py"];
    let project = TestProject::with_repository(
        &excluded_paths
            .iter()
            .chain(&included_paths)
            .map(|&path| (path, PICK_SOURCE))
            .collect::<Vec<_>>(),
    );
    project.write_file("crapgate.toml", config);
    project.write_file("app/deep/a.cts", "function f() {}");
    project.write_file("app/large.py", PICK_SOURCE.repeat(3));
    project.write_file("app/gone.py", PICK_SOURCE);
    project.write_file("run", format!("#!/usr/bin/python3\n{PICK_SOURCE}"));
    std::os::unix::fs::symlink("test_a.py", project.root.join("app/link.py")).unwrap();
    project.run_git(&["add", "-A"]);
    project.remove_file("app/gone.py");
    project.write_file("app/untracked.py", PICK_SOURCE);
    let expected = [
        "all application/a.py",
        "all run",
        "all skip/a.py",
        "app app/deep/a.PY",
        "app app/test_a.py",
        "web app/deep/a.cts",
    ];
    assert_eq!(export_scoped_paths(&project), expected);
    assert_eq!(
        project.run_cli("inventory --json").assert_stderr_contains("app/gone.py").parse_json()["skipped_max_bytes"],
        1
    );
}

#[test]
fn non_utf8_file_name_is_rejected_only_inside_a_scope() {
    let project = create_project();
    project.write_file(OsStr::from_bytes(b"notes\xe9.py"), PICK_SOURCE);
    project.commit_all();
    assert_eq!(project.run_json("inventory")["unreadable_names"], json!([r"notes\xe9.py"]));
    project.write_file(OsStr::from_bytes(b"app/caf\xe9.py"), PICK_SOURCE);
    project.commit_all();
    assert_eq!(
        project.run_cli("inventory --json").assert_exit_code(3).parse_json()["error"]["unread_files"],
        json!([r"app/caf\xe9.py"])
    );
}

#[test]
fn unread_files_are_reported_on_every_run() {
    let project =
        TestProject::with_repository(&[("crapgate.toml", APP_SCOPE), ("app/a.py", "def f(:\n")]);
    for _ in 0..2 {
        let result = project
            .run_cli("inventory --json")
            .assert_exit_code(0)
            .assert_stderr_contains("app/a.py is unread")
            .parse_json();
        assert_eq!(
            (&result["empty_scopes"], &result["unread_files"][0]["path"]),
            (&json!({ "app": 1 }), &json!("app/a.py"))
        );
    }
}

#[test]
fn committed_store_is_neither_read_nor_written() {
    let project = create_project();
    project.run_cli("inventory").assert_exit_code(0);
    project.run_git(&["add", "-f", ".crapgate/crap.sqlite"]);
    project.commit_all();
    project
        .run_cli("inventory")
        .assert_exit_code(0)
        .assert_stderr_contains("not trusted")
        .assert_stdout_contains("(0 cached)");
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn store_with_newer_format_is_rejected() {
    let project = create_project();
    project.run_cli("inventory").assert_exit_code(0);
    let mut bytes = std::fs::read(project.root.join(".crapgate/crap.sqlite")).unwrap();
    // SQLite's header holds `user_version` in the four bytes from 60.
    bytes[63] = 99;
    project.write_file(".crapgate/crap.sqlite", bytes);
    assert_cli_error(&project, "inventory", 1, "upgrade crapgate");
}

#[test]
fn reads_linked_worktree_and_split_or_sparse_index() {
    let project = create_project();
    project.write_file("docs/deep/a.md", "");
    project.commit_all();
    project.run_git(&["worktree", "add", "-q", "--detach", "../linked"]);
    assert_eq!(project.run_json("inventory --repo ../linked")["files"], 2);
    project.run_git(&["-C", "../linked", "sparse-checkout", "set", "--sparse-index", "app"]);
    assert_eq!(project.run_json("inventory --repo ../linked")["files"], 2);
    project.run_git(&["update-index", "--split-index", "--index-version", "4"]);
    assert_eq!(project.run_json("inventory")["files"], 2);
}
