//! `coupling`: lists the files that change together.

use clap::Args;
use crapgate_analytics::churn::CouplingThresholds;
use crapgate_app::review::coupling::{CouplingRequest, find_coupling};
use crapgate_output::json::coupling::CouplingOutput;
use crapgate_output::text::coupling::render_coupling;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, require_count, require_positive};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// The minimum number of commits that changed both files
    #[arg(long, value_name = "N", default_value_t = CouplingThresholds::default().min_support.into(), allow_negative_numbers = true)]
    min_support: i64,
    /// The minimum fraction of the less often changed file's commits that changed the other, from 0
    /// to 1
    #[arg(long, value_name = "SHARE", default_value_t = CouplingThresholds::default().min_confidence, allow_negative_numbers = true)]
    min_confidence: f64,
    /// How many pairs to list
    #[arg(long, value_name = "N", default_value_t = 50, allow_negative_numbers = true)]
    top: i64,
    /// List the files that the change since this branch or commit leaves out
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let max_pairs = require_count("--top", flags.top)?;
    let thresholds = CouplingThresholds {
        min_support: require_positive("--min-support", flags.min_support)?,
        min_confidence: flags.min_confidence,
    };
    let project = flags.root.open_project(observer)?;
    let request = CouplingRequest { thresholds, base: flags.base.as_deref() };
    let result = find_coupling(&project, &request, observer)?;
    Ok(format.render(
        || CouplingOutput::new(&result, &project.config, max_pairs),
        || render_coupling(&result, &project.config, max_pairs),
    ))
}
