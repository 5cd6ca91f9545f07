//! `verify`: evaluates a change against its base, in the work tree or in a sandbox.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::Args;
use crapgate_app::gate::verify::sandbox::{open_sandbox, verify_sandbox as verify_in_sandbox};
use crapgate_app::gate::verify::{Verification, VerifyRequest, verify_work_tree};
use crapgate_engine::change::base::BaseSpec;
use crapgate_export::annotations::annotation::annotate_verdict;
use crapgate_export::tsv::export_scores;
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::envelope::to_json_line;
use crapgate_output::json::receipt::ReceiptJson;
use crapgate_output::json::verify::VerifyOutput;
use crapgate_output::text::verify::render_verification;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::fs::replace_file;

use crate::builtins::BUILTINS;
use crate::flags::{DryRunFlags, FindingFlags, ReuseFlags, RootFlags};
use crate::output::{Format, Output};
use crate::output_files::{
    FindingWriter, clear_stale_outputs, list_generated_paths, open_project_or_clear_findings,
    resolve_and_clear, resolve_output_path, to_write_error, write_file,
};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Compare against the merge base with this branch or commit
    #[arg(long, value_name = "REF", group = "against")]
    base: Option<String>,
    /// Compare against this stored run
    #[arg(long, value_name = "ID", group = "against")]
    baseline: Option<i64>,
    /// Forgive the failures in a file that --emit-baseline wrote. If no other base is known, also
    /// compare against its commit
    #[arg(long, value_name = "PATH", conflicts_with = "baseline")]
    baseline_tsv: Option<PathBuf>,
    /// Write this run as a portable baseline, if it passes
    #[arg(long, value_name = "PATH")]
    emit_baseline: Option<PathBuf>,
    #[command(flatten)]
    reuse: ReuseFlags,
    /// Accept the gate's findings, and record why in the ratchet file
    #[arg(long = "override", value_name = "REASON")]
    override_reason: Option<String>,
    /// The last day on which the override applies [default: in 90 days]
    #[arg(long, value_name = "YYYY-MM-DD", requires = "override_reason")]
    until: Option<String>,
    /// Leave marks as they are, even where scores improved
    #[arg(long)]
    no_tighten: bool,
    /// Evaluate an untrusted commit: run nothing, and take the config, plugins and marks from the
    /// base
    #[arg(long, requires = "base", conflicts_with_all = ["baseline", "baseline_tsv", "override_reason", "reuse_unchanged"])]
    sandbox: bool,
    /// Write the digest of every input, and the verdict
    #[arg(long, value_name = "FILE", requires = "sandbox")]
    receipt: Option<PathBuf>,
    #[command(flatten)]
    preview: DryRunFlags,
    #[command(flatten)]
    findings: FindingFlags,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    if let (true, Some(base)) = (flags.sandbox, &flags.base) {
        return run_in_sandbox(flags, base, format, observer);
    }
    let project = open_project_or_clear_findings(&flags.root, &flags.findings, observer)?;
    let outputs = OutputFiles::prepare(&project, flags)?;
    let baseline_input = flags.baseline_tsv.as_ref().map(|path| project.root.join(path));
    let paths =
        [&outputs.baseline, &outputs.findings.sarif, &outputs.findings.gitlab, &baseline_input];
    let output_paths = list_generated_paths(&project, &paths);
    let result = verify_work_tree(&project, &build_request(flags, &output_paths), observer)?;
    write_result(&result, &outputs, flags.preview.dry_run, format, observer)
}

fn run_in_sandbox(
    flags: &Flags,
    base: &str,
    format: Format,
    observer: &dyn Observer,
) -> Result<Output> {
    let sandbox = open_sandbox(BUILTINS, flags.root.repo.as_deref(), base);
    if sandbox.is_err()
        && let Ok(root) = flags.root.find_root(observer)
    {
        clear_stale_outputs(
            &root,
            &[&flags.findings.sarif, &flags.findings.gitlab, &flags.receipt],
            true,
        );
    }
    let sandbox = ManuallyDrop::new(sandbox?);
    let outputs = OutputFiles::prepare(&sandbox.project, flags)?;
    let (result, inputs) = verify_in_sandbox(&sandbox, observer)?;
    if let Some(path) = &outputs.receipt {
        write_file(path, &to_json_line(&ReceiptJson::new(&inputs, &result)))?;
    }
    write_result(&result, &outputs, flags.preview.dry_run, format, observer)
}

/// The files that the flags request. They are validated first, so that a bad path fails before any
/// test runs.
struct OutputFiles {
    receipt: Option<PathBuf>,
    baseline: Option<PathBuf>,
    findings: FindingWriter,
}

impl OutputFiles {
    fn prepare(project: &Project, flags: &Flags) -> Result<Self> {
        Ok(Self {
            receipt: resolve_and_clear(project, &flags.receipt)?,
            baseline: resolve_output_path(project, &flags.emit_baseline)?,
            findings: FindingWriter::new(project, &flags.findings)?,
        })
    }
}

fn write_result(
    result: &Verification,
    outputs: &OutputFiles,
    is_dry_run: bool,
    format: Format,
    observer: &dyn Observer,
) -> Result<Output> {
    if let Some(path) = &outputs.baseline {
        emit_baseline(result, path, is_dry_run, observer)?;
    }
    let mut output =
        format.render(|| VerifyOutput::from(result), || render_verification(result, is_dry_run));
    outputs.findings.write(
        || annotate_verdict(&result.verdict, &result.files),
        &mut output,
        format,
    )?;
    output.exit_code = result.verdict.get_failure_kind().map_or(ExitCode::Success, ExitCode::from);
    Ok(output)
}

fn build_request<'a>(flags: &'a Flags, output_paths: &'a [String]) -> VerifyRequest<'a> {
    let base_spec = if let Some(path) = &flags.baseline_tsv {
        BaseSpec::File { path, base_ref: flags.base.as_deref() }
    } else if let Some(reference) = &flags.base {
        BaseSpec::Ref(reference)
    } else if let Some(run_id) = flags.baseline {
        BaseSpec::Run(run_id)
    } else {
        BaseSpec::Default
    };
    VerifyRequest {
        base_spec,
        reuse: flags.reuse.to_policy(),
        override_reason: flags.override_reason.as_deref(),
        until: flags.until.as_deref(),
        may_tighten: !flags.no_tighten,
        is_dry_run: flags.preview.dry_run,
        output_paths,
    }
}

fn emit_baseline(
    result: &Verification,
    path: &Path,
    is_dry_run: bool,
    observer: &dyn Observer,
) -> Result<()> {
    if result.verdict.get_failure_kind().is_some() {
        observer.note("no baseline is written for a run that failed");
    } else if !result.has_measured_head() {
        observer.warn("no baseline is written, because --emit-baseline records HEAD and uncommitted code was measured; commit, and run again");
    } else if is_dry_run {
        observer.note(&format!("a real run would write the baseline {}", path.display()));
    } else {
        let text = result.change.baseline.to_header_line() + &export_scores(&result.files);
        replace_file(path, text.as_bytes()).map_err(|error| to_write_error(path, &error))?;
    }
    Ok(())
}
