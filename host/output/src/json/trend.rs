//! The outputs of `trend` and `digest`.

use std::collections::BTreeMap;

use crapgate_app::triage::trend::{RunComparison, TrendPoint};
use crapgate_project::config::Config;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{ScoreTotalsJson, convert_all};

#[derive(Serialize, JsonSchema)]
pub struct TrendOutput<'a> {
    /// The project's ceiling.
    target: u32,
    /// The complete runs behind HEAD, oldest first.
    runs: Vec<TrendPointJson<'a>>,
}

impl<'a> TrendOutput<'a> {
    pub fn new(points: &'a [TrendPoint], config: &Config) -> Self {
        Self { target: config.settings.target.get(), runs: convert_all(points) }
    }
}

#[derive(Serialize, JsonSchema)]
struct TrendPointJson<'a> {
    /// The run's id.
    run_id: i64,
    /// The run's commit.
    commit: &'a str,
    /// When the run was stored, in UTC.
    created_at: &'a str,
    #[serde(flatten)]
    totals: ScoreTotalsJson,
    /// The mean score.
    avg: f64,
    /// The totals of each scope.
    by_scope: BTreeMap<&'a str, ScoreTotalsJson>,
}

impl<'a> From<&'a TrendPoint> for TrendPointJson<'a> {
    fn from(TrendPoint { run, totals, by_scope }: &'a TrendPoint) -> Self {
        Self {
            run_id: run.id,
            commit: &run.commit,
            created_at: &run.created_at,
            totals: totals.into(),
            avg: totals.compute_average_crap(),
            by_scope: by_scope
                .iter()
                .map(|(name, totals)| (name.as_str(), totals.into()))
                .collect(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct DigestOutput<'a> {
    /// The ids of the older and the newer run. Null if there are no two to compare.
    runs: Option<[i64; 2]>,
    /// The digest's text. Empty if nothing changed.
    lines: &'a [String],
}

impl<'a> DigestOutput<'a> {
    pub fn new(comparison: Option<&RunComparison>, lines: &'a [String]) -> Self {
        Self { runs: comparison.map(|runs| [runs.before.0.id, runs.after.0.id]), lines }
    }
}
