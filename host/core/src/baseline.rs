//! The portable baseline: a TSV export whose first line holds a commit and its test results.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::test_results::TestSummary;
use crate::tsv::split_row;

/// The characters that are percent-encoded in the results' JSON. They include whitespace, which
/// separates the header's fields. JSON's punctuation stays readable.
const ESCAPED_CHARACTERS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'_')
    .remove(b'.')
    .remove(b'-')
    .remove(b'~')
    .remove(b'"')
    .remove(b':')
    .remove(b',')
    .remove(b'{')
    .remove(b'}')
    .remove(b'[')
    .remove(b']')
    .remove(b'/');
const MIN_COLUMN_COUNT: usize = 16;
/// The index of the `start` column, which is a number in every row but the column names.
const START_COLUMN: usize = 3;

#[derive(Debug, PartialEq)]
pub struct PortableBaseline {
    /// The full hash, in lowercase.
    pub commit: String,
    /// By lane name.
    pub results: BTreeMap<String, TestSummary>,
}

impl PortableBaseline {
    /// The rows after the header line affect no verdict. They are validated only to detect a
    /// damaged file. An error message starts with the line number.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut lines =
            text.lines().map(str::trim_end).zip(1..).filter(|(line, _)| !line.is_empty());
        let (header, line_number) = lines.next().unwrap_or(("", 1));
        let baseline =
            Self::parse_header(header).map_err(|reason| format!("line {line_number}: {reason}"))?;
        for (line, line_number) in lines {
            validate_row(line).map_err(|reason| format!("line {line_number}: {reason}"))?;
        }
        Ok(baseline)
    }

    fn parse_header(line: &str) -> Result<Self, String> {
        // A spreadsheet may have quoted the line, or appended empty cells.
        let cells = split_row(line)?;
        let fields: BTreeMap<&str, &str> = (cells[0].strip_prefix('#').unwrap_or_default())
            .split_whitespace()
            .filter_map(|field| field.split_once('='))
            .collect();
        // Version 1 is also crapkit's format, so it is written with no `format` field.
        if let Some(&version) = fields.get("format")
            && version != "1"
        {
            return Err(format!(
                "format version {version} is not supported (expected 1); upgrade crapgate"
            ));
        }
        let commit = fields.get("commit").filter(|commit| is_full_hash(commit));
        let (Some(commit), Some(&("coverage" | "verify"))) = (commit, fields.get("run_kind"))
        else {
            return Err("the file must start with `# commit=FULL_HASH run_kind=verify`".into());
        };
        let results = match fields.get("results") {
            Some(encoded) => parse_results(encoded)?,
            None => BTreeMap::new(),
        };
        Ok(Self { commit: commit.to_ascii_lowercase(), results })
    }

    /// Returns the file's first line, including its line break.
    pub fn to_header_line(&self) -> String {
        let results_field = if self.results.is_empty() {
            String::new()
        } else {
            // Converting to a value sorts the keys, as in every baseline written so far.
            let json =
                serde_json::to_value(&self.results).expect("test results serialize").to_string();
            format!(" results={}", utf8_percent_encode(&json, ESCAPED_CHARACTERS))
        };
        format!("# commit={} run_kind=verify{results_field}\n", self.commit)
    }
}

/// Accepts a SHA-1 or a SHA-256 hash.
fn is_full_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn parse_results(encoded: &str) -> Result<BTreeMap<String, TestSummary>, String> {
    let json: Vec<u8> = percent_decode_str(encoded).collect();
    let mut results: BTreeMap<String, TestSummary> = serde_json::from_slice(&json)
        .map_err(|error| format!("the `results` field is not valid: {error}"))?;
    for summary in results.values_mut() {
        summary.failures.retain(|test_id| !summary.retried_passes.contains(test_id));
    }
    Ok(results)
}

fn validate_row(line: &str) -> Result<(), String> {
    let fields = split_row(line)?;
    if fields.len() < MIN_COLUMN_COUNT {
        return Err(format!(
            "expected a row of a scored export, with at least {MIN_COLUMN_COUNT} columns, \
             but found {}",
            fields.len()
        ));
    }
    let start = &fields[START_COLUMN];
    if !start.trim().eq_ignore_ascii_case("start") && start.parse::<f64>().is_err() {
        return Err(
            "expected a row of a scored export, but the `start` column is not a number".into()
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn create_baseline(lane: String, failed_test_id: String) -> PortableBaseline {
        let summary = TestSummary {
            failures: [failed_test_id].into(),
            tests_total: 3,
            ..TestSummary::default()
        };
        PortableBaseline { commit: "a".repeat(40), results: [(lane, summary)].into() }
    }

    fn generate_text(random: &mut Rng) -> String {
        let fragments = ["a", " ", "\t", "\n", "\"", "\\", "%20", "=", "é", "\u{2028}", "commit="];
        (0..3).map(|_| fragments[random.usize(..fragments.len())]).collect()
    }

    #[test]
    fn header_round_trips() {
        let baseline = create_baseline("unit".into(), "a b::c[%= é\n]".into());
        assert_eq!(PortableBaseline::parse(&baseline.to_header_line()), Ok(baseline));
    }

    #[test]
    fn random_results_round_trip_and_are_rejected_if_truncated() {
        let mut random = Rng::with_seed(16);
        for _ in 0..1000 {
            let baseline = create_baseline(generate_text(&mut random), generate_text(&mut random));
            let header = baseline.to_header_line();
            assert_eq!(PortableBaseline::parse(&header), Ok(baseline));
            let truncated = &header[..random.usize(header.find('{').unwrap()..header.len() - 1)];
            assert!(PortableBaseline::parse(truncated).is_err(), "{truncated}");
        }
    }
}
