//! `ratchet seed`: adds a mark for each function that is already over its ceiling.

use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::{EffectiveMarks, plan};
use crapgate_engine::ratchet::{RatchetEdit, RatchetFile, history, update_stamps};
use crapgate_engine::storage::runs::has_committed_sources;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::clock;
use crapgate_store::Run;

use super::stored_run::load_stored_run;

/// Returns the `ratchet` subcommand that creates the ratchet file, or `None` if the file exists or
/// cannot be loaded.
pub fn suggest_first_action(project: &Project) -> Option<&'static str> {
    let file = RatchetFile::load(project).ok()?;
    if file.bytes.is_some() {
        return None;
    }
    Some(if file.crapkit_path.is_some() { "migrate" } else { "seed" })
}

/// Takes the scores from the run `run_id`, or else from the newest trusted run. Also returns that run.
pub fn seed_marks(
    project: &LocalProject,
    run_id: Option<i64>,
    is_dry_run: bool,
    observer: &dyn Observer,
) -> Result<(RatchetEdit, Run)> {
    let file = RatchetFile::load_current(project, observer)?;
    let (run, files) = load_stored_run(project, run_id, observer)?;
    let diff = FunctionDiff::new(&files, &[]);
    let head_commit = project.repository.get_head_commit()?;
    let removed_marks = history::list_removed_marks(project, None, &head_commit)?;
    let today = clock::get_current_date()?;
    let mut marks = EffectiveMarks::from_trusted_marks(&diff, &file.ratchet.marks, today);
    marks.apply_historical_marks(&diff, &removed_marks);
    let may_tighten = has_committed_sources(&run);
    let mut plan = plan::seed_marks(&file.ratchet, &diff, &marks, may_tighten);
    update_stamps(project, &mut plan.ratchet);
    if !may_tighten {
        observer.warn(&format!(
            "run {} measured uncommitted files, so it lowers no mark, and a later run may exceed the marks that it adds",
            run.id
        ));
    }
    Ok((file.apply_plan(project, plan, is_dry_run)?, run))
}
