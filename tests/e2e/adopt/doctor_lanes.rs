//! Tests the `doctor` checks of lanes, and `doctor --tune`.

use crapgate_project::error::Error;
use crapgate_project::observer::{Observer, Progress};
use crapgate_project::plugins::Builtins;
use crapgate_project::root::ConfigRoot;
use crapgate_setup::doctor::{Level, diagnose_project};

use super::{assert_doctor_reports, install_stub_tool, run_with_stub_tools};
use crate::support::{
    PICK_SOURCE, TestProject, WRITE_REPORT_COMMAND, build_pick_report, create_lane_project,
};

/// Creates a lane project with the stub tools `runner`, `pytest` and `vitest`, and a `node` that
/// exits 127.
fn create_stubbed_project(command: &str, extra_config: &str) -> TestProject {
    let project = create_lane_project(command, extra_config);
    install_stub_tool(&project, "runner", "echo > ran");
    install_stub_tool(&project, "pytest", "echo --cov-branch");
    install_stub_tool(&project, "vitest", "");
    install_stub_tool(&project, "node", "echo no such version; exit 127");
    project
}

#[test]
fn reports_missing_program_or_script() {
    let cases = [
        ("gone -q", "gone is not on PATH"),
        ("runner && A=1 gone | runner", "gone is not on PATH"),
        ("# it's a comment\nif runner; then gone; fi", "gone is not on PATH"),
        ("sh -c \"runner; gone\"", "gone is not on PATH"),
        ("./good.info", "./good.info is not executable"),
        ("cd app && runner app/pick.py", "names app/pick.py, which does not exist"),
        ("node", "node does not start (no such version)"),
    ];
    for (command, problem) in cases {
        assert_doctor_reports(&create_stubbed_project(command, ""), "problems", &[problem]);
    }
    assert_doctor_reports(
        &create_stubbed_project("runner", "cwd = 'gone'"),
        "problems",
        &["its cwd gone is not a directory"],
    );
    assert_doctor_reports(
        &create_stubbed_project("runner", "env = { PATH = 'none' }"),
        "problems",
        &["runner is not on PATH"],
    );
    assert_doctor_reports(
        &create_stubbed_project("runner", "inputs = ['app', 'ap']"),
        "problems",
        &["its input ap,"],
    );
}

#[test]
fn valid_command_has_no_problems_and_is_not_executed() {
    let commands = [
        "runner 2>&1 > log.sh; echo 'a; gone' \\; gone",
        "set -e\nexport A=\"$PWD/a\"\nb=$(runner | gone 'x(y)')\nrunner $b \\\n  more",
        "cd app && runner pick.py --out new.js",
        "runner && out/built out/made.py",
        ". ./env; gone",
        "PATH=bin:$PATH gone",
        "(cd app; runner pick.py)",
        "runner <<END\ngone\nEND",
        "gone() { runner; }; gone",
        "for name in a b; do runner $name; done",
        "$RUNNER",
    ];
    for command in commands {
        let project = create_stubbed_project(command, "");
        assert_doctor_reports(&project, "problems", &[]);
        assert!(!project.has_path("ran"));
    }
    assert_doctor_reports(
        &create_stubbed_project(". ./env; gone", ""),
        "notes",
        &["what follows `.` was not checked"],
    );
    assert_doctor_reports(&create_stubbed_project("runner \"a", ""), "warnings", &["never closed"]);
}

#[test]
fn warns_about_partial_suite_unless_full_suite_is_false() {
    let cases = [
        ("pytest --cov=app tests/a", "", true),
        ("pytest --cov=app -q tests/test_a.py::one", "", true),
        ("sh -c \"pytest tests/a --cov\"", "", true),
        ("vitest run --coverage src/a.test.ts", "", true),
        ("pytest --cov=app tests/a", "full_suite = false", false),
        ("pytest --cov app -k slow --ignore tests/b -n 2", "", false),
        ("pytest --cov=app ./tests/a tests/b/", "", false),
        ("vitest run --coverage --config other.ts", "", false),
    ];
    for (command, extra_config, is_narrowed) in cases {
        let project = create_stubbed_project(command, extra_config);
        project.write_file(
            "pyproject.toml",
            "[tool.pytest.ini_options]\ntestpaths = ['tests/a', 'tests/b']\n",
        );
        assert_eq!(
            run_with_stub_tools(&project, "doctor").stdout.contains("WARN lane unit runs only"),
            is_narrowed,
            "{command}"
        );
    }
}

#[test]
fn warns_about_parallel_lanes_that_share_a_data_file() {
    let second_lane = "[[lane]]\nname = 'two'\ncommand = 'pytest --cov'\nartifact = 'out/two'\nscopes = ['app']\n";
    let project = create_stubbed_project(
        "pytest --cov",
        &format!("{second_lane}[crapgate]\nmax_parallel_lanes = 2"),
    );
    assert_doctor_reports(
        &project,
        "warnings",
        &["lanes unit, two may run at once and all write .coverage"],
    );
    let result =
        run_with_stub_tools(&project, "doctor --tune --json").assert_exit_code(0).parse_json();
    assert_eq!(result["max_parallel_lanes"], 1);
    let tuned = run_with_stub_tools(&project, "doctor --tune")
        .assert_exit_code(0)
        .assert_stdout_contains("must run sequentially")
        .assert_stdout_contains("max_parallel_lanes = 1\n");
    project.replace_in_file(
        "crapgate.toml",
        "[crapgate]",
        "env = { COVERAGE_FILE = 'two' }\n[crapgate]",
    );
    assert!(!run_with_stub_tools(&project, "doctor").stdout.contains("may run at once"));
    project.replace_in_file("crapgate.toml", "[crapgate]\nmax_parallel_lanes = 2", &tuned.stdout);
    assert_doctor_reports(&project, "problems", &[]);
}

#[test]
fn reports_scope_without_lane_or_without_scoped_test_files() {
    let extra_config = "[[scope]]\nname = 'lib'\npaths = ['lib']\nlanguages = ['python']\n[crapgate.scoped_tests]\napp = 'pytest {files}'";
    let project = create_stubbed_project("runner", extra_config);
    project.write_file("lib/pick.py", PICK_SOURCE);
    project.commit_all();
    assert_doctor_reports(
        &project,
        "problems",
        &["scope `lib` is in no lane", "scope `app` contains no test"],
    );
    project.write_file("app/tests/test_pick.py", "");
    project.commit_all();
    assert_doctor_reports(&project, "problems", &["scope `lib` is in no lane"]);
}

#[test]
fn warns_about_reports_that_omit_sources() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    project.write_file("app/cart/total.py", PICK_SOURCE);
    project.write_file("tests/test_total.py", "");
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    project
        .run_cli("doctor")
        .assert_exit_code(0)
        .assert_stdout_contains("it has data on 1 of the 2 in its scopes");
    assert_doctor_reports(
        &project,
        "warnings",
        &["measures anything in app/cart, though there is tests/test_total.py"],
    );
    project.remove_file("good.info");
    project.run_cli("coverage").assert_exit_code(5);
    assert_doctor_reports(&project, "warnings", &["out/unit.info is left from before"]);
    project.write_file("out/unit.info", build_pick_report("other/file.py"));
    assert_doctor_reports(
        &project,
        "warnings",
        &["none of the 1 files in out/unit.info is a scored source"],
    );
}

#[test]
fn starts_no_process_when_probes_are_disabled() {
    struct SilentObserver;
    impl Observer for SilentObserver {
        fn note(&self, _: &str) {}
        fn warn(&self, _: &str) {}
        fn report_failure(&self, _: &Error) {}
        fn report_progress(&self, _: Progress) {}
    }
    let project = create_lane_project("../tools/python -m pytest --cov; gone-program", "");
    install_stub_tool(&project, "python", "echo > probed");
    let root = ConfigRoot::find(Some(&project.root), &SilentObserver).unwrap();
    let builtins = Builtins { load_plugins: crapgate_builtins::create_plugins, sdk_files: &[] };
    assert_eq!(
        diagnose_project(builtins, &root, false).unwrap().list_messages(Level::Fail).len(),
        1
    );
    assert!(!project.has_path("probed"));
    run_with_stub_tools(&project, "doctor").assert_exit_code(1);
    assert!(project.has_path("probed"));
}
