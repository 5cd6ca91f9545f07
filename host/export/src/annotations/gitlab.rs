//! GitLab's Code Quality report.

use std::borrow::Cow;

use crapgate_output::escape::escape_control_characters;
use serde::Serialize;

use super::annotation::{Annotation, add_fingerprints};
use super::rules::Level;

#[derive(Serialize)]
struct Issue<'a> {
    description: Cow<'a, str>,
    check_name: &'static str,
    fingerprint: String,
    severity: Severity,
    location: Location,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Severity {
    Major,
    Minor,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: u32,
}

pub fn render_code_quality(annotations: &[Annotation], path_prefix: &str) -> String {
    let mut issues = Vec::with_capacity(annotations.len());
    for (annotation, fingerprint) in add_fingerprints(annotations, path_prefix) {
        issues.push(Issue {
            description: escape_control_characters(&annotation.message),
            check_name: annotation.rule.id,
            fingerprint,
            severity: match annotation.rule.level {
                Level::Error => Severity::Major,
                Level::Warning => Severity::Minor,
            },
            location: Location {
                path: format!("{path_prefix}{}", annotation.path),
                lines: Lines { begin: annotation.line },
            },
        });
    }
    serde_json::to_string(&issues).expect("the report has only string keys")
}
