//! Generates the tables of commands and flags in docs/commands.md from `man --json`.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::markdown::{render_table, split_default};
use crate::support::TestProject;

/// Each section's title, which links to the page that explains it, and its commands.
const TOPICS: [(&str, &str); 9] = [
    ("Measuring", "score inventory coverage runs"),
    ("[Adopting](adopting.md)", "init doctor"),
    (
        "[The gate](gate.md) and [the ratchet](ratchet.md)",
        "verify rescore hook-precommit hook ratchet overrides",
    ),
    (
        "[The daily loop](daily.md) and [the report](report.md)",
        "worklist next-item claims brief explain test-scoped watch trend digest report",
    ),
    (
        "[Reviewing a change](review.md), and [its comment](ci.md#the-comment)",
        "duplication deadcode coupling signals comment",
    ),
    ("[Mutation testing](mutation.md)", "mutate clean"),
    ("[Agents and editors](agents.md)", "mcp claude-hook lsp"),
    ("[Plugins](plugins.md)", "plugin"),
    ("The shell", "completions man"),
];

/// A flag that this many commands have, with the same help, is listed once under "Shared flags".
const MIN_SHARING_COMMANDS: usize = 3;

#[derive(Deserialize)]
struct Command {
    name: String,
    about: Option<String>,
    arguments: Vec<Argument>,
    commands: Vec<Command>,
}

#[derive(Deserialize, PartialEq)]
struct Argument {
    usage: String,
    help: Option<String>,
    required: bool,
    default: Option<String>,
    choices: Vec<String>,
}

impl Argument {
    fn is_flag(&self) -> bool {
        self.usage.starts_with('-')
    }

    fn format_usage(&self) -> String {
        format!("`{}`", self.usage)
    }

    fn format_name(&self) -> String {
        format!("`{}`", self.usage.split(' ').next().unwrap())
    }

    fn format_description(&self) -> String {
        let (help, described_default) = split_default(self.help.as_deref().unwrap_or_default());
        let mut sentences = Vec::new();
        if !help.is_empty() {
            sentences.push(help.to_owned());
        }
        if !self.choices.is_empty() {
            sentences.push(format!("One of `{}`", self.choices.join("`, `")));
        }
        if let Some(default) = &self.default {
            sentences.push(format!("Default: `{default}`"));
        } else if let Some(default) = described_default {
            sentences.push(format!("Default: {default}"));
        }
        if self.is_flag() && self.required {
            sentences.push("Required".into());
        }
        sentences.join(". ")
    }
}

pub fn is_command_name(name: &str) -> bool {
    TOPICS.iter().flat_map(|(_, names)| names.split(' ')).any(|known| known == name)
}

pub fn render_markdown() -> String {
    let program: Command = serde_json::from_value(TestProject::new().run_json("man")).unwrap();
    for Command { name, .. } in &program.commands {
        assert!(is_command_name(name), "add `{name}` to TOPICS in {}", file!());
    }
    let shared_flags = list_shared_flags(&program);
    let mut text = String::new();
    for (title, names) in TOPICS {
        let mut rows = Vec::new();
        for name in names.split(' ') {
            let command = program.commands.iter().find(|command| command.name == name).expect(name);
            rows.extend(build_rows(command, "", &shared_flags, &program));
        }
        text +=
            &format!("### {title}\n\n{}\n", render_table(["Command", "Argument", "Meaning"], rows));
    }
    let rows = shared_flags.iter().map(|flag| [flag.format_usage(), flag.format_description()]);
    format!("{text}### Shared flags\n\n{}", render_table(["Flag", "Meaning"], rows))
}

/// Lists the flags of `program` itself, then those that `MIN_SHARING_COMMANDS` commands have.
fn list_shared_flags(program: &Command) -> Vec<&Argument> {
    let mut usages: BTreeMap<String, (&Argument, BTreeSet<&str>)> = BTreeMap::new();
    for command in &program.commands {
        let arguments = command.commands.iter().chain([command]).flat_map(|owner| &owner.arguments);
        for flag in arguments.filter(|argument| argument.is_flag()) {
            let key = flag.format_usage() + &flag.format_description();
            let (_, command_names) = usages.entry(key).or_insert((flag, BTreeSet::new()));
            command_names.insert(&command.name);
        }
    }
    let mut shared_flags = Vec::from_iter(&program.arguments);
    for (flag, command_names) in usages.into_values() {
        if command_names.len() >= MIN_SHARING_COMMANDS && !program.arguments.contains(flag) {
            shared_flags.push(flag);
        }
    }
    shared_flags
}

/// Builds the rows of `command` and its subcommands, without the arguments inherited from `parent`.
fn build_rows(
    command: &Command,
    name_prefix: &str,
    shared_flags: &[&Argument],
    parent: &Command,
) -> Vec<[String; 3]> {
    let name = format!("{name_prefix}{}", command.name);
    let mut synopsis = name.clone();
    let mut shared_names = Vec::new();
    let mut argument_rows = Vec::new();
    for argument in command.arguments.iter().filter(|argument| !parent.arguments.contains(argument))
    {
        if !argument.is_flag() {
            synopsis += &format!(" {}", argument.usage);
        }
        let description = argument.format_description();
        if shared_flags.contains(&argument) {
            shared_names.push(argument.format_name());
        } else if !description.is_empty() {
            argument_rows.push([String::new(), argument.format_usage(), description]);
        }
    }
    let about = command.about.clone().unwrap_or_default();
    let mut rows = vec![[format!("`{synopsis}`"), shared_names.join(" "), about]];
    rows.extend(argument_rows);
    for subcommand in &command.commands {
        rows.extend(build_rows(subcommand, &format!("{name} "), shared_flags, command));
    }
    rows
}
