//! Parses coverage.py's JSON report. Only the file-level lists are read: every version writes them,
//! whereas the `functions` table is recent and omits functions that share a name.

mod contexts;

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{FileCoverage, Outcome, Position, Report, Statement};
use crapgate_sdk::json::{self, Reader};
use crapgate_sdk::report::{Input, emit};
use serde::Deserialize;

struct CoveragePy;

crapgate_sdk::export_lane!(CoveragePy, contexts);

#[derive(Deserialize)]
struct Meta {
    version: Option<String>,
}

#[derive(Deserialize)]
struct File {
    executed_lines: Vec<i64>,
    missing_lines: Vec<i64>,
    #[serde(default)]
    excluded_lines: Vec<u32>,
    /// Arcs as (source line, destination line). A negative destination is an exit from the
    /// function.
    executed_branches: Option<Vec<(i64, i64)>>,
    missing_branches: Option<Vec<(i64, i64)>>,
}

impl Lane for CoveragePy {
    const NAME: &str = "coveragepy";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        json::has_key(head, &["executed_lines", "branch_coverage"])
    }

    fn parse(input: Input) -> Result<Report, String> {
        let mut report = Report::default();
        Reader::read_document(input, |reader, key| match key.as_str() {
            "meta" => {
                let meta: Meta = reader.read_value()?;
                report.producer = meta.version.map(|version| format!("coverage.py {version}"));
                Ok(())
            }
            "files" => reader.read_object(|reader, path| {
                let file: File = reader.read_value().map_err(|error| format!("{path}: {error}"))?;
                report.branches_measured |= file.executed_branches.is_some();
                emit(&convert_file(path, file));
                Ok(())
            }),
            _ => reader.skip_value(),
        })?;
        if !report.branches_measured {
            report.warnings.push("the report has no branch data, so statement coverage is scored; measure with --branch, or --cov-branch under pytest".into());
        }
        Ok(report)
    }
}

fn convert_file(path: String, file: File) -> FileCoverage {
    let mut coverage = FileCoverage::new(path);
    for (numbers, hits) in [(file.executed_lines, 1), (file.missing_lines, 0)] {
        let lines = numbers.into_iter().filter_map(to_line_number);
        coverage.statements.extend(lines.map(|line| Statement::line(line, hits)));
    }
    for (arcs, taken) in [(file.executed_branches, true), (file.missing_branches, false)] {
        for (source, destination) in arcs.unwrap_or_default() {
            if let Some(line) = to_line_number(source) {
                let key = destination as u64;
                coverage.outcomes.push(Outcome::new(Position::line(line), key, taken));
            }
        }
    }
    coverage.excluded_lines = file.excluded_lines;
    coverage
}

/// Returns `None` unless `number` is positive. The report lists line 0 for an empty module.
fn to_line_number(number: i64) -> Option<u32> {
    u32::try_from(number).ok().filter(|&line| line > 0)
}
