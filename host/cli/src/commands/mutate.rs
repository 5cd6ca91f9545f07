//! `mutate`: runs mutation tests on a change or on whole files.

use std::path::PathBuf;

use clap::Args;
use crapgate_engine::checkout::pool::remove_persistent_pool;
use crapgate_mutation::mutate::{MutationRequest, run_mutation};
use crapgate_output::exit_code::ExitCode;
use crapgate_output::json::mutate::{DropPoolOutput, MutateOutput};
use crapgate_output::text::mutate::{render_dropped_pool, render_mutation};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;

use crate::flags::{RootFlags, require_count, require_positive};
use crate::output::{Format, Output};

const BYTES_PER_MIB: u64 = 1 << 20;

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    root: RootFlags,
    /// Mutate the lines changed since this branch or commit, and not only those changed since HEAD
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Mutate these files, whole
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "base")]
    files: Vec<PathBuf>,
    /// Try only the Kth of N parts of the mutants
    #[arg(long, value_name = "K/N", default_value = "1/1", allow_hyphen_values = true)]
    shard: String,
    /// Try no more than the first N mutants
    #[arg(long, value_name = "N", default_value_t = 100, allow_negative_numbers = true)]
    max_mutants: i64,
    /// Exit 6 if a mutant survives, is uncovered or is left out, or a file is unmeasured
    #[arg(long)]
    gate: bool,
    /// Run every mutant, whatever coverage and earlier runs say of it
    #[arg(long)]
    run_all: bool,
    /// The largest ignored file or directory that a copy gets
    #[arg(long, value_name = "MB", default_value_t = 2048, allow_negative_numbers = true)]
    max_copy_mb: i64,
    /// Only remove the copies that are kept between runs
    #[arg(long, conflicts_with_all = ["base", "files", "shard", "gate", "run_all"])]
    drop_pool: bool,
}

pub fn run(flags: &Flags, format: Format, observer: &dyn Observer) -> Result<Output> {
    let shard = parse_shard(&flags.shard)?;
    let max_mutants = require_count("--max-mutants", flags.max_mutants)?;
    let max_copy_mib = require_positive("--max-copy-mb", flags.max_copy_mb)?;
    let project = flags.root.open_project(observer)?;
    if flags.drop_pool {
        let directory = remove_persistent_pool(&project)?;
        let directory = directory.as_deref();
        return Ok(
            format.render(|| DropPoolOutput::new(directory), || render_dropped_pool(directory))
        );
    }
    let request = MutationRequest {
        files: &flags.root.resolve_files(&project, &flags.files)?,
        base: flags.base.as_deref(),
        shard,
        max_mutants,
        max_copied_bytes: u64::from(max_copy_mib) * BYTES_PER_MIB,
        is_gate: flags.gate,
        runs_all: flags.run_all,
    };
    let result = run_mutation(&project, &request, observer)?;
    let output = format
        .render(|| MutateOutput::new(&result, &request), || render_mutation(&result, flags.gate));
    Ok(output.fail_if(flags.gate && !result.list_gate_failures().is_empty(), ExitCode::Gate))
}

/// Parses `K/N` into the shard's number, from 1, and the shard count.
fn parse_shard(input: &str) -> Result<(usize, usize)> {
    if let Some((number, count)) = input.split_once('/')
        && let Ok(number) = number.trim().parse::<u32>()
        && let Ok(count) = count.trim().parse::<u32>()
        && (1..=count).contains(&number)
    {
        return Ok((number as usize, count as usize));
    }
    Err(Error::config(format!("--shard is `{input}`; give K/N with K from 1 to N, such as 2/4")))
}
