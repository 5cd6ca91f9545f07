//! Tests the integrations that run in users' CI, git hooks and agents. The tests of the GitHub
//! Action require bash, curl and jq.

mod action;
mod agent_plugin;
mod comment;
mod github;
mod gitlab;
mod job;
mod packaging;
mod sarif;

use std::path::{Path, PathBuf};

use crate::support::{TestProject, create_seeded_project};

/// Returns the root of the crapgate repository.
fn get_repository_root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

fn read_repository_file(path: &str) -> String {
    std::fs::read_to_string(get_repository_root().join(path)).unwrap()
}

/// Creates the seeded project as CI checks it out: on a branch `topic`, with no store.
fn create_topic_branch() -> TestProject {
    let project = create_seeded_project();
    std::fs::remove_dir_all(project.root.join(".crapgate")).unwrap();
    project.run_git(&["switch", "-qc", "topic"]);
    project
}

impl TestProject {
    /// Edits the body of `plain`, which stays below the ceiling.
    fn edit_plain_function(&self) {
        self.replace_in_file("app/shop.py", "x = 'plain'", "x = 'simple'");
    }

    /// Moves the sample project and its config into `service/`, and commits.
    fn move_to_subdirectory(&self) {
        self.write_file("service/.keep", "");
        self.run_git(&["mv", "app", "tests", "crapgate.toml", "crapgate-ratchet.tsv", "service"]);
        self.commit_all();
    }
}
