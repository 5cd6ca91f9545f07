//! Tests how the Action creates and updates its pull request comment.

use super::{GATE_INPUTS, assert_comment_contains};
use crate::ci::create_topic_branch;
use crate::ci::github::{BOT_LOGIN, GitHub};
use crate::ci::job::Job;
use crate::support::build_function;

const MARKER: &str = "<!-- crapgate-action -->\n";

#[test]
fn later_pushes_update_the_same_comment() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.add_debt();
    let job = Job::new(&project, &github);
    job.run(&[]).assert_exit_code(0);
    assert!(assert_comment_contains(&job, &github, &["**Failed"]).starts_with(MARKER));
    project.run_git(&["checkout", "main", "app"]);
    project.edit_plain_function();
    let job = Job::new(&project, &github);
    job.run(&[]).assert_exit_code(0);
    assert_comment_contains(&job, &github, &["**Passed.**"]);
    assert_eq!(github.take_request_methods(), "GET POST GET PATCH");
}

#[test]
fn finds_own_comment_on_later_page_and_ignores_similar_ones() {
    let project = create_topic_branch();
    let github = GitHub::start();
    github.lock_state().add_comment("visitor", MARKER);
    github.lock_state().add_comment(BOT_LOGIN, &format!("Another action quotes {MARKER}"));
    for _ in 2..200 {
        github.lock_state().add_comment("visitor", "Any news?");
    }
    let before = github.list_comment_bodies();
    let job = Job::new(&project, &github);
    job.run(&[]).assert_exit_code(0);
    assert_eq!(github.take_request_methods(), "GET GET GET POST");
    job.run(&[]).assert_exit_code(0);
    assert_eq!(github.take_request_methods(), "GET GET GET PATCH");
    assert_eq!(github.list_comment_bodies(), [before, vec![job.read_summary()]].concat());
}

#[test]
fn read_only_token_does_not_change_job_result() {
    let project = create_topic_branch();
    let github = GitHub::start();
    github.lock_state().forced_statuses = vec![("POST", 403); 2];
    project.edit_plain_function();
    Job::new(&project, &github)
        .run(GATE_INPUTS)
        .assert_exit_code(0)
        .assert_stdout_contains("The token may not comment (HTTP 403)");
    project.add_debt();
    let job = Job::new(&project, &github);
    job.run(GATE_INPUTS).assert_exit_code(6).assert_stdout_contains("HTTP 403");
    assert!(job.read_summary().contains("**Failed") && github.list_comment_bodies().is_empty());
}

#[test]
fn api_errors_are_retried_and_not_attributed_to_token() {
    let project = create_topic_branch();
    let github = GitHub::start();
    github.lock_state().add_comment(BOT_LOGIN, MARKER);
    let job = Job::new(&project, &github);
    for (forced_statuses, methods, warning) in [
        (vec![("GET", 502)], "GET GET PATCH", ""),
        (vec![("GET", 502), ("GET", 200)], "GET GET POST", "could not be listed"),
        (vec![("PATCH", 404)], "GET PATCH POST", ""),
        (vec![("PATCH", 500)], "GET PATCH", "was not written (HTTP 500)"),
    ] {
        github.lock_state().forced_statuses = forced_statuses;
        let log = job.run(GATE_INPUTS).assert_exit_code(0).assert_stdout_contains(warning);
        assert_eq!(log.stdout.contains("::warning"), !warning.is_empty(), "{log:#?}");
        assert!(!log.stdout.contains("token"), "{log:#?}");
        assert_eq!(github.take_request_methods(), methods);
    }
}

#[test]
fn truncated_comment_is_complete_in_log_and_summary() {
    let project = create_topic_branch();
    let github = GitHub::start();
    let build_name = |index| format!("{}{index}", "long_".repeat(40));
    project.append_to_file(
        "app/shop.py",
        &String::from_iter((0..300).map(|index| build_function(&build_name(index), 3))),
    );
    let job = Job::new(&project, &github);
    job.run(GATE_INPUTS).assert_exit_code(6).assert_stdout_contains(&build_name(299));
    assert_eq!(job.read_summary().matches("| gate |").count(), 300);
    assert!(github.list_comment_bodies()[0].ends_with("The job's log has it._\n"));
}
