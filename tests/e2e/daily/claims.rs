//! Tests claims, which reserve a function for one owner.

use std::collections::BTreeSet;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{
    TestProject, build_function, create_measured_project, create_sample_project, format_list,
};

fn get_next_handle(project: &TestProject, flags: &str) -> Value {
    project.run_json(&format!("next-item {flags}"))["item"]["handle"].clone()
}

#[test]
fn claim_hides_function_until_released_or_expired() {
    let project = create_measured_project();
    assert_eq!(get_next_handle(&project, "--claim --owner agent-1"), "worst");
    assert_eq!(
        format_list(&project.run_json("claims"), "claims", "id path handle owner"),
        ["1 app/worst.py worst agent-1"]
    );
    assert_eq!(get_next_handle(&project, ""), "legacy");
    assert_eq!(project.run_json("next-item")["skipped_claimed"], 1);
    assert_eq!(format_list(&project.run_json("brief --batch 1"), "packets", "handle"), ["legacy"]);
    assert_eq!(
        format_list(&project.run_json("worklist"), "active", "handle")[..2]
            .iter()
            .filter(|handle| *handle == "worst")
            .count(),
        1
    );
    assert_eq!(
        project.run_cli_after_days("next-item", 1).assert_exit_code(0).parse_json()["item"]["handle"],
        "worst"
    );
    project
        .run_cli("claims add app/worst.py worst")
        .assert_exit_code(1)
        .assert_stderr_contains("agent-1 has claimed");
    project
        .run_cli("claims release app/worst.py wurst")
        .assert_exit_code(1)
        .assert_stderr_contains("app/worst.py worst");
    project.run_cli("claims release app/worst.py").assert_exit_code(1);
    assert_eq!(project.run_json("claims release app/worst.py worst")["released"], 1);
    assert_eq!(get_next_handle(&project, ""), "worst");
    assert!(project.run_json("brief app/worst.py worst")["attempts"][0]["closed"].is_string());
    project
        .run_cli("claims add app/shop.py legacy")
        .assert_exit_code(0)
        .assert_stdout_contains("by test <test@example.com>");
    assert_eq!(project.run_json("claims release --all")["released"], 1);
}

#[test]
fn claim_follows_edited_function_and_closes_when_it_is_deleted() {
    let project = create_measured_project();
    get_next_handle(&project, "--claim");
    for (old, new) in
        [("worst(x)", "worst(x, y)"), ("def worst", "def renamed"), ("x == 2", "x == 20")]
    {
        project.replace_in_file("app/worst.py", old, new);
        project.run_cli("coverage").assert_exit_code(0);
        assert_eq!(get_next_handle(&project, ""), "legacy");
    }
    assert_eq!(format_list(&project.run_json("claims"), "claims", "long_name"), ["renamed(x, y)"]);
    project.write_file("app/worst.py", "def broken(:\n");
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_json("claims")["open"], 1);
    project.write_file("app/worst.py", "value = 1\n");
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_json("claims")["open"], 0);
}

#[test]
fn verify_closes_completed_claims() {
    let project = create_measured_project();
    project.run_json("next-item --claim --top 2");
    project.write_file("app/worst.py", build_function("worst", 2));
    project.run_cli("coverage").assert_exit_code(0);
    assert_eq!(project.run_json("claims")["open"], 2);
    project.run_cli("verify --base HEAD").assert_exit_code(0);
    assert_eq!(format_list(&project.run_json("claims"), "claims", "handle"), ["legacy"]);
}

#[test]
fn worktrees_share_claims_and_close_only_their_own() {
    let project = create_measured_project();
    project.run_git(&["worktree", "add", "-q", "-b", "side", "../side"]);
    project.run_cli("coverage --repo ../side").assert_exit_code(0);
    assert_eq!(get_next_handle(&project, "--claim --repo ../side"), "worst");
    assert_eq!(get_next_handle(&project, ""), "legacy");
    project.write_file("app/worst.py", build_function("worst", 2));
    project.run_cli("verify --base HEAD").assert_exit_code(0);
    assert_eq!(project.run_json("claims --repo ../side")["open"], 1);
}

#[test]
fn concurrent_processes_claim_distinct_functions() {
    let project = create_sample_project();
    project.write_file(
        "app/many.py",
        (0..25).map(|index| build_function(&format!("f{index}"), 7)).collect::<String>(),
    );
    project.commit_all();
    project.run_cli("coverage").assert_exit_code(0);
    let spawn_claim =
        |_| project.build_cli_command("next-item --claim").stdout(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> = (0..20).map(spawn_claim).collect();
    let read_handle = |child: std::process::Child| {
        let result: Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        result["item"]["handle"].as_str().unwrap().to_owned()
    };
    assert_eq!(children.into_iter().map(read_handle).collect::<BTreeSet<_>>().len(), 20);
    assert_eq!(project.run_json("claims")["open"], 20);
}

#[test]
fn claim_does_not_apply_to_similar_functions() {
    let project = create_measured_project();
    project.write_file("app/twin.py", build_function("worst", 9));
    project.write_file(
        "app/two.py",
        "class A:\n    def total(a): pass\nclass B:\n    def total(b): return 1\n",
    );
    for function in ["worst.py worst", "twin.py worst", "two.py A.total", "two.py 4"] {
        project.run_cli(&format!("claims add app/{function}")).assert_exit_code(0);
    }
    project
        .run_cli("claims release app/two.py total")
        .assert_exit_code(1)
        .assert_stderr_contains("matches 2 claims");
    assert_eq!(project.run_json("claims release app/two.py 4")["released"], 1);
    project.replace_in_file("app/twin.py", "def worst", "def renamed");
    assert_eq!(project.run_json("claims release app/twin.py renamed")["released"], 1);
    assert_eq!(format_list(&project.run_json("claims"), "claims", "id"), ["1", "3"]);
}
