//! Tests the migration from crapkit, which leaves crapkit's config unchanged.

use crate::support::{RATCHET_FILE, TestProject, assert_cli_error, format_list};

const CRAPKIT_RATCHET_FILE: &str = "crapkit-ratchet.tsv";

/// Creates a project that uses crapkit. Its lane copies a report, so the tests do not need Python.
fn create_crapkit_project() -> TestProject {
    let project = TestProject::from_fixture("switch");
    project.write_file(".gitignore", ".crapkit/\n");
    let files = r#"{"shop/tax.py": {"executed_lines": [1, 2, 3], "missing_lines": [4, 5, 6], "executed_branches": [[2, 3]], "missing_branches": [[2, 4], [4, 5], [4, 6]]}}"#;
    project.write_file(
        "report.json",
        format!(r#"{{"meta": {{"branch_coverage": true}}, "files": {files}}}"#),
    );
    project.write_file("junit.xml", "<testsuite><testcase name='a'/></testsuite>");
    project.replace_in_file(
        "crapkit.toml",
        "{python} -m pytest",
        "cp report.json .crapkit/cov/py.json; cp junit.xml .crapkit/cov; true",
    );
    project.run_git(&["init", "-q", "-b", "main"]);
    project.commit_all();
    project
}

#[test]
fn gates_require_migration_and_pass_after_it() {
    let project = create_crapkit_project();
    for command in
        ["verify", "hook-precommit", "rescore shop/tax.py --gate", "ratchet seed", "ratchet report"]
    {
        assert_cli_error(&project, command, 3, "run `crapgate ratchet migrate` once");
    }
    let plan = project.run_json("ratchet migrate --dry-run");
    assert!(!project.has_path(RATCHET_FILE));
    let result = project.run_json("ratchet migrate");
    assert_eq!((&result["steps"], result["found"].as_u64()), (&plan["steps"], Some(7)));
    let rescored: Vec<_> = format_list(&result, "steps", "action long_name from")
        .into_iter()
        .filter_map(|step| Some(step.strip_prefix("rescored ")?.to_owned()))
        .collect();
    insta::assert_snapshot!(rescored.join("\n"));
    assert!(project.read_marks().contains(&"shop/tax.py rate(country) 6.7969".into()));
    assert!(
        project.read_marks().contains(&"shop/price.py Coupon.check(self, total) 12.0000".into())
    );
    assert_eq!(project.run_git(&["status", "--porcelain"]), format!("?? {RATCHET_FILE}"));
    project.run_verify("", 0);
    project.commit_all();
    project.run_verify("", 0);
}

#[test]
fn mark_without_matching_function_is_listed() {
    let project = create_crapkit_project();
    project.append_to_file(CRAPKIT_RATCHET_FILE, "shop/tax.py\tgone( a )\t9.0000\n");
    project
        .run_cli("ratchet migrate")
        .assert_exit_code(0)
        .assert_stdout_contains("not found 1")
        .assert_stdout_contains("shop/tax.py  gone( a ): 9");
}

#[test]
fn configured_crapkit_ratchet_file_is_left_unchanged() {
    let project = create_crapkit_project();
    project.write_file("quality/marks.tsv", project.read_file(CRAPKIT_RATCHET_FILE));
    project.remove_file(CRAPKIT_RATCHET_FILE);
    project.replace_in_file("crapkit.toml", "target = 6", "ratchet_file = 'quality/marks.tsv'");
    project.commit_all();
    assert_cli_error(&project, "verify", 3, "quality/marks.tsv contains crapkit's marks");
    project.run_cli("ratchet migrate").assert_exit_code(0);
    assert_eq!(project.run_git(&["status", "--porcelain"]), format!("?? quality/{RATCHET_FILE}"));
    project.commit_all();
    project.remove_file("quality/marks.tsv");
    assert_eq!(project.run_verify("--base HEAD", 0)["unmarked_over_target"], 0);
}

#[test]
fn marked_function_edited_before_migration_stays_exempt() {
    let project = create_crapkit_project();
    project.run_git(&["checkout", "-qb", "work"]);
    project.replace_in_file("shop/tax.py", "0.2\n", "0.21\n");
    project.run_cli("ratchet migrate").assert_exit_code(0);
    project.commit_all();
    assert_ne!(project.run_verify("", 0)["judged"], 0);
}

#[test]
fn method_is_distinguished_from_same_name_in_inner_class() {
    let project = TestProject::with_repository(&[
        (
            "crapkit.toml",
            "[crapkit]\ntarget = 1\n[[scope]]\nname = 'app'\npaths = ['app']\nlanguages = ['java']\ncoverage_optional = true\n",
        ),
        (
            "app/Bag.java",
            "class Bag {\n  class Item {\n    int size(int a) { return a; }\n  }\n  int size(int a) { return a > 0 ? a : 0; }\n}\n",
        ),
    ]);
    let header: String = create_crapkit_project()
        .read_file(CRAPKIT_RATCHET_FILE)
        .split_inclusive('\n')
        .take_while(|line| !line.starts_with("shop/"))
        .collect();
    project.write_file(CRAPKIT_RATCHET_FILE, header + "app/Bag.java\tBag::size( int a)\t2.0000\n");
    assert_eq!(
        format_list(&project.run_json("ratchet migrate"), "steps", "action long_name"),
        ["rescored Bag.size(int a)"]
    );
}
