//! Tests third-party plugins: digest pins, the compile cache and the `plugin` commands.

use std::path::PathBuf;

use crate::support::{
    APP_SCOPE, CommandOutput, PICK_SOURCE, TestProject, assert_cli_error, build_pick_report,
    format_rows, read_component,
};

const CONFIG: &str = "# Kept.\r\n[[scope]]\r\nname = 'app'  # Also kept.\r\npaths = ['app']\r\nlanguages = ['unruly']\r\ncoverage_optional = true";

fn create_project_with_plugin() -> TestProject {
    let project =
        TestProject::with_repository(&[("crapgate.toml", CONFIG), ("app/a.unruly", "behave")]);
    project.write_file("own.wasm", read_component("test_unruly"));
    project.run_cli("plugin add own.wasm").assert_exit_code(0);
    project
}

fn compute_plugin_digest(project: &TestProject) -> String {
    CommandOutput::capture(&mut project.build_command("sha256sum", &["own.wasm"])).stdout[..64]
        .into()
}

fn list_cache_files(project: &TestProject) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(project.root.join("../.cache/crapgate/plugins")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn add_pins_plugin_and_preserves_rest_of_config() {
    let project = create_project_with_plugin();
    let config = format!(
        "{CONFIG}\r\n\r\n[[plugin]]\r\npath = \"own.wasm\"\r\nsha256 = \"{}\"\r\n",
        compute_plugin_digest(&project)
    );
    assert_eq!(project.read_file("crapgate.toml"), config);
    assert_eq!(project.run_json("plugin add own.wasm")["changed"], false);
    assert_eq!(project.run_json("inventory")["functions"], 1);

    let list = project.run_json("plugin list");
    let list = format_rows(list["plugins"].as_array().unwrap(), "name kind builtin path");
    assert!(list.contains(&"lcov lane true null".into()), "{list:?}");
    assert_eq!(list.last().unwrap(), "unruly analyzer false own.wasm");
    project
        .run_cli("plugin inspect own.wasm")
        .assert_exit_code(0)
        .assert_stdout_contains(&compute_plugin_digest(&project))
        .assert_stdout_contains("exports crapgate:plugin/analyzer@1.0.0")
        .assert_stdout_contains("imports wasi:");
}

#[test]
fn digest_mismatch_shows_both_digests_until_repinned() {
    let project = create_project_with_plugin();
    let old = compute_plugin_digest(&project);
    // Appending an empty custom section changes the digest and keeps the component valid.
    project.write_file("own.wasm", [read_component("test_unruly"), vec![0, 2, 1, b'x']].concat());
    let new = compute_plugin_digest(&project);
    assert_cli_error(
        &project,
        "inventory",
        3,
        &format!("pins sha256 {old}, and the file has {new}"),
    );
    let before = project.read_file("crapgate.toml");
    project.run_cli("plugin add own.wasm --dry-run").assert_exit_code(0);
    assert_eq!(project.read_file("crapgate.toml"), before);
    project.run_cli("plugin add own.wasm").assert_exit_code(0);
    assert_eq!(project.read_file("crapgate.toml"), before.replace(&old, &new));
}

#[test]
fn conflicting_plugin_is_rejected_unless_it_replaces_builtin() {
    let project = create_project_with_plugin();
    let config = project.read_file("crapgate.toml");
    project.write_file("twin.wasm", read_component("test_unruly"));
    assert_cli_error(&project, "plugin add twin.wasm", 3, "already reads .unruly files; keep one");
    project.write_file("lcov.wasm", read_component("lane_lcov"));
    assert_cli_error(&project, "plugin add lcov.wasm", 3, "replaces = \"lcov\"");
    assert_cli_error(
        &project,
        "plugin add lcov.wasm --replaces lcow",
        3,
        "`lcow`, which is not a built-in plugin",
    );
    assert_eq!(project.read_file("crapgate.toml"), config);
    project.run_cli("plugin add lcov.wasm --replaces lcov").assert_exit_code(0);
    let mut list =
        format_rows(project.run_json("plugin list")["plugins"].as_array().unwrap(), "name builtin");
    list.retain(|line| line.starts_with("lcov"));
    assert_eq!(list, ["lcov false"]);
}

#[test]
fn plugin_version_is_recorded_in_ratchet_file() {
    let project = create_project_with_plugin();
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project.run_cli("ratchet seed").assert_exit_code(0);
    project.replace_in_file("crapgate-ratchet.tsv", "unruly@1.0.0/1", "unruly@0.9.0/1");
    assert_cli_error(&project, "verify", 3, "other rules for unruly");
    project.run_cli("ratchet migrate").assert_exit_code(0);
    project.run_cli("verify").assert_exit_code(0);
}

#[test]
fn incompatible_plugin_error_names_what_to_upgrade_or_rebuild() {
    let build_with_contract_version = |major: u8| {
        let mut bytes = read_component("test_unruly");
        let offsets: Vec<_> =
            (0..bytes.len()).filter(|&offset| bytes[offset..].starts_with(b"@1.0.0")).collect();
        for offset in offsets {
            bytes[offset + 1] = major;
        }
        bytes
    };
    let project = TestProject::with_files(&[("a.py", "")]);
    for (bytes, advice) in [
        (
            build_with_contract_version(b'2'),
            "contract 2.0.0, and this crapgate has 1.0.0; upgrade crapgate",
        ),
        (
            build_with_contract_version(b'0'),
            "contract 0.0.0, and this crapgate has 1.0.0; upgrade the plugin",
        ),
        (b"\0asm\x01\0\0\0".into(), "a core WebAssembly module, not a component"),
        (b"\0asm\x0d\0\x01\0".into(), "the component is not a crapgate plugin"),
        (read_component("test_unruly")[..1000].into(), "build the plugin again"),
        (b"text".into(), "the file is not WebAssembly"),
    ] {
        project.write_file("own.wasm", bytes);
        assert_cli_error(&project, "score --plugin own.wasm", 3, advice);
    }
}

#[test]
fn corrupt_compile_cache_is_rebuilt() {
    let project = create_project_with_plugin();
    let files = list_cache_files(&project);
    assert_eq!(files.len(), 2);
    for (round, file) in files.iter().enumerate() {
        let original = std::fs::read(file).unwrap();
        let mut corrupted = original.clone();
        corrupted[original.len() / 2] ^= 1;
        std::fs::write(file, corrupted).unwrap();
        project.write_file("app/a.unruly", format!("behave {round}"));
        assert_eq!(project.run_json("inventory")["functions"], 1);
        assert!(std::fs::read(file).unwrap() == original);
    }
}

#[test]
fn cache_file_writable_by_another_user_is_rebuilt() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let project = create_project_with_plugin();
    for (round, file) in list_cache_files(&project).iter().cycle().take(4).enumerate() {
        let owner = file.metadata().unwrap().uid();
        // Changing the owner requires root.
        if round < 2 || chown(file, Some(12345), None).is_err() {
            std::fs::set_permissions(file, PermissionsExt::from_mode(0o666)).unwrap();
        }
        project.write_file("app/a.unruly", format!("behave {round}"));
        assert_eq!(project.run_json("inventory")["functions"], 1);
        let rebuilt = file.metadata().unwrap();
        assert_eq!((rebuilt.uid(), rebuilt.mode() & 0o777), (owner, 0o600));
    }
}

#[test]
fn concurrent_first_runs_both_succeed() {
    let project = create_project_with_plugin();
    std::fs::remove_dir_all(project.root.join("../.cache")).unwrap();
    std::thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| {
                project
                    .run_cli("plugin list")
                    .assert_exit_code(0)
                    .assert_stdout_contains("own.wasm")
            });
        }
    });
    assert_eq!(list_cache_files(&project).len(), 2);
}

#[test]
fn compile_cache_is_never_inside_checkout() {
    let project = create_project_with_plugin();
    CommandOutput::capture(
        project.build_cli_command("inventory").env("XDG_CACHE_HOME", project.root.join("cache")),
    )
    .assert_exit_code(0);
    assert!(!project.has_path("cache"));
}

#[test]
fn conformance_test_passes_valid_plugin_and_lists_failed_checks() {
    let project = TestProject::with_files(&[
        ("cases/a.py", PICK_SOURCE),
        ("cases/a.info", &build_pick_report("a.py")),
        ("cases/expected.tsv", "artifact\tname\tcov\na.info\tpick\t1/2\n"),
    ]);
    project.write_file("own.wasm", read_component("lane_lcov"));
    let list_failed_checks = |exit_code| {
        let result =
            project.run_cli("plugin test own.wasm --json").assert_exit_code(exit_code).parse_json();
        let checks = format_rows(result["checks"].as_array().unwrap(), "ok name");
        checks
            .iter()
            .filter_map(|check| Some(check.strip_prefix("false ")?.to_owned()))
            .collect::<Vec<_>>()
    };
    assert!(list_failed_checks(0).is_empty());
    project.replace_in_file("cases/expected.tsv", "1/2", "1");
    assert_eq!(list_failed_checks(5), ["expected rows"]);
    project.write_file("own.wasm", read_component("test_unruly"));
    project.write_file("cases/a.unruly", "span");
    assert_eq!(list_failed_checks(5)[..3], ["valid results", "empty input", "broken input"]);
}

#[test]
fn new_creates_crate_and_overwrites_nothing() {
    let project = TestProject::new();
    project
        .run_cli("plugin new lane my-format")
        .assert_exit_code(0)
        .assert_stdout_contains("release/my_format.wasm");
    assert!(project.has_path("my-format/vendor/wit/plugin.wit"));
    assert_cli_error(&project, "plugin new analyzer my-format", 3, "cannot create the directory");
    assert_cli_error(&project, "plugin new analyzer ../up", 3, "cannot name a crate");
    assert!(project.read_file("my-format/src/lib.rs").contains("export_lane!"));
}

#[test]
fn add_updates_each_pin_in_symlinked_config() {
    let project = create_project_with_plugin();
    project.write_file("lcov.wasm", read_component("lane_lcov"));
    assert_cli_error(&project, "plugin add own.wasm --replaces python", 3, "pinned already");
    project.run_cli("plugin add lcov.wasm --replaces lcov").assert_exit_code(0);
    let comment = format!("# Was \"{}\".\n", compute_plugin_digest(&project));
    project.write_file("real.toml", comment.clone() + &project.read_file("crapgate.toml"));
    project.remove_file("crapgate.toml");
    std::os::unix::fs::symlink("real.toml", project.root.join("crapgate.toml")).unwrap();
    for (file, name) in [("own.wasm", "test_unruly"), ("lcov.wasm", "lane_lcov")] {
        project.write_file(file, [read_component(name), vec![0, 2, 1, b'x']].concat());
    }
    project.run_cli("plugin add own.wasm").assert_exit_code(0);
    project.run_cli("plugin add lcov.wasm").assert_exit_code(0);
    project.run_cli("inventory").assert_exit_code(0);
    let config = project.read_file("real.toml");
    assert!(config.starts_with(&comment) && config.contains(&compute_plugin_digest(&project)));
}

#[test]
fn add_rejects_replacement_that_removes_a_required_language() {
    let project = TestProject::with_repository(&[("crapgate.toml", APP_SCOPE)]);
    project.write_file("own.wasm", read_component("test_unruly"));
    assert_cli_error(&project, "plugin add own.wasm --replaces python", 3, "is left as it is");
}

/// Runs `plugin test` on the built-in `component`, and returns the detail of its "expected rows" check.
fn check_expected_rows(project: &TestProject, component: &str, exit_code: i32) -> String {
    project.write_file("own.wasm", read_component(component));
    let output = project.run_cli("plugin test own.wasm --json").assert_exit_code(exit_code);
    let result = output.parse_json();
    let checks = result["checks"].as_array().unwrap();
    let check = checks.iter().find(|check| check["name"] == "expected rows").unwrap();
    check["detail"].as_str().unwrap().into()
}

#[test]
fn conformance_test_compares_every_metric_of_an_analyzer() {
    let expected = "start\tend\tccn\tccn_std\tccn_mod\tcognitive\tnesting\tnloc\tparams\n1\t6\t3\t3\t3\t2\t1\t6\t2\n";
    let project =
        TestProject::with_files(&[("cases/a.py", PICK_SOURCE), ("cases/expected.tsv", expected)]);
    assert_eq!(check_expected_rows(&project, "analyzer_python", 0), "all 1 match");
    project.write_file("cases/expected.tsv", "params\n3\n");
    assert!(
        check_expected_rows(&project, "analyzer_python", 5).starts_with("no function has params=3")
    );
}

#[test]
fn conformance_test_compares_test_results() {
    let report = r#"<testsuite><testcase classname="t" name="a"/><testcase classname="t" name="b"><failure/></testcase></testsuite>"#;
    let expected = "artifact\tid\tstatus\na.xml\tt::a\tpassed\na.xml\tt::b\tfailed\n";
    let project =
        TestProject::with_files(&[("cases/a.xml", report), ("cases/expected.tsv", expected)]);
    assert_eq!(check_expected_rows(&project, "lane_junit", 0), "all 2 match");
    project.replace_in_file("cases/expected.tsv", "failed", "passed");
    assert_eq!(check_expected_rows(&project, "lane_junit", 5), "no test has id=t::b status=passed");
}
