//! Tests the counting rules of each language. Comments in each source derive its expected metrics.

mod cpp;
mod csharp;
mod equivalence;
mod go;
mod java;
mod javascript;
mod kotlin;
mod lua;
mod objectivec;
mod optional;
mod php;
mod powershell;
mod pragmas;
mod python;
mod ruby;
mod rust;
mod scala;
mod shell;
mod swift;
mod syntax_errors;
mod vue;
mod zig;

use crate::support::{PICK_SOURCE, TestProject, format_rows};

const METRICS: &str = "qualified_name ccn_std ccn_mod cognitive nesting nloc params";

/// Asserts that `source` is analyzed with no warning, and formats `field_names` of each function.
#[track_caller]
fn analyze_source(file: &str, source: &str, field_names: &str) -> Vec<String> {
    let project = TestProject::with_files(&[(file, source)]);
    assert_eq!(project.run_cli(&format!("score {file}")).stderr, "");
    format_rows(&project.score_functions(file), field_names)
}

#[test]
fn thousand_chained_conditional_operators_are_counted() {
    let chain = "a ? 1 : ".repeat(1000);
    let sources = [
        ("a.py", format!("def f(a):\n return {}0\n", "1 if a else ".repeat(1000))),
        ("a.c", format!("int f(int a) {{ return {chain}0; }}")),
        ("a.java", format!("class A {{ int f() {{ return {chain}0; }} }}")),
    ];
    for (file, source) in sources {
        assert_eq!(analyze_source(file, &source, "ccn"), ["1001"], "{file}");
    }
}

/// Each case has a file name, the text before and after the nested code, and the text that opens
/// and closes one level.
const NESTING_CASES: &[(&str, [&str; 2], [&str; 2])] = &[
    ("a.go", ["package p\nfunc f() {", "}"], ["if a {", "}"]),
    ("a.go", ["package p\nfunc f() {", "}"], ["switch { case a: g(func() {", "}) }"]),
    ("a.java", ["class A { void f() {", "; } }"], ["if (a) ", ""]),
    ("a.java", ["class A { void f() { g(", "); } }"], ["a ? g(", ") : b"]),
    ("a.java", ["class A { void f() {", "} }"], ["while (a) new B() { void g() {", "} };"]),
    ("a.py", ["def f(): (", ")"], ["a or g(", ")"]),
    ("a.py", ["def f(): (", ")"], ["a or f'{g(", ")}'"]),
    ("a.ps1", ["function f {", "}"], ["if ($a) {", "}"]),
    ("a.ps1", ["function f { (", ") }"], ["$a -or \"$(", ")\""]),
    ("a.sh", ["f() { ", "}"], ["if a; then b; ", "fi; "]),
    ("a.sh", ["f() { g ", "; }"], ["\"$(a || g ", ")\""]),
    ("a.sh", ["f() { g ", "; }"], ["$((a || 1", "))"]),
];

fn build_nested_source(wrapper: &[&str; 2], level: &[&str; 2], depth: usize) -> String {
    [wrapper[0], &level[0].repeat(depth), &level[1].repeat(depth), wrapper[1]].concat()
}

#[test]
fn thousand_nesting_levels_are_counted() {
    for (file, wrapper, level) in NESTING_CASES {
        let counts = analyze_source(file, &build_nested_source(wrapper, level, 1000), "ccn");
        let decisions = counts.iter().map(|ccn| ccn.parse::<usize>().unwrap() - 1);
        assert_eq!(decisions.sum::<usize>(), 1000, "{level:?}");
    }
}

#[test]
fn nesting_that_would_overflow_stack_is_reported() {
    for (file, wrapper, level) in NESTING_CASES {
        let project = TestProject::with_files(&[
            (file, &build_nested_source(wrapper, level, 20_000)),
            ("b.py", PICK_SOURCE),
        ]);
        project.run_cli("score").assert_stderr_contains("nested too deeply");
    }
}

#[test]
fn long_run_of_opening_brackets_is_reported_as_too_deep() {
    let openers =
        [("a.ps1", "{"), ("a.ps1", "["), ("a.sh", "a=("), ("a.sh", "\"${"), ("a.sh", "{ ")];
    for (file, opener) in openers {
        let project =
            TestProject::with_files(&[(file, &opener.repeat(100_000)), ("b.py", PICK_SOURCE)]);
        project.run_cli("score").assert_stderr_contains("nested too deeply");
    }
}

#[test]
fn nested_parameter_lists_are_limited_by_total_text_size() {
    for (file, opener) in [("a.js", "function f(a="), ("a.ps1", "function f($a=")] {
        let build_source =
            |innermost_value: &str| opener.repeat(1000) + innermost_value + &") {}".repeat(1000);
        assert_eq!(analyze_source(file, &build_source("1"), "params"), ["1"; 1000]);
        let project = TestProject::with_files(&[
            (file, &build_source(&format!("'{}'", "x".repeat(1 << 20)))),
            ("b.py", PICK_SOURCE),
        ]);
        project
            .run_cli("score --gate")
            .assert_exit_code(6)
            .assert_stderr_contains("nested too deeply");
    }
}

/// Lists the functions flagged `excluded` when a report contains `file` but none of their lines.
fn list_excluded_functions(file: &str, source: &str) -> Vec<String> {
    let last_line = source.lines().count() + 1;
    let report = format!("SF:{file}\nDA:{last_line},1\nend_of_record\n");
    let project =
        TestProject::with_files(&[(file, &format!("{source}\n\n")), ("lcov.info", &report)]);
    let mut functions = project.score_functions("--coverage lcov.info");
    functions.retain(|function| function["flag"] == "excluded");
    format_rows(&functions, "name")
}
