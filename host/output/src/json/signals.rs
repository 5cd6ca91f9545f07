//! The output of `signals`.

use crapgate_app::review::signals::{Signal, SignalEvidence, SignalKind, SignalValue, Signals};
use crapgate_project::error::OrUnavailable;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Number;

use super::common::{convert_all, get_note};

#[derive(Serialize, JsonSchema)]
pub struct SignalsOutput<'a> {
    /// The merge base.
    base_commit: &'a str,
    /// The measurements of the change.
    signals: Vec<SignalJson<'a>>,
}

impl<'a> From<&'a Signals> for SignalsOutput<'a> {
    fn from(signals: &'a Signals) -> Self {
        Self { base_commit: &signals.base_commit, signals: convert_all(&signals.signals) }
    }
}

#[derive(Serialize, JsonSchema)]
struct SignalJson<'a> {
    /// The signal's name, such as `lines_added`.
    name: &'a str,
    /// Its value. Null if it could not be measured.
    value: Option<SignalValueJson>,
    /// If it was measured: what the value is based on.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Vec<SignalEvidenceJson<'a>>>,
    /// Why it could not be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    unmeasured: Option<&'a str>,
}

impl<'a> From<&'a (SignalKind, OrUnavailable<Signal>)> for SignalJson<'a> {
    fn from((kind, measurement): &'a (SignalKind, OrUnavailable<Signal>)) -> Self {
        let signal = measurement.as_ref().ok();
        Self {
            name: kind.name(),
            value: signal.and_then(|signal| SignalValueJson::from_value(signal.value)),
            evidence: signal.map(|signal| convert_all(&signal.evidence)),
            unmeasured: get_note(measurement),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "SignalValue")]
enum SignalValueJson {
    // `Number` serializes a count as an integer and a score as a float, under one schema type.
    Number(Number),
    Boolean(bool),
}

impl SignalValueJson {
    /// Returns `None` for a score that is not finite, which JSON cannot represent.
    fn from_value(value: SignalValue) -> Option<Self> {
        match value {
            SignalValue::Count(count) => Some(Self::Number(count.into())),
            SignalValue::Flag(flag) => Some(Self::Boolean(flag)),
            SignalValue::Score(score) => Number::from_f64(score).map(Self::Number),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct SignalEvidenceJson<'a> {
    /// The file or directory.
    path: &'a str,
    /// The line, if the evidence is about one.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    /// What was observed there.
    detail: &'a str,
}

impl<'a> From<&'a SignalEvidence> for SignalEvidenceJson<'a> {
    fn from(evidence: &'a SignalEvidence) -> Self {
        Self { path: &evidence.path, line: evidence.line, detail: &evidence.detail }
    }
}
