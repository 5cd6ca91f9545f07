//! Tests the files that `init` writes and the sources that it selects.

use super::{assert_doctor_reports, install_stub_tool, read_directory_tree, run_with_stub_tools};
use crate::support::{APP_SCOPE, CommandOutput, PICK_SOURCE, TestProject, format_rows};

const GO_SOURCE: &str =
    "package shop\n\nfunc Pick(a bool) int {\n\tif a {\n\t\treturn 1\n\t}\n\treturn 2\n}\n";
const JAVASCRIPT_SOURCE: &str = "export function pick(a) { return a ? 1 : 2 }\n";

fn init_and_list_scopes(project: &TestProject) -> Vec<String> {
    format_rows(
        run_with_stub_tools(project, "init --json").assert_exit_code(0).parse_json()["scopes"]
            .as_array()
            .unwrap(),
        "name path lane",
    )
}

fn list_scored_paths(project: &TestProject) -> Vec<String> {
    let scopes =
        run_with_stub_tools(project, "doctor --show-files --json").parse_json()["scopes"].clone();
    let paths =
        scopes.as_array().unwrap().iter().flat_map(|scope| scope["paths"].as_array().unwrap());
    let mut paths: Vec<String> = paths.map(|path| path.as_str().unwrap().into()).collect();
    paths.sort();
    paths
}

#[test]
fn monorepo_passes_verify_with_generated_config() {
    let project = TestProject::with_repository(&[
        ("services/a b/go.mod", "module example.com/shop\n"),
        ("services/a b/pick.go", GO_SOURCE),
        ("services/a b/pick_test.go", "package shop\n"),
        ("api/pyproject.toml", ""),
        ("api/src/pick.py", PICK_SOURCE),
        ("api/tests/test_pick.py", ""),
        ("deploy.sh", "up() { echo up; }\n"),
    ]);
    install_stub_tool(
        &project,
        "go",
        r#"[ "$1" = test ] || exit 0
printf 'mode: set\nexample.com/shop/pick.go:3.23,4.7 1 1\nexample.com/shop/pick.go:4.7,6.3 1 0\n' > "${2#*=}""#,
    );
    install_stub_tool(
        &project,
        "python3",
        r#"for word; do case $word in
--cov-report=*) printf 'SF:src/pick.py\nDA:2,1\nend_of_record\n' > "${word#*:}";;
--junitxml=*) echo '<testsuite><testcase name="a"/></testsuite>' > "${word#*=}";;
esac; done"#,
    );
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("next: crapgate doctor");
    insta::assert_snapshot!(project.read_file("crapgate.toml"));
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(0)
        .assert_stdout_contains("next: crapgate coverage");
    let coverage =
        run_with_stub_tools(&project, "coverage --json").assert_exit_code(0).parse_json();
    assert_eq!(format_rows(&[coverage], "measured cc_only kind"), ["2 1 coverage"]);
    run_with_stub_tools(&project, "ratchet seed").assert_exit_code(0);
    project.commit_all();
    run_with_stub_tools(&project, "verify").assert_exit_code(0);
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
    let expected_summary =
        "lane go: its report lists 1 file, of which 1 is scored; it has data on 1 of the 1";
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(0)
        .assert_stdout_contains(expected_summary);
}

#[test]
fn repository_without_runner_is_scored_by_complexity() {
    let project = TestProject::with_repository(&[
        ("pick.py", PICK_SOURCE),
        ("setup.py", PICK_SOURCE),
        ("poetry.lock", ""),
    ]);
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("scope root: 1 file (python) in ., complexity only")
        .assert_stdout_contains("declare a [[lane]]");
    assert!(
        project.read_file("crapgate.toml").contains("# command = \"poetry run python -m pytest ")
    );
    assert_doctor_reports(&project, "problems", &[]);
    assert_eq!(
        run_with_stub_tools(&project, "coverage --json").assert_exit_code(0).parse_json()["cc_only"],
        1
    );
}

#[test]
fn commented_lane_is_valid_when_uncommented() {
    for source in [("app/pick.py", PICK_SOURCE), ("app/up.sh", "up() { echo; }\n")] {
        let project = TestProject::with_repository(&[source]);
        run_with_stub_tools(&project, "init").assert_exit_code(0);
        let text = project.read_file("crapgate.toml").replace("coverage_optional = true\n", "");
        let (active_config, lane) = text.split_at(text.find("# [[lane]]").unwrap());
        project.write_file("crapgate.toml", format!("{active_config}{}", lane.replace("# ", "")));
        assert_eq!(
            run_with_stub_tools(&project, "doctor --json").parse_json()["lanes"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
    }
}

#[test]
fn excludes_tests_vendored_code_and_tooling() {
    let product_paths = [
        "src/build/steps.py",
        "src/main/java/com/example/Latest.java",
        "src/shop/__init__.py",
        "src/shop/setup.py",
        "src/test_data/load.py",
        "web/src/app.ts",
    ];
    let excluded_paths = [
        ".eslintrc.js",
        "_examples/a.py",
        "docs/conf.py",
        "setup.py",
        "src/CartTest.java",
        "src/shop/test_cart.py",
        "src/shop/vendor/six.py",
        "tool/own.py",
        "web/dist/app.js",
        "web/node_modules/a/index.js",
        "web/src/app.test.ts",
        "web/vite.config.ts",
    ];
    let manifests = [("web/package.json", "{}"), ("tool/crapgate.toml", "")];
    let files: Vec<_> = product_paths
        .iter()
        .chain(&excluded_paths)
        .map(|&path| (path, "\n"))
        .chain(manifests)
        .collect();
    let project = TestProject::with_repository(&files);
    run_with_stub_tools(&project, "init").assert_exit_code(0);
    project.write_file("web/src/later.spec.ts", "\n");
    project.write_file("src/Contest.java", "\n");
    project.commit_all();
    assert_eq!(list_scored_paths(&project), [&["src/Contest.java"], &product_paths[..]].concat());
    assert!(!run_with_stub_tools(&project, "doctor").stdout.contains("glob"));
}

#[test]
fn escapes_special_characters_in_directory_names() {
    let directory = "a \"b\" $(c) [d]\n#e";
    let package = r#"{"devDependencies":{"jest":"1"}}"#;
    let files = [
        ("package.json", package),
        ("index.js", JAVASCRIPT_SOURCE),
        ("index.test.js", ""),
        ("docs/a.js", ""),
    ];
    let files = files.map(|(name, text)| (format!("{directory}/{name}"), text));
    let project =
        TestProject::with_repository(&files.each_ref().map(|(path, text)| (path.as_str(), *text)));
    project.write_file("c:d/pick.py", PICK_SOURCE);
    project.commit_all();
    assert_eq!(
        init_and_list_scopes(&project),
        [format!("{directory} {directory} js"), "root . null".into()]
    );
    assert_eq!(
        list_scored_paths(&project),
        [format!("{directory}/index.js"), "c:d/pick.py".into()]
    );
    assert!(project.read_file("crapgate.toml").contains(r#""cd 'a \"b\" $(c) [d]\n#e' && npx"#));
}

#[test]
fn dry_run_prints_the_files_that_a_real_run_writes() {
    let project = TestProject::with_repository(&[("pick.py", PICK_SOURCE), ("test_pick.py", "")]);
    let before = read_directory_tree(&project.root);
    let mut plan =
        run_with_stub_tools(&project, "init --dry-run --json").assert_exit_code(0).parse_json();
    run_with_stub_tools(&project, "init --dry-run")
        .assert_exit_code(0)
        .assert_stdout_contains("  | [[lane]]")
        .assert_stdout_contains("nothing was written");
    assert_eq!(read_directory_tree(&project.root), before);
    plan["dry_run"] = false.into();
    assert_eq!(run_with_stub_tools(&project, "init --json").assert_exit_code(0).parse_json(), plan);
    let planned_writes = plan["writes"].as_array().unwrap();
    assert_eq!(format_rows(planned_writes, "path"), [".gitignore", "crapgate.toml"]);
    for write in planned_writes {
        assert_eq!(write["text"], project.read_file(write["path"].as_str().unwrap()));
    }
}

#[test]
fn gitignore_update_preserves_encoding_and_adds_no_duplicate() {
    let utf16: Vec<u8> = "\u{feff}a\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &[u8]); 4] = [
        (b"a\r\nb", b"a\r\nb\r\n\r\n# crapgate\r\n__pycache__/\r\n"),
        (b"\xef\xbb\xbf__pycache__\n", b"\xef\xbb\xbf__pycache__\n"),
        (b"caf\xe9\n", b"caf\xe9\n\n# crapgate\n__pycache__/\n"),
        (&utf16, &utf16),
    ];
    for (before, after) in cases {
        let project =
            TestProject::with_repository(&[("pick.py", PICK_SOURCE), ("test_pick.py", "")]);
        project.write_file(".gitignore", before);
        assert_eq!(
            run_with_stub_tools(&project, "init").assert_exit_code(0).stdout.contains("UTF-16"),
            before == utf16
        );
        assert_eq!(std::fs::read(project.root.join(".gitignore")).unwrap(), after);
        run_with_stub_tools(&project, "init")
            .assert_exit_code(3)
            .assert_stderr_contains("crapgate.toml exists already");
    }
}

#[test]
fn existing_config_is_not_overwritten_or_shadowed() {
    let project = TestProject::with_repository(&[
        ("crapkit.toml", APP_SCOPE),
        ("app/pick.py", PICK_SOURCE),
        ("tests/test_a.py", ""),
    ]);
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("write .gitignore")
        .assert_stdout_contains("crapkit.toml exists already");
    run_with_stub_tools(&project, "init")
        .assert_exit_code(3)
        .assert_stderr_contains("crapkit.toml exists already");
    run_with_stub_tools(&project, "init --repo app")
        .assert_exit_code(3)
        .assert_stderr_contains("already scores app/pick.py in its scope `app`");
    assert!(!project.has_path("crapgate.toml") && !project.has_path("app/crapgate.toml"));
    project.write_file("tool/run.py", PICK_SOURCE);
    project.commit_all();
    CommandOutput::capture(
        project.build_cli_command("init").current_dir(project.root.join("tool")),
    )
    .assert_exit_code(0);
    project.commit_all();
    assert!(project.has_path("tool/crapgate.toml"));
    assert_doctor_reports(&project, "problems", &[]);
}

#[test]
fn errors_name_the_next_step_and_write_nothing() {
    run_with_stub_tools(&TestProject::with_files(&[("pick.py", PICK_SOURCE)]), "init")
        .assert_exit_code(4)
        .assert_stderr_contains("git init");
    let project = TestProject::with_repository(&[("docs/conf.py", PICK_SOURCE)]);
    run_with_stub_tools(&project, "doctor")
        .assert_exit_code(3)
        .assert_stderr_contains("run `crapgate init`");
    run_with_stub_tools(&project, "init")
        .assert_exit_code(3)
        .assert_stderr_contains("all of it is in docs/**");
    project.write_file("pick.py", PICK_SOURCE);
    run_with_stub_tools(&project, "init")
        .assert_exit_code(3)
        .assert_stderr_contains("`git add` pick.py");
    project.write_file("package.json", "{,");
    project.commit_all();
    run_with_stub_tools(&project, "init")
        .assert_exit_code(3)
        .assert_stderr_contains("package.json is not JSON");
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn placeholder_in_directory_name_is_not_expanded() {
    for directory in ["a{files}", "{files}", "{python}"] {
        let source = format!("{directory}/$(>ran).py");
        let project = TestProject::with_repository(&[
            (&source, PICK_SOURCE),
            (&format!("{directory}/pyproject.toml"), ""),
            (&format!("{directory}/test_a.py"), ""),
        ]);
        install_stub_tool(&project, "python3", "[ \"$1\" != -m ] || echo > tested");
        run_with_stub_tools(&project, "init").assert_exit_code(0);
        run_with_stub_tools(&project, &format!("test-scoped {source}")).assert_exit_code(0);
        assert!(project.has_path(&format!("{directory}/tested")) && !project.has_path("ran"));
    }
}

#[test]
fn reports_skipped_files() {
    let project = TestProject::with_repository(&[
        ("api/pyproject.toml", ""),
        ("api/pick.py", PICK_SOURCE),
        ("api/test_pick.py", ""),
        ("tests/test_whole.py", ""),
        ("web/package.json", "{,"),
        ("web/pick.js", JAVASCRIPT_SOURCE),
    ]);
    for path in ["api/new.py", "api/test_new.py", "lib/new.py", "venv/lib/six.py"] {
        project.write_file(path, PICK_SOURCE);
    }
    project.write_file(".git/info/attributes", "*.py filter=mark\n");
    project.run_git(&["config", "filter.mark.clean", "echo > filtered"]);
    project.write_file("api/pick.py", PICK_SOURCE.replace('1', "3"));
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("note: web/package.json is not JSON")
        .assert_stdout_contains("note: no lane runs tests/test_whole.py, since")
        .assert_stdout_contains("note: untracked, so not scored: api/new.py, lib/new.py;");
    assert_doctor_reports(&project, "warnings", &["untracked, so not scored: api/new.py;"]);
    assert!(!project.has_path("filtered"));
}

#[test]
fn directory_exclude_does_not_match_product_directory_with_same_name() {
    let product_paths = ["app/Controllers/Vendor/Orders.php", "app/venv/create.js"];
    let excluded_paths = ["public/vendor/chart.js", "tools/venv/six.py"];
    let files: Vec<_> =
        product_paths.iter().chain(&excluded_paths).map(|&path| (path, "\n")).collect();
    let project = TestProject::with_repository(&files);
    run_with_stub_tools(&project, "init")
        .assert_exit_code(0)
        .assert_stdout_contains("left out: public/vendor/** tools/venv/** ");
    assert_eq!(list_scored_paths(&project), product_paths);
}
