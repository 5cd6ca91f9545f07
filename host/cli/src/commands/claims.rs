//! `claims`: lists, adds and releases claims on functions.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use crapgate_app::triage::claims::{claim_function, list_claims, release_claims};
use crapgate_output::json::claims::{ClaimAddOutput, ClaimListOutput, ClaimReleaseOutput};
use crapgate_output::text::claims::{render_claim_list, render_new_claim, render_released_claims};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;

use crate::flags::{ClaimFlags, RootFlags};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    #[arg(value_enum, default_value_t = Action::List)]
    action: Action,
    /// The function's file
    path: Option<PathBuf>,
    /// The function's handle or name
    name: Option<String>,
    /// For release: every claim, whoever holds it
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    claim_options: ClaimFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    List,
    Add,
    Release,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let path =
        flags.path.as_ref().map(|path| flags.root.resolve_path(&project, path)).transpose()?;
    let path = path.as_deref();
    let name = flags.name.as_deref();
    match (flags.action, path, name, flags.all) {
        (Action::List, None, None, false) => {
            let claims = list_claims(&project)?;
            Ok(format.render(|| ClaimListOutput::new(&claims), || render_claim_list(&claims)))
        }
        (Action::Add, Some(path), Some(name), false) => {
            let new_claim =
                claim_function(&project, path, name, &flags.claim_options.to_options()?, observer)?;
            Ok(format.render(|| ClaimAddOutput::from(&new_claim), || render_new_claim(&new_claim)))
        }
        (Action::Release, Some(_), Some(_), false) | (Action::Release, None, None, true) => {
            let released = release_claims(&project, path.zip(name), observer)?;
            Ok(format
                .render(|| ClaimReleaseOutput { released }, || render_released_claims(released)))
        }
        _ => Err(Error::state(
            "invalid arguments for `claims`; use `claims`, `claims add PATH NAME`, `claims release PATH NAME` or `claims release --all`",
        )),
    }
}
