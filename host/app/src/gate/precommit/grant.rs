//! Overrides the findings of the pre-commit hook. `git commit` passes no flag to a hook, so an
//! environment variable gives the reason.

use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::plan::RatchetPlan;
use crapgate_core::ratchet::{Mark, Override};
use crapgate_core::run::RunKind;
use crapgate_engine::ratchet::{self, RatchetEdit, overrides};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::Result;
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_store::NewRun;

use crate::gate::quick_check::QuickCheck;

const REASON_VARIABLES: [&str; 2] = ["CRAPGATE_OVERRIDE_REASON", "CRAPKIT_OVERRIDE_REASON"];

/// Marks every function that `quick_check` rejected, and stages the ratchet file. Returns `None` if no
/// override was requested, needed or allowed.
pub fn grant_if_requested(
    project: &LocalProject,
    quick_check: &QuickCheck,
    is_dry_run: bool,
    observer: &dyn Observer,
) -> Result<Option<RatchetEdit>> {
    let Some((variable, reason)) = find_reason() else { return Ok(None) };
    let terms = overrides::create_override(project, &reason, None)?;
    let QuickCheck { preview, ratchets, .. } = quick_check;
    if preview.violations.is_empty() {
        return Ok(None);
    }
    if !preview.unreadable_files.is_empty() {
        observer.warn("the override is refused: a staged file is unreadable (fix or exclude it)");
        return Ok(None);
    }
    let plan = plan_override(project, quick_check, &terms)?;
    if !is_dry_run {
        let state = StateDirectory::open_in_root(
            &project.config_root,
            &project.repository,
            None,
            observer,
        )?;
        overrides::send_override_alert(project, &state, &terms.reason, &preview.violations)?;
        let head = project.repository.resolve_commit("HEAD").unwrap_or_default();
        state.store.add_run(&NewRun {
            tool_versions: Some(project.plugins.get_tool_versions()),
            overrides: &overrides::list_granted_marks(&plan),
            ..NewRun::empty(RunKind::Hook, &head)
        })?;
    }
    let edit = ratchets.work_tree.apply_plan(project, plan, is_dry_run)?;
    if !is_dry_run {
        project.repository.stage_file(&edit.path)?;
    }
    observer.note(&format!("unset {variable} now, or it overrides the next commit too"));
    Ok(Some(edit))
}

/// The name and value of the first of [`REASON_VARIABLES`] that is not blank.
fn find_reason() -> Option<(&'static str, String)> {
    let mut values = REASON_VARIABLES
        .into_iter()
        .filter_map(|variable| Some((variable, std::env::var(variable).ok()?)));
    values.find(|(_, reason)| !reason.trim().is_empty())
}

/// Coverage is unknown, so each mark is the score at zero coverage. `verify` tightens it later.
fn plan_override(
    project: &Project,
    quick_check: &QuickCheck,
    terms: &Override,
) -> Result<RatchetPlan> {
    let QuickCheck { change, ratchets, preview } = quick_check;
    let diff = FunctionDiff::new(&change.files, &change.changes);
    let rows = ratchets.select_rows_for(project, &diff)?;
    let marks = rows.build_effective_marks(project, &diff)?;
    // `marks` indexes only the rows of the staged files, so the others are added back afterwards.
    let is_of_other_file = |mark: &mut Mark| {
        rows.work_tree.binary_search_by(|row| row.get_row_key().cmp(&mark.get_row_key())).is_err()
    };
    let mut staged_ratchet = ratchets.work_tree.ratchet.clone();
    let other_marks: Vec<Mark> = staged_ratchet.marks.extract_if(.., is_of_other_file).collect();
    let mut plan =
        overrides::plan_override(&staged_ratchet, &diff, &marks, &preview.violations, terms);
    plan.ratchet.marks.extend(other_marks);
    plan.ratchet.normalize_marks();
    ratchet::update_stamps(project, &mut plan.ratchet);
    Ok(plan)
}
