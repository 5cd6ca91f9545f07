//! `verify --sandbox`: evaluates an untrusted commit in a job that holds secrets.
//!
//! Everything but the reports comes from git's objects, and whatever decides the verdict comes from
//! the base. This module has a `Project` and no `LocalProject`, so it cannot open the store or run a
//! command.

mod head;
mod inputs;
mod open;
mod policy;

use std::collections::BTreeMap;

use crapgate_analytics::review::source_reader::SourceReader;
use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::EffectiveMarks;
use crapgate_engine::change::base::Base;
use crapgate_engine::coverage::measurement::require_lanes;
use crapgate_engine::ratchet::history;
use crapgate_project::error::Result;
use crapgate_project::observer::Observer;
use crapgate_project::util::clock;
use head::MeasuredHead;
pub use inputs::ReceiptInputs;
pub use open::{Sandbox, open_sandbox};
use policy::BasePolicy;

use super::evaluate::VerdictInputs;
use super::flakes;
use super::verification::{Verification, VerificationMode, format_sha256};

/// Also returns the digests of everything that the verdict depends on.
pub fn verify_sandbox(
    sandbox: &Sandbox,
    observer: &dyn Observer,
) -> Result<(Verification, ReceiptInputs)> {
    let Sandbox { project, base_commit, head_commit, .. } = sandbox;
    require_lanes(project)?;
    let policy = BasePolicy::read(sandbox, observer)?;
    let sources = SourceReader { project, store: None, observer };
    let head = MeasuredHead::measure(sandbox, &sources.create_analyzer())?;
    let today = clock::get_current_date()?;

    let diff = &FunctionDiff::new(&head.current.files, &head.changes.files);
    let base_marks = &policy.ratchet_file.ratchet.marks;
    let removed_marks = history::list_removed_marks(project, None, base_commit)?;
    let mut marks = EffectiveMarks::from_trusted_marks(diff, base_marks, today);
    marks.apply_historical_marks(diff, &removed_marks);
    // The change's own rows limit nothing, but a row that it raises or adds is still a finding.
    let mut proposed_marks = EffectiveMarks::new(diff, base_marks, &policy.proposed_marks, today);
    proposed_marks.apply_historical_marks(diff, &removed_marks);
    marks.unauthorized_marks.clone_from(&proposed_marks.unauthorized_marks);

    let origin = "the merge base, in a sandbox".into();
    let base = &Base { commit: base_commit.clone(), run: None, results: BTreeMap::new(), origin };
    let inputs = VerdictInputs {
        sources,
        base,
        head_commit,
        lanes: &head.lanes,
        changes: &head.changes,
        digests: &head.current.digests,
        diff,
        marks: &marks,
    };
    let verdict =
        inputs.evaluate(flakes::evaluate_lane_tests(&head.lanes, &base.results), &|_| None)?;
    let change = inputs.summarize(&proposed_marks)?;
    let not_obeyed =
        policy.list_paths(project).filter(|path| head.changes.paths.contains(path)).collect();
    let receipt_inputs = ReceiptInputs::collect(sandbox, &policy, &head, today)?;
    let verification = Verification {
        verdict,
        change,
        loosened: policy.loosened.clone(),
        base_ratchet_sha256: policy.ratchet_file.bytes.as_deref().map(format_sha256),
        files: head.current.files,
        unreadable_names: head.current.unreadable_names,
        mode: VerificationMode::Sandbox { not_obeyed },
    };
    Ok((verification, receipt_inputs))
}
