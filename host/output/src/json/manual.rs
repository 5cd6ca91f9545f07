//! The output of `man`. The command line fills it in, from its argument parser.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct ManOutput {
    #[serde(flatten)]
    pub command: CommandDescriptionJson,
}

#[derive(Serialize, JsonSchema)]
pub struct CommandDescriptionJson {
    /// The command's name.
    pub name: String,
    /// Its one-line description.
    pub about: Option<String>,
    /// Its flags and positional arguments.
    pub arguments: Vec<ArgumentDescriptionJson>,
    /// Its subcommands.
    pub commands: Vec<CommandDescriptionJson>,
}

#[derive(Serialize, JsonSchema)]
pub struct ArgumentDescriptionJson {
    /// The argument as `--help` shows it, such as `--top <N>`.
    pub usage: String,
    /// Its description.
    pub help: Option<String>,
    /// Whether it must be given.
    pub required: bool,
    /// Its default value, if it has a fixed one.
    pub default: Option<String>,
    /// The allowed values. Empty if they are not enumerated.
    pub choices: Vec<String>,
}
