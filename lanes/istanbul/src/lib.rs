//! Parses istanbul's JSON report, both as instrumenters write it and as converted from V8 block
//! coverage.

mod file;
mod table;

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::{ColumnUnit, Report};
use crapgate_sdk::json::{self, Reader};
use crapgate_sdk::report::{Hits, Input, emit};
use file::File;

struct Istanbul;

crapgate_sdk::export_lane!(Istanbul);

impl Lane for Istanbul {
    const NAME: &str = "istanbul";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    fn recognizes(head: &str) -> bool {
        // A run that measured no file writes `{}`.
        head.trim().strip_prefix('{').is_some_and(|members| members.trim() == "}")
            || json::has_key(head, &["statementMap", "fnMap", "branchMap"])
    }

    fn parse(input: Input) -> Result<Report, String> {
        let mut hits = Hits::default();
        let mut has_blocks = false;
        Reader::read_document(input, |reader, path| {
            let file: File = reader.read_value().map_err(|error| format!("{path}: {error}"))?;
            let coverage = file.into_coverage(path, &mut hits)?;
            has_blocks |= !coverage.lists_all_functions;
            emit(&coverage);
            Ok(())
        })?;
        let mut warnings = Vec::new();
        if has_blocks {
            warnings.push("the report's branches are V8 blocks, which give different coverage ratios than instrumented branches".into());
        }
        warnings.extend(hits.warning());
        Ok(Report {
            producer: has_blocks.then(|| "V8".into()),
            column_unit: ColumnUnit::Utf16,
            branches_measured: true,
            warnings,
            ..Report::default()
        })
    }
}
