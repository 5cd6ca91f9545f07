//! `init`: writes a first config.

use std::path::PathBuf;

use clap::Args;
use crapgate_output::json::init::InitOutput;
use crapgate_output::text::init::render_init;
use crapgate_project::error::Result;
use crapgate_setup::init::init_project;

use crate::builtins::BUILTINS;
use crate::flags::DryRunFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    /// The directory to write the config in [default: the current directory]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    #[command(flatten)]
    preview: DryRunFlags,
}

pub fn run(flags: &Flags, format: Format) -> Result<Output> {
    let is_dry_run = flags.preview.dry_run;
    let plan = init_project(BUILTINS, flags.repo.as_deref(), is_dry_run)?;
    Ok(format.render(|| InitOutput::new(&plan, is_dry_run), || render_init(&plan, is_dry_run)))
}
