//! Compares a plugin's results with the rows of `expected.tsv`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crapgate_core::analysis::Function;
use crapgate_core::score::{ScoredFile, ScoredFunction};
use crapgate_core::tsv::split_row;
use crapgate_engine::coverage::reports::read_test_results;
use crapgate_project::config::{DEFAULT_TARGET, Limits};
use crapgate_project::observer::Observer;
use crapgate_project::util::text::{decode_source, format_truncated_list};

use super::suite::{CheckResult, ConformanceSuite};
use crate::measure::score::{ScoreRequest, score_in_directory};

pub const EXPECTED_FILE_NAME: &str = "expected.tsv";
const COVERAGE_TOLERANCE: f64 = 1e-6;

/// The cells of one row, by column name.
type ExpectedRow = BTreeMap<String, String>;

pub fn check_expected_rows(suite: &ConformanceSuite, observer: &dyn Observer) -> CheckResult {
    let bytes = std::fs::read(suite.cases_directory.join(EXPECTED_FILE_NAME))
        .map_err(|error| format!("cannot read {EXPECTED_FILE_NAME}: {error}"))?;
    let rows = parse_rows(&decode_source(&bytes))?;
    let row_count = rows.len();
    let mut rows_by_artifact: BTreeMap<Option<String>, Vec<ExpectedRow>> = BTreeMap::new();
    for mut row in rows {
        rows_by_artifact.entry(row.remove("artifact")).or_default().push(row);
    }
    let mut mismatches = Vec::new();
    for (artifact, rows) in &rows_by_artifact {
        if suite.plugin.identity.results_format.is_none() {
            mismatches.extend(compare_functions(suite, rows, artifact.as_deref(), observer)?);
        } else if let Some(artifact) = artifact {
            mismatches.extend(compare_tests(suite, rows, artifact)?);
        } else {
            return Err(format!("{EXPECTED_FILE_NAME} needs the column `artifact`"));
        }
    }
    if !mismatches.is_empty() {
        return Err(format_truncated_list(mismatches));
    }
    Ok(format!("all {row_count} match"))
}

/// Scores the cases directory with the coverage report `artifact`, if there is one, and returns a
/// message for each mismatch. Each function matches at most one row.
fn compare_functions(
    suite: &ConformanceSuite,
    expected_rows: &[ExpectedRow],
    artifact: Option<&str>,
    observer: &dyn Observer,
) -> Result<Vec<String>, String> {
    let report_path = artifact.map(PathBuf::from);
    let request = ScoreRequest {
        paths: &[suite.cases_directory.into()],
        reports: report_path.as_slice(),
        plugins: &[],
        ceiling: DEFAULT_TARGET,
        limits: Limits::default(),
    };
    let sources = score_in_directory(suite.cases_directory, &request, suite.plugins, observer)
        .map_err(|error| error.message)?;
    let mut unmatched: Vec<ScoredFunction> =
        sources.files.iter().flat_map(ScoredFile::score_all_functions).collect();
    let mut mismatches = Vec::new();
    for row in expected_rows {
        if let Some(index) = find_matching_function(&unmatched, row)? {
            unmatched.remove(index);
        } else {
            let cells: Vec<_> =
                row.iter().map(|(column, cell)| format!("{column}={cell}")).collect();
            mismatches.push(format!("no function has {}", cells.join(" ")));
        }
    }
    // An analyzer's rows must list every function, so that a spurious one is detected.
    if artifact.is_none() {
        for ScoredFunction { file, function, .. } in unmatched {
            mismatches.push(format!(
                "{}:{}-{} {} with ccn {} is not listed",
                file.path,
                function.start_line,
                function.end.line,
                function.name,
                function.ccn()
            ));
        }
    }
    Ok(mismatches)
}

/// Returns a message for each row that matches no test in the results file `artifact`.
fn compare_tests(
    suite: &ConformanceSuite,
    expected_rows: &[ExpectedRow],
    artifact: &str,
) -> Result<Vec<String>, String> {
    let results = read_test_results(suite.cases_directory, Path::new(artifact), suite.plugins)
        .map_err(|error| error.message)?;
    let actual_tests: Vec<(String, String)> = results
        .cases
        .iter()
        .map(|case| (case.format_id(), format!("{:?}", case.status).to_lowercase()))
        .collect();
    let mut mismatches = Vec::new();
    for row in expected_rows {
        let id = row.get("id").map_or("", String::as_str);
        let status = row.get("status").map_or("", String::as_str);
        if !actual_tests
            .iter()
            .any(|(actual_id, actual_status)| actual_id == id && actual_status == status)
        {
            mismatches.push(format!("no test has id={id} status={status}"));
        }
    }
    Ok(mismatches)
}

/// The first line that is not blank is the header. Fails if no row follows it.
fn parse_rows(text: &str) -> Result<Vec<ExpectedRow>, String> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let header = split_row(lines.next().unwrap_or_default())?;
    let mut rows = Vec::new();
    for line in lines {
        let cells = header.iter().zip(split_row(line)?);
        rows.push(cells.map(|(column, cell)| (column.trim().into(), cell.trim().into())).collect());
    }
    if rows.is_empty() {
        return Err(format!("{EXPECTED_FILE_NAME} has no rows"));
    }
    Ok(rows)
}

/// Returns the index of the first of `functions` that matches every cell of `row`.
fn find_matching_function(
    functions: &[ScoredFunction],
    row: &ExpectedRow,
) -> Result<Option<usize>, String> {
    for (index, function) in functions.iter().enumerate() {
        let mut is_match = true;
        // Every cell is compared, so that an unknown column is always reported.
        for (column, cell) in row {
            is_match &= matches_cell(function, column, cell)?;
        }
        if is_match {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn matches_cell(scored: &ScoredFunction, column: &str, cell: &str) -> Result<bool, String> {
    Ok(match column {
        "path" => scored.file.path == cell,
        "name" => scored.function.name == cell,
        "qualified_name" => scored.function.qualified_name == cell,
        "cov" => parse_fraction(cell)
            .is_some_and(|expected| (expected - scored.coverage).abs() < COVERAGE_TOLERANCE),
        _ => cell.parse() == Ok(get_integer_column(scored.function, column)?),
    })
}

/// Accepts `3/4` and `0.75`.
fn parse_fraction(cell: &str) -> Option<f64> {
    let (numerator, denominator) = cell.split_once('/').unwrap_or((cell, "1"));
    Some(numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?)
}

fn get_integer_column(function: &Function, column: &str) -> Result<u32, String> {
    let metrics = function.metrics;
    Ok(match column {
        "start" => function.start_line,
        "end" => function.end.line,
        "ccn" => function.ccn(),
        "ccn_std" => metrics.ccn_std,
        "ccn_mod" => metrics.ccn_mod,
        "cognitive" => metrics.cognitive,
        "nesting" => metrics.nesting,
        "nloc" => metrics.nloc,
        "params" => metrics.params,
        _ => return Err(format!("{EXPECTED_FILE_NAME} has the unknown column `{column}`")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_keyed_by_trimmed_header() {
        let rows = parse_rows("\nname \tccn\n\n f\t2\ng\n").unwrap();
        let expected = [
            ExpectedRow::from([("name".into(), "f".into()), ("ccn".into(), "2".into())]),
            ExpectedRow::from([("name".into(), "g".into())]),
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn file_without_rows_is_rejected() {
        for text in ["", "name\tccn\n\n"] {
            assert_eq!(parse_rows(text), Err("expected.tsv has no rows".into()));
        }
    }

    #[test]
    fn fraction_is_ratio_or_decimal() {
        assert_eq!(parse_fraction("3/4"), Some(0.75));
        assert_eq!(parse_fraction("0.75"), Some(0.75));
        assert_eq!(parse_fraction("75%"), None);
    }
}
