//! The output of `coupling`.

use crapgate_app::review::coupling::Coupling;
use crapgate_project::config::Config;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct CouplingOutput<'a> {
    /// The number of months of history that were read.
    window_months: u32,
    /// The strongest pairs, up to `--top`.
    pairs: Vec<CoupledPairJson<'a>>,
    /// The number of pairs, including those beyond `--top`.
    pairs_total: usize,
    /// With `--base`: the merge base.
    #[serde(skip_serializing_if = "Option::is_none")]
    base_commit: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct CoupledPairJson<'a> {
    /// The two files, in order of path.
    files: &'a [String; 2],
    /// The number of commits that changed both.
    support: u32,
    /// `support`, as a fraction of the commits of the less often changed file.
    confidence: f64,
    /// With `--base`: the one of `files` that the change does not touch.
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<&'a str>,
}

impl<'a> CouplingOutput<'a> {
    pub fn new(coupling: &'a Coupling, config: &Config, max_pairs: usize) -> Self {
        let left_out = coupling.unchanged_files.as_ref();
        let pairs = coupling.pairs.iter().take(max_pairs).enumerate().map(|(index, pair)| {
            CoupledPairJson {
                files: &pair.files,
                support: pair.support,
                confidence: pair.confidence,
                left_out: left_out
                    .map(|(_, file_indices)| pair.files[file_indices[index]].as_str()),
            }
        });
        Self {
            window_months: config.settings.churn_window_months.get(),
            pairs: pairs.collect(),
            pairs_total: coupling.pairs.len(),
            base_commit: left_out.map(|(commit, _)| commit.as_str()),
        }
    }
}
