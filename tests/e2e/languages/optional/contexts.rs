//! Tests the `contexts` interface, which lists the tests that ran each line.

use std::assert_matches;

use crapgate_runtime::{PluginError, ReportInput};

use super::{PLUGINS, run_with_plugin_stack};

const REPORT: &str = r#"{"meta": {"show_contexts": true}, "files": {
  "shop/cart.py": {"executed_lines": [1, 2, 10], "functions": {"f": {"contexts": {"7": ["other|run"]}}},
    "contexts": {"0": ["t|run"], "1": [""], "10": ["t.py::b[x|y]|run", ""], "2": ["t.py::a|setup", "t.py::a|run", "plain"]}},
  "shop/mycart.py": {"contexts": {"1": ["t.py::c|run"]}},
  "old/cart.py": {"executed_lines": [1]},
  "web\\cart.py": {"contexts": {"3": ["t.py::d|teardown"]}}}}"#;

fn list_tests_by_line(lane: &str, report: &'static str) -> Result<Vec<String>, PluginError> {
    let plugin = PLUGINS.iter().find(|plugin| plugin.identity.name == lane).unwrap();
    let input =
        ReportInput { reader: Box::new(report.as_bytes()), size_bytes: report.len() as u64 };
    let lines = run_with_plugin_stack(|| plugin.parse_tests_by_line(input, "cart.py"))?;
    Ok(lines
        .iter()
        .map(|(path, line, tests)| format!("{path}:{line} {}", tests.join(" ")))
        .collect())
}

#[test]
fn coveragepy_lists_tests_of_each_line() {
    assert_eq!(
        list_tests_by_line("coveragepy", REPORT).unwrap(),
        ["shop/cart.py:2 plain t.py::a", "shop/cart.py:10 t.py::b[x|y]", "web\\cart.py:3 t.py::d"]
    );
    assert_matches!(
        list_tests_by_line("coveragepy", &REPORT[..200]),
        Err(PluginError::InvalidInput(_))
    );
    assert_matches!(
        list_tests_by_line("lcov", ""),
        Err(PluginError::MissingInterface { interface: "contexts", .. })
    );
}
