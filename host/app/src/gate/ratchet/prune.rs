//! `ratchet prune`: updates the marks of functions that moved, and removes those of deleted functions.

use std::collections::BTreeSet;

use crapgate_core::change::FunctionDiff;
use crapgate_core::matching::FunctionMatch;
use crapgate_core::ratchet::{Mark, plan};
use crapgate_core::score::ScoredFile;
use crapgate_engine::change::change_set::ChangeSet;
use crapgate_engine::change::scan::scan_work_tree;
use crapgate_engine::change::source_set::SourceSet;
use crapgate_engine::ratchet::{RatchetEdit, RatchetFile, history, match_marks};
use crapgate_engine::storage::state_directory::StateDirectory;
use crapgate_project::error::{Error, Result};
use crapgate_project::local_project::LocalProject;
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::sources::analyze::Analyzer;

use super::stored_run::load_stored_run;

/// The current functions, and the one that each mark refers to.
struct MatchedMarks {
    files: Vec<ScoredFile>,
    /// One for each mark.
    matches: Vec<FunctionMatch>,
    /// Sources that a sparse checkout omits from the work tree.
    sparse_paths: Vec<String>,
}

/// Takes the functions from the run `run_id`, or else from the work tree.
pub fn prune_marks(
    project: &LocalProject,
    run_id: Option<i64>,
    is_dry_run: bool,
    observer: &dyn Observer,
) -> Result<RatchetEdit> {
    let file = RatchetFile::load_current(project, observer)?;
    let MatchedMarks { files, mut matches, sparse_paths } = match run_id {
        Some(run_id) => match_in_run(project, run_id, &file.ratchet.marks, observer)?,
        None => match_in_work_tree(project, &file.ratchet.marks, observer)?,
    };
    clear_duplicate_matches(&mut matches);
    let has_unknown_functions = |path: &str| {
        sparse_paths.iter().any(|sparse_path| sparse_path == path)
            || files.iter().any(|file| file.path == path && !file.analysis.lost_spans.is_empty())
    };
    let diff = FunctionDiff::new(&files, &[]);
    let plan = plan::prune_marks(&file.ratchet, &diff, &matches, has_unknown_functions);
    file.apply_plan(project, plan, is_dry_run)
}

/// Keeps only the first match of each function.
fn clear_duplicate_matches(matches: &mut [FunctionMatch]) {
    let mut matched_functions = BTreeSet::new();
    for function_match in matches {
        if let FunctionMatch::Found(function_index) = *function_match
            && !matched_functions.insert(function_index)
        {
            *function_match = FunctionMatch::Missing;
        }
    }
}

fn match_in_run(
    project: &LocalProject,
    run_id: i64,
    marks: &[Mark],
    observer: &dyn Observer,
) -> Result<MatchedMarks> {
    let (_, files) = load_stored_run(project, Some(run_id), observer)?;
    let matches = match_marks(&FunctionDiff::new(&files, &[]), marks)?;
    Ok(MatchedMarks { files, matches, sparse_paths: Vec::new() })
}

fn match_in_work_tree(
    project: &LocalProject,
    marks: &[Mark],
    observer: &dyn Observer,
) -> Result<MatchedMarks> {
    let state = StateDirectory::open(project, None, observer)?;
    let (sources, work_tree) = scan_work_tree(project, &state, &[], observer)?;
    let analyzer = Analyzer::new(&project.plugins, Some(&state.store), observer);
    let matches = match_through_history(project, &sources, marks, |commit| {
        let changes = ChangeSet::since(project, &analyzer, &sources, &work_tree, commit)?;
        match_marks(&FunctionDiff::new(&sources.files, &changes.files), marks)
    })?;
    let tracked_paths = project.repository.list_tracked_paths()?.into_iter();
    let skipped_paths: BTreeSet<Vec<u8>> =
        tracked_paths.filter(|entry| entry.skips_work_tree).map(|entry| entry.path).collect();
    let mut sparse_paths = sources.missing_paths;
    sparse_paths.retain(|path| skipped_paths.contains(path.as_bytes()));
    Ok(MatchedMarks { files: sources.files, matches, sparse_paths })
}

/// A function that was both moved and edited is matched through a commit in which its mark was
/// current: HEAD, or a commit that changed the ratchet file. `match_since(commit)` matches all
/// `marks` through the diff between `commit` and the work tree.
fn match_through_history(
    project: &Project,
    sources: &SourceSet,
    marks: &[Mark],
    match_since: impl Fn(&str) -> Result<Vec<FunctionMatch>>,
) -> Result<Vec<FunctionMatch>> {
    let mut matches = match_since(&sources.commit)?;
    let orphan_rows: Vec<usize> = (0..marks.len())
        .filter(|&row| {
            matches[row] == FunctionMatch::Missing
                && sources.find_file_index(&marks[row].path).is_none()
        })
        .collect();
    if orphan_rows.is_empty() {
        return Ok(matches);
    }
    for (commit, rows) in group_rows_by_commit(project, &sources.commit, marks, orphan_rows)? {
        let commit_matches = match_since(&commit)?;
        for row in rows {
            matches[row] = commit_matches[row];
        }
    }
    Ok(matches)
}

/// Groups `rows`, which are indices into `marks`, by the newest commit that changed the ratchet file
/// and contains the row's source file. A row with no such commit is omitted, or is an error if the
/// clone is shallow.
fn group_rows_by_commit(
    project: &Project,
    head_commit: &str,
    marks: &[Mark],
    mut rows: Vec<usize>,
) -> Result<Vec<(String, Vec<usize>)>> {
    let repository = &project.repository;
    let mut groups = Vec::new();
    for revision in history::list_revisions(project, head_commit, None)?.0.into_iter().rev() {
        let group: Vec<usize> = rows
            .extract_if(.., |row| {
                matches!(
                    repository.find_object_id(&revision.commit, &marks[*row].path),
                    Ok(Some(_))
                )
            })
            .collect();
        if !group.is_empty() {
            groups.push((revision.commit, group));
        }
    }
    if let Some(&row) = rows.first()
        && repository.is_shallow()
    {
        return Err(Error::git(format!(
            "this clone is shallow, so it cannot tell whether {} was moved or deleted; run `git fetch --unshallow`",
            marks[row].path
        )));
    }
    Ok(groups)
}

#[cfg(test)]
mod tests {
    use FunctionMatch::{Found, Missing};

    use super::*;

    #[test]
    fn only_first_match_of_function_is_kept() {
        let mut matches = [Found(3), Missing, Found(1), Found(3)];
        clear_duplicate_matches(&mut matches);
        assert_eq!(matches, [Found(3), Missing, Found(1), Missing]);
    }
}
