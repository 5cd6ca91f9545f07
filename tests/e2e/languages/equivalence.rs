//! Tests that equivalent programs have the same metrics in every language.

use crate::support::{TestProject, format_rows};

/// A language's template for each line of a program. `@` is the placeholder for a condition.
#[derive(Clone, Copy)]
struct Syntax {
    file: &'static str,
    function: [&'static str; 2],
    /// `if`, `elif`, `else` and `fi`.
    branch: [&'static str; 4],
    /// `while` and `done`.
    loop_syntax: [&'static str; 2],
    logical: [&'static str; 2],
    variable: &'static str,
    statement: &'static str,
}

const C: Syntax = Syntax {
    file: "a.c",
    function: ["void f() {", "}"],
    branch: ["if (@) {", "} else if (@) {", "} else {", "}"],
    loop_syntax: ["while (@) {", "}"],
    logical: ["&&", "||"],
    variable: "a",
    statement: "work();",
};
const NO_PARENTHESES: Syntax = Syntax {
    branch: ["if @ {", "} else if @ {", "} else {", "}"],
    loop_syntax: ["while @ {", "}"],
    statement: "work()",
    ..C
};
const SCRIPT: Syntax = Syntax { function: ["function f() {", "}"], ..C };
const METHOD: Syntax = Syntax { function: ["class A { void f() {", "} }"], ..C };
const KEYWORD_OPERATORS: [&str; 2] = ["and", "or"];

#[rustfmt::skip]
const LANGUAGES: [Syntax; 20] = [
    C,
    Syntax { file: "a.m", function: ["@implementation A\n- (void)f {", "}\n@end"], ..C },
    Syntax { file: "a.java", ..METHOD },
    Syntax { file: "a.cs", ..METHOD },
    Syntax { file: "a.js", ..SCRIPT },
    Syntax { file: "a.ts", ..SCRIPT },
    Syntax { file: "a.tsx", ..SCRIPT },
    Syntax { file: "a.vue", function: ["<script>\nfunction f() {", "}\n</script>"], ..C },
    Syntax { file: "a.php", function: ["<?php function f() {", "}"], variable: "$a", ..C },
    Syntax { file: "a.kt", function: ["fun f() {", "}"], statement: "work()", ..C },
    Syntax { file: "a.scala", function: ["def f() = {", "}"], statement: "work()", ..C },
    Syntax { file: "a.zig", function: ["fn f() void {", "}"], logical: KEYWORD_OPERATORS, ..C },
    Syntax { file: "a.rs", function: ["fn f() {", "}"], statement: "work();", ..NO_PARENTHESES },
    Syntax { file: "a.swift", function: ["func f() {", "}"], ..NO_PARENTHESES },
    Syntax { file: "a.go", function: ["package p\nfunc f() {", "}"], loop_syntax: ["for @ {", "}"], ..NO_PARENTHESES },
    Syntax {
        file: "a.ps1", branch: ["if (@) {", "} elseif (@) {", "} else {", "}"],
        logical: ["-and", "-or"], variable: "$a", statement: "work", ..SCRIPT
    },
    Syntax {
        file: "a.sh", function: ["f() {", "}"], branch: ["if @; then", "elif @; then", "else", "fi"],
        loop_syntax: ["while @; do", "done"], statement: "work", ..C
    },
    Syntax {
        file: "a.py", function: ["def f():", ""], branch: ["if @:", "elif @:", "else:", ""],
        loop_syntax: ["while @:", ""], logical: KEYWORD_OPERATORS, ..NO_PARENTHESES
    },
    Syntax {
        file: "a.rb", function: ["def f", "end"], branch: ["if @", "elsif @", "else", "end"],
        loop_syntax: ["while @", "end"], ..NO_PARENTHESES
    },
    Syntax {
        file: "a.lua", function: ["function f()", "end"],
        branch: ["if @ then", "elseif @ then", "else", "end"], loop_syntax: ["while @ do", "end"],
        logical: KEYWORD_OPERATORS, ..NO_PARENTHESES
    },
];

impl Syntax {
    /// `program` is a list of lines separated by `;`. Each line is a keyword, followed by the
    /// logical operators of its condition.
    fn render_program(&self, program: &str) -> String {
        let mut source = format!("{}\n", self.function[0]);
        let mut depth = 1;
        for line in program.split(';') {
            let mut tokens = line.split_whitespace();
            let (template, closed_levels, opened_levels) = match tokens.next().unwrap() {
                "if" => (self.branch[0], 0, 1),
                "elif" => (self.branch[1], 1, 1),
                "else" => (self.branch[2], 1, 1),
                "fi" => (self.branch[3], 1, 0),
                "while" => (self.loop_syntax[0], 0, 1),
                "done" => (self.loop_syntax[1], 1, 0),
                _ => (self.statement, 0, 0),
            };
            let condition = tokens.fold(self.variable.to_owned(), |left, operator| {
                format!("{left} {} {}", self.logical[usize::from(operator == "or")], self.variable)
            });
            depth -= closed_levels;
            source += &format!("{}{}\n", " ".repeat(depth), template.replace('@', &condition));
            depth += opened_levels;
        }
        format!("{source}{}\n", self.function[1])
    }
}

#[track_caller]
fn assert_metrics_in_all_languages(program: &str, expected: &str) {
    let project = TestProject::new();
    for language in &LANGUAGES {
        project.write_file(language.file, language.render_program(program));
    }
    let mut expected_rows = LANGUAGES.map(|language| format!("{} f {expected}", language.file));
    expected_rows.sort();
    let actual = format_rows(
        &project.score_functions("--gate --target 2000"),
        "path name ccn_std cognitive nesting",
    );
    assert_eq!(actual, expected_rows, "{program:.80}");
}

#[test]
fn equivalent_programs_have_same_metrics() {
    // The expected values are ccn, cognitive complexity and nesting.
    let cases = [
        ("work", "1 0 0"),
        ("if; work; fi", "2 1 1"),
        ("if; work; fi; if; work; fi", "3 2 1"),
        ("if; work; else; work; fi", "2 2 1"),
        ("if; work; elif; work; elif; work; else; work; fi", "4 4 1"),
        ("if; work; else; work; if; work; fi; fi", "3 4 2"),
        ("if; work; elif; if; work; fi; fi", "4 4 2"),
        ("while; work; done", "2 1 1"),
        ("while; while; if; work; fi; done; done", "4 6 3"),
        ("if and and; work; fi", "4 2 1"),
        ("if and or; work; fi", "4 3 1"),
        ("while or and or; work; done", "5 4 1"),
        ("if; work; elif or; work; fi", "4 3 1"),
    ];
    for (program, expected) in cases {
        assert_metrics_in_all_languages(program, expected);
    }
}

#[test]
fn thousand_nesting_levels_are_counted() {
    let program = format!("{}work{}", "if;".repeat(1000), ";fi".repeat(1000));
    assert_metrics_in_all_languages(&program, "1001 500500 1000");
}

#[test]
fn thousand_else_ifs_are_counted() {
    assert_metrics_in_all_languages(
        &format!("if; work;{} fi", "elif; work;".repeat(999)),
        "1001 1000 1",
    );
}

#[test]
fn thousand_logical_operators_are_counted() {
    assert_metrics_in_all_languages(&format!("if{}; work; fi", " and".repeat(1000)), "1002 2 1");
}
