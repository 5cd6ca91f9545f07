//! The file that `verify --sandbox --receipt` writes.

use std::collections::BTreeMap;

use crapgate_app::gate::verify::Verification;
use crapgate_app::gate::verify::sandbox::ReceiptInputs;
use schemars::JsonSchema;
use serde::Serialize;

use super::verify::VerifyOutput;

#[derive(Serialize, JsonSchema)]
pub struct ReceiptJson<'a> {
    /// Everything that the verdict depends on.
    inputs: ReceiptInputsJson<'a>,
    /// What `verify --json` prints, without `schema`.
    verdict: VerifyOutput<'a>,
}

#[derive(Serialize, JsonSchema)]
struct ReceiptInputsJson<'a> {
    /// The program's version.
    crapgate: &'a str,
    /// The commit that the change was compared with.
    base_commit: &'a str,
    /// The commit that was evaluated.
    commit: &'a str,
    /// The digest of the base's config.
    config: &'a str,
    /// The digest of the base's ratchet file, if it has one.
    ratchet: Option<&'a str>,
    /// The digest of each plugin, by name and version.
    plugins: &'a BTreeMap<String, String>,
    /// The digest of each changed source, by path.
    sources: &'a BTreeMap<String, String>,
    /// The digest of each report, by path.
    reports: &'a BTreeMap<String, String>,
    /// The current date, if an override in the base makes the verdict depend on it.
    date: Option<&'a str>,
}

impl<'a> ReceiptJson<'a> {
    pub fn new(inputs: &'a ReceiptInputs, verification: &'a Verification) -> Self {
        Self {
            inputs: ReceiptInputsJson {
                crapgate: inputs.crapgate,
                base_commit: &inputs.base_commit,
                commit: &inputs.commit,
                config: &inputs.config,
                ratchet: inputs.ratchet.as_deref(),
                plugins: &inputs.plugins,
                sources: &inputs.sources,
                reports: &inputs.reports,
                date: inputs.date.as_deref(),
            },
            verdict: verification.into(),
        }
    }
}
