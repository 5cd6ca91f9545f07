//! Tests how several reports of one file are merged.

use serde_json::json;

use super::score_project;
use crate::support::{PICK_SOURCE, TestProject, build_pick_report, format_rows};

#[test]
fn same_format_shards_merge_and_different_formats_use_maximum() {
    let other_half = "SF:pick.py\nBRDA:2,0,0,1\nBRDA:2,0,1,0\nend_of_record\n";
    let file = json!({ "executed_lines": [2], "missing_lines": [], "executed_branches": [[2, 3]], "missing_branches": [[2, 4], [4, 5], [4, 6]] });
    let coveragepy_report = json!({ "files": { "pick.py": file } }).to_string();
    let project = TestProject::with_files(&[
        ("pick.py", PICK_SOURCE),
        ("1", &build_pick_report("pick.py")),
        ("2", other_half),
        ("3", &coveragepy_report),
    ]);
    assert_eq!(format_rows(&project.score_functions("--coverage 1 --coverage 2"), "cov"), ["0.75"]);
    assert_eq!(format_rows(&project.score_functions("--coverage 3 --coverage 1"), "cov"), ["0.5"]);
}

#[test]
fn v8_blocks_and_instrumented_branches_are_scored_separately() {
    let project = TestProject::from_fixture("coverage/vitest-istanbul");
    let blocks =
        TestProject::from_fixture("coverage/vitest-v8").read_file("coverage/coverage-final.json");
    project.write_file("blocks", blocks);
    let mut functions =
        project.score_functions("--coverage coverage/coverage-final.json --coverage blocks");
    functions.retain(|function| function["name"] == "shipping");
    assert_eq!(format_rows(&functions, "cov"), ["0.5"]);
}

#[test]
fn shards_from_different_machines_merge() {
    let other_half = "SF:C:\\ci\\app\\pick.py\nBRDA:2,0,0,1\nBRDA:4,0,0,1\nend_of_record\n";
    let project = TestProject::with_files(&[
        ("app/pick.py", PICK_SOURCE),
        ("1", &build_pick_report("/home/ci/app/pick.py")),
        ("2", other_half),
    ]);
    for reports in ["--coverage 1 --coverage 2", "--coverage 2 --coverage 1 --coverage 2"] {
        assert_eq!(format_rows(&project.score_functions(reports), "cov"), ["1.0"]);
    }
}

#[test]
fn many_files_with_same_name_do_not_change_score() {
    let lines: String = (1..=10_000).map(|line| format!("DA:{line},1\n")).collect();
    let same_name_records: String =
        (0..220).map(|index| format!("SF:other/{index}/pick.py\n{lines}end_of_record\n")).collect();
    let report = build_pick_report("pick.py")
        + &same_name_records
        + "SF:pick.py\nBRDA:2,0,0,1\nend_of_record\n";
    assert_eq!(
        score_project(
            &TestProject::with_files(&[("pick.py", PICK_SOURCE), ("report", &report)]),
            "cov"
        ),
        ["0.75"]
    );
}
