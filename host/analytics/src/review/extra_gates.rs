//! The detectors that `extra_gates` adds to a verdict.

use crapgate_core::change::FunctionDiff;
use crapgate_core::review::UnmeasuredFile;
use crapgate_core::verdict::Verdict;
use crapgate_project::config::ExtraGate;
use crapgate_project::error::Result;
use crapgate_store::ContentDigest;

use super::source_reader::SourceReader;
use super::{dead_code, duplicates};

/// Adds what the configured detectors find to `verdict`. A changed file that they cannot examine is
/// added to `verdict.unreadable_files`. `digests` are those of `diff.files`, or empty.
pub fn add_extra_gates(
    sources: &SourceReader,
    diff: &FunctionDiff,
    digests: &[ContentDigest],
    verdict: &mut Verdict,
) -> Result<()> {
    let gates = &sources.project.config.settings.extra_gates;
    let mut unmeasured = Vec::new();
    if gates.contains(&ExtraGate::Duplication) {
        (verdict.review.new_duplicates, unmeasured) = duplicates::find_new_duplicates(
            sources,
            diff,
            digests,
            duplicates::DuplicateThresholds::default(),
        )?;
    }
    if gates.contains(&ExtraGate::Deadcode) {
        let dead_code = dead_code::find_added_dead_code(sources, diff)?;
        verdict.review.dead_functions = dead_code.dead_functions;
        unmeasured.extend(dead_code.unmeasured);
    }
    for UnmeasuredFile { path, reason } in unmeasured {
        if verdict.unreadable_files.iter().all(|(listed_path, _)| *listed_path != path) {
            verdict.unreadable_files.push((path, reason));
        }
    }
    Ok(())
}
