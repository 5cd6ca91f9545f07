//! Finds the tests that executed a function, from reports with per-test coverage.

use std::collections::BTreeSet;

use crapgate_analytics::query::file_view::FileView;
use crapgate_core::paths::{file_name, normalize};
use crapgate_engine::coverage::lanes::list_report_paths;
use crapgate_engine::coverage::reports::read_tests_by_line;
use crapgate_project::error::OrUnavailable;
use crapgate_project::project::Project;
use crapgate_test_runners::advice::describe_per_test_coverage;

/// Returns the sorted names of the tests that executed a line of the function at `function_index`.
pub fn find_covering_tests(
    project: &Project,
    file_view: &FileView,
    function_index: usize,
) -> OrUnavailable<Vec<String>> {
    let function = file_view.get_measured_function(function_index)?;
    let function_lines = function.start_line..=function.end.line;
    let path = &file_view.file.path;
    let lanes = project.config.list_lanes_for(&file_view.scope.name);
    let mut records = Vec::new();
    for report in lanes.flat_map(|lane| list_report_paths(project, lane)) {
        records.extend(
            read_tests_by_line(&project.root, report.as_ref(), &project.plugins, file_name(path))
                .map_err(|error| error.message)?,
        );
    }
    // Of the reported files with this name, the one with the longest common path suffix is used.
    let longest_suffix = records
        .iter()
        .map(|(reported_path, ..)| count_common_suffix(reported_path, path))
        .max()
        .ok_or_else(|| {
            format!("no report says which tests ran the file; {}", describe_per_test_coverage())
        })?;
    let mut test_names = BTreeSet::new();
    for (reported_path, line, tests) in records {
        if function_lines.contains(&line)
            && count_common_suffix(&reported_path, path) == longest_suffix
        {
            test_names.extend(tests);
        }
    }
    Ok(Vec::from_iter(test_names))
}

/// Returns the number of trailing components that the two paths share.
fn count_common_suffix(reported_path: &str, path: &str) -> usize {
    normalize(reported_path)
        .rsplit('/')
        .zip(path.rsplit('/'))
        .take_while(|(left, right)| left == right)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_suffix_counts_complete_components() {
        assert_eq!(count_common_suffix("/build/src/cart/util.py", "src/cart/util.py"), 3);
        assert_eq!(count_common_suffix("src/minicart/util.py", "src/cart/util.py"), 1);
    }
}
