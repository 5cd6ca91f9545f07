//! Tests the refactoring and testing advice of `brief`, `explain` and the LSP hover.

use serde_json::{Value, json};

use crate::support::{
    APP_SCOPE, LspClient, TestProject, WRITE_REPORT_COMMAND, create_lane_project,
    create_measured_project, format_list, format_rows,
};

/// Returns the project and the advice for the function `f` in `source`, with a ceiling of 3 and no
/// coverage.
fn compute_advice(language: &str, file: &str, source: &str) -> (TestProject, Value) {
    let config =
        format!("{}coverage_optional = true\ntarget = 3\n", APP_SCOPE.replace("python", language));
    let project = TestProject::with_repository(&[
        ("crapgate.toml", &config),
        (&format!("app/{file}"), source),
    ]);
    project.run_cli("coverage").assert_exit_code(0);
    let advice = project.run_json(&format!("brief app/{file} f"))["advice"].clone();
    (project, advice)
}

fn format_extractions(advice: &Value) -> Vec<String> {
    let format_extraction = |extraction: &Value| {
        let jumps = format_list(extraction, "jumps_out", "line kind needs_test");
        [
            format_rows(std::slice::from_ref(extraction), "start end extracted_ccn remaining_ccn"),
            jumps,
        ]
        .concat()
        .join(", ")
    };
    advice["extractions"].as_array().unwrap().iter().map(format_extraction).collect()
}

#[test]
fn applying_first_extraction_gives_predicted_complexities() {
    let lines = [
        "def f(rows):",
        "    if not rows:",
        "        return 0",
        "    for row in rows:",
        "        if row.a and row.b:",
        "            continue",
        "        row.save()",
        "    while rows or rows.more:",
        "        rows.pop()",
        "    return 1",
    ];
    let (project, advice) = compute_advice("python", "a.py", &lines.join("\n"));
    assert_eq!(
        format_list(&advice, "decisions", "line kind cost"),
        ["2 if 1", "4 loop 1", "5 if 1", "5 logical 1", "8 loop 1", "8 logical 1"]
    );
    assert_eq!(format_extractions(&advice), ["4 7 4 4", "8 9 3 5"]);
    project.write_file(
        "app/a.py",
        [&lines[..3], &["    g(rows)"], &lines[7..], &["def g(rows):"], &lines[3..7]]
            .concat()
            .join("\n"),
    );
    assert_eq!(format_rows(&project.score_functions("app"), "name ccn"), ["f 4", "g 4"]);
}

#[test]
fn jump_out_of_extraction_is_reported_and_counted() {
    let build_source = |last_statement: &str| {
        format!(
            "function f(a) {{\n  for (const x of a) {{\n    if (x.a && x.b && x.c) break;\n    if (x.d || x.e) {last_statement};\n  }}\n}}\n"
        )
    };
    let (project, result) = compute_advice("javascript", "a.js", &build_source("return 1"));
    assert_eq!(format_extractions(&result), ["3 3 4 5, 3 break true", "4 4 3 6, 4 return true"]);
    project
        .run_cli("explain app/a.js f")
        .assert_exit_code(0)
        .assert_stdout_contains("`break` jumps out on line 3, so the caller must test for it");
    let (_, result) = compute_advice("javascript", "a.js", &build_source("continue"));
    assert_eq!(format_extractions(&result)[0], "4 4 3 5, 4 continue false");
    let source = "fn f(a: A) -> R {\n    a.b()?.c()?;\n    let d = a.d()?.e()?;\n    Ok(d)\n}\n";
    assert_eq!(
        format_extractions(&compute_advice("rust", "a.rs", source).1)[0],
        "3 4 3 3, 3 return false, 3 return false"
    );
}

#[test]
fn extraction_does_not_split_preprocessor_conditional() {
    let source = "void f() {\nif (a) g();\n#ifdef X\nif (b && c) return;\n#else\nif (d && e) g();\n#endif\ng();\n}\n";
    assert_eq!(
        format_extractions(&compute_advice("cpp", "a.c", source).1),
        ["6 6 3 5", "2 2 2 6", "4 4 3 6, 4 return true"]
    );
}

#[test]
fn single_expression_gets_advice_to_extract_subexpression() {
    let (project, result) =
        compute_advice("python", "a.py", "def f(a):\n    return a or a or a or a\n");
    assert_eq!((&result["one_piece"], format_extractions(&result).len()), (&json!(true), 0));
    project
        .run_cli("brief app/a.py f")
        .assert_exit_code(0)
        .assert_stdout_contains("move a part of an expression");
}

#[test]
fn switch_cost_matches_gate_complexity() {
    let cases: String = (1..6).map(|case| format!("case {case}:\nif a && b {{ g() }}\n")).collect();
    let (_, result) = compute_advice(
        "go",
        "a.go",
        &format!("package p\nfunc f(x int) {{\nswitch x {{\n{cases}}}\n}}\n"),
    );
    assert_eq!(
        format_list(&result, "decisions", "kind cost")[..3],
        ["switch 1", "label 0", "if 1"]
    );
    assert_eq!(format_extractions(&result), ["5 5 3 10", "7 7 3 10", "9 9 3 10"]);
}

#[test]
fn covering_the_listed_branches_is_necessary_and_sufficient() {
    let project = create_lane_project(WRITE_REPORT_COMMAND, "[crapgate]\ntarget = 4");
    // `pick` was called once, and returned from its first `if`.
    let build_report = |hit_count: &str| {
        format!(
            "SF:app/pick.py\nDA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:5,0\nDA:6,0\nBRDA:2,0,0,1\nBRDA:2,0,1,{hit_count}\nBRDA:4,0,0,0\nBRDA:4,0,1,0\nend_of_record\n"
        )
    };
    project.write_file("good.info", build_report("0"));
    project.run_cli("coverage").assert_exit_code(0);
    let advice = &project.run_json("brief app/pick.py pick")["advice"];
    assert_eq!(format_list(advice, "decisions", "line taken"), ["2 partly", "4 no"]);
    assert_eq!(format_rows(&[advice["tests"].clone()], "count unit lines"), ["2 branches [2,4]"]);
    let compute_remedy = |lcov: String| {
        project.write_file("good.info", lcov);
        project.run_cli("coverage").assert_exit_code(0);
        project.run_json("brief app/pick.py pick")["remedy"].clone()
    };
    assert_eq!(compute_remedy(build_report("1")), "add-tests");
    assert_eq!(compute_remedy(build_report("1").replace("BRDA:4,0,0,0", "BRDA:4,0,0,1")), "ok");
}

#[test]
fn advice_counts_statements_if_report_has_no_branches() {
    let project = create_measured_project();
    project
        .run_cli("brief app/untested.py untested")
        .assert_exit_code(0)
        .assert_stdout_contains("cover 1 more statement, on line 2, to reach 31% coverage");
}

#[test]
fn hover_shows_decisions_and_advice() {
    let project = create_measured_project();
    let (mut client, _) =
        LspClient::open(&project, "app/shop.py", &project.read_file("app/shop.py"));
    let mut get_hover = |line: u32| {
        client.send_request(
            "textDocument/hover",
            json!({ "position": { "line": line, "character": 5 } }),
        )["result"]
            .clone()
    };
    let text = get_hover(5)["contents"]["value"].as_str().unwrap().to_owned();
    assert!(
        text.contains("    13  if         +1         +1  no\n") && text.contains("extract lines"),
        "{text}"
    );
    assert_eq!(get_hover(6), Value::Null);
}

#[test]
fn covering_tests_come_from_report_entry_of_same_file() {
    let build_file_entry = |test: &str| json!({ "executed_lines": [1, 2, 3], "missing_lines": [4], "excluded_lines": [], "contexts": { "1": [""], "2": [format!("{test}|run")] } });
    let report = json!({ "meta": { "version": "7.6" }, "files": { "app/pick.py": build_file_entry("test_a"), "other/pick.py": build_file_entry("test_b") } });
    let project = create_lane_project(WRITE_REPORT_COMMAND, "");
    project.run_cli("coverage").assert_exit_code(0);
    project
        .run_cli("explain app/pick.py pick --tests")
        .assert_exit_code(0)
        .assert_stdout_contains("no report says which tests");
    project.write_file(
        "good.info",
        format!(r#"{{"meta":{},"files":{}}}"#, report["meta"], report["files"]),
    );
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(
        project.run_json("explain app/pick.py pick --tests")["functions"][0]["tests"],
        json!(["test_a"])
    );
}

#[test]
fn statement_starting_with_return_or_try_can_be_conditional() {
    let ruby = "def f(a)\n  return 1 if a.b\n  return 2 if a.c\n  return 3 if a.d\n  g if a.e && a.f && a.g && a.h\nend\n";
    let zig = "fn f(a: A) !void {\n    try a.b();\n    try a.c();\n    try a.d();\n    if (a.e and a.f and a.g and a.h) g();\n}\n";
    for (language, file, source) in [("ruby", "a.rb", ruby), ("zig", "a.zig", zig)] {
        let actual = format_extractions(&compute_advice(language, file, source).1);
        assert_eq!(actual[1], "2 4 4 6, 2 return true, 3 return true, 4 return true", "{language}");
    }
}

#[test]
fn jumps_to_different_loops_each_need_a_test() {
    let format_nested_extractions = |first: &str, second: &str| {
        let source = format!(
            "function f(a) {{\n  outer: for (const x of a) {{\n    for (const y of x) {{\n      if (x.a && y.b) {first};\n      if (y.c && y.d && y.e) {{ {second}; }} else {{ {first}; }}\n    }}\n    if (x.f && x.g && x.h && x.i) g();\n    if (x.j && x.k && x.l) return;\n  }}\n}}\n"
        );
        format_extractions(&compute_advice("javascript", "a.js", &source).1).join("; ")
    };
    let actual = format_nested_extractions("continue outer", "continue");
    assert!(actual.contains("3 6 7 10, 4 continue true, 5 continue true"), "{actual}");
    let source = "function f(a) {\n  outer: for (const x of a) for (const y of x) {\n    if (y.a && y.b && y.c) { if (y.d) break outer; break; }\n    g(y.e && y.f && y.g);\n  }\n}\n";
    assert!(
        format_extractions(&compute_advice("javascript", "a.js", source).1)
            .contains(&"3 3 5 7, 3 break true, 3 break true".into())
    );
}

#[test]
fn extraction_that_shares_a_line_has_columns() {
    let (project, _) = compute_advice(
        "javascript",
        "a.js",
        "function f(a) { if (a.b && a.c) g(); if (a.d && a.e) h(); }\n",
    );
    let output = project.run_cli("brief app/a.js f").assert_exit_code(0);
    output
        .assert_stdout_contains("extract line 1, from column 17 to 36:")
        .assert_stdout_contains("extract line 1, from column 38 to 57:");
}

#[test]
fn text_output_labels_each_decision_kind() {
    let source = "function f(a) {
  if (a && a.b) g();
  else if (a.c ?? 1) g();
  else g();
  outer: for (;;) {
    try { g() } catch { break outer }
  }
  switch (a) {
    case 1: g();
  }
}
";
    let text = compute_advice("javascript", "a.js", source)
        .0
        .run_cli("brief app/a.js f")
        .assert_exit_code(0)
        .stdout;
    let rows =
        text.split_once("taken\n").unwrap().1.lines().take_while(|row| row.starts_with("  "));
    let kinds: Vec<&str> = rows.map(|row| row[8..16].trim()).collect();
    let expected = "if, and/or, else if, shortcut, else, loop, catch, jump, switch, case";
    assert_eq!(kinds.join(", "), expected);
}
