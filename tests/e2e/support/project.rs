//! A temporary project directory, isolated from the user's environment and git config.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;

use serde_json::Value;
use tempfile::TempDir;

use super::{BINARY_PATH, CommandOutput, get_fixtures_directory};

/// Every `path` parameter is relative to `root`.
pub struct TestProject {
    /// `$HOME/project`, so a path that starts with `../` is in the temporary home directory.
    pub root: PathBuf,
    home: TempDir,
}

impl TestProject {
    pub fn new() -> Self {
        let home = TempDir::new().unwrap();
        let root = home.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self { root, home }
    }

    /// `files` holds pairs of path and content.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let project = Self::new();
        for (path, content) in files {
            project.write_file(path, content);
        }
        project
    }

    /// Creates a git repository with `files` in one commit on `main`.
    pub fn with_repository(files: &[(&str, &str)]) -> Self {
        let project = Self::with_files(files);
        project.run_git(&["init", "-q", "-b", "main"]);
        project.commit_all();
        project
    }

    /// Copies the directory `tests/fixtures/{fixture}`.
    pub fn from_fixture(fixture: &str) -> Self {
        let project = Self::new();
        project.copy_directory(&get_fixtures_directory().join(fixture), Path::new(""));
        project
    }

    fn copy_directory(&self, source: &Path, destination: &Path) {
        for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
            let path = destination.join(entry.file_name());
            if entry.path().is_dir() {
                self.copy_directory(&entry.path(), &path);
            } else {
                self.write_file(path, fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Also creates missing parent directories.
    pub fn write_file(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read_file(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn has_path(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn remove_file(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    pub fn append_to_file(&self, path: &str, text: &str) {
        self.write_file(path, self.read_file(path) + text);
    }

    /// Appends a `#` comment to each file in `paths`, which changes the file but no function.
    pub fn append_comments(&self, paths: &[&str]) {
        for path in paths {
            self.append_to_file(path, "# more\n");
        }
    }

    /// Appends a `[crapgate]` table with the TOML lines `keys` to `crapgate.toml`.
    pub fn append_settings(&self, keys: &str) {
        self.append_to_file("crapgate.toml", &format!("[crapgate]\n{keys}\n"));
    }

    /// Replaces every occurrence of `old`. Panics if there is none.
    #[track_caller]
    pub fn replace_in_file(&self, path: &str, old: &str, new: &str) {
        let text = self.read_file(path);
        assert!(text.contains(old), "{path} does not contain {old:?}");
        self.write_file(path, text.replace(old, new));
    }

    /// Builds a command that runs in `root`, with a minimal environment and crapgate on `PATH`.
    pub fn build_command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        let binary_directory = Path::new(BINARY_PATH).parent().unwrap().display();
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("PATH", format!("{binary_directory}:{}", std::env::var("PATH").unwrap()));
        command.env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        if let Some(profile_path) = std::env::var_os("LLVM_PROFILE_FILE") {
            command.env("LLVM_PROFILE_FILE", profile_path);
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    /// Builds a crapgate command. `arguments` is split at whitespace, with no quoting.
    pub fn build_cli_command(&self, arguments: &str) -> Command {
        self.build_command(BINARY_PATH, &arguments.split_whitespace().collect::<Vec<_>>())
    }

    pub fn run_cli(&self, arguments: &str) -> CommandOutput {
        CommandOutput::capture(&mut self.build_cli_command(arguments))
    }

    pub fn run_cli_with_env(&self, arguments: &str, variable: &str, value: &str) -> CommandOutput {
        CommandOutput::capture(self.build_cli_command(arguments).env(variable, value))
    }

    /// Runs crapgate with `SOURCE_DATE_EPOCH` set `days` days and one minute in the future.
    pub fn run_cli_after_days(&self, arguments: &str, days: u64) -> CommandOutput {
        let timestamp = UNIX_EPOCH.elapsed().unwrap().as_secs() + days * 86_400 + 60;
        self.run_cli_with_env(arguments, "SOURCE_DATE_EPOCH", &timestamp.to_string())
    }

    /// Runs crapgate with `--json`, asserts that it exits 0, and parses its output.
    #[track_caller]
    pub fn run_json(&self, arguments: &str) -> Value {
        self.run_cli(&format!("{arguments} --json")).assert_exit_code(0).parse_json()
    }

    /// Runs `verify --json` with `flags`, asserts its exit code, and returns the verdict.
    #[track_caller]
    pub fn run_verify(&self, flags: &str, expected_exit_code: i32) -> Value {
        let output = self.run_cli(&format!("verify --json {flags}"));
        output.assert_exit_code(expected_exit_code).parse_json()
    }

    /// Runs `score` with `arguments`, and returns its functions in source order.
    #[track_caller]
    pub fn score_functions(&self, arguments: &str) -> Vec<Value> {
        let mut functions =
            self.run_json(&format!("score {arguments}"))["functions"].as_array().unwrap().clone();
        functions.sort_by_key(|row| {
            (row["path"].to_string(), row["start"].as_u64(), row["occurrence"].as_u64())
        });
        functions
    }

    /// Asserts that git exits 0, and returns its trimmed stdout.
    #[track_caller]
    pub fn run_git(&self, arguments: &[&str]) -> String {
        let output = CommandOutput::capture(&mut self.build_command("git", arguments));
        output.assert_exit_code(0).stdout.trim().into()
    }

    /// Commits the whole work tree without running hooks, and returns the commit id.
    pub fn commit_all(&self) -> String {
        self.run_git(&["add", "-A"]);
        self.run_git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", "change"]);
        self.run_git(&["rev-parse", "HEAD"])
    }

    /// Commits the whole work tree at 12:00 UTC on `date`, given as `YYYY-MM-DD`.
    pub fn commit_on_date(&self, date: &str, author: &str, message: &str) {
        self.run_git(&["add", "-A"]);
        let mut command =
            self.build_command("git", &["commit", "-q", "--allow-empty", "-m", message]);
        let timestamp = format!("{date}T12:00:00Z");
        command.env("GIT_AUTHOR_DATE", &timestamp).env("GIT_COMMITTER_DATE", &timestamp);
        CommandOutput::capture(command.env("GIT_AUTHOR_NAME", author)).assert_exit_code(0);
    }
}
