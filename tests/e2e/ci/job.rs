//! Emulates a GitHub Actions runner for the steps of `action.yml`. Steps that use another action
//! are skipped.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::github::{GitHub, TOKEN};
use super::{get_repository_root, read_repository_file};
use crate::support::{CommandOutput, TestProject};

pub struct Job<'a> {
    pub checkout: &'a TestProject,
    pub api_url: &'a str,
    pub event_name: &'a str,
    pub event: Value,
    /// Holds the runner's files: `RUNNER_TEMP`, `GITHUB_OUTPUT` and the others.
    pub runner_temp: TestProject,
    /// If set, replaces the default `PATH`, which contains crapgate.
    pub path: Option<String>,
}

/// Builds the event payload of a pull request from `topic` into `main`.
pub fn build_pull_request(checkout: &TestProject) -> Value {
    let build_ref = |name| json!({ "sha": checkout.run_git(&["rev-parse", name]) });
    json!({ "number": 7, "base": build_ref("main"), "head": build_ref("topic") })
}

impl<'a> Job<'a> {
    /// Commits the work tree, and opens a pull request.
    pub fn new(checkout: &'a TestProject, github: &'a GitHub) -> Self {
        checkout.commit_all();
        let event = json!({ "pull_request": build_pull_request(checkout) });
        let runner_temp = TestProject::new();
        Self {
            checkout,
            api_url: &github.url,
            event_name: "pull_request",
            event,
            runner_temp,
            path: None,
        }
    }

    pub fn read_summary(&self) -> String {
        self.runner_temp.read_file("GITHUB_STEP_SUMMARY")
    }

    /// Runs the Action with `inputs`. Returns the output of all steps, and the exit code of the
    /// last step that ran.
    pub fn run(&self, inputs: &[(&str, &str)]) -> CommandOutput {
        let action = read_repository_file("action.yml");
        let (header, steps) = action.split_once("  steps:").unwrap();
        let mut values = parse_input_defaults(header);
        for (name, value) in inputs {
            assert!(values.insert(format!("inputs.{name}"), value.to_string()).is_some(), "{name}");
        }
        values.insert("github.token".into(), TOKEN.into());
        self.runner_temp.write_file("GITHUB_EVENT_PATH", self.event.to_string());
        for file in ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"] {
            self.runner_temp.write_file(file, "");
        }
        let mut log = CommandOutput { exit_code: 0, stdout: String::new(), stderr: String::new() };
        for step in steps.split("\n    - ").filter(|step| get_yaml_field(step, "run").is_some()) {
            let required_value = get_yaml_field(step, "if")
                .map(|condition| condition.strip_suffix(" != ''").unwrap());
            if log.exit_code == 0 && required_value.is_none_or(|name| values.contains_key(name)) {
                let output = self.run_step(step, &values);
                log.exit_code = output.exit_code;
                log.stdout += &output.stdout;
                log.stderr += &output.stderr;
            }
            let step_outputs = self.runner_temp.read_file("GITHUB_OUTPUT");
            for (name, value) in step_outputs.lines().filter_map(|line| line.split_once('=')) {
                values.insert(format!("steps.prepare.outputs.{name}"), value.into());
            }
        }
        log
    }

    fn run_step(&self, step: &str, values: &BTreeMap<String, String>) -> CommandOutput {
        let script = get_yaml_field(step, "run").unwrap();
        assert!(!script.contains("${{"), "the script interpolates an expression: {script}");
        let mut command = self.checkout.build_command("bash", &["-eo", "pipefail", "-c", script]);
        for file in ["GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"] {
            command.env(file, self.runner_temp.root.join(file));
        }
        command
            .env("GITHUB_ACTION_PATH", get_repository_root())
            .env("RUNNER_TEMP", &self.runner_temp.root);
        command.env("GITHUB_API_URL", self.api_url).env("GITHUB_REPOSITORY", "shop/shop");
        command.env("GITHUB_EVENT_NAME", self.event_name);
        if let Some(path) = &self.path {
            command
                .env("PATH", self.runner_temp.read_file("GITHUB_PATH").replace('\n', ":") + path);
        }
        for (name, expression) in step.lines().filter_map(|line| line.trim().split_once(": ${{ ")) {
            command.env(name, &values[expression.trim_end_matches(" }}")]);
        }
        CommandOutput::capture(&mut command)
    }
}

fn get_yaml_field<'a>(block: &'a str, name: &str) -> Option<&'a str> {
    block.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(": "))
}

fn parse_input_defaults(header: &str) -> BTreeMap<String, String> {
    let lines: Vec<&str> = header.lines().collect();
    let parse_input = |lines: &[&str]| {
        let default = get_yaml_field(lines[2], "default")?.trim_matches('"');
        Some((format!("inputs.{}", lines[0].trim().trim_end_matches(':')), default.into()))
    };
    lines.windows(3).filter_map(parse_input).collect()
}
