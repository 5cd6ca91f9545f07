//! `next-item`: selects the worst unclaimed functions. It always prints JSON.

use clap::Args;
use crapgate_analytics::query::run_view::{RunSelection, RunView};
use crapgate_app::triage::next_item::{NextItemRequest, select_next_items};
use crapgate_output::json::next_item::NextItemOutput;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::{ClaimFlags, RootFlags, ScopeFlags, require_count};
use crate::output::Output;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// How many functions to give
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    top: i64,
    /// Leave out functions whose path or name contains this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    exclude: Vec<String>,
    #[command(flatten)]
    scopes: ScopeFlags,
    /// Claim them, so that nobody else is given them
    #[arg(long)]
    claim: bool,
    #[command(flatten)]
    claim_options: ClaimFlags,
}

pub fn run(flags: &Flags, observer: &dyn Observer) -> Result<Output> {
    let request = NextItemRequest {
        top: require_count("--top", flags.top)?,
        excluded: &flags.exclude,
        scopes: &flags.scopes.scope,
        claim: flags.claim.then_some(flags.claim_options.to_options()?),
    };
    let project = flags.root.open_project(observer)?;
    project.config.require_scopes(request.scopes)?;
    let run_view = RunView::open(&project, RunSelection::Trusted, observer)?;
    let selection = select_next_items(&run_view, &request)?;
    Ok(Output::from_json(&NextItemOutput::new(&run_view, &selection, request.top)))
}
