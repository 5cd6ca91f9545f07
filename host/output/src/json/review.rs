//! The outputs of `duplication` and `deadcode`. `verify` contains the same findings.

use crapgate_analytics::review::dead_code::DeadCode;
use crapgate_app::review::duplication::Duplication;
use crapgate_core::review::{DuplicatePair, FunctionLocation};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{UnreadFileJson, convert_all};

#[derive(Serialize, JsonSchema)]
pub struct DuplicationOutput<'a> {
    /// The newest complete run behind HEAD, if any. The search reads the work tree.
    run_id: Option<i64>,
    /// The merge base. Null without `--base`.
    base_commit: Option<&'a str>,
    /// The most similar pairs, up to `--top`.
    pairs: Vec<DuplicatePairJson<'a>>,
    /// The number of pairs, including those beyond `--top`.
    pairs_total: usize,
    /// The files that could not be searched.
    unmeasured: Vec<UnreadFileJson<'a>>,
}

impl<'a> DuplicationOutput<'a> {
    pub fn new(duplication: &'a Duplication, max_pairs: usize) -> Self {
        Self {
            run_id: duplication.run_id,
            base_commit: duplication.base_commit.as_deref(),
            pairs: convert_all(duplication.pairs.iter().take(max_pairs)),
            pairs_total: duplication.pairs.len(),
            unmeasured: convert_all(&duplication.unmeasured),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct DeadcodeOutput<'a> {
    /// The merge base.
    base_commit: &'a str,
    /// The number of functions that the change adds.
    added: usize,
    /// The added functions that no code outside tests references.
    dead_functions: Vec<FunctionLocationJson<'a>>,
    /// The changed files that could not be searched.
    unmeasured: Vec<UnreadFileJson<'a>>,
}

impl<'a> From<&'a DeadCode> for DeadcodeOutput<'a> {
    fn from(dead_code: &'a DeadCode) -> Self {
        Self {
            base_commit: &dead_code.base_commit,
            added: dead_code.added_count,
            dead_functions: convert_all(&dead_code.dead_functions),
            unmeasured: convert_all(&dead_code.unmeasured),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct DuplicatePairJson<'a> {
    /// The fraction of the smaller function that occurs in the other.
    similarity: f64,
    /// The two functions.
    functions: [FunctionLocationJson<'a>; 2],
}

impl<'a> From<&'a DuplicatePair> for DuplicatePairJson<'a> {
    fn from(pair: &'a DuplicatePair) -> Self {
        Self {
            similarity: pair.similarity,
            functions: pair.functions.each_ref().map(FunctionLocationJson::from),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(super) struct FunctionLocationJson<'a> {
    /// The file, relative to the project root.
    path: &'a str,
    /// The qualified name, with the parameters.
    long_name: &'a str,
    /// The function's first line, from 1.
    start: u32,
    /// The function's last line.
    end: u32,
    /// The number of lines of code.
    nloc: u32,
}

impl<'a> From<&'a FunctionLocation> for FunctionLocationJson<'a> {
    fn from(function: &'a FunctionLocation) -> Self {
        Self {
            path: &function.path,
            long_name: &function.long_name,
            start: function.start,
            end: function.end,
            nloc: function.nloc,
        }
    }
}
