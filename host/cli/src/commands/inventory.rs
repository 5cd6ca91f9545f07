//! `inventory`: stores every function's complexity.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::measure::inventory::take_inventory;
use crapgate_export::tsv::export_inventory;
use crapgate_output::json::inventory::InventoryOutput;
use crapgate_output::text::inventory::render_inventory;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};
use crate::output_files::{resolve_output_path, write_file};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// The store to record the run in [default: .crapgate/crap.sqlite]
    #[arg(long, value_name = "PATH")]
    db: Option<PathBuf>,
    /// Write a row for each function, as TSV
    #[arg(long, value_name = "PATH")]
    export: Option<PathBuf>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let export_path = resolve_output_path(&project, &flags.export)?;
    let store_path = resolve_output_path(&project, &flags.db)?;
    let result = take_inventory(&project, store_path, observer)?;
    if let Some(path) = export_path {
        write_file(&path, &export_inventory(&result.sources.files))?;
    }
    Ok(format.render(|| InventoryOutput::from(&result), || render_inventory(&result)))
}
