//! Tests the GitLab Code Quality report that `--gitlab` writes.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::create_topic_branch;
use crate::support::{TestProject, build_function, format_rows};

#[track_caller]
fn run_gitlab_report(project: &TestProject, command: &str, exit_code: i32) -> Vec<Value> {
    let path = project.root.join("out/quality.json");
    project.run_cli(&format!("{command} --gitlab {}", path.display())).assert_exit_code(exit_code);
    serde_json::from_str(&project.read_file("out/quality.json")).unwrap()
}

#[test]
fn issues_have_required_fields_and_stable_fingerprints() {
    let project = create_topic_branch();
    assert!(run_gitlab_report(&project, "verify", 0).is_empty());
    project.add_debt();
    project.add_debt();
    let issues = run_gitlab_report(&project, "verify", 6);
    let kinds = BTreeSet::from_iter(format_rows(&issues, "check_name severity"));
    assert_eq!(Vec::from_iter(kinds), ["crapgate/diff-uncovered minor", "crapgate/gate major"]);
    assert_eq!(issues[0]["location"], json!({ "path": "app/shop.py", "lines": { "begin": 17 } }));
    assert!(issues[0]["description"].as_str().unwrap().starts_with("fresh(x): CRAP 56.0"));
    let fingerprints = format_rows(&issues, "fingerprint");
    assert_eq!(BTreeSet::from_iter(&fingerprints).len(), issues.len());
    project
        .write_file("app/shop.py", "# A comment\n".to_owned() + &project.read_file("app/shop.py"));
    assert_eq!(format_rows(&run_gitlab_report(&project, "verify", 6), "fingerprint"), fingerprints);
}

#[test]
fn paths_are_relative_to_repository_root() {
    let project = create_topic_branch();
    let root_issues = run_gitlab_report(&project, "coverage", 0);
    project.move_to_subdirectory();
    let nested_issues = run_gitlab_report(&project, "coverage --repo service", 0);
    assert_eq!(format_rows(&nested_issues, "check_name severity"), ["crapgate/over-target minor"]);
    assert_eq!(nested_issues[0]["location"]["path"], "service/app/shop.py");
    assert_ne!(nested_issues[0]["fingerprint"], root_issues[0]["fingerprint"]);
}

#[test]
fn invalid_path_fails_before_tests_and_report_does_not_dirty_tree() {
    let project = create_topic_branch();
    project
        .run_cli("verify --gitlab app")
        .assert_exit_code(3)
        .assert_stderr_contains("is a directory");
    assert!(!project.has_path(".crapgate/lane-unit.log"));
    project.write_file("quality.json", "[]");
    project.append_to_file("app/shop.py", &build_function("tiny", 1));
    project.set_legacy_coverage(6);
    project.run_git(&["commit", "-qam", "test more"]);
    project
        .run_cli("verify --gitlab quality.json")
        .assert_exit_code(0)
        .assert_stdout_contains("1 tightened");
}
