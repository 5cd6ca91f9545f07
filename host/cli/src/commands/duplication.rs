//! `duplication`: lists the functions that are copies of each other.

use clap::Args;
use crapgate_analytics::review::duplicates::DuplicateThresholds;
use crapgate_app::review::duplication::find_duplication;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::review::DuplicationOutput;
use crapgate_output::text::review::render_duplication;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, require_count, require_positive};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Skip functions with fewer lines of code
    #[arg(long, value_name = "N", default_value_t = DuplicateThresholds::default().min_lines.into(), allow_negative_numbers = true)]
    min_lines: i64,
    /// How much of the smaller function must occur in the other, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = DuplicateThresholds::default().min_similarity, allow_negative_numbers = true)]
    similarity: f64,
    /// How many pairs to list
    #[arg(long, value_name = "N", default_value_t = 50, allow_negative_numbers = true)]
    top: i64,
    /// List only the pairs that the change since this branch or commit creates
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Exit 6 if there is a pair, or a file could not be searched
    #[arg(long)]
    gate: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let max_pairs = require_count("--top", flags.top)?;
    let thresholds = DuplicateThresholds {
        min_lines: require_positive("--min-lines", flags.min_lines)?,
        min_similarity: flags.similarity,
    };
    let project = flags.root.open_project(observer)?;
    let result = find_duplication(&project, thresholds, flags.base.as_deref(), observer)?;
    let output = format.render(
        || DuplicationOutput::new(&result, max_pairs),
        || render_duplication(&result, max_pairs),
    );
    Ok(output.fail_if(flags.gate && !result.passes(), ExitCode::Gate))
}
