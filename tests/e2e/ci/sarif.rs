//! Tests the SARIF output against the requirements of GitHub code scanning.

use serde_json::Value;

use super::create_topic_branch;
use crate::support::{APP_SCOPE, TestProject};

fn read_sarif_run(project: &TestProject, path: &str) -> Value {
    serde_json::from_str::<Value>(&project.read_file(path)).unwrap()["runs"][0].take()
}

#[test]
fn paths_are_relative_to_repository_root_and_rules_have_required_texts() {
    let project = create_topic_branch();
    project.move_to_subdirectory();
    project.run_cli("coverage --repo service --sarif out/crap.sarif").assert_exit_code(0);
    let run = read_sarif_run(&project, "service/out/crap.sarif");
    let location = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "service/app/shop.py");
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == run["results"][0]["ruleId"]));
    for field in ["shortDescription", "fullDescription", "help"] {
        assert!(rules.iter().all(|rule| rule[field]["text"].is_string()), "{field}");
    }
}

#[test]
fn results_are_truncated_at_limit_with_warning() {
    let config = format!("{APP_SCOPE}coverage_optional = true\ntarget = 1\n");
    let source: String =
        (0..25_001).map(|index| format!("def f{index}(x): return x or 1\n")).collect();
    let project =
        TestProject::with_repository(&[("crapgate.toml", &config), ("app/a.py", &source)]);
    project
        .run_cli("coverage --sarif crap.sarif")
        .assert_exit_code(0)
        .assert_stderr_contains("the first 25000 of 25001 findings");
    assert_eq!(read_sarif_run(&project, "crap.sarif")["results"].as_array().unwrap().len(), 25_000);
}
