//! `explain`: shows a function's score in each stored run, and its causes.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::triage::explain::{ExplainRequest, explain_functions};
use crapgate_output::json::explain::ExplainOutput;
use crapgate_output::text::explain::render_explanations;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// The function's file
    path: PathBuf,
    /// Its handle, its name, a part of that, or a line in it
    name: String,
    /// Add the last ten commits that changed it
    #[arg(long)]
    history: bool,
    /// Add the tests that ran it, where a report names them
    #[arg(long)]
    tests: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let path = &flags.root.resolve_path(&project, &flags.path)?;
    let request = ExplainRequest {
        path,
        name: &flags.name,
        with_commits: flags.history,
        with_tests: flags.tests,
    };
    let functions = explain_functions(&project, &request, observer)?;
    Ok(format.render(
        || ExplainOutput::new(&request, &functions),
        || render_explanations(path, &functions),
    ))
}
