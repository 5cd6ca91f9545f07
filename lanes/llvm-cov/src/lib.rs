//! Parses the JSON of `llvm-cov export`, for clang, rustc and swiftc. Only the function records are
//! read, since the `files` table does not say which function a region belongs to.

mod function;

use crapgate_sdk::Lane;
use crapgate_sdk::coverage::Report;
use crapgate_sdk::json::Reader;
use crapgate_sdk::report::{FileBatch, Hits, Input};
use function::Function;

const EXPORT_TYPE: &str = "\"llvm.coverage.json.export\"";

struct LlvmCov;

crapgate_sdk::export_lane!(LlvmCov);

impl Lane for LlvmCov {
    const NAME: &str = "llvm-cov";
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Keys are sorted, so `type` is within `head` only in a small report.
    fn recognizes(head: &str) -> bool {
        let start: String =
            head.chars().filter(|character| !character.is_whitespace()).take(32).collect();
        let first_member = start.strip_prefix(r#"{"data":[{"#).unwrap_or_default();
        [r#""files":["#, r#""functions":["#].iter().any(|prefix| first_member.starts_with(prefix))
            || (start.starts_with('{') && head.contains(EXPORT_TYPE))
    }

    fn parse(input: Input) -> Result<Report, String> {
        let mut report = Report::default();
        let mut hits = Hits::default();
        let mut batch = FileBatch::default();
        let mut has_functions = false;
        let mut read_export_member = |reader: &mut Reader, key: String| match key.as_str() {
            "functions" => {
                has_functions = true;
                reader.read_array(|reader| {
                    let function: Function = reader.read_value()?;
                    report.branches_measured |= !function.branches.is_empty();
                    function.add_to(&mut batch, &mut hits)
                })
            }
            "files" => reader.read_array(Reader::skip_value),
            _ => reader.skip_value(),
        };
        Reader::read_document(input, |reader, key| match key.as_str() {
            "data" => reader.read_array(|reader| reader.read_object(&mut read_export_member)),
            _ => reader.skip_value(),
        })?;
        batch.finish();
        if !has_functions {
            return Err("the report has no function records; export it without --summary-only and --skip-functions".into());
        }
        report.warnings.extend(hits.warning());
        Ok(report)
    }
}
