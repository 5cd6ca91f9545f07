//! `brief`: how to fix one function, or the next several.

use std::path::PathBuf;

use clap::Args;
use crapgate_analytics::query::run_view::{RunSelection, RunView};
use crapgate_app::triage::brief::{build_brief, build_brief_batch};
use crapgate_output::json::brief::{BriefBatchOutput, BriefOutput};
use crapgate_output::text::brief::render_brief;
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, require_count};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// The function's file
    path: Option<PathBuf>,
    /// Its handle, its name, a part of that, or a line in it
    name: Option<String>,
    /// Give JSON for the next N functions that `next-item` would offer
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "path")]
    pub batch: Option<i64>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let batch_size = flags.batch.map(|size| require_count("--batch", size)).transpose()?;
    let project = flags.root.open_project(observer)?;
    if let Some(size) = batch_size {
        let run_view = RunView::open(&project, RunSelection::Trusted, observer)?;
        let briefs = build_brief_batch(&run_view, size, observer)?;
        return Ok(Output::from_json(&BriefBatchOutput::new(&run_view, &briefs)));
    }
    let (Some(path), Some(name)) = (&flags.path, &flags.name) else {
        return Err(Error::state("`brief` needs PATH and NAME; pass both, or pass --batch N"));
    };
    let path = flags.root.resolve_path(&project, path)?;
    let run_view = RunView::open(&project, RunSelection::Trusted, observer)?;
    let result = build_brief(&run_view, &path, name, observer)?;
    Ok(format.render(|| BriefOutput::new(&run_view, &result), || render_brief(&result)))
}
