//! `signals`: measurements of a change for its reviewer. None of them is a verdict.

mod changed_files;
mod file_signals;
mod fixes;
mod scores;
mod signal;
mod signatures;

use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
pub use signal::{Signal, SignalEvidence, SignalKind, SignalValue};

use crate::review::change::ReviewedChange;

pub struct Signals {
    /// The merge base.
    pub base_commit: String,
    /// Every kind of signal, in output order.
    pub signals: Vec<(SignalKind, OrUnavailable<Signal>)>,
}

/// Measures the change since the merge base of HEAD and `base_ref`.
pub fn collect_signals(
    project: &LocalProject,
    base_ref: &str,
    observer: &dyn Observer,
) -> Result<Signals> {
    let change = ReviewedChange::load(project, base_ref, observer)?;
    let reader = change.create_source_reader(project, observer);
    let diff = change.diff_functions();
    let files = changed_files::read_changed_files(project, &change);
    let scores = scores::measure_touched_functions(project, &change, &diff)?;
    let signals = vec![
        (SignalKind::LinesAdded, Ok(file_signals::count_lines(&files, |lines| lines.added))),
        (SignalKind::LinesDeleted, Ok(file_signals::count_lines(&files, |lines| lines.deleted))),
        (SignalKind::FilesChanged, Ok(file_signals::count_files(&files))),
        (SignalKind::DirectoriesChanged, Ok(file_signals::count_directories(&files))),
        (SignalKind::DependencyManifests, Ok(file_signals::count_manifests(project, &files))),
        (SignalKind::LayoutOnly, file_signals::check_layout_only(&reader, &files)),
        (SignalKind::PublicSignatures, signatures::count_changed_signatures(&reader, &diff)),
        (SignalKind::HighestCrap, scores.highest_crap),
        (SignalKind::LowestCoverage, scores.lowest_coverage),
        (SignalKind::EarlierFixes, fixes::count_previously_fixed_files(project, &change)?),
    ];
    Ok(Signals { base_commit: change.base_commit.clone(), signals })
}
