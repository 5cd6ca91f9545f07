//! Tests how the Action obtains the crapgate binary.

use super::GATE_INPUTS;
use crate::ci::create_topic_branch;
use crate::ci::get_repository_root;
use crate::ci::github::GitHub;
use crate::ci::job::Job;
use crate::support::{BINARY_PATH, CommandOutput};

/// Sets the job's `PATH` to a directory with only `scripts` and the standard tools that it needs.
fn restrict_path(job: &mut Job, scripts: &[(&str, &str)]) {
    let tools = "awk bash cat cp curl dirname find git jq mkdir mktemp rm sed sort tee uname xargs";
    let link_script =
        format!("chmod +x bin/*; for it in {tools}; do ln -s \"$(command -v $it)\" bin; done");
    for (name, script) in scripts {
        job.runner_temp.write_file(format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
    }
    CommandOutput::capture(&mut job.runner_temp.build_command("sh", &["-ec", &link_script]))
        .assert_exit_code(0);
    job.path = Some(job.runner_temp.root.join("bin").display().to_string());
}

#[test]
fn builds_pinned_ref_once_if_binary_is_not_on_path() {
    let project = create_topic_branch();
    let github = GitHub::start();
    project.add_debt();
    let mut job = Job::new(&project, &github);
    // Both are stubbed: a real build takes minutes, and the real setup script installs packages.
    let cargo_script = format!(
        "echo \"$PWD $1 $2 $3\" >> \"$RUNNER_TEMP/builds\"; mkdir -p \"$5/release\"; cp '{BINARY_PATH}' \"$5/release\""
    );
    let sh_script = "[ \"$1\" = scripts/setup ] || exec /bin/sh \"$@\"";
    restrict_path(&mut job, &[("cargo", &cargo_script), ("sh", sh_script)]);
    let mut cache_keys = Vec::new();
    for _ in 0..2 {
        job.run(GATE_INPUTS).assert_exit_code(6);
        cache_keys.push(
            job.runner_temp.read_file("GITHUB_OUTPUT").split_once("key=").unwrap().1.to_owned(),
        );
    }
    assert_eq!(cache_keys[0], cache_keys[1]);
    assert_eq!(
        job.runner_temp.read_file("builds"),
        format!("{} build --release --locked\n", get_repository_root().display())
    );
}

#[test]
fn binary_that_exits_0_without_output_fails_the_job() {
    let project = create_topic_branch();
    let github = GitHub::start();
    let mut job = Job::new(&project, &github);
    let silent_script = format!("[ \"$1\" != comment ] || exec '{BINARY_PATH}' \"$@\"");
    restrict_path(&mut job, &[("crapgate", &silent_script)]);
    job.run(GATE_INPUTS)
        .assert_exit_code(1)
        .assert_stdout_contains("not this action's version")
        .assert_stdout_contains("verify.json is empty");
}
