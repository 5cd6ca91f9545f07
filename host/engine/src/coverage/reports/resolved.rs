//! Coverage whose paths are resolved to scored files, and its join with their functions.

use std::collections::BTreeSet;

use crapgate_core::coverage::{ColumnUnit, FileCoverage};
use crapgate_core::join::{FunctionCoverage, join_coverage};
use crapgate_core::score::{CoverageState, ScoredFile};
use crapgate_project::error::Error;
use crapgate_project::plugins::PluginRegistry;
use rayon::prelude::*;

/// The merged content of a set of reports.
pub struct ResolvedCoverage {
    /// One summary for each report.
    pub summaries: Vec<ReportSummary>,
    /// The index of a scored file, the unit of the report's columns, and the file's coverage. A file
    /// has one entry for each combination of column unit, format and producer.
    pub coverage: Vec<(usize, ColumnUnit, FileCoverage)>,
    /// The scored files whose coverage was omitted because it does not match their source text.
    pub stale_paths: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct ReportSummary {
    /// The report's path, as the user specified it.
    pub path: String,
    pub format: String,
    /// The number of files that the report lists.
    pub file_count: usize,
    /// The number of listed files that are scored.
    pub matched_count: usize,
    /// The number of listed files that exist in the project, scored or not.
    pub in_project_count: usize,
    /// One of the listed paths, preferably one that is not a scored file.
    pub example_path: String,
}

impl ReportSummary {
    /// `example_source` is the path of a scored file, which the message shows for comparison.
    pub fn create_no_match_error(&self, example_source: &str) -> Error {
        Error::tool(format!(
            "none of the {} files in {} is a scored source: it lists {}, and the sources are like {example_source}; measure these sources, in this tree",
            self.file_count, self.path, self.example_path
        ))
    }
}

/// Sets the coverage of each function in `files` to its best value among `report_sets`. Only files
/// in the state [`CoverageState::Measured`] are updated.
pub fn apply_coverage<'a>(
    files: &mut [ScoredFile],
    report_sets: impl Iterator<Item = &'a ResolvedCoverage>,
    plugins: &PluginRegistry,
) {
    let mut reports_by_file = vec![Vec::new(); files.len()];
    for (file_index, column_unit, coverage) in report_sets.flat_map(|resolved| &resolved.coverage) {
        reports_by_file[*file_index].push((coverage, *column_unit));
    }
    plugins.run_in_pool(|| {
        files.par_iter_mut().zip(reports_by_file).for_each(|(file, reports)| {
            if let CoverageState::Measured(function_coverage) = &mut file.coverage {
                *function_coverage = reports
                    .into_iter()
                    .map(|(coverage, unit)| join_coverage(&file.analysis, coverage, unit))
                    .reduce(select_best_coverage)
                    .unwrap_or_default();
            }
        });
    });
}

/// `left` and `right` have one entry for each function of the same file.
fn select_best_coverage(
    left: Vec<FunctionCoverage>,
    right: Vec<FunctionCoverage>,
) -> Vec<FunctionCoverage> {
    left.into_iter().zip(right).map(|(left, right)| left.select_best(right)).collect()
}
