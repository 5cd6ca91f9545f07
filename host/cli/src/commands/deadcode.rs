//! `deadcode`: lists the added functions that no code outside tests references.

use clap::Args;
use crapgate_app::review::deadcode::find_dead_code;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::review::DeadcodeOutput;
use crapgate_output::text::review::render_dead_code;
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
    /// Exit 6 if a function is dead, or a changed file could not be analyzed
    #[arg(long)]
    gate: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let result = find_dead_code(&project, &flags.base, observer)?;
    let output = format.render(|| DeadcodeOutput::from(&result), || render_dead_code(&result));
    Ok(output.fail_if(flags.gate && !result.passes(), ExitCode::Gate))
}
