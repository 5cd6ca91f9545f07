//! The command line's top level. The doc comments are the help text.

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use crate::commands;
use crate::flags::RootFlags;
use crate::output::{Format, print_warning};

/// Scores every function by its complexity and its missing test coverage (CRAP)
#[derive(Parser)]
#[command(name = "crapgate", arg_required_else_help = true, infer_long_args = true)]
#[command(after_help = "Start with `crapgate score`, which needs no config, or `crapgate init`.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print one JSON object on stdout
    #[arg(long, global = true)]
    pub json: bool,
    /// Print the version
    #[arg(short = 'V', long)]
    pub version: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Score any directory, with no config or repository, and write nothing
    #[command(after_help = "Example: crapgate score src --coverage coverage/lcov.info --gate")]
    Score(commands::score::Flags),
    /// Write a first config from the sources and test runners in this repository
    #[command(after_help = "Example: crapgate init --dry-run\nNext: crapgate doctor")]
    Init(commands::init::Flags),
    /// Check the config, the lanes' tools and git's setup, and change nothing
    #[command(after_help = "Example: crapgate doctor --show-files\nNext: crapgate coverage")]
    Doctor(commands::doctor::Flags),
    /// Record the complexity of every function in the config's scopes
    #[command(after_help = "Example: crapgate inventory --export functions.tsv")]
    Inventory(commands::inventory::Flags),
    /// Run the config's lanes, and record every function's score; high scores fail nothing
    #[command(after_help = "Example: crapgate coverage --reuse-unchanged --sarif crap.sarif")]
    Coverage(commands::coverage::Flags),
    /// Run the lanes, and fail a change that adds debt or breaks a test
    #[command(after_help = "Example: crapgate verify --base origin/main --github")]
    Verify(commands::verify::Flags),
    /// Score a few files as they are now, with the last run's coverage
    #[command(after_help = "Example: crapgate rescore src/cart.py --gate")]
    Rescore(commands::rescore::Flags),
    /// Reject a commit that stages a function too complex to pass
    #[command(after_help = "Example: CRAPGATE_OVERRIDE_REASON='split next week' git commit")]
    HookPrecommit(commands::hook_precommit::Flags),
    /// Set up git for crapgate
    #[command(after_help = "Example: crapgate hook install")]
    Hook(commands::hook::Flags),
    /// Manage the marks that record existing debt
    #[command(after_help = "Example: crapgate coverage && crapgate ratchet seed")]
    Ratchet(commands::ratchet::Flags),
    /// List the riskiest functions, by complexity and churn
    #[command(after_help = "Example: crapgate worklist --top 20 --batches 3")]
    Worklist(commands::worklist::Flags),
    /// Give the worst function that is over its ceiling and unclaimed, as JSON
    #[command(after_help = "Example: crapgate next-item --claim --exclude legacy/")]
    NextItem(commands::next_item::Flags),
    /// List, add or release claims on functions
    #[command(after_help = "Example: crapgate claims release src/cart.py Cart.total")]
    Claims(commands::claims::Flags),
    /// Say how to fix one function: its decisions, what to extract and what to test
    #[command(after_help = "Example: crapgate brief src/cart.py Cart.total")]
    Brief(commands::brief::Flags),
    /// Show why a function scores as it does, and how it got there
    #[command(after_help = "Example: crapgate explain src/cart.py total --history")]
    Explain(commands::explain::Flags),
    /// Run only the tests related to some files
    #[command(after_help = "Example: crapgate test-scoped src/cart.py")]
    TestScoped(commands::test_scoped::Flags),
    /// Score each file again as it is saved
    #[command(after_help = "Example: crapgate watch")]
    Watch(commands::watch::Flags),
    /// Show the totals of each run behind HEAD
    #[command(after_help = "Example: crapgate trend --json")]
    Trend(RootFlags),
    /// Write one HTML page with the scores, the trend and the worst functions' source
    #[command(after_help = "Example: crapgate report --out public/crap.html")]
    Report(commands::report::Flags),
    /// Say what got better and worse in the last run
    #[command(after_help = "Example: crapgate digest --alert")]
    Digest(commands::digest::Flags),
    /// List the files that change together
    #[command(after_help = "Example: crapgate coupling --base origin/main")]
    Coupling(commands::coupling::Flags),
    /// List the functions that are copies of each other
    #[command(after_help = "Example: crapgate duplication --base origin/main --gate")]
    Duplication(commands::duplication::Flags),
    /// List the functions that a change adds and nothing outside tests references
    #[command(after_help = "Example: crapgate deadcode --base origin/main --gate")]
    Deadcode(commands::deadcode::Flags),
    /// Give a reviewer the facts of a change, with no verdict
    #[command(after_help = "Example: crapgate signals --base origin/main --json")]
    Signals(commands::signals::Flags),
    /// Write a pull request's comment in Markdown, from saved JSON
    #[command(
        after_help = "Example: crapgate comment --verify verify.json --worklist worklist.json"
    )]
    Comment(commands::comment::Flags),
    /// Make small edits to a change, in copies, and list those that no test detects
    #[command(after_help = "Example: crapgate mutate --base origin/main --gate")]
    Mutate(commands::mutate::Flags),
    /// Remove the copies that a killed `mutate` left
    #[command(after_help = "Example: crapgate clean --dry-run")]
    Clean(commands::clean::Flags),
    /// List or prune the stored runs
    #[command(after_help = "Example: crapgate runs prune --keep 10")]
    Runs(commands::runs::Flags),
    /// List the overrides
    #[command(after_help = "Example: crapgate overrides --json")]
    Overrides(RootFlags),
    /// List, pin, write and test plugins
    #[command(after_help = "Example: crapgate plugin new analyzer mylang")]
    Plugin(commands::plugin::Flags),
    /// Serve coding agents over the Model Context Protocol, on stdin and stdout
    #[command(after_help = "Example: claude mcp add crapgate -- crapgate mcp")]
    Mcp(RootFlags),
    /// Serve an editor over the Language Server Protocol, on stdin and stdout
    #[command(
        after_help = "Example: vim.lsp.start({ name = 'crapgate', cmd = { 'crapgate', 'lsp' } })"
    )]
    Lsp {
        /// Some clients pass it, and it is the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Tell a coding agent what the gate would say of the edit in an event on stdin
    #[command(after_help = "Example: crapgate claude-hook --protocol 1 < event.json")]
    ClaudeHook(commands::claude_hook::Flags),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example: crapgate completions bash > ~/.local/share/bash-completion/completions/crapgate"
    )]
    Completions(commands::manual::Flags),
    /// Print the man page or, with --json, the commands and flags as data
    #[command(after_help = "Example: crapgate man | man -l -")]
    Man,
}

impl Arguments {
    /// Exits on a usage error. A `claude-*` hook exits with 0 instead of clap's 2, which the agent
    /// would take for an advisory: the hook may have been written for another version of crapgate.
    pub fn from_command_line() -> Self {
        let error = match Self::try_parse() {
            Ok(arguments) => return arguments,
            Err(error) => error,
        };
        let command_name = std::env::args_os().nth(1).unwrap_or_default();
        let is_hook = command_name.as_encoded_bytes().starts_with(b"claude-");
        if !is_hook || !error.use_stderr() {
            error.exit()
        }
        if error.kind() != ErrorKind::InvalidSubcommand {
            print_warning(
                "the hook was called with unknown arguments; upgrade crapgate or its plugin",
            );
        }
        std::process::exit(0)
    }

    /// `next-item` and `brief --batch` print JSON even without `--json`.
    pub fn select_format(&self) -> Format {
        let is_json_only = match &self.command {
            _ if self.version => false,
            Some(Command::NextItem(_)) => true,
            Some(Command::Brief(flags)) => flags.batch.is_some(),
            _ => false,
        };
        if self.json || is_json_only { Format::Json } else { Format::Text }
    }
}
