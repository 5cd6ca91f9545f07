//! Implements the imports that a report parser calls (`report-input` and `coverage-output`), and
//! converts the parser's results to the types of `crapgate-core`.

use crapgate_core::coverage::{
    BranchOutcome, ColumnUnit, FileCoverage, FunctionRecord, PathKind, ReportMetadata,
    ReportPosition, StatementRecord, Tally,
};
use crapgate_core::test_results::{TestCase, TestRun, TestStatus};
use wasmtime::bail;

use crate::bindings::crapgate::plugin::{
    coverage_output, coverage_types as wit, identity_types, report_input, source_types, test_types,
};
use crate::open_report::OpenReport;
use crate::sandbox::Sandbox;

impl report_input::Host for Sandbox {
    fn read(&mut self) -> wasmtime::Result<Vec<u8>> {
        let Some(report) = &mut self.report else { bail!("`read` was called outside `parse`") };
        match report.read_chunk() {
            Ok(chunk) => Ok(chunk),
            Err(error) => {
                report.read_error = Some(error);
                bail!("cannot read the report")
            }
        }
    }
}

impl coverage_output::Host for Sandbox {
    fn emit(&mut self, mut file: wit::FileCoverage) -> wasmtime::Result<()> {
        let Some(OpenReport { sink: Some(sink), output_budget, .. }) = &mut self.report else {
            bail!("`emit` was called outside `parse`")
        };
        let path = std::mem::take(&mut file.path);
        let coverage = convert_file_coverage(file);
        let Some(remaining_budget) = output_budget.checked_sub(measure_output(&path, &coverage))
        else {
            bail!("the emitted coverage exceeds the output limit for a report of this size")
        };
        *output_budget = remaining_budget;
        if has_invalid_tally(&coverage) {
            bail!("a tally for {path} has `covered` greater than `total`");
        }
        sink(path, coverage);
        Ok(())
    }
}

// These interfaces contain only types.
impl identity_types::Host for Sandbox {}
impl source_types::Host for Sandbox {}
impl wit::Host for Sandbox {}
impl test_types::Host for Sandbox {}

/// Returns the size of one emitted file, in the unit of `OpenReport::output_budget`.
fn measure_output(path: &str, coverage: &FileCoverage) -> usize {
    let name_bytes: usize = coverage.functions.iter().map(|record| record.name.len()).sum();
    1 + path.len() + name_bytes + coverage.item_count()
}

fn has_invalid_tally(coverage: &FileCoverage) -> bool {
    let line_tallies = coverage.line_tallies.iter().map(|&(_line, tally)| tally);
    let function_tallies =
        coverage.functions.iter().flat_map(|record| [record.outcomes, record.statements]).flatten();
    line_tallies.chain(function_tallies).any(|tally| tally.covered > tally.total)
}

fn convert_file_coverage(file: wit::FileCoverage) -> FileCoverage {
    FileCoverage {
        statements: convert_located(file.statements, convert_statement, |item| item.start.line),
        outcomes: convert_located(file.outcomes, convert_outcome, |item| item.decision.line),
        line_tallies: convert_located(file.line_tallies, convert_line_tally, |item| item.line),
        functions: convert_located(file.functions, convert_function, |item| item.start.line),
        lists_all_functions: file.lists_all_functions,
        measures_headers: file.measures_headers,
        excluded_lines: file.excluded_lines,
    }
}

/// Converts the `items` that have a source location. Line numbers are one-based, and coverage tools
/// report code without a location at line 0.
fn convert_located<Raw, Converted>(
    items: Vec<Raw>,
    convert_item: impl Fn(Raw) -> Converted,
    get_line: impl Fn(&Raw) -> u32,
) -> Vec<Converted> {
    let mut converted = Vec::with_capacity(items.len());
    converted.extend(items.into_iter().filter(|item| get_line(item) > 0).map(convert_item));
    converted
}

fn convert_statement(statement: wit::Statement) -> StatementRecord {
    StatementRecord {
        start: convert_position(statement.start),
        end: statement.end.map(convert_position),
        weight: statement.weight,
        key: statement.key,
        executed: statement.hits > 0,
    }
}

fn convert_outcome(outcome: wit::Outcome) -> BranchOutcome {
    BranchOutcome {
        decision: convert_position(outcome.decision),
        block_end_line: outcome.block_end.map(|end| end.line),
        key: outcome.key,
        taken: outcome.taken,
    }
}

fn convert_line_tally(line_tally: wit::LineTally) -> (u32, Tally) {
    (line_tally.line, convert_tally(line_tally.outcomes))
}

fn convert_function(record: wit::FunctionRecord) -> FunctionRecord {
    FunctionRecord {
        name: record.name,
        start: convert_position(record.start),
        body: record.body.map(convert_position),
        called: record.hits.map(|hits| hits > 0),
        outcomes: record.outcomes.map(convert_tally),
        statements: record.statements.map(convert_tally),
    }
}

fn convert_position(position: wit::Position) -> ReportPosition {
    ReportPosition { line: position.line, column: position.column }
}

fn convert_tally(tally: wit::Tally) -> Tally {
    Tally { covered: tally.covered.into(), total: tally.total.into() }
}

pub(crate) fn convert_report(report: wit::Report) -> ReportMetadata {
    ReportMetadata {
        producer: report.producer,
        roots: report.roots,
        path_kind: match report.path_kind {
            wit::PathKind::File => PathKind::File,
            wit::PathKind::Package => PathKind::Package,
            wit::PathKind::Import(manifest) => PathKind::Import { manifest },
        },
        column_unit: match report.column_unit {
            wit::ColumnUnit::Bytes => ColumnUnit::Bytes,
            wit::ColumnUnit::Utf16 => ColumnUnit::Utf16,
        },
        warnings: report.warnings,
    }
}

pub(crate) fn convert_test_run(run: test_types::TestRun) -> TestRun {
    TestRun {
        cases: run.cases.into_iter().map(convert_test_case).collect(),
        unfinished: run.unfinished,
    }
}

fn convert_test_case(case: test_types::TestCase) -> TestCase {
    let status = match case.status {
        test_types::TestStatus::Passed | test_types::TestStatus::Flaky => TestStatus::Passed,
        test_types::TestStatus::Failed => TestStatus::Failed,
        test_types::TestStatus::Skipped => TestStatus::Skipped,
    };
    TestCase { group: case.group, name: case.name, status }
}
