//! Tests how the records of a report are assigned to functions.

use serde_json::json;

use super::{score_fixture_function, score_with_report};
use crate::support::{TestProject, format_rows};

#[test]
fn ignored_code_is_excluded_in_every_format() {
    let reports = [
        ("coveragepy", "coverage.json"),
        ("coveragepy", "coverage.lcov"),
        ("coveragepy-7.4", "coverage.json"),
        ("jest", "coverage/coverage-final.json"),
        ("jest", "coverage/lcov.info"),
        ("c8", "coverage/coverage-final.json"),
        ("vitest-istanbul", "coverage/coverage-final.json"),
        ("vitest-v8", "coverage/lcov.info"),
    ];
    for (producer, report) in reports {
        let mut functions = TestProject::from_fixture(&format!("coverage/{producer}"))
            .score_functions(&format!("--coverage {report}"));
        functions.retain(|function| function["flag"] == "excluded");
        assert_eq!(
            format_rows(&functions, "name crap").join("").to_lowercase().replace('_', ""),
            "debugdump 2.0",
            "{producer} {report}"
        );
    }
}

#[test]
fn function_missing_from_report_is_untested() {
    let project = TestProject::from_fixture("coverage/jest");
    project.replace_in_file("src/cart.js", "/* istanbul ignore next */", "");
    let functions = project.score_functions("--coverage coverage/coverage-final.json");
    assert_eq!(format_rows(&functions, "name flag crap").last().unwrap(), "debugDump untested 6.0");
}

#[test]
fn one_line_def_cannot_be_measured() {
    let project = TestProject::with_files(&[
        ("a.py", "def f(a): return a or 1 or 2\n"),
        ("r", "SF:a.py\nDA:1,1\nFN:1,f\nFNDA:1,f\nend_of_record"),
    ]);
    assert_eq!(
        format_rows(&project.score_functions("--coverage r"), "flag remedy"),
        ["untested split-lines"]
    );
}

#[test]
fn unmatched_function_record_is_not_assigned_to_enclosing_function() {
    let source = "function f() {\n  class A {\n    x = 1;\n  }\n}\n";
    let report = "SF:a.js\nFN:2,<instance_members_initializer>\nFNDA:0,<instance_members_initializer>\nDA:2,1\nend_of_record\n";
    assert_eq!(score_with_report("a.js", source, report), ["f measured 1.0"]);
}

#[test]
fn arcs_of_one_line_def_are_not_assigned_to_enclosing_function() {
    let source = "def outer(a):\n    def key(x): return x\n    if a:\n        return key\n";
    let file = json!({
        "executed_lines": [1, 2, 3, 4], "missing_lines": [],
        "executed_branches": [[2, 3], [2, -2], [3, 4]], "missing_branches": [[3, -1]],
    });
    let report = json!({ "files": { "a.py": file } }).to_string();
    assert_eq!(
        score_with_report("a.py", source, &report),
        ["outer measured 0.5", "key untested 0.0"]
    );
}

#[test]
fn line_both_executed_and_excluded_is_excluded() {
    let file = json!({ "executed_lines": [1, 2], "missing_lines": [3], "excluded_lines": [2] });
    let report = json!({ "files": { "a.py": file } }).to_string();
    assert_eq!(
        score_with_report("a.py", "def f():\n    g()\n    h()\n", &report),
        ["f measured 0.0"]
    );
}

#[test]
fn function_without_data_is_unmeasured_regardless_of_reported_rate() {
    assert!(!score_fixture_function("gcovr", "cobertura.xml", "debug_dump").contains("measured"));
    assert!(!score_fixture_function("jacoco", "jacoco.xml", "debugDump").contains("measured"));
}

#[test]
fn header_executed_at_load_time_is_not_coverage() {
    for (path, text) in [
        ("a.py", "def f(x):\n    return x\n"),
        ("a.rb", "def f(x)\n  x\nend\n"),
        ("a.lua", "function f(x)\n  return x\nend\n"),
    ] {
        let project = TestProject::with_files(&[
            (path, text),
            ("a.info", &format!("SF:{path}\nDA:1,1\nDA:2,0\nend_of_record\n")),
        ]);
        assert_eq!(project.score_functions("--coverage a.info")[0]["cov"], 0.0, "{path}");
    }
}
