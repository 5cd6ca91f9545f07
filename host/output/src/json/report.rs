//! The output of `report`.

use crapgate_analytics::query::run_view::RunView;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::RunHeaderJson;

#[derive(Serialize, JsonSchema)]
pub struct ReportOutput<'a> {
    #[serde(flatten)]
    header: RunHeaderJson<'a>,
    /// The HTML file that was written.
    path: &'a str,
}

impl<'a> ReportOutput<'a> {
    pub fn new(run_view: &'a RunView, path: &'a str) -> Self {
        Self { header: run_view.into(), path }
    }
}
