//! Calls the module that implements the parsed command.

use clap::CommandFactory;
use clap::error::ErrorKind;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::args::{Arguments, Command};
use crate::commands::{
    brief, claims, claude_hook, clean, comment, coupling, coverage, deadcode, digest, doctor,
    duplication, explain, hook, hook_precommit, init, inventory, manual, mutate, next_item,
    overrides, plugin, ratchet, report, rescore, runs, score, signals, test_scoped, trend, verify,
    version, watch, worklist,
};
use crate::output::Output;
use crate::{lsp, mcp};

pub fn run_command(arguments: &Arguments, observer: &dyn Observer) -> Result<Output> {
    let format = arguments.select_format();
    if arguments.version {
        return Ok(version::run(format));
    }
    let Some(command) = &arguments.command else {
        Arguments::command().error(ErrorKind::MissingSubcommand, "a command is needed").exit()
    };
    match command {
        Command::Score(flags) => score::run(flags, format, observer),
        Command::Init(flags) => init::run(flags, format),
        Command::Doctor(flags) => doctor::run(flags, format, observer),
        Command::Inventory(flags) => inventory::run(flags, format, observer),
        Command::Coverage(flags) => coverage::run(flags, format, observer),
        Command::Verify(flags) => verify::run(flags, format, observer),
        Command::Rescore(flags) => rescore::run(flags, format, observer),
        Command::HookPrecommit(flags) => hook_precommit::run(flags, format, observer),
        Command::Hook(flags) => hook::run(flags, format, observer),
        Command::Ratchet(flags) => ratchet::run(flags, format, observer),
        Command::Worklist(flags) => worklist::run(flags, format, observer),
        Command::NextItem(flags) => next_item::run(flags, observer),
        Command::Claims(flags) => claims::run(flags, format, observer),
        Command::Brief(flags) => brief::run(flags, format, observer),
        Command::Explain(flags) => explain::run(flags, format, observer),
        Command::TestScoped(flags) => test_scoped::run(flags, format, observer),
        Command::Watch(flags) => watch::run(flags, format, observer),
        Command::Trend(flags) => trend::run(flags, format, observer),
        Command::Report(flags) => report::run(flags, format, observer),
        Command::Digest(flags) => digest::run(flags, format, observer),
        Command::Coupling(flags) => coupling::run(flags, format, observer),
        Command::Duplication(flags) => duplication::run(flags, format, observer),
        Command::Deadcode(flags) => deadcode::run(flags, format, observer),
        Command::Signals(flags) => signals::run(flags, format, observer),
        Command::Comment(flags) => Ok(comment::run(flags, format)),
        Command::Mutate(flags) => mutate::run(flags, format, observer),
        Command::Clean(flags) => clean::run(flags, format, observer),
        Command::Runs(flags) => runs::run(flags, format, observer),
        Command::Overrides(flags) => overrides::run(flags, format, observer),
        Command::Plugin(flags) => plugin::run(flags, format, observer),
        Command::Mcp(flags) => mcp::run(flags),
        Command::Lsp { .. } => Ok(lsp::run()),
        Command::ClaudeHook(flags) => Ok(claude_hook::run(flags)),
        Command::Completions(flags) => Ok(manual::run_completions(flags, Arguments::command())),
        Command::Man => Ok(manual::run_man(Arguments::command(), format)),
    }
}
