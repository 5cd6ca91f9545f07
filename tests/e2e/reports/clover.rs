//! Tests the Clover XML parser.

use super::score_with_report;
use crate::support::PICK_SOURCE;

fn score_clover_lines(file_attributes: &str, lines: &str) -> Vec<String> {
    let report = format!(
        "<coverage><project><package><file {file_attributes}>{lines}</file></package></project></coverage>"
    );
    score_with_report("app/a.py", PICK_SOURCE, &report)
}

#[test]
fn condition_with_count_gives_taken_and_missed_outcomes() {
    let line = "<line num='2' type='cond' count='1' truecount='2' falsecount='0'/>";
    assert_eq!(score_clover_lines("name='b.py' path='/ci/app/a.py'", line), ["pick measured 1.0"]);
}

#[test]
fn condition_without_count_has_two_outcomes() {
    let lines = "<line num='2' type='cond' truecount='7' falsecount='0'/>\
        <line num='2' type='cond' truecount='5000000000' falsecount='1'/>";
    assert_eq!(score_clover_lines("name='app/a.py'", lines), ["pick measured 0.75"]);
}

#[test]
fn method_line_is_a_function_record_not_a_statement() {
    let statements = "<line num='2' type='stmt' count='1'/><line num='3' type='stmt' count='0'/>";
    for (call_count, expected) in [(1, "pick measured 0.5"), (0, "pick measured 0.0")] {
        let method = format!("<line num='4' type='method' name='pick' count='{call_count}'/>");
        assert_eq!(score_clover_lines("name='app/a.py'", &(method + statements)), [expected]);
    }
}
