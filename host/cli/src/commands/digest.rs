//! `digest`: summarizes the score changes between the last two runs.

use clap::Args;
use crapgate_app::triage::trend::compare_runs;
use crapgate_output::escape::join_lines;
use crapgate_output::json::trend::DigestOutput;
use crapgate_output::text::trend::format_digest;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Also give the digest to the config's alert_command, unless it is empty
    #[arg(long)]
    alert: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let comparison = compare_runs(&project, flags.alert, observer)?;
    let lines = format_digest(comparison.as_ref());
    if let Some(comparison) = &comparison
        && flags.alert
        && !lines.is_empty()
    {
        comparison.send_digest(&project, &join_lines(&lines))?;
    }
    Ok(format.render(|| DigestOutput::new(comparison.as_ref(), &lines), || join_lines(&lines)))
}
