//! `ratchet`: edits the ratchet file, and reports on its marks.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use crapgate_app::gate::ratchet::migrate::migrate_marks;
use crapgate_app::gate::ratchet::report::build_debt_report;
use crapgate_app::gate::ratchet::{
    merge_ratchets, move_marks, prune_marks, seed_marks, suggest_first_action,
};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::ratchet::{MigrateOutput, RatchetOutput, RatchetReportOutput};
use crapgate_output::text::ratchet::{
    render_merge, render_migration, render_move, render_prune, render_ratchet_report, render_seed,
};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;

use crate::flags::{DryRunFlags, ReuseFlags, RootFlags};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// For seed and prune: take the functions from this stored run
    #[arg(long, value_name = "ID", global = true)]
    baseline: Option<i64>,
    /// For report: exit 1 if the config's debt policy is broken, or an override has expired
    #[arg(long, global = true)]
    enforce: bool,
    #[command(flatten)]
    preview: DryRunFlags,
    #[command(subcommand)]
    action: RatchetAction,
}

#[derive(Subcommand)]
enum RatchetAction {
    /// Mark every function that the last run found over its ceiling
    Seed,
    /// Follow marks to where their functions are now, and drop those whose function is gone
    Prune,
    /// Give the marks of a file or directory another path
    Move { old: String, new: String },
    /// Merge two versions of the ratchet file into OURS, as git's merge driver
    Merge { base: PathBuf, ours: PathBuf, theirs: PathBuf },
    /// Show how old the debt is, and how fast it is repaid
    Report,
    /// Carry marks over from crapkit, or across a change of counting rules
    Migrate(ReuseFlags),
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    reject_inapplicable_flags(flags)?;
    let is_dry_run = flags.preview.dry_run;
    match &flags.action {
        RatchetAction::Seed => run_seed(flags, format, observer),
        RatchetAction::Prune => {
            let project = flags.root.open_project(observer)?;
            let edit = prune_marks(&project, flags.baseline, is_dry_run, observer)?;
            Ok(format.render(|| RatchetOutput::new(&edit, None), || render_prune(&edit)))
        }
        RatchetAction::Move { old, new } => {
            let project = flags.root.open_project(observer)?;
            let edit = move_marks(&project, old, new, is_dry_run)?;
            Ok(format.render(|| RatchetOutput::new(&edit, None), || render_move(&edit)))
        }
        RatchetAction::Merge { base, ours, theirs } => {
            let edit = merge_ratchets([base, ours, theirs], is_dry_run)?;
            Ok(format.render(|| RatchetOutput::new(&edit, None), || render_merge(&edit)))
        }
        RatchetAction::Migrate(reuse) => {
            let project = flags.root.open_project(observer)?;
            let migration = migrate_marks(&project, reuse.to_policy(), is_dry_run, observer)?;
            Ok(format.render(|| MigrateOutput::from(&migration), || render_migration(&migration)))
        }
        RatchetAction::Report => run_report(flags, format, observer),
    }
}

/// clap accepts the global flags with every action, so they are checked here.
fn reject_inapplicable_flags(flags: &Flags) -> Result<()> {
    if flags.baseline.is_some()
        && !matches!(flags.action, RatchetAction::Seed | RatchetAction::Prune)
    {
        return Err(Error::config(
            "--baseline is for `ratchet seed` and `ratchet prune`; remove the flag",
        ));
    }
    if flags.enforce && !matches!(flags.action, RatchetAction::Report) {
        return Err(Error::config("--enforce is for `ratchet report`; remove the flag"));
    }
    Ok(())
}

fn run_seed(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let is_dry_run = flags.preview.dry_run;
    // This must be checked before `seed` creates the ratchet file.
    let suggest_hook =
        format == Format::Text && !is_dry_run && suggest_first_action(&project).is_some();
    let (edit, run) = seed_marks(&project, flags.baseline, is_dry_run, observer)?;
    Ok(format.render(
        || RatchetOutput::new(&edit, Some(&run)),
        || render_seed(&edit, &run, suggest_hook),
    ))
}

fn run_report(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let result = build_debt_report(&project, flags.enforce)?;
    let has_violations =
        result.policy_violations.as_ref().is_some_and(|violations| !violations.is_empty());
    let output =
        format.render(|| RatchetReportOutput::from(&result), || render_ratchet_report(&result));
    Ok(output.fail_if(has_violations, ExitCode::State))
}
