//! `clean`: removes the temporary checkout copies that a killed `mutate` left.

use clap::Args;
use crapgate_engine::checkout::pool::{CleanupStatus, remove_stale_pools};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::mutate::CleanOutput;
use crapgate_output::text::mutate::render_clean;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let copies = remove_stale_pools(&project, flags.dry_run);
    let output =
        format.render(|| CleanOutput::new(&copies, flags.dry_run), || render_clean(&copies));
    Ok(output
        .fail_if(copies.iter().any(|copy| copy.status == CleanupStatus::Failed), ExitCode::State))
}
