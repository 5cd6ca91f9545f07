//! `claims`: lists, adds and releases claims on functions.

use std::collections::BTreeSet;

use crapgate_analytics::query::file_view::FileView;
use crapgate_core::score::ScoredFile;
use crapgate_engine::claims::{Claim, ClaimOptions, ClaimStore};
use crapgate_project::error::{Error, Result};
use crapgate_project::observer::Observer;
use crapgate_project::project::Project;
use crapgate_project::util::text::{format_truncated_list, suggest_nearest};

/// Returns the open claims, ordered by id.
pub fn list_claims(project: &Project) -> Result<Vec<Claim>> {
    Ok(ClaimStore::read(project)?.list_open_claims(project).cloned().collect())
}

/// Claims the function that `name` matches in `path`. Fails if it has an open claim.
pub fn claim_function(
    project: &Project,
    path: &str,
    name: &str,
    options: &ClaimOptions,
    observer: &dyn Observer,
) -> Result<Claim> {
    let file_view = FileView::read(project, None, path, observer)?;
    let index = file_view.resolve_unique_name(name)?;
    ClaimStore::edit(project, |claim_store| {
        match find_open_claims(project, claim_store, &file_view.file, &[index], observer).first() {
            Some(claim) => Err(Error::state(format!(
                "{} has claimed {path} {} until {}; select another function, or release the claim",
                claim.owner, claim.handle, claim.expires_at
            ))),
            None => claim_store.add_claim(project, &file_view.file, index, options),
        }
    })
}

/// Returns the open claims on the functions of `file` at `function_indices`.
fn find_open_claims<'a>(
    project: &Project,
    claim_store: &'a ClaimStore,
    file: &ScoredFile,
    function_indices: &[usize],
    observer: &dyn Observer,
) -> Vec<&'a Claim> {
    // The other claimed files are searched too, so that a claim whose function is still in one of
    // them is not matched to a similar function in `file`.
    let claimed_paths: BTreeSet<&String> = claim_store
        .list_open_claims(project)
        .flat_map(|claim| [&claim.first.path, &claim.latest.path])
        .collect();
    let mut files = vec![file.clone()];
    for path in claimed_paths {
        if *path != file.path
            && let Ok(file_view) = FileView::read(project, None, path, observer)
        {
            files.push(file_view.file);
        }
    }
    let mut claims = Vec::new();
    for (claim_index, location) in claim_store.locate_claims(project, &files) {
        if let Some((file_index, function_index)) = location
            && files[file_index].path == file.path
            && function_indices.contains(&function_index)
        {
            claims.push(&claim_store.claims[claim_index]);
        }
    }
    claims
}

/// Releases the claim on `function`, which is a path and a name, or all claims if it is `None`.
/// Returns the number of released claims.
pub fn release_claims(
    project: &Project,
    function: Option<(&str, &str)>,
    observer: &dyn Observer,
) -> Result<usize> {
    ClaimStore::edit(project, |claim_store| {
        let ids: Vec<u64> = match function {
            Some((path, name)) => {
                vec![resolve_claim(project, claim_store, path, name, observer)?.id]
            }
            None => claim_store.list_open_claims(project).map(|claim| claim.id).collect(),
        };
        claim_store.close_claims(&ids);
        Ok(ids.len())
    })
}

/// Returns the only open claim on the functions that `name` matches in the current file. If they have
/// none, matches `path` and `name` against the names that are recorded in the claims.
fn resolve_claim<'a>(
    project: &Project,
    claim_store: &'a ClaimStore,
    path: &str,
    name: &str,
    observer: &dyn Observer,
) -> Result<&'a Claim> {
    let mut claims = Vec::new();
    if let Ok(file_view) = FileView::read(project, None, path, observer)
        && let Ok(indices) = file_view.resolve_name(name)
    {
        claims = find_open_claims(project, claim_store, &file_view.file, &indices, observer);
    }
    if claims.is_empty() {
        claims = claim_store
            .list_open_claims(project)
            .filter(|claim| claim.matches_name(path, name))
            .collect();
    }
    match claims[..] {
        [claim] => Ok(claim),
        [] => {
            let claimed_names: Vec<String> = claim_store
                .list_open_claims(project)
                .map(|claim| format!("{} {}", claim.latest.path, claim.handle))
                .collect();
            let advice = suggest_nearest(
                &format!("{path} {name}"),
                claimed_names.iter().map(String::as_str),
            );
            Err(Error::state(format!("no open claim is on {path} {name}; {advice}")))
        }
        _ => Err(Error::state(format!(
            "`{name}` matches {} claims in {path}; name one of {}",
            claims.len(),
            format_truncated_list(claims.iter().map(|claim| &claim.handle))
        ))),
    }
}
