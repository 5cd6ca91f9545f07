//! `test-scoped`: runs the tests of some files. Without `--json`, the tests' output is its output.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::triage::test_scoped::test_files as run_scoped_tests;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::test_scoped::TestScopedOutput;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Sources or tests
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let paths = flags.root.resolve_files(&project, &flags.files)?;
    let runs = run_scoped_tests(&project, &paths, format == Format::Text, observer)?;
    let failed_run = runs.iter().find(|run| run.exit_code != 0);
    if let Some(run) = failed_run {
        observer.warn(&format!("the tests of scope {} exited {}", run.scope, run.exit_code));
    }
    let output = format.render(|| TestScopedOutput::new(&runs), String::new);
    Ok(output.fail_if(failed_run.is_some(), ExitCode::State))
}
