//! `coverage`: runs the lanes, and stores every function's score.

use std::path::PathBuf;

use clap::Args;
use crapgate_app::gate::ratchet::suggest_first_action;
use crapgate_app::measure::coverage::{CoverageRequest, measure_coverage};
use crapgate_core::run::RunKind;
use crapgate_export::annotations::annotation::annotate_scores;
use crapgate_export::tsv::export_scores;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::coverage::CoverageOutput;
use crapgate_output::text::coverage::render_coverage;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;

use crate::flags::{FindingFlags, ReuseFlags, RootFlags};
use crate::output::{Format, Output};
use crate::output_files::{
    FindingWriter, list_generated_paths, open_project_or_clear_findings, resolve_output_path,
    write_file,
};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Run only this lane
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
    #[command(flatten)]
    reuse: ReuseFlags,
    /// Write a row for each function, as TSV
    #[arg(long, value_name = "PATH")]
    export: Option<PathBuf>,
    #[command(flatten)]
    findings: FindingFlags,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let project = open_project_or_clear_findings(&flags.root, &flags.findings, observer)?;
    let export_path = resolve_output_path(&project, &flags.export)?;
    let findings = FindingWriter::new(&project, &flags.findings)?;
    let request = CoverageRequest {
        only_lane: flags.lane.as_deref(),
        reuse: flags.reuse.to_policy(),
        output_paths: &list_generated_paths(
            &project,
            &[&export_path, &findings.sarif, &findings.gitlab],
        ),
    };
    let result = measure_coverage(&project, &request, observer)?;
    if let Some(path) = export_path {
        write_file(&path, &export_scores(result.files()))?;
    }
    let mut output = match format {
        Format::Json => Output::from_json(&CoverageOutput::new(&result, &project.config)),
        Format::Text => {
            let is_complete = result.kind == RunKind::Coverage;
            let ratchet_action = if is_complete { suggest_first_action(&project) } else { None };
            Output::from_text(render_coverage(&result, &project.config, ratchet_action))
        }
    };
    findings.write(|| annotate_scores(result.list_evaluated_files()), &mut output, format)?;
    Ok(output.fail_if(!result.lane_failures.is_empty(), ExitCode::Tool))
}
