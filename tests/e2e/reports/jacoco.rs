//! Tests the JaCoCo XML parser.

use super::{SCORE_COMMAND, score_project, score_with_report};
use crate::support::{TestProject, format_rows};

const CART_SOURCE: &str = "package com.shop;
class Cart {
    Cart(int a) {
        if (a > 0) a++;
    }
    void run() {
        go(new Object() {});
        stop();
    }
}
";

fn build_report(package: &str, content: &str) -> String {
    format!(
        "<report name='r'><group name='a'><group name='b'><package name='{package}'>{content}</package></group></group></report>"
    )
}

fn build_class(name: &str, method: &str, line: u32, counter: &str) -> String {
    format!(
        "<class name='com/shop/{name}' sourcefilename='Cart.java'><method name='{method}' line='{line}'>{counter}</method></class>"
    )
}

fn build_counter(kind: &str, covered: u32, missed: u32) -> String {
    format!("<counter type='{kind}' covered='{covered}' missed='{missed}'/>")
}

fn build_source_file(lines: &str) -> String {
    format!("<sourcefile name='Cart.java'>{lines}</sourcefile>")
}

const HALF_COVERED_CONSTRUCTOR_LINE: &str = "<line nr='4' ci='2' cb='1' mb='1'/>";

#[test]
fn lines_are_used_without_methods_and_missing_counts_are_zero() {
    let lines =
        format!("{HALF_COVERED_CONSTRUCTOR_LINE}<line nr='7' ci='1' mi='4'/><line nr='8' mi='1'/>");
    let actual = score_with_report(
        "com/shop/Cart.java",
        CART_SOURCE,
        &build_report("com/shop", &build_source_file(&lines)),
    );
    assert_eq!(actual, ["Cart measured 0.5", "run measured 0.5"]);
}

#[test]
fn explicit_constructor_uses_its_counters_and_anonymous_one_is_ignored() {
    let classes = [
        build_class(
            "Cart",
            "&lt;init&gt;",
            4,
            &(build_counter("BRANCH", 1, 3) + &build_counter("LINE", 1, 0)),
        ),
        build_class("Cart", "run", 7, &build_counter("LINE", 1, 1)),
        build_class("Cart$1", "&lt;init&gt;", 7, &build_counter("LINE", 1, 0)),
    ];
    let actual = score_with_report(
        "com/shop/Cart.java",
        CART_SOURCE,
        &build_report("com/shop", &classes.concat()),
    );
    assert_eq!(actual, ["Cart measured 0.25", "run measured 0.5"]);
}

#[test]
fn shards_merge_per_line() {
    let build_shard = |first: u32, second: u32| {
        let lines = format!("<line nr='7' ci='{first}'/><line nr='8' ci='{second}'/>");
        build_report(
            "com/shop",
            &(build_class("Cart", "run", 7, &build_counter("LINE", 1, 1))
                + &build_source_file(&lines)),
        )
    };
    let project = TestProject::with_files(&[
        ("Cart.java", CART_SOURCE),
        ("1", &build_shard(1, 0)),
        ("2", &build_shard(0, 1)),
    ]);
    assert_eq!(format_rows(&project.score_functions("--coverage 1 --coverage 2"), "cov")[1], "1.0");
}

#[test]
fn source_outside_package_directory_is_matched_by_package_declaration() {
    let commented =
        CART_SOURCE.replace("package com.shop;", "/* package no; */ package com.shop; // a/b");
    let project = TestProject::with_files(&[
        ("src/a/Cart.java", &commented),
        ("src/b/Cart.java", &CART_SOURCE.replace("com.shop", "com.other")),
        ("report", &build_report("com/shop", &build_source_file(HALF_COVERED_CONSTRUCTOR_LINE))),
    ]);
    assert_eq!(score_project(&project, "cov"), ["0.5", "0.0", "0.0", "0.0"]);
    project.write_file("src/b/Cart.java", CART_SOURCE);
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(5)
        .assert_stderr_contains("com/shop/Cart.java (src/a/Cart.java, src/b/Cart.java)");
}

#[test]
fn kotlin_and_scala_sources_are_matched_by_package_clause() {
    let kotlin =
        "@file:JvmName(\"Carts\")\npackage com.`shop`\nfun f(a: Int) {\n    if (a > 0) g()\n}\n";
    let scala = "package com\npackage shop\ndef f(a: Int) = {\n  if (a > 0) g()\n}\n";
    for (name, source) in [("Cart.kt", kotlin), ("Cart.scala", scala)] {
        let report = build_report("com/shop", &build_source_file(HALF_COVERED_CONSTRUCTOR_LINE))
            .replace("Cart.java", name);
        assert_eq!(score_with_report(&format!("src/{name}"), source, &report), ["f measured 0.5"]);
    }
}

#[test]
fn synthetic_method_is_not_matched_to_mangled_method() {
    let source = "package com.shop\ninternal fun f(a: Int = 1) {\n    g(a)\n}\n";
    let build_method = |name: &str, line, covered: u32| {
        let counters = ["LINE", "METHOD"].map(|kind| build_counter(kind, covered, 1 - covered));
        build_class("CartKt", name, line, &counters.concat()).replace("Cart.java", "Cart.kt")
    };
    let classes = build_method("f$main", 3, 1) + &build_method("f$main$default", 2, 0);
    assert_eq!(
        score_with_report("Cart.kt", source, &build_report("com/shop", &classes)),
        ["f measured 0.5"]
    );
}

#[test]
fn class_with_same_name_in_other_package_is_not_matched() {
    let project = TestProject::with_files(&[("src/com/shop/Cart.java", CART_SOURCE)]);
    for package in ["org/shop", ""] {
        project.write_file(
            "report",
            build_report(package, &build_source_file(HALF_COVERED_CONSTRUCTOR_LINE)),
        );
        project
            .run_cli(SCORE_COMMAND)
            .assert_exit_code(5)
            .assert_stderr_contains("none of the 1 files");
    }
}

#[test]
fn warns_about_classes_without_line_numbers() {
    let class =
        build_class("Cart", "run", 7, &build_counter("METHOD", 1, 0)).replace(" line='7'", "");
    let project = TestProject::with_files(&[
        ("Cart.java", CART_SOURCE),
        ("report", &build_report("com/shop", &class)),
    ]);
    project
        .run_cli(SCORE_COMMAND)
        .assert_exit_code(0)
        .assert_stderr_contains("javac -g")
        .assert_stdout_contains("2 untested");
}
