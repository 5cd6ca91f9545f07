//! `hook install`: installs the pre-commit hook and the ratchet file's merge driver.

use clap::{Args, Subcommand};
use crapgate_output::json::hook::HookInstallOutput;
use crapgate_output::text::hook::render_hook_install;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_setup::hook_install::install_hook;

use crate::flags::{DryRunFlags, RootFlags};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    #[command(subcommand)]
    action: HookAction,
}

#[derive(Subcommand)]
enum HookAction {
    /// Add the pre-commit hook and the ratchet file's merge driver, keeping any hook that is there
    Install(DryRunFlags),
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let HookAction::Install(DryRunFlags { dry_run }) = flags.action;
    let project = flags.root.open_project(observer)?;
    let steps = install_hook(&project, dry_run)?;
    Ok(format.render(
        || HookInstallOutput { dry_run, steps: &steps },
        || render_hook_install(&steps, dry_run),
    ))
}
