//! Tests recovery from crashes, corruption, full disks, closed pipes and concurrent commands.

mod disk;
mod formats;
mod outputs;
mod signals;
mod store;

use crate::support::{CommandOutput, TestProject, create_seeded_project};

const STORE_PATH: &str = ".crapgate/crap.sqlite";

/// Creates a seeded project whose next `verify` lowers the mark of `legacy`.
fn create_improved_project() -> TestProject {
    let project = create_seeded_project();
    project.set_legacy_coverage(6);
    project.commit_all();
    project
}

/// Creates a seeded project with a commit on `main` that fails `verify`.
fn create_failing_project() -> TestProject {
    let project = create_seeded_project();
    project.add_debt();
    project.commit_all();
    project.run_cli("verify").assert_exit_code(6);
    project
}

impl TestProject {
    fn read_bytes(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.root.join(path)).unwrap()
    }

    fn run_shell(&self, script: &str) -> CommandOutput {
        CommandOutput::capture(&mut self.build_command("sh", &["-c", script]))
    }

    /// Whether the working directory of any process is in the project or in a copy of it.
    fn has_running_processes(&self) -> bool {
        let mut process_directories =
            std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        let home = self.root.parent().unwrap();
        process_directories
            .any(|path| path.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(home)))
    }
}
