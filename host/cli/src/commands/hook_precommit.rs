//! `hook-precommit`: checks the complexity of the staged functions.

use clap::Args;
use crapgate_app::gate::precommit::{PrecommitRequest, check_staged, find_roots};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::hook::PrecommitOutput;
use crapgate_output::text::hook::render_precommit;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;

use crate::builtins::BUILTINS;
use crate::flags::{DryRunFlags, RootFlags};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Compare against the merge base with this branch or commit, not against HEAD
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    preview: DryRunFlags,
}

/// If the repository has several projects, each is checked and the highest exit code is returned.
pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let request =
        PrecommitRequest { base: flags.base.as_deref(), is_dry_run: flags.preview.dry_run };
    let project_roots = find_roots(flags.root.repo.as_deref(), &request, observer)?;
    let is_single_project = project_roots.len() == 1;
    let mut exit_code = ExitCode::Success;
    let mut results = Vec::new();
    for root in project_roots {
        let result = LocalProject::open(&root, BUILTINS)
            .and_then(|project| check_staged(&project, &request, observer));
        let root_exit_code = match result {
            Ok(ref outcome) if outcome.preview.is_passing() => ExitCode::Success,
            Ok(_) => ExitCode::Gate,
            Err(error) if is_single_project => return Err(error),
            Err(ref error) => {
                observer.report_failure(error);
                error.kind.into()
            }
        };
        exit_code = exit_code.max(root_exit_code);
        results.push((root, result));
    }
    let output = format.render(|| PrecommitOutput::new(&results), || render_precommit(&results));
    Ok(Output { exit_code, ..output })
}
