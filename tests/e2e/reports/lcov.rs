//! Tests the LCOV parser.

use super::{score_fixture_function, score_with_report};
use crate::support::TestProject;

#[test]
fn all_record_variants_are_parsed() {
    let source = "function f(a) {\n  if (a) g();\n}\nfunction one() {} function two() {}\n";
    let report = "# a comment\nTN:\nSF:a.js\nVER:1\n\
        BRDA:2,None,a, b,5e9\nBRDA:2,None,not (a, b),-\n\
        BRDA:2,f0,2,1\nBRDA:2,e0,3,0\nBRDA:2,U1,0,0\nBRDA:2,2,0,-4\nBRDA:2,2,1,0\n\
        FNA:0,0,two<a,b>::two\nFNA:0,3,one\nFNL:0,4,4\nDA:2,1,checksum\nend_of_record\n";
    assert_eq!(
        score_with_report("a.js", source, report),
        ["f measured 0.25", "one measured 1.0", "two measured 0.0"]
    );
}

#[test]
fn exception_branch_is_not_counted() {
    for (producer, report) in
        [("gcc-lcov", "lcov-2.0.info"), ("gcc-lcov", "lcov-2.5.info"), ("gcovr", "gcovr.info")]
    {
        assert_eq!(
            score_fixture_function(producer, report, "parse_qty"),
            format!("measured {}", 4.0 / 6.0)
        );
    }
}

#[test]
fn uncalled_function_has_zero_coverage_even_if_header_ran() {
    let report = "SF:a.js\nFN:1,3,f\nFNDA:0,f\nDA:1,1\nDA:2,0\nend_of_record\n";
    assert_eq!(
        score_with_report("a.js", "function f() {\n  g();\n}\n", report),
        ["f measured 0.0"]
    );
}

#[test]
fn dialects_with_imprecise_branches_suggest_json() {
    let score_fixture = |producer: &str, report: &str| {
        TestProject::from_fixture(&format!("coverage/{producer}"))
            .run_cli(&format!("score --coverage {report}"))
    };
    score_fixture("coveragepy-7.4", "coverage.lcov")
        .assert_exit_code(0)
        .assert_stderr_contains("JSON report");
    score_fixture("clang-llvm-cov", "lcov.info")
        .assert_exit_code(0)
        .assert_stderr_contains("JSON export");
    assert_eq!(score_fixture("gcc-lcov", "lcov-1.16.info").assert_exit_code(0).stderr, "");
}
