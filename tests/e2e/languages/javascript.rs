//! Tests the JavaScript and TypeScript analyzer.

use super::{METRICS, analyze_source, list_excluded_functions};
use crate::support::TestProject;

#[test]
fn metrics_count_each_construct() {
    let source = "
function walk({ a, b }, depth = a ? 1 : 2, ...rest) { // ccn 1, cognitive 1
  outer: for (const x of a?.items ?? []) {            // ccn 2, cognitive 1
    switch (x) {                                      // cognitive 2
      case 1: case 2: continue outer;                 // two labels, cognitive 1
      default: walk(x);                               // cognitive 1
    }
    /* no code */
    do x.n ||= `${a && (b && c) || d}`; while (x);    // ccn 5, cognitive 2 + 2
  }
  try { p.catch(h); } catch { if (a) b(); else if (c) d(); else e(); } // ccn 3, cognitive 1 + 2 + 1 + 1
}";
    assert_eq!(analyze_source("a.js", source, METRICS), ["walk 14 13 15 2 10 3"]);
}

#[test]
fn anonymous_function_is_named_after_assignment_target() {
    let source = "
namespace Shop { export class Cart {
  @logged(() => 1)
  get size() { return 1; }
  #drop = async (x: number): Promise<void> => {};
  [Symbol.iterator]() {}
  [pick(() => 2)]() {}
} }
const api = { 'on-load': function () {}, curry: (a => b => c) as F };
Cart.prototype.add = function (item) {};
export default function () {}
";
    let expected = [
        "Shop.Cart.(anonymous)() 3",
        "Shop.Cart.size() 4",
        "Shop.Cart.#drop(x: number) 5",
        "Shop.Cart.[Symbol.iterator]() 6",
        "Shop.Cart.(anonymous)() 7",
        "Shop.Cart.(anonymous)() 7",
        "api.on-load() 9",
        "api.curry(a) 9",
        "api.curry.(anonymous)(b) 9",
        "Cart.prototype.add(item) 10",
        "(anonymous)() 11",
    ];
    assert_eq!(analyze_source("a.mts", source, "long_name start"), expected);
}

#[test]
fn in_source_tests_and_static_blocks_are_not_listed() {
    let source = "class A { static { if (a) b(); } m() {} }\nif (import.meta.vitest) { it('x', () => { const f = () => 1; }); }";
    assert_eq!(analyze_source("a.js", source, "name ccn"), ["m 1"]);
}

#[test]
fn scripts_and_declaration_files_are_parsed() {
    assert_eq!(
        analyze_source("a.cjs", "with (a) { var await = 010; }\nreturn function f() {};", "name"),
        ["f"]
    );
    assert_eq!(
        analyze_source("a.js", "export const f = async () => <a/>;\nawait f();", "name"),
        ["f"]
    );
    assert_eq!(
        analyze_source(
            "a.d.ts",
            "export const a: number;\nexport function f(): void;\nexport class A { m(): void; }",
            "name"
        ),
        [""; 0]
    );
}

#[test]
fn ignore_hint_excludes_only_its_node_branch_or_line() {
    let source = "
/* istanbul ignore next: never run */ function reason() {}
const bracketed = /* istanbul ignore next */ (function () {});
run(/* v8 ignore next -- @preserve */ a || function operand() {}, function beside() {});
/* istanbul ignore if */
if (a) { function then() {} } else { function keptElse() {} }
if (a) {} else /* istanbul ignore else */ if (b) { function keptThen() {} } else { function otherwise() {} }
function trailed() {} /* c8 ignore next */
function below() {}";
    let expected = ["reason", "bracketed", "operand", "then", "otherwise", "trailed"];
    assert_eq!(list_excluded_functions("a.js", source), expected);
}

#[test]
fn code_after_lexer_error_is_reported() {
    for invalid_token in [
        "\u{1b}",
        "\u{2103}",
        "\u{fffd}",
        "'open",
        "`open",
        "/* open",
        "a = /open",
        "1x",
        "0x",
        "#",
    ] {
        for header in ["", "// @flow"] {
            let source =
                format!("{header}\nfunction f() {{}}\n{invalid_token}\nfunction g() {{}}\n");
            let project =
                TestProject::with_files(&[("a.js", &source), ("b.js", "function h() {}")]);
            project
                .run_cli("score --gate")
                .assert_exit_code(6)
                .assert_stderr_contains("warning: a.js is ");
        }
    }
}

#[test]
fn flow_is_parsed_only_if_valid_as_typescript() {
    let source = "// @flow\nexport function f(a?: number): boolean { return a && <b/>; }";
    assert_eq!(analyze_source("a.js", source, "name ccn"), ["f 2"]);
    let project = TestProject::with_files(&[("a.js", "// @flow\nfunction f(a: {| b: 1 |}) {}")]);
    project.run_cli("score").assert_exit_code(5).assert_stderr_contains("Flow is not supported");
}
