//! Tests the GitHub Action in `action.yml`.

mod install;
mod posting;
mod roots;

use serde_json::json;

use super::create_topic_branch;
use super::github::{GitHub, TOKEN};
use super::job::{Job, build_pull_request};
use crate::support::{TestProject, build_function};

const GATE_INPUTS: &[(&str, &str)] = &[("gate", "true")];

/// Asserts that the only comment equals the job summary and contains `fragments`. Returns it.
#[track_caller]
fn assert_comment_contains(job: &Job, github: &GitHub, fragments: &[&str]) -> String {
    assert_eq!(github.list_comment_bodies(), [job.read_summary()]);
    let summary = job.read_summary();
    for fragment in fragments {
        assert!(summary.contains(fragment), "{summary}");
    }
    summary
}

#[test]
fn tests_run_once_without_token_and_marked_debt_passes() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.replace_in_file("tests/run", "mkdir -p out", "echo ran >> .git/runs; env > .git/env");
    project.edit_plain_function();
    project.set_legacy_coverage(6);
    let job = Job::new(&project, &github);
    job.run(GATE_INPUTS).assert_exit_code(0).assert_stdout_contains("**Passed.**");
    assert_comment_contains(
        &job,
        &github,
        &["2 functions in 1 file: 1 over ceiling 6", "(accepted debt)"],
    );
    assert_eq!(project.read_file(".git/runs"), "ran\n");
    assert!(!project.read_file(".git/env").contains(TOKEN));
    assert_eq!(project.run_git(&["status", "--porcelain"]), "", "no mark is tightened");
}

#[test]
fn job_fails_only_if_gate_input_is_true() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.add_debt();
    let job = Job::new(&project, &github);
    job.run(&[])
        .assert_exit_code(0)
        .assert_stdout_contains("would fail with exit 6")
        .assert_stderr_contains("::error file=app/shop.py,line=");
    job.run(&[("gate", "yes")])
        .assert_exit_code(0)
        .assert_stdout_contains("neither true nor false");
    job.run(GATE_INPUTS).assert_exit_code(6);
    assert_comment_contains(&job, &github, &["**Failed with exit 6", "| `fresh(x)` | 7 | 56.0 |"]);
}

#[test]
fn later_base_branch_commits_are_not_attributed_to_pull_request() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.edit_plain_function();
    let mut job = Job::new(&project, &github);
    project.run_git(&["switch", "-q", "main"]);
    project.write_file("app/other.py", build_function("theirs", 9));
    project.commit_all();
    // The event still has the earlier base commit.
    project.run_git(&["switch", "-q", "--detach"]);
    project.run_git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    job.run(GATE_INPUTS)
        .assert_exit_code(0)
        .assert_stdout_contains("**Passed.**")
        .assert_stdout_contains("1 changed file: `app/shop.py`");
    project.run_git(&["switch", "-q", "topic"]);
    job.event = json!({ "pull_request": build_pull_request(&project) });
    job.run(GATE_INPUTS)
        .assert_exit_code(0)
        .assert_stdout_contains("**Passed.**")
        .assert_stdout_contains("1 changed file: `app/shop.py`");
}

#[test]
fn shallow_clone_has_no_verdict() {
    let project = create_topic_branch();
    let github = GitHub::start();
    let clone = TestProject::new();
    project.edit_plain_function();
    let job = Job { checkout: &clone, ..Job::new(&project, &github) };
    clone.run_git(&[
        "clone",
        "-q",
        "--depth=1",
        &format!("file://{}", project.root.display()),
        ".",
    ]);
    job.run(&[]).assert_exit_code(0);
    job.run(GATE_INPUTS).assert_exit_code(4);
    assert_comment_contains(&job, &github, &["**No verdict.**", "fetch-depth: 0"]);
}

#[test]
fn checkout_without_pull_request_head_has_no_verdict() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.add_debt();
    let job = Job::new(&project, &github);
    project.run_git(&["switch", "-q", "main"]);
    job.run(GATE_INPUTS).assert_exit_code(4);
    assert_comment_contains(&job, &github, &["**No verdict.**", "lacks the pull request's head"]);
}

#[test]
fn failed_lane_is_reported_despite_old_report() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.write_file("tests/run", "echo 'No module named pytest'; exit 1");
    assert!(project.has_path("out/unit.info"));
    let job = Job::new(&project, &github);
    job.run(GATE_INPUTS).assert_exit_code(5);
    let text = assert_comment_contains(
        &job,
        &github,
        &["stopped with exit 5", "> No module named pytest"],
    );
    assert!(!text.contains("Passed") && !text.contains("grade"), "{text}");
}

#[test]
fn push_event_posts_no_comment_and_keeps_exit_code() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.edit_plain_function();
    let job = Job { event_name: "push", event: json!({}), ..Job::new(&project, &github) };
    let log = job
        .run(GATE_INPUTS)
        .assert_exit_code(0)
        .assert_stdout_contains("**No changed function was evaluated**");
    assert!(!log.stdout.to_lowercase().contains("passed"), "{log:#?}");
    assert!(job.read_summary().contains("### Worklist: the whole project"));
    project.write_file("tests/failing", "test_total\n");
    project.commit_all();
    // The first run must not become a baseline that forgives the failure in the second.
    for _ in 0..2 {
        job.run(GATE_INPUTS).assert_exit_code(8).assert_stdout_contains("test_total");
    }
    assert_eq!(github.take_request_methods(), "");
}

#[test]
fn delta_false_skips_changes_and_merge_queue_checks_them() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.add_debt();
    let job = Job::new(&project, &github);
    job.run(&[("gate", "true"), ("delta", "false")]).assert_exit_code(0);
    assert_comment_contains(&job, &github, &["**No changed function was evaluated**"]);
    let event = json!({ "merge_group": { "base_sha": project.run_git(&["rev-parse", "main"]) } });
    Job { event_name: "merge_group", event, ..job }.run(GATE_INPUTS).assert_exit_code(6);
}

#[test]
fn inputs_are_not_evaluated_and_each_root_has_a_separate_comment() {
    let project = create_topic_branch();
    let github = GitHub::start();
    let root = "-my $(touch ran) \"app\"";
    project.move_to_subdirectory();
    project.run_git(&["mv", "--", "service", root]);
    project.run_git(&["branch", "-f", "main", &project.commit_all()]);
    project.append_to_file(&format!("{root}/app/shop.py"), &build_function("fresh", 7));
    let job = Job::new(&project, &github);
    let inputs = [("gate", "true"), ("working-directory", root), ("top", "$(touch ran)")];
    job.run(&inputs)
        .assert_exit_code(6)
        .assert_stdout_contains("top is not a non-negative integer");
    job.run(&[("gate", "true"), ("top", "")])
        .assert_exit_code(3)
        .assert_stdout_contains("no crapgate.toml");
    job.run(&inputs)
        .assert_exit_code(6)
        .assert_stderr_contains(&format!("::error file={root}/app/shop.py,"));
    assert_eq!(github.take_request_methods(), "GET POST GET POST GET PATCH");
    assert!(!project.has_path("ran"));
}

#[test]
fn workflow_run_for_fork_finds_pull_request_and_runs_no_tests() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.add_debt();
    project.append_settings("target = 99");
    project.run_cli("coverage").assert_exit_code(0);
    project.write_file("tests/run", "touch ran");
    let job = Job::new(&project, &github);
    let workflow_run = json!({
        "event": "pull_request",
        "head_sha": project.run_git(&["rev-parse", "HEAD"]),
        "head_branch": "topic&state=all",
        "head_repository": { "owner": { "login": "visitor" } },
    });
    let job =
        Job { event_name: "workflow_run", event: json!({ "workflow_run": workflow_run }), ..job };
    github.lock_state().pulls.push(json!({ "number": 8, "head": { "sha": "another" } }));
    job.run(GATE_INPUTS).assert_exit_code(4).assert_stdout_contains("no single open pull request");
    github.lock_state().pulls.push(build_pull_request(&project));
    job.run(&[("gate", "true"), ("delta", "false")]).assert_exit_code(6);
    assert_comment_contains(
        &job,
        &github,
        &["`fresh(x)`", "taken from the base (1):\n- `crapgate.toml`"],
    );
    assert!(
        github.lock_state().requests[0].to_lowercase().contains("head=visitor%3atopic%26state")
    );
    assert!(!project.has_path("ran"));
}
