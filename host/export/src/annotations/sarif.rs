//! SARIF 2.1.0, within the limits of GitHub's code scanning. The structs mirror the objects of
//! the SARIF specification.

use crapgate_project::plugins::VERSION;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::annotation::{Annotation, add_fingerprints};
use super::rules::{self, Level, Rule};

const SCHEMA_URI: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const URI_PATH_ENCODE_SET: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
/// GitHub rejects a file that has more results.
const MAX_RESULTS: usize = 25_000;

/// Renders the first `MAX_RESULTS` of `annotations`, in which errors must precede warnings.
pub fn render_sarif(annotations: &[Annotation], path_prefix: &str) -> String {
    let results = add_fingerprints(annotations, path_prefix)
        .take(MAX_RESULTS)
        .map(|(annotation, fingerprint)| SarifResult::new(annotation, path_prefix, fingerprint))
        .collect();
    let driver = ToolComponent {
        name: "crapgate",
        version: VERSION,
        rules: rules::ALL.map(ReportingDescriptor::from).into(),
    };
    let log = SarifLog {
        schema: SCHEMA_URI,
        version: "2.1.0",
        runs: [Run { tool: Tool { driver }, results }],
    };
    serde_json::to_string(&log).expect("the log has only string keys")
}

/// Returns a warning if [`render_sarif`] omits some of `annotations`.
pub fn format_truncation_warning(annotations: &[Annotation]) -> Option<String> {
    let count = annotations.len();
    (count > MAX_RESULTS).then(|| {
        format!("the SARIF file has the first {MAX_RESULTS} of {count} findings, which is GitHub's limit; --gitlab writes them all")
    })
}

#[derive(Serialize)]
struct SarifLog {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run; 1],
}

#[derive(Serialize)]
struct Run {
    tool: Tool,
    results: Vec<SarifResult>,
}

#[derive(Serialize)]
struct Tool {
    driver: ToolComponent,
}

#[derive(Serialize)]
struct ToolComponent {
    name: &'static str,
    version: &'static str,
    rules: Vec<ReportingDescriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReportingDescriptor {
    id: &'static str,
    short_description: Message,
    full_description: Message,
    help: Message,
    default_configuration: ReportingConfiguration,
}

impl From<Rule> for ReportingDescriptor {
    fn from(rule: Rule) -> Self {
        Self {
            id: rule.id,
            short_description: Message { text: rule.description.into() },
            full_description: Message { text: format!("{}.", rule.description) },
            help: Message { text: rule.help.into() },
            default_configuration: ReportingConfiguration { level: rule.level },
        }
    }
}

#[derive(Serialize)]
struct ReportingConfiguration {
    level: Level,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifResult {
    rule_id: &'static str,
    level: Level,
    message: Message,
    locations: [Location; 1],
    partial_fingerprints: PartialFingerprints,
}

impl SarifResult {
    fn new(annotation: &Annotation, path_prefix: &str, fingerprint: String) -> Self {
        let path = format!("{path_prefix}{}", annotation.path);
        let uri = utf8_percent_encode(&path, URI_PATH_ENCODE_SET).to_string();
        // In a SARIF message, `[text](target)` is a link and `{0}` is a placeholder.
        let text = annotation.message.replace("](", "] (").replace('{', "{{").replace('}', "}}");
        let physical_location = PhysicalLocation {
            artifact_location: ArtifactLocation { uri },
            region: Region { start_line: annotation.line },
        };
        Self {
            rule_id: annotation.rule.id,
            level: annotation.rule.level,
            message: Message { text },
            locations: [Location { physical_location }],
            partial_fingerprints: PartialFingerprints { subject: fingerprint },
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    physical_location: PhysicalLocation,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: ArtifactLocation,
    region: Region,
}

#[derive(Serialize)]
struct ArtifactLocation {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: u32,
}

#[derive(Serialize)]
struct PartialFingerprints {
    #[serde(rename = "crapgateSubject/v1")]
    subject: String,
}
