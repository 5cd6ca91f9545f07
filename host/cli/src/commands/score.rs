//! `score`: scores files and directories, with no config or repository.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::measure::score::{ScoreRequest, score_paths};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::score::ScoreOutput;
use crapgate_output::text::score::render_scores;
use crapgate_project::config::{DEFAULT_TARGET, Limits};
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::builtins::BUILTINS;
use crate::flags::{require_count, require_positive};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    /// Files and directories to score
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// A coverage report, recognized by its content; may be repeated
    #[arg(long, value_name = "FILE")]
    coverage: Vec<PathBuf>,
    /// The highest score that is not over the ceiling
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TARGET.into(), allow_negative_numbers = true)]
    target: i64,
    /// How many of the worst functions the table shows
    #[arg(long, value_name = "N", default_value_t = 20, allow_negative_numbers = true)]
    top: i64,
    /// Exit 6 if a function is over the ceiling, or a file is unread
    #[arg(long)]
    gate: bool,
    /// A WASI component that adds a language or a format; may be repeated
    #[arg(long, value_name = "FILE")]
    plugin: Vec<PathBuf>,
    // In a doc comment, rustdoc would parse `[limits]` as a link.
    #[arg(help = "Set a key of the [limits] table; may be repeated")]
    #[arg(long, value_name = "KEY=NUMBER")]
    limit: Vec<String>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let ceiling = require_positive("--target", flags.target)?;
    let max_rows = require_count("--top", flags.top)?;
    let request = ScoreRequest {
        paths: &flags.paths,
        reports: &flags.coverage,
        plugins: &flags.plugin,
        ceiling,
        limits: Limits::from_arguments(&flags.limit)?,
    };
    let scores = score_paths(BUILTINS, &request, observer)?;
    let output = format.render(
        || ScoreOutput::new(&scores, ceiling),
        || render_scores(&scores, ceiling, max_rows),
    );
    Ok(output.fail_if(flags.gate && !scores.passes(), ExitCode::Gate))
}
