//! `ratchet migrate`: rescores marks that come from crapkit, or from other counting rules.

use crapgate_core::change::FunctionDiff;
use crapgate_core::ratchet::plan::{self, RatchetPlan};
use crapgate_core::ratchet::{Ratchet, crapkit};
use crapgate_core::run::{RunKind, TreeStatus};
use crapgate_core::score::ScoredFile;
use crapgate_engine::coverage::lanes::ReusePolicy;
use crapgate_engine::coverage::measurement;
use crapgate_engine::coverage::measurement::Measurement;
use crapgate_engine::ratchet;
use crapgate_engine::ratchet::{RatchetEdit, RatchetFile};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::fs::read_if_present;

pub struct Migration {
    /// The file that the marks come from.
    pub source: String,
    pub edit: RatchetEdit,
}

/// Marks that were not scored under the current counting rules.
struct OutdatedRatchet {
    ratchet: Ratchet,
    is_from_crapkit: bool,
}

/// Changes nothing if the ratchet file already uses the current rules, so it cannot be used to raise
/// a mark.
pub fn migrate_marks(
    project: &LocalProject,
    reuse: ReusePolicy,
    is_dry_run: bool,
    observer: &dyn Observer,
) -> Result<Migration> {
    let file = RatchetFile::load(project)?;
    let source = file.crapkit_path.as_ref().unwrap_or(&file.path).clone();
    let Some(outdated) = OutdatedRatchet::read(project, &file, &source)? else {
        observer.note(&format!("{source} already uses the current counting rules"));
        let plan = plan::diff_ratchets(&file.ratchet, file.ratchet.clone());
        return Ok(Migration { source, edit: file.apply_plan(project, plan, is_dry_run)? });
    };
    let (state, measurement) = measure_project(project, reuse, observer)?;
    let plan = outdated.plan_migration(project, &measurement.sources.files)?;
    if !is_dry_run {
        // This run is the baseline of the next `verify`.
        state.add_measured_run(
            &measurement.to_new_run(project, RunKind::Coverage),
            &project.repository,
        )?;
    }
    Ok(Migration { source, edit: file.apply_plan(project, plan, is_dry_run)? })
}

fn measure_project(
    project: &LocalProject,
    reuse: ReusePolicy,
    observer: &dyn Observer,
) -> Result<(StateDirectory, Measurement)> {
    measurement::require_lanes(project)?;
    let state = StateDirectory::open(project, None, observer)?;
    let measurement = Measurement::measure_all_lanes(project, &state, reuse, &[], observer)?;
    if measurement.get_tree_status() > TreeStatus::Setup
        && let Some(path) = &measurement.work_tree.dirtiest_path
    {
        observer.warn(&format!("{path} is not committed, and the marks take it into account"));
    }
    Ok((state, measurement))
}

impl OutdatedRatchet {
    /// `source` is the path of crapkit's file, or of `file`. Returns `None` if no mark is outdated.
    fn read(project: &Project, file: &RatchetFile, source: &str) -> Result<Option<Self>> {
        let bytes = read_if_present(&project.root.join(source))?.ok_or_else(|| {
            Error::config(format!("there is neither {source} nor a file of crapkit's to migrate; `crapgate ratchet seed` starts one"))
        })?;
        if file.crapkit_path.is_some() {
            let ratchet = Ratchet {
                marks: ratchet::parse_ratchet(source, &bytes)?.marks,
                ..Ratchet::default()
            };
            return Ok(Some(Self { ratchet, is_from_crapkit: true }));
        }
        if file.list_outdated_languages(project)?.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { ratchet: file.ratchet.clone(), is_from_crapkit: false }))
    }

    fn plan_migration(&self, project: &Project, files: &[ScoredFile]) -> Result<RatchetPlan> {
        let diff = FunctionDiff::new(files, &[]);
        let matches = if self.is_from_crapkit {
            crapkit::match_marks(&self.ratchet.marks, &diff)
        } else {
            ratchet::match_marks(&diff, &self.ratchet.marks)?
        };
        let mut plan = plan::migrate_marks(&self.ratchet, &diff, &matches, |path: &str| {
            self.is_from_crapkit
                || ratchet::is_outdated(project, &self.ratchet.analysis_versions, path)
        });
        ratchet::update_stamps(project, &mut plan.ratchet);
        Ok(plan)
    }
}
