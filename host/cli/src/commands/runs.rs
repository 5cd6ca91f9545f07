//! `runs`: lists or prunes the stored runs.

use clap::{Args, ValueEnum};
use crapgate_app::measure::runs::{list_runs, prune_runs};
use crapgate_output::json::runs::{RunListOutput, RunPruneOutput};
use crapgate_output::text::runs::{render_pruned_runs, render_run_list};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, require_count};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// What to do
    #[arg(value_enum, default_value_t = RunsAction::List)]
    action: RunsAction,
    /// For prune: how many of the newest complete runs to keep
    #[arg(long, value_name = "N", default_value_t = 5, allow_negative_numbers = true)]
    keep: i64,
}

#[derive(Clone, Copy, ValueEnum)]
enum RunsAction {
    List,
    Prune,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let keep_count = require_count("--keep", flags.keep)?;
    let root = flags.root.find_root(observer)?;
    match flags.action {
        RunsAction::List => {
            let listing = list_runs(&root, observer)?;
            Ok(format.render(|| RunListOutput::from(&listing), || render_run_list(&listing)))
        }
        RunsAction::Prune => {
            let pruned = prune_runs(&root, keep_count, observer)?;
            Ok(format.render(|| RunPruneOutput::from(&pruned), || render_pruned_runs(&pruned)))
        }
    }
}
