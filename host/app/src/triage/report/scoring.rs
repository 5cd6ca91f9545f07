//! Decides which files of a run have scores in the report.

use crapgate_analytics::query::run_view::RunView;
use crapgate_core::score::{CoverageState, ScoredFile};

/// Returns false if the run has no coverage, or if the lane of `file` failed or was skipped. Such a
/// file would be scored as untested, although its coverage was not measured.
pub fn has_scores(run_view: &RunView, file: &ScoredFile) -> bool {
    run_view.is_scored()
        && (run_view.is_trusted()
            || file.coverage != CoverageState::NoLane
            || !run_view.project.config.has_lane_for(&file.scope))
}
