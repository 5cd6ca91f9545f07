//! `signals`: measures a change for a reviewer, with no verdict.

use clap::Args;
use crapgate_app::review::signals::collect_signals;
use crapgate_output::json::signals::SignalsOutput;
use crapgate_output::text::signals::render_signals;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Look at the change since the merge base with this branch or commit
    #[arg(long, value_name = "REF")]
    base: String,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let result = collect_signals(&project, &flags.base, observer)?;
    Ok(format.render(|| SignalsOutput::from(&result), || render_signals(&result)))
}
