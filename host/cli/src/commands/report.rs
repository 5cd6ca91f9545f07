//! `report`: writes the HTML report.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::triage::report::{build_report, get_default_path, open_run_view};
use crapgate_export::html::render_report;
use crapgate_output::escape::join_lines;
use crapgate_output::json::report::ReportOutput;
use crapgate_output::text::worklist::format_stale_run_warning;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::RootFlags;
use crate::output::{Format, Output};
use crate::output_files::write_file;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// The file to write [default: .crapgate/report.html]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = flags.root.open_project(observer)?;
    let run_view = open_run_view(&project, observer)?;
    let path = project.prepare_output_path(&flags.out.clone().unwrap_or_else(get_default_path))?;
    write_file(&path, &render_report(&build_report(&run_view, observer)?))?;
    if let Some(warning) = format_stale_run_warning(&run_view) {
        observer.warn(&warning);
    }
    let path = path.to_string_lossy();
    Ok(format.render(|| ReportOutput::new(&run_view, &path), || join_lines([&path])))
}
