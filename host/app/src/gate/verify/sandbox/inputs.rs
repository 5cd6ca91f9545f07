//! Collects the digests of a sandboxed run's inputs, so that its verdict can be reproduced.

use std::collections::BTreeMap;

use crapgate_project::error::Result;
use crapgate_project::plugins::VERSION;
use jiff::civil::Date;

use super::head::MeasuredHead;
use super::open::Sandbox;
use super::policy::BasePolicy;
use crate::gate::verify::verification::format_sha256;

/// The inputs that a verdict depends on. Each digest is a SHA-256 in hexadecimal.
pub struct ReceiptInputs {
    /// The version of crapgate.
    pub crapgate: &'static str,
    pub base_commit: String,
    pub commit: String,
    /// The digest of the base's config.
    pub config: String,
    /// The digest of the base's ratchet file, if it has one.
    pub ratchet: Option<String>,
    /// The digest of each plugin, by name and version.
    pub plugins: BTreeMap<String, String>,
    /// The digest of each changed source, by path.
    pub sources: BTreeMap<String, String>,
    /// The digest of each report, by path.
    pub reports: BTreeMap<String, String>,
    /// The current date, if the base has an override. Otherwise the verdict does not depend on it.
    pub date: Option<String>,
}

impl ReceiptInputs {
    pub(super) fn collect(
        sandbox: &Sandbox,
        policy: &BasePolicy,
        head: &MeasuredHead,
        today: Date,
    ) -> Result<Self> {
        let Sandbox { project, base_commit, head_commit, config_sha256 } = sandbox;
        let mut plugins = BTreeMap::new();
        for plugin in project.plugins.plugins() {
            let identity = &plugin.identity;
            let label = format!("{} {}", identity.name, identity.version);
            plugins.insert(label, hex::encode(identity.digest));
        }
        let mut sources = BTreeMap::new();
        for file_index in head.changes.files.iter().filter_map(|change| change.file_index) {
            let path = &head.current.files[file_index].path;
            let bytes = project.repository.read_committed_file(head_commit, path)?;
            sources.insert(path.clone(), format_sha256(&bytes.unwrap_or_default()));
        }
        let ratchet_file = &policy.ratchet_file;
        let has_overrides = ratchet_file.ratchet.marks.iter().any(|mark| mark.grant.is_some());
        Ok(Self {
            crapgate: VERSION,
            base_commit: base_commit.clone(),
            commit: head_commit.clone(),
            config: config_sha256.clone(),
            ratchet: ratchet_file.bytes.as_deref().map(format_sha256),
            plugins,
            sources,
            reports: head.report_digests.clone(),
            date: has_overrides.then(|| today.to_string()),
        })
    }
}
