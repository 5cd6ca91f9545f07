//! Tests the Istanbul JSON parser.

use serde_json::{Value, json};

use super::score_with_report;

#[test]
fn columns_are_utf16_code_units() {
    let build_range = |start: u32, end: u32| json!({ "start": { "line": 1, "column": start }, "end": { "line": 1, "column": end } });
    let build_function_entry = |column| json!({ "name": "(anonymous_0)", "decl": build_range(column, column + 1), "loc": build_range(column + 6, column + 7) });
    let report = json!({ "a.js": {
        "statementMap": { "0": build_range(27, 28), "1": build_range(36, 37) }, "s": { "0": 1, "1": 0 },
        "fnMap": { "0": build_function_entry(21), "1": build_function_entry(30) }, "f": { "0": 1, "1": 0 },
        "branchMap": {}, "b": {},
    }});
    let rows = score_with_report(
        "a.js",
        "use('🦀🦀🦀🦀語語語語語', () => 1, () => 2);",
        &report.to_string(),
    );
    assert_eq!(rows, ["(anonymous) measured 1.0", "(anonymous) measured 0.0"]);
}

fn build_span(line: u32, column: Value, end_line: u32) -> Value {
    json!({ "start": { "line": line, "column": column }, "end": { "line": end_line, "column": null } })
}

#[test]
fn missing_columns_locations_and_declarations_are_accepted() {
    let empty_location = json!({ "start": {}, "end": {} });
    let decision = build_span(2, json!(-1), 2);
    let report = json!({ "a.js": {
        "statementMap": { "0": decision }, "s": { "0": -1 },
        "fnMap": { "0": { "name": "f", "loc": build_span(1, Value::Null, 3) } }, "f": { "0": 1 },
        "branchMap": { "0": { "type": "if", "loc": decision, "locations": [decision, empty_location] } },
        "b": { "0": [1, 0] },
    }});
    let source = "function f(a) {\n  if (a) g();\n}\n";
    assert_eq!(score_with_report("a.js", source, &report.to_string()), ["f measured 0.5"]);
}

#[test]
fn script_level_block_is_not_assigned_to_first_function() {
    let build_block =
        |end_line| json!({ "type": "branch", "loc": build_span(1, json!(0), end_line) });
    let inner = json!({ "type": "branch", "loc": build_span(2, json!(9), 2) });
    let report = json!({ "a.js": {
        "statementMap": {}, "s": {}, "fnMap": {}, "f": {},
        "branchMap": { "0": build_block(4), "1": build_block(3), "2": inner },
        "b": { "0": [1], "1": [1], "2": [0] },
    }});
    let source = "function f(a) {\n  if (a) g();\n}\nf();\n";
    assert_eq!(score_with_report("a.js", source, &report.to_string()), ["f measured 0.5"]);
}
