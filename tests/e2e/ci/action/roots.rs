//! Tests untrusted commits that tamper with the directory in the `working-directory` input.

use super::super::create_topic_branch;
use super::super::github::GitHub;
use super::super::job::Job;
use crate::support::{TestProject, build_function};

const INPUTS: &[(&str, &str)] = &[("gate", "true"), ("working-directory", "service")];

/// Creates the sample project in `service/`, on both `main` and `topic`.
fn create_nested_project() -> TestProject {
    let project = create_topic_branch();
    project.move_to_subdirectory();
    project.run_git(&["branch", "-f", "main"]);
    project
}

fn create_sandboxed_job<'a>(project: &'a TestProject, github: &'a GitHub) -> Job<'a> {
    Job { event_name: "pull_request_target", ..Job::new(project, github) }
}

#[test]
fn root_that_imitates_a_git_directory_is_not_opened_as_one() {
    let project = create_nested_project();
    let github = GitHub::start();
    project.append_to_file("service/app/shop.py", &build_function("fresh", 7));
    project.run_cli("coverage --repo service").assert_exit_code(0);
    project.write_file("service/HEAD", "ref: refs/heads/main\n");
    project.write_file("service/refs/heads/main", project.run_git(&["rev-parse", "main"]) + "\n");
    project.write_file("service/objects/info/alternates", "../../.git/objects\n");
    project.write_file(
        "service/config",
        "[core]\nrepositoryformatversion=0\nbare=false\nworktree=..\n",
    );
    create_sandboxed_job(&project, &github)
        .run(INPUTS)
        .assert_exit_code(6)
        .assert_stdout_contains("`fresh(x)`");
    project.run_cli("verify --sandbox --repo service --base main").assert_exit_code(6);
}

#[test]
fn symlinked_root_has_no_verdict() {
    let project = create_nested_project();
    let github = GitHub::start();
    project.run_git(&["mv", "service", "lax"]);
    project.run_git(&["branch", "-f", "main", &project.commit_all()]);
    project.run_cli("coverage --repo lax").assert_exit_code(0);
    std::os::unix::fs::symlink("lax", project.root.join("service")).unwrap();
    create_sandboxed_job(&project, &github)
        .run(INPUTS)
        .assert_exit_code(4)
        .assert_stdout_contains("behind a symbolic link");
    project
        .run_cli("verify --sandbox --repo service --base main")
        .assert_exit_code(3)
        .assert_stderr_contains("is a symbolic link");
}
