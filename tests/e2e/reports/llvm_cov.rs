//! Tests the parser of `llvm-cov export` JSON.

use serde_json::{Value, json};

use super::{SCORE_COMMAND, score_with_report};
use crate::support::TestProject;

const SOURCE: &str = "int f(int a) {\n  CHECK(a);\n  return a;\n}\n";

fn build_export(binaries: &[Value]) -> String {
    let data: Vec<_> =
        binaries.iter().map(|function| json!({ "files": [], "functions": [function] })).collect();
    json!({ "data": data, "type": "llvm.coverage.json.export" }).to_string()
}

/// Builds the record of `f`, in which `CHECK` expands a second macro. Both macros are defined at
/// line numbers beyond the end of [`SOURCE`].
fn build_function_with_macros(branches: Value) -> Value {
    json!({
        "name": "f", "count": 1, "filenames": ["/ci/a.c", "/ci/check.h", "/ci/check.h"],
        "regions": [
            [1, 14, 4, 2, 1, 0, 0, 0], [2, 3, 2, 8, 1, 0, 1, 1], [2, 12, 3, 3, 0, 0, 0, 3],
            [3, 1, 3, 2, 0, 0, 0, 2], [90, 1, 90, 40, 1, 1, 0, 0], [90, 9, 90, 12, 1, 1, 2, 1],
            [80, 1, 80, 9, 0, 2, 0, 0], [80, 11, 80, 19, 1, 2, 0, 0],
        ],
        "branches": branches,
    })
}

#[test]
fn macro_regions_count_at_expansion_site_and_gap_regions_do_not() {
    assert_eq!(
        score_with_report("a.c", SOURCE, &build_export(&[build_function_with_macros(json!([]))])),
        ["f measured 0.75"]
    );
}

#[test]
fn macro_branches_are_distinct_and_merge_across_binaries() {
    let build_binary = |first: u32, second: u32| {
        build_function_with_macros(json!([
            [90, 5, 90, 8, first, second, 1, 0, 4],
            [80, 1, 80, 4, 1, 0, 2, 0, 4]
        ]))
    };
    assert_eq!(
        score_with_report("a.c", SOURCE, &build_export(&[build_binary(1, 0)])),
        ["f measured 0.5"]
    );
    assert_eq!(
        score_with_report("a.c", SOURCE, &build_export(&[build_binary(1, 0), build_binary(0, 1)])),
        ["f measured 0.75"]
    );
}

#[test]
fn summary_only_export_is_rejected() {
    let summary = json!({ "data": [{ "files": [{ "filename": "a.c", "summary": {} }] }] });
    let project = TestProject::with_files(&[("a.c", SOURCE), ("report", &summary.to_string())]);
    project.run_cli(SCORE_COMMAND).assert_exit_code(5).assert_stderr_contains("--summary-only");
}

#[test]
fn region_in_unlisted_file_is_rejected() {
    let mut function = build_function_with_macros(json!([]));
    function["filenames"] = json!(["a.c"]);
    let project =
        TestProject::with_files(&[("a.c", SOURCE), ("report", &build_export(&[function]))]);
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("file index is out of range");
}
