//! `--version`.

use crapgate_output::json::version::VersionOutput;
use crapgate_project::plugins::VERSION;

use crate::builtins::BUILTINS;
use crate::output::{Format, Output};

pub fn run(format: Format) -> Output {
    // A release archive has no git repository, so packagers supply the commit in this variable.
    let commit = option_env!("CRAPGATE_BUILD_COMMIT");
    format.render(
        || VersionOutput::new(BUILTINS.get_analysis_version(), commit),
        || format!("crapgate {VERSION}\n"),
    )
}
