//! `worklist`: ranks functions by complexity and churn.

use clap::Args;
use crapgate_analytics::query::run_view::{RunSelection, RunView};
use crapgate_app::gate::ratchet::suggest_first_action;
use crapgate_app::triage::worklist::{WorklistRequest, build_worklist};
use crapgate_output::json::worklist::WorklistOutput;
use crapgate_output::text::worklist::{format_stale_run_warning, render_worklist};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, ScopeFlags, require_count};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// How many functions to list [default: the config's worklist_top]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    top: Option<i64>,
    #[command(flatten)]
    scopes: ScopeFlags,
    /// Split the list among N workers, who then share no file and no coupled files
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    batches: Option<i64>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let request = WorklistRequest {
        top: flags.top.map(|count| require_count("--top", count)).transpose()?,
        batches: flags.batches.map(|count| require_count("--batches", count)).transpose()?,
        scopes: &flags.scopes.scope,
    };
    let project = flags.root.open_project(observer)?;
    project.config.require_scopes(request.scopes)?;
    let run_view = RunView::open(&project, RunSelection::Any, observer)?;
    // The JSON has `stale` and `scored_changes` instead of this warning.
    if format == Format::Text
        && let Some(warning) = format_stale_run_warning(&run_view)
    {
        observer.warn(&warning);
    }
    let result = build_worklist(&run_view, &request)?;
    Ok(format.render(
        || WorklistOutput::new(&run_view, &result),
        || render_worklist(&run_view, &result, suggest_first_action(&project)),
    ))
}
