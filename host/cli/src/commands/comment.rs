//! `comment`: renders a pull-request comment from the saved JSON of other commands.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use crapgate_output::comment::decode::decode_saved_output;
use crapgate_output::comment::render::{CommentOptions, render_comment};
use crapgate_output::comment::saved::{Saved, SavedResults};
use crapgate_output::json::comment::CommentOutput;
use serde::de::DeserializeOwned;

use crate::output::{Format, Output};

#[derive(Args)]
pub struct Flags {
    /// What `verify --json` printed
    #[arg(long, value_name = "FILE")]
    verify: PathBuf,
    /// What `coverage --json` printed
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    /// What `worklist --json` printed
    #[arg(long, value_name = "FILE")]
    worklist: Option<PathBuf>,
    /// How many rows the table has, unless findings name more functions
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// A name for the heading and the marker, where one pull request has several comments
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// The maximum number of bytes to print; the default is GitHub's limit
    #[arg(long, value_name = "N", default_value_t = 65_535, value_parser = clap::value_parser!(u32).range(8_192..))]
    max_bytes: u32,
}

pub fn run(flags: &Flags, format: Format) -> Output {
    let results = SavedResults {
        verdict: read_saved_output(&flags.verify),
        coverage: flags.coverage.as_deref().map(read_saved_output),
        worklist: flags.worklist.as_deref().map(read_saved_output),
    };
    let options = CommentOptions {
        label: flags.label.as_deref().filter(|label| !label.is_empty()),
        max_rows: flags.top,
        max_bytes: flags.max_bytes as usize,
    };
    let body = render_comment(&results, &options);
    match format {
        Format::Text => Output::from_text(body),
        Format::Json => {
            Output::from_json(&CommentOutput { outcome: results.outcome(), body: &body })
        }
    }
}

fn read_saved_output<T: DeserializeOwned>(path: &Path) -> Saved<T> {
    decode_saved_output(path, fs::read(path))
}
