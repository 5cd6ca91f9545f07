//! Findings that no score shows: the duplicates and the unreferenced functions that a change adds.

use serde::Serialize;

use crate::duplicates::FunctionFingerprints;

#[derive(Clone, Debug, Serialize)]
pub struct FunctionLocation {
    pub path: String,
    pub long_name: String,
    /// The first line.
    pub start: u32,
    /// The last line.
    pub end: u32,
    pub nloc: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct DuplicatePair {
    /// From 0 to 1.
    pub similarity: f64,
    pub functions: [FunctionLocation; 2],
    /// The index in `functions` of the one that the change touched. It is 0 if it touched both.
    #[serde(skip)]
    pub touched_index: usize,
}

/// A file that a detector could not examine.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnmeasuredFile {
    pub path: String,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct ReviewFindings {
    pub new_duplicates: Vec<DuplicatePair>,
    pub dead_functions: Vec<FunctionLocation>,
}

impl FunctionLocation {
    pub fn from_fingerprints(path: &str, function: &FunctionFingerprints) -> Self {
        Self {
            path: path.into(),
            long_name: function.long_name.clone(),
            start: function.start_line,
            end: function.end_line,
            nloc: function.nloc,
        }
    }
}

impl ReviewFindings {
    /// Returns one path for each finding. That of a duplicate is the path of its touched function.
    pub fn list_paths(&self) -> impl Iterator<Item = &String> {
        let duplicates = self.new_duplicates.iter().map(|pair| &pair.functions[pair.touched_index]);
        duplicates.chain(&self.dead_functions).map(|function| &function.path)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.new_duplicates.is_empty() && self.dead_functions.is_empty()
    }
}
