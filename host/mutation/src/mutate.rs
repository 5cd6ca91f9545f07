//! `mutate`: checks whether the tests detect small edits to the code that a change touches.

use std::collections::BTreeSet;

use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::format_truncated_list;

use crate::executor::MutantExecutor;
pub use crate::mutant::Mutant;
use crate::project_state::ProjectState;
pub use crate::request::MutationRequest;
pub use crate::result::MutationRun;
use crate::targets::{Targets, retain_shard};
use crate::uncovered::mark_uncovered_mutants;
pub use crate::verdict::MutantVerdict;
use crate::verdict_cache::VerdictCache;

const UNLOADED_REASON: &str = "the suite passes with invalid syntax in this file, so it does not load the copy's file; add a test that does";

pub fn run_mutation(
    project: &LocalProject,
    request: &MutationRequest,
    observer: &dyn Observer,
) -> Result<MutationRun> {
    require_mutation_command(project)?;
    let project_state = ProjectState::read(project, observer)?;
    let ProjectState { state_directory, source_set, checkout, .. } = &project_state;
    let store = &state_directory.store;

    let mut targets = Targets::collect(&project_state, request)?;
    let left_out = retain_shard(&mut targets.mutants, request.shard, request.max_mutants);
    if left_out > 0 {
        observer.warn(&format!(
            "only the first {} mutants are tried, and {left_out} are not; raise --max-mutants",
            request.max_mutants
        ));
    }

    let verdict_cache = &VerdictCache::new(project, store, source_set, checkout, request);
    let mut verdicts = verdict_cache.load_verdicts(&targets)?;
    let reused_count = verdicts.iter().flatten().count();
    if !request.runs_all {
        mark_uncovered_mutants(project, store, checkout, &targets, &mut verdicts)?;
    }
    let executor = MutantExecutor { project, checkout, targets: &targets, verdict_cache, observer };
    let executed_count = executor.run_pending_mutants(&mut verdicts, request.max_copied_bytes)?;

    let verdicts = verdicts.into_iter().map(|verdict| verdict.expect("no mutant is pending"));
    let mut run = MutationRun {
        base: targets.base,
        mutants: targets.mutants.into_iter().zip(verdicts).collect(),
        skipped_count: left_out,
        outside_corpus: targets.outside_corpus,
        unmeasured: targets.unmeasured,
        executed_count,
        reused_count,
        has_sources: targets.has_sources,
    };
    record_unloaded_files(&mut run)?;
    Ok(run)
}

fn require_mutation_command(project: &Project) -> Result<()> {
    if project.config.settings.mutation_command.trim().is_empty() {
        return Err(Error::config(
            "the config has no mutation_command; under its [crapgate] or [crapkit] table, add a line such as `mutation_command = \"{python} -m pytest -q\"`, with a command that builds and tests from the config's directory, and exits 0 only if the tests pass",
        ));
    }
    Ok(())
}

/// Adds each file that the suite does not load to `run.unmeasured`. Fails if the suite loads no
/// mutated file, since it may then be reading the original checkout instead of the copy.
fn record_unloaded_files(run: &mut MutationRun) -> Result<()> {
    let unloaded_paths: BTreeSet<String> = run
        .select_mutants(&[MutantVerdict::Unloaded])
        .map(|(mutant, _)| mutant.path.clone())
        .collect();
    let unexecuted_count = run.count_mutants(&[MutantVerdict::Unloaded, MutantVerdict::Uncovered]);
    if !unloaded_paths.is_empty() && unexecuted_count == run.mutants.len() {
        return Err(Error::tool(format!(
            "the suite still passes with {} made syntactically invalid in its copy, so no mutant can be evaluated. The likely cause is an editable install or an absolute path that leads it to the original files: make mutation_command load the code from its working directory. Otherwise no test loads this code: add one",
            format_truncated_list(&unloaded_paths)
        )));
    }
    for path in unloaded_paths {
        run.unmeasured.insert(path, UNLOADED_REASON.into());
    }
    Ok(())
}
