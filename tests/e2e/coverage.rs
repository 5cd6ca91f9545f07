//! Tests what `coverage` prints, stores and exports.

use serde_json::json;

use crate::support::{
    APP_SCOPE, PICK_SOURCE, TestProject, WRITE_REPORT_COMMAND, assert_cli_error, build_pick_report,
    create_lane_project, get_fixtures_directory,
};

const WEB_SCOPE: &str = "[[scope]]\nname = 'web'\npaths = ['web']\nlanguages = ['python']\n";

fn create_two_lane_project(second_command: &str) -> TestProject {
    let second_lane = format!(
        "{WEB_SCOPE}[[lane]]\nname = 'e2e'\ncommand = '{second_command}'\nartifact = 'out/e2e.info'\nscopes = ['web']"
    );
    let project = create_lane_project(WRITE_REPORT_COMMAND, &second_lane);
    project.write_file("web/pick.py", PICK_SOURCE);
    project.commit_all();
    project
}

#[test]
fn summary_json_and_export_are_consistent() {
    let project = create_lane_project(
        &format!("{WRITE_REPORT_COMMAND}; exit 1"),
        &format!("{WEB_SCOPE}target = 2\ncoverage_optional = true"),
    );
    project.write_file("web/pick.py", PICK_SOURCE);
    project.write_file("app/unloaded.py", PICK_SOURCE);
    let commit = project.commit_all();
    let text = project
        .run_cli("coverage --export out/rows.tsv")
        .assert_exit_code(0)
        .stdout
        .replace(&commit[..11], "SHA");
    insta::assert_snapshot!(text + &project.read_file("out/rows.tsv"));
    let mut result = project.run_json("coverage");
    for variable_field in ["commit", "db"] {
        assert!(result[variable_field].take().is_string());
    }
    insta::assert_snapshot!(result);
}

#[test]
fn sarif_and_annotations_escape_names() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    project
        .write_file("app/a, b: 100%.py", PICK_SOURCE.replace("(a, b)", "(a='[x](y){0}', b=5 % 2)"));
    project.commit_all();
    let annotation = "::warning file=app/a%2C b%3A 100%25.py,line=1,title=crapgate/over-target::\
        pick(a='[x](y){0}', b=5 %25 2): CRAP 12.0 over ceiling 6 (ccn 3, cov 0%25) -> add-tests\n";
    assert!(
        project.run_cli("coverage --github --sarif out/crap.sarif").stdout.starts_with(annotation)
    );
    assert_eq!(
        project.run_cli("coverage --github --json").assert_stderr_contains(annotation).parse_json()
            ["over_target"],
        1
    );
    let sarif: serde_json::Value =
        serde_json::from_str(&project.read_file("out/crap.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "app/a%2C%20b%3A%20100%25.py"
    );
    assert!(result["message"]["text"].as_str().unwrap().contains("[x] (y){{0}}"));
}

#[test]
fn failed_or_skipped_lane_gives_partial_run() {
    let project = create_two_lane_project("false");
    project.run_cli("coverage").assert_exit_code(5).assert_stdout_contains(
        "partial run (lane unit; lane e2e failed; web unmeasured; not a baseline)",
    );
    for (arguments, exit_code) in [("coverage --json", 5), ("coverage --json --lane unit", 0)] {
        let result = project.run_cli(arguments).assert_exit_code(exit_code).parse_json();
        let actual = ["kind", "unmeasured_scopes", "no_lane", "over_target", "crap_load"]
            .map(|field| &result[field]);
        assert_eq!(json!(actual), json!(["partial", ["web"], 1, 0, 4.12]));
        assert_eq!(result["by_scope"]["web"]["crap_load"], 12.0);
        assert_eq!(result["lane_failures"]["e2e"].is_string(), exit_code == 5);
    }
}

#[test]
fn no_run_is_stored_if_all_lanes_fail() {
    let project = create_two_lane_project("echo oops");
    project.remove_file("good.info");
    let output = project
        .run_cli("coverage --json")
        .assert_exit_code(5)
        .assert_stderr_contains("2 of 2 lanes failed");
    assert_eq!(output.stderr.matches("oops").count(), 1);
    assert!(output.parse_json()["error"]["message"].as_str().unwrap().contains("oops"));
    assert_eq!(project.run_json("inventory")["run_id"], 1);
}

#[test]
fn invalid_arguments_are_rejected_before_any_lane_runs() {
    let project = create_lane_project("touch ran", "");
    assert_cli_error(&project, "coverage --lane unti", 3, "did you mean `unit`?");
    assert_cli_error(&project, "coverage --export ../rows.tsv", 3, "leaves the root");
    assert_cli_error(&project, "coverage --sarif app", 3, "is a directory");
    assert!(!project.has_path("ran"));
    project.write_file("crapgate.toml", APP_SCOPE);
    assert_cli_error(&project, "coverage", 3, "there is no [[lane]]");
    project.write_file("crapgate.toml", format!("{APP_SCOPE}coverage_optional = true"));
    assert_eq!(project.run_json("coverage")["cc_only"], 1);
}

#[test]
fn grade_is_null_without_functions() {
    let project = TestProject::with_repository(&[
        ("crapgate.toml", &format!("{APP_SCOPE}coverage_optional = true")),
        ("app/a.py", "x = 1\n"),
    ]);
    assert_eq!(project.run_json("coverage")["grade"], json!(null));
}

#[test]
fn report_for_other_checkout_fails_and_for_unscoped_files_warns() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    project.write_file("../older/app/pick.py", PICK_SOURCE.replace('1', "7"));
    for path in [
        project.root.join("../older/app/pick.py").to_str().unwrap(),
        "../older/app/pick.py",
        "/srv/other.py",
    ] {
        project.write_file("good.info", build_pick_report(path));
        project
            .run_cli("coverage")
            .assert_exit_code(5)
            .assert_stderr_contains(path)
            .assert_stderr_contains("app/pick.py");
    }
    project.write_file("tests/pick.py", PICK_SOURCE);
    project.write_file("good.info", build_pick_report("tests/pick.py"));
    project
        .run_cli("coverage")
        .assert_exit_code(0)
        .assert_stderr_contains("measures no file of its scopes")
        .assert_stdout_contains("1 untested");
}

#[test]
fn cwd_and_path_prefix_resolve_report_paths() {
    for key in ["cwd = 'app'", "path_prefix = './app/'"] {
        let project = create_lane_project(
            "cd $(git rev-parse --show-toplevel); cp good.info out/unit.info",
            key,
        );
        project.write_file("pick.py", PICK_SOURCE);
        project.write_file("good.info", build_pick_report("pick.py"));
        assert_eq!(project.run_json("coverage")["measured"], 1, "{key}");
    }
}

#[test]
fn artifact_glob_merges_new_shards_and_ignores_old_ones() {
    let project =
        create_lane_project("mkdir -p out; cp good.info out/1.info; cp more.info out/2.info", "");
    project.replace_in_file("crapgate.toml", "'out/unit.info'", "['out/*.info']");
    project.write_file("more.info", "SF:app/pick.py\nBRDA:2,0,0,1\nend_of_record\n");
    project.write_file("out/old.info", "SF:app/pick.py\nBRDA:4,0,0,1\nend_of_record\n");
    // 9 * 0.25^3 + 3
    assert_eq!(project.run_json("coverage")["crap_load"].to_string(), "3.14");
}

fn create_junit_project(sample: &str) -> TestProject {
    let project = create_lane_project(
        &format!("{WRITE_REPORT_COMMAND}; cp junit.xml out/"),
        "results_artifact = 'out/junit.xml'",
    );
    project.write_file(
        "junit.xml",
        std::fs::read(get_fixtures_directory().join("coverage/junit").join(sample)).unwrap(),
    );
    project
}

#[test]
fn junit_results_are_counted_per_test_case() {
    let samples = [
        ("jest-mixed.xml", json!([3, 0, ["group same name::group same name"]])),
        ("nextest-retries.xml", json!([2, 0, ["shop::tests::always"]])),
        ("pytest-flaky-pass.xml", json!([2, 0, []])),
        (
            "pytest-mixed.xml",
            json!([
                9,
                1,
                [
                    "tests.test_mixed::test_always",
                    "tests.test_mixed::test_param[a::b]",
                    "tests.test_mixed::test_twice"
                ]
            ]),
        ),
        (
            "vitest-mixed.xml",
            json!([
                4,
                1,
                ["js/broken.test.js::js/broken.test.js", "js/mixed.test.js::group > same name"]
            ]),
        ),
    ];
    for (sample, expected) in samples {
        let lane = &create_junit_project(sample).run_json("coverage")["lanes"]["unit"];
        assert_eq!(
            json!([lane["tests_total"], lane["tests_skipped"], lane["failures"]]),
            expected,
            "{sample}"
        );
    }
}

#[test]
fn incomplete_test_run_fails_lane_but_only_warns_on_reuse() {
    create_junit_project("pytest-xdist-crash.xml")
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("a worker crashed in tests.test_crash::test_dies");
    let project = create_junit_project("pytest-collect-error.xml");
    project
        .run_cli("coverage")
        .assert_exit_code(5)
        .assert_stderr_contains("tests.test_broken could not be collected");
    project
        .run_cli("coverage --reuse-artifacts")
        .assert_exit_code(0)
        .assert_stderr_contains("could not be collected")
        .assert_stdout_contains("1 measured");
    let reports = [
        ("<testsuite/>", "lists no test"),
        ("<testsuite tests='2'><testcase name='a'/></testsuite>", "declares 2 tests and lists 1"),
        (
            "<testsuite><testcase name='a'/><error message='boom'/></testsuite>",
            "outside any test: boom",
        ),
        ("<testsuite><testcase name='a'/>", "truncated"),
    ];
    for (report, message) in reports {
        project.write_file("junit.xml", report);
        project.run_cli("coverage").assert_exit_code(5).assert_stderr_contains(message);
    }
}

#[test]
fn warns_when_test_count_drops() {
    let project = create_junit_project("pytest-mixed.xml");
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file("junit.xml", "<testsuite><testcase name='a'/></testsuite>");
    project
        .run_cli("coverage")
        .assert_exit_code(0)
        .assert_stderr_contains("ran 1 tests, down from 9");
}
