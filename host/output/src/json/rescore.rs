//! The output of `rescore`, and its equivalent for unsaved text.

use std::collections::BTreeMap;

use crapgate_app::gate::buffer::BufferCheck;
use crapgate_app::gate::rescore::RescoredFiles;
use crapgate_core::score::ScoredFunction;
use schemars::JsonSchema;
use serde::Serialize;

use super::finding::GatePreviewJson;
use super::function::{FunctionBasicsJson, FunctionScoreJson, is_unmeasured};
use crate::next_step::RESCORE_NOTE;

#[derive(Serialize, JsonSchema)]
pub struct RescoreOutput<'a> {
    /// The id of the run that the coverage comes from.
    baseline_run: i64,
    /// The commit of that run.
    baseline_commit: &'a str,
    /// A reminder that the coverage may be stale.
    note: &'static str,
    /// The functions, in order of scope, path and line.
    functions: Vec<RescoredFunctionJson<'a>>,
    /// With `--gate`: the check against HEAD.
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<RescoreGateJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct RescoreGateJson<'a> {
    #[serde(flatten)]
    preview: GatePreviewJson<'a>,
    /// The ceiling of each file, by path.
    ceilings: BTreeMap<&'a str, u32>,
    /// The requested files that git does not track.
    untracked: &'a [String],
}

impl<'a> From<&'a RescoredFiles> for RescoreOutput<'a> {
    fn from(rescored: &'a RescoredFiles) -> Self {
        let mut files: Vec<_> = rescored.files.iter().zip(&rescored.unmeasured_functions).collect();
        files.sort_by_key(|(file, _)| &file.scope);
        let mut functions = Vec::new();
        for (file, indices_not_in_run) in files {
            for (index, _) in file.analysis.list_scored_functions() {
                let is_in_run = indices_not_in_run.binary_search(&index).is_err();
                functions.push(RescoredFunctionJson::new(&file.score_function(index), is_in_run));
            }
        }
        let gate = rescored.gate.as_ref().map(|preview| RescoreGateJson {
            preview: preview.into(),
            ceilings: rescored
                .files
                .iter()
                .map(|file| (file.path.as_str(), file.ceiling))
                .collect(),
            untracked: &rescored.untracked,
        });
        Self {
            baseline_run: rescored.run.id,
            baseline_commit: &rescored.run.commit,
            note: RESCORE_NOTE,
            functions,
            gate,
        }
    }
}

/// The scores of a text that need not be saved.
#[derive(Serialize, JsonSchema)]
pub struct BufferCheckOutput<'a> {
    /// A reminder that the coverage may be stale.
    note: &'static str,
    /// The file's ceiling.
    ceiling: u32,
    /// The functions, in source order.
    functions: Vec<RescoredFunctionJson<'a>>,
    /// The check against HEAD.
    gate: GatePreviewJson<'a>,
}

impl<'a> From<&'a BufferCheck<'_>> for BufferCheckOutput<'a> {
    fn from(check: &'a BufferCheck<'_>) -> Self {
        let file = &check.file_view.file;
        let functions = file.analysis.list_scored_functions().map(|(index, _)| {
            RescoredFunctionJson::new(
                &file.score_function(index),
                check.file_view.is_measured(index),
            )
        });
        Self {
            note: RESCORE_NOTE,
            ceiling: file.ceiling,
            functions: functions.collect(),
            gate: GatePreviewJson::from(&check.preview),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct RescoredFunctionJson<'a> {
    /// The scope that contains the file.
    scope: &'a str,
    /// The file, relative to the project root.
    path: &'a str,
    /// The qualified name, with the parameters.
    function: String,
    #[serde(flatten)]
    basics: FunctionBasicsJson,
    #[serde(flatten)]
    score: FunctionScoreJson,
    /// Whether `flag` is `no-lane` or `cc-only`, or the stored run lacks the function.
    unmeasured: bool,
}

impl<'a> RescoredFunctionJson<'a> {
    fn new(row: &ScoredFunction<'a>, is_in_run: bool) -> Self {
        Self {
            scope: &row.file.scope,
            path: &row.file.path,
            function: row.function.long_name(),
            basics: row.function.into(),
            score: row.into(),
            unmeasured: is_unmeasured(row.flag) || !is_in_run,
        }
    }
}
