//! Tests the behavior that all report formats share.

use super::{SCORE_COMMAND, score_project};
use crate::support::{PICK_SOURCE, TestProject};

/// Each entry has a format, a directory in `tests/fixtures/coverage`, and the report's path in it.
const SAMPLES: [(&str, &str, &str); 9] = [
    ("clover", "jest", "coverage/clover.xml"),
    ("cobertura", "coveragepy", "coverage.xml"),
    ("cobertura", "jest", "coverage/cobertura-coverage.xml"),
    ("coveragepy", "coveragepy", "coverage.json"),
    ("coverprofile", "go", "set.out"),
    ("istanbul", "jest", "coverage/coverage-final.json"),
    ("jacoco", "jacoco", "jacoco.xml"),
    ("lcov", "jest", "coverage/lcov.info"),
    ("llvm-cov", "clang-llvm-cov", "export.json"),
];

/// Yields each format, a copy of its fixture with the report saved as `report`, and the report's
/// text.
fn load_samples() -> impl Iterator<Item = (&'static str, TestProject, String)> {
    SAMPLES.into_iter().map(|(format, producer, report)| {
        let project = TestProject::from_fixture(&format!("coverage/{producer}"));
        let text = project.read_file(report);
        project.write_file("report", &text);
        (format, project, text)
    })
}

#[test]
fn format_is_detected_from_content_in_any_encoding() {
    for (format, project, text) in load_samples() {
        project
            .run_cli(SCORE_COMMAND)
            .assert_exit_code(0)
            .assert_stdout_contains(&format!("report ({format})"));
        let expected = score_project(&project, "name cov");
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [utf16, format!("\u{feff}\n{text}").replace('\n', "\r\n").into_bytes()] {
            project.write_file("report", bytes);
            assert_eq!(score_project(&project, "name cov"), expected, "{format}");
        }
    }
}

#[test]
fn truncated_report_is_rejected() {
    for (format, project, text) in load_samples() {
        for length in [text.len() / 2, text.trim_end().len() - 2] {
            project.write_file(
                "report",
                text[..length].trim_end_matches(|character: char| character < '.'),
            );
            project
                .run_cli(SCORE_COMMAND)
                .assert_exit_code(5)
                .assert_stderr_contains(&format!("cannot read report as {format}"));
        }
    }
}

#[test]
fn report_without_files_is_rejected() {
    for report in [
        "<coverage><packages/></coverage>",
        "<coverage><project/></coverage>",
        "<report><sessioninfo/></report>",
        "mode: set\n",
        r#"{"data":[{"files":[],"functions":[]}]}"#,
        r#"{"meta":{"branch_coverage":true},"files":{}}"#,
        "{}",
        "TN:\n",
    ] {
        let project = TestProject::with_files(&[("a.py", PICK_SOURCE), ("report", report)]);
        project
            .run_cli(SCORE_COMMAND)
            .assert_exit_code(5)
            .assert_stderr_contains("report lists no file");
    }
}

#[test]
fn unrelated_file_matches_no_format() {
    for report in [
        "<testsuites><testsuite name='coverage'/></testsuites>",
        "<coverage version='1'><file path='a.py'/></coverage>",
        "<report><finding/></report>",
        "mode: fast\n",
        r#"{"data":[{"name":"statementMap"}],"about":"executed_lines"}"#,
    ] {
        let project = TestProject::with_files(&[("a.py", PICK_SOURCE), ("report", report)]);
        project
            .run_cli(SCORE_COMMAND)
            .assert_exit_code(5)
            .assert_stderr_contains("in no format that crapgate reads");
    }
}

#[test]
fn xml_entities_are_never_expanded() {
    let report = "<!DOCTYPE coverage SYSTEM 'report.dtd' [<!ENTITY inner 'a'><!ENTITY outer SYSTEM 'name'>]>\
        <coverage><project><file name='&inner;&outer;.py'><line num='2' count='1'/></file></project></coverage>";
    let project =
        TestProject::with_files(&[("aa.py", PICK_SOURCE), ("name", "a"), ("report", report)]);
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("it lists &inner;&outer;.py");
}

#[test]
fn large_counts_are_parsed_and_wrapped_counts_are_zero_with_one_warning() {
    let counts = ["5000000000", "1.0e3", "-1", "18446744073709551615"];
    let build_lines = |format_line: fn(usize, &str) -> String| -> String {
        counts.iter().enumerate().map(|(index, count)| format_line(index + 2, count)).collect()
    };
    let cobertura = build_lines(|line, count| format!("<line number='{line}' hits='{count}'/>"));
    let clover = build_lines(|line, count| format!("<line num='{line}' count='{count}'/>"));
    let regions = build_lines(|line, count| format!(",[{line},5,{line},9,{count},0,0,0]"));
    let function = format!(r#"{{"count":1,"filenames":["a.py"],"regions":[{}]}}"#, &regions[1..]);
    for report in [
        format!(
            "<coverage><packages><class filename='a.py'>{cobertura}</class></packages></coverage>"
        ),
        format!("<coverage><project><file name='a.py'>{clover}</file></project></coverage>"),
        format!(
            "mode: count\n{}",
            build_lines(|line, count| format!("a.py:{line}.5,{line}.9 1 {count}\n"))
        ),
        format!(
            "SF:a.py\n{}end_of_record",
            build_lines(|line, count| format!("DA:{line},{count}\n"))
        ),
        format!(r#"{{"data":[{{"functions":[{function}]}}]}}"#),
    ] {
        let project = TestProject::with_files(&[("a.py", PICK_SOURCE), ("report", &report)]);
        assert_eq!(score_project(&project, "cov"), ["0.5"], "{report}");
        assert_eq!(project.run_cli(SCORE_COMMAND).stderr.matches("wrapped").count(), 1, "{report}");
    }
}

#[test]
fn warns_about_branches_missing_from_xml_report() {
    let project = TestProject::from_fixture("coverage/jest");
    for report in ["clover.xml", "cobertura-coverage.xml"] {
        project
            .run_cli(&format!("score --coverage coverage/{report}"))
            .assert_stderr_contains("10 of the 11 branches");
    }
}
