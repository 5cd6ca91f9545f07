//! Tests `rescore`, which scores edited files with the coverage of a stored run.

use crate::support::{
    CommandOutput, assert_cli_error, build_function, create_sample_project, create_seeded_project,
    format_list,
};

#[test]
fn reuses_stored_coverage_after_edits_and_stores_no_run() {
    let project = create_seeded_project();
    project.write_file(
        "app/shop.py",
        build_function("small", 3) + &build_function("legacy", 10).replace("(x)", "(x, y)"),
    );
    let result = project.run_json("rescore app/shop.py tests/run --gate");
    let expected = ["small(x) 0.0 untested 12.0 true", "legacy(x, y) 0.5 measured 22.5 false"];
    assert_eq!(format_list(&result, "functions", "function cov flag crap unmeasured"), expected);
    assert_eq!(
        format_list(&result["gate"], "needs_coverage", "function"),
        ["small(x)", "legacy(x, y)"]
    );
    assert_eq!(project.run_json("runs")["runs"].as_array().unwrap().len(), 2);
}

#[test]
fn gate_evaluates_changed_functions_and_untracked_files() {
    let project = create_seeded_project();
    project.write_file("app/new.py", build_function("fresh", 7));
    project.run_cli("rescore app/new.py").assert_exit_code(0);
    let output = CommandOutput::capture(
        project
            .build_cli_command("rescore new.py shop.py --gate --json")
            .current_dir(project.root.join("app")),
    )
    .assert_exit_code(6)
    .assert_stderr_contains("app/new.py:1  fresh(x)");
    let gate = &output.parse_json()["gate"];
    assert_eq!(format_list(gate, "breaches", "function ccn ceiling"), ["fresh(x) 7 6"]);
    assert!(
        gate["judged"] == 1
            && gate["untracked"][0] == "app/new.py"
            && gate["ceilings"]["app/shop.py"] == 6
    );
}

#[test]
fn requires_files_inside_root_and_a_stored_run() {
    let project = create_sample_project();
    project.write_file("../outside.py", "");
    assert_cli_error(&project, "rescore app", 3, "is a directory");
    assert_cli_error(&project, "rescore app/gone.py", 3, "does not exist");
    assert_cli_error(&project, "rescore ../outside.py", 3, "is outside the root");
    assert_cli_error(&project, "rescore app/shop.py", 1, "run `crapgate coverage` first");
}

#[test]
fn finds_stored_coverage_after_a_committed_move() {
    let project = create_seeded_project();
    project.run_git(&["mv", "app/shop.py", "app/store.py"]);
    project.commit_all();
    let result = project.run_json("rescore app/store.py");
    assert_eq!(
        format_list(&result, "functions", "function cov unmeasured"),
        ["plain(x) 1.0 false", "legacy(x) 0.5 false"]
    );
}
