//! Reads which tests executed each line, from a report written with `--show-contexts`. The contexts
//! of one file can be most of the report, so they are read one source line at a time.

use crapgate_sdk::json::Reader;
use crapgate_sdk::report::Input;
use crapgate_sdk::{Contexts, LineTests};

use crate::CoveragePy;

impl Contexts for CoveragePy {
    fn tests_by_line(input: Input, file_name: &str) -> Result<Vec<LineTests>, String> {
        let mut lines = Vec::new();
        Reader::read_document(input, |reader, key| match key.as_str() {
            "files" => reader.read_object(|reader, path| {
                let is_requested = path.rsplit(['/', '\\']).next() == Some(file_name);
                reader.read_object(|reader, key| match key.as_str() {
                    "contexts" if is_requested => read_contexts(reader, &path, &mut lines),
                    _ => reader.skip_value_streaming(),
                })
            }),
            _ => reader.skip_value_streaming(),
        })?;
        lines.sort_by(|left, right| (&left.path, left.line).cmp(&(&right.path, right.line)));
        Ok(lines)
    }
}

fn read_contexts(
    reader: &mut Reader,
    path: &str,
    lines: &mut Vec<LineTests>,
) -> Result<(), String> {
    reader.read_object(|reader, line| {
        let line: i64 =
            line.parse().map_err(|_| format!("{path}: `{line:.40}` is not a line number"))?;
        let contexts: Vec<String> =
            reader.read_value().map_err(|error| format!("{path}: {error}"))?;
        let mut tests: Vec<String> =
            contexts.iter().filter_map(|context| parse_test_name(context)).collect();
        tests.sort();
        tests.dedup();
        if let Ok(line @ 1..) = u32::try_from(line)
            && !tests.is_empty()
        {
            lines.push(LineTests { path: path.into(), line, tests });
        }
        Ok(())
    })
}

/// Removes the phase suffix that pytest-cov appends to `context`. Any other `|` is part of the
/// test's parameters. Returns `None` for the empty context.
fn parse_test_name(context: &str) -> Option<String> {
    let phases = ["|run", "|setup", "|teardown"];
    let name = phases.iter().find_map(|phase| context.strip_suffix(phase)).unwrap_or(context);
    (!name.is_empty()).then(|| name.into())
}
