//! `completions` and `man`. Both are generated from `program`, the definition of the command line.

use std::io::{self, Write};

use clap::{Arg, Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use crapgate_output::json::manual::{ArgumentDescriptionJson, CommandDescriptionJson, ManOutput};
use crapgate_project::plugins::VERSION;

use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run_completions(flags: &Flags, mut program: Command) -> Output {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut program, "crapgate", &mut script);
    Output::from_text(String::from_utf8_lossy_owned(script))
}

pub fn run_man(program: Command, format: Format) -> Output {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    format.render(
        || ManOutput { command: describe_command(&program) },
        || render_man_page(&program).expect("writing to a Vec cannot fail"),
    )
}

/// Renders one page, with a section for each subcommand of `program`.
fn render_man_page(program: &Command) -> io::Result<String> {
    let man = Man::new(program.clone()).source(format!("crapgate {VERSION}"));
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for command in program.get_subcommands() {
        write_man_section(command, &mut page)?;
    }
    Ok(String::from_utf8_lossy_owned(page))
}

/// Writes the sections of `command` and its subcommands. clap's section headings become paragraphs.
fn write_man_section(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let man = Man::new(command.clone());
    let mut body = Vec::new();
    man.render_synopsis_section(&mut body)?;
    man.render_description_section(&mut body)?;
    man.render_options_section(&mut body)?;
    man.render_extra_section(&mut body)?;
    writeln!(page, ".SH \"{}\"", command.get_bin_name().unwrap_or_default())?;
    for line in String::from_utf8_lossy(&body).lines() {
        writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    for subcommand in command.get_subcommands() {
        write_man_section(subcommand, page)?;
    }
    Ok(())
}

/// `make reference` generates the tables of docs/commands.md from this description.
fn describe_command(command: &Command) -> CommandDescriptionJson {
    let visible_arguments = command
        .get_arguments()
        .filter(|argument| !argument.is_hide_set() && argument.get_id() != "help");
    CommandDescriptionJson {
        name: command.get_name().into(),
        about: command.get_about().map(ToString::to_string),
        arguments: visible_arguments.map(describe_argument).collect(),
        commands: command.get_subcommands().map(describe_command).collect(),
    }
}

fn describe_argument(argument: &Arg) -> ArgumentDescriptionJson {
    let takes_value = argument.get_action().takes_values();
    let default = if takes_value { argument.get_default_values().first() } else { None };
    ArgumentDescriptionJson {
        usage: argument.to_string(),
        help: argument.get_help().map(ToString::to_string),
        required: argument.is_required_set(),
        default: default.map(|value| value.to_string_lossy().into()),
        choices: argument
            .get_possible_values()
            .iter()
            .map(|value| value.get_name().into())
            .collect(),
    }
}
