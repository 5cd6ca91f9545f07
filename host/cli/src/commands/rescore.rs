//! `rescore`: scores the current text of some files with the last run's coverage.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::gate::rescore::{RescoreRequest, rescore_files};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::rescore::RescoreOutput;
use crapgate_output::text::rescore::{render_rescore, render_rescore_gate};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output, write_stderr};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Relative to the current directory, or to the root with --repo
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Exit 6 if a changed function is too complex to pass `verify`
    #[arg(long)]
    gate: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let paths = &flags.root.resolve_files(&project, &flags.files)?;
    let result = rescore_files(&project, &RescoreRequest { paths, gate: flags.gate }, observer)?;
    let output = format.render(|| RescoreOutput::from(&result), || render_rescore(&result));
    let Some(preview) = &result.gate else { return Ok(output) };
    write_stderr(&render_rescore_gate(preview));
    Ok(output.fail_if(!preview.is_passing(), ExitCode::Gate))
}
