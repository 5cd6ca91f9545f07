//! Reads and writes the claims file, which is in git's common directory so that all worktrees share
//! it.

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;

use crapgate_core::matching::{FunctionMatch, TieBreaker, list_identities, match_functions};
use crapgate_core::names::build_handle;
use crapgate_core::score::ScoredFile;
use crapgate_project::error::{Error, Result};
use crapgate_project::project::Project;
use crapgate_project::util::clock;
use crapgate_project::util::fs::{read_if_present, replace_file};
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::claim::{Claim, FunctionId};

/// The default duration of a claim.
pub const DEFAULT_CLAIM_HOURS: u32 = 4;
/// Keeps a duration within the range that `jiff::Span` accepts.
const MAX_HOURS: u32 = 1 << 20;

/// This many closed or expired claims are kept, to show earlier attempts at a function.
const MAX_ENDED_CLAIMS: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct ClaimStore {
    /// In ascending order of id.
    pub claims: Vec<Claim>,
    /// The time at which the file was read.
    #[serde(skip)]
    current_time: String,
}

#[derive(Clone, Copy)]
pub struct ClaimOptions<'a> {
    /// If `None`, the owner is `CRAPGATE_OWNER`, or else git's user name.
    pub owner: Option<&'a str>,
    /// The time until the claim expires.
    pub hours: u32,
}

fn get_claims_path(project: &Project) -> PathBuf {
    project.repository.common_directory().join("crapgate-claims.json")
}

fn format_timestamp(time: Timestamp) -> String {
    format!("{time:.0}")
}

impl ClaimStore {
    pub fn read(project: &Project) -> Result<Self> {
        let path = get_claims_path(project);
        let store: Self = match read_if_present(&path)? {
            Some(bytes) => serde_json::from_slice(&bytes).map_err(|error| {
                Error::state(format!(
                    "{} is damaged: {error}; remove it to discard all claims",
                    path.display()
                ))
            })?,
            None => Self::default(),
        };
        Ok(Self { current_time: format_timestamp(clock::get_current_time()?), ..store })
    }

    /// Reads the file under an exclusive lock, applies `change`, and writes it back. Nothing is
    /// written if `change` fails.
    pub fn edit<T>(project: &Project, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let path = get_claims_path(project);
        let create_write_error =
            |error| Error::state(format!("cannot write {}: {error}", path.display()));
        let lock = File::create(path.with_extension("lock")).map_err(create_write_error)?;
        lock.lock().map_err(create_write_error)?;
        let mut store = Self::read(project)?;
        let result = change(&mut store)?;
        store.drop_oldest_ended_claims();
        let bytes = serde_json::to_vec(&store).map_err(|error| create_write_error(error.into()))?;
        replace_file(&path, &bytes).map_err(create_write_error)?;
        Ok(result)
    }

    fn drop_oldest_ended_claims(&mut self) {
        let has_ended = |claim: &Claim| claim.get_end_time(&self.current_time).is_some();
        let mut ended_claims = self.claims.iter().rev().filter(|claim| has_ended(claim));
        if let Some(last_dropped_id) = ended_claims.nth(MAX_ENDED_CLAIMS).map(|claim| claim.id) {
            self.claims.retain(|claim| claim.id > last_dropped_id || !has_ended(claim));
        }
    }

    fn list_open_indices(&self, project: &Project) -> impl Iterator<Item = usize> {
        let prefix = project.repository.prefix();
        let is_open = move |claim: &Claim| {
            claim.prefix == prefix && claim.get_end_time(&self.current_time).is_none()
        };
        (0..self.claims.len()).filter(move |&index| is_open(&self.claims[index]))
    }

    pub fn list_open_claims(&self, project: &Project) -> impl Iterator<Item = &Claim> {
        self.list_open_indices(project).map(|index| &self.claims[index])
    }

    /// Returns the index of each open claim, with the file index and function index of its function
    /// if `files` has it.
    pub fn locate_claims(
        &self,
        project: &Project,
        files: &[ScoredFile],
    ) -> Vec<(usize, Option<(usize, usize)>)> {
        let open_indices: Vec<usize> = self.list_open_indices(project).collect();
        if open_indices.is_empty() {
            return Vec::new();
        }
        let mut claimed = Vec::new();
        for &index in &open_indices {
            let claim = &self.claims[index];
            let id = if claim.is_from(project) { &claim.latest } else { &claim.first };
            claimed.push(id.to_identity());
        }
        let mut locations = Vec::new();
        let mut functions = Vec::new();
        for (file_index, file) in files.iter().enumerate() {
            for (function_index, function) in list_identities(&file.path, &file.analysis) {
                locations.push((file_index, function_index));
                functions.push(function);
            }
        }
        let matches = match_functions(&claimed, &functions, TieBreaker::Ordinals);
        let claim_locations = matches.into_iter().map(|function_match| match function_match {
            FunctionMatch::Found(index) => Some(locations[index]),
            _ => None,
        });
        open_indices.into_iter().zip(claim_locations).collect()
    }

    /// Returns the path and the function index of each function in `files` that has an open claim.
    pub fn find_claimed_functions<'f>(
        &self,
        project: &Project,
        files: &'f [ScoredFile],
    ) -> HashSet<(&'f String, usize)> {
        let locations =
            self.locate_claims(project, files).into_iter().filter_map(|(_, location)| location);
        locations.map(|(file, function)| (&files[file].path, function)).collect()
    }

    /// Returns the creation time and the end time of each claim on the function in `path` whose
    /// qualified name is `name`, oldest first. An open claim has no end time.
    pub fn list_attempts(
        &self,
        project: &Project,
        path: &str,
        name: &str,
    ) -> Vec<(String, Option<String>)> {
        let prefix = project.repository.prefix();
        let is_requested =
            |id: &FunctionId| id.path == path && id.to_identity().qualified_name == name;
        self.claims
            .iter()
            .filter(|claim| {
                claim.prefix == prefix
                    && (is_requested(&claim.first) || is_requested(&claim.latest))
            })
            .map(|claim| {
                (claim.created_at.clone(), claim.get_end_time(&self.current_time).cloned())
            })
            .collect()
    }

    pub fn add_claim(
        &mut self,
        project: &Project,
        file: &ScoredFile,
        index: usize,
        options: &ClaimOptions,
    ) -> Result<Claim> {
        let owner =
            options.owner.map(String::from).or_else(|| std::env::var("CRAPGATE_OWNER").ok());
        let expiry_time =
            clock::get_current_time()?.checked_add(i64::from(options.hours.min(MAX_HOURS)).hours());
        let claim = Claim {
            id: self.claims.last().map_or(1, |last| last.id + 1),
            owner: owner
                .filter(|name| !name.trim().is_empty())
                .unwrap_or_else(|| project.get_user_name()),
            commit: project.repository.get_head_commit()?,
            created_at: self.current_time.clone(),
            expires_at: format_timestamp(expiry_time.unwrap_or(Timestamp::MAX)),
            closed_at: None,
            handle: build_handle(&file.analysis, index),
            long_name: file.analysis.functions[index].long_name(),
            first: FunctionId::new(file, index),
            latest: FunctionId::new(file, index),
            prefix: project.repository.prefix(),
            root: project.root.clone(),
        };
        self.claims.push(claim.clone());
        Ok(claim)
    }

    pub fn close_claims(&mut self, ids: &[u64]) {
        for claim in self.claims.iter_mut().filter(|claim| ids.contains(&claim.id)) {
            claim.closed_at = Some(self.current_time.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLAIMS_FILE: &str = concat!(
        r#"{"claims":[{"id":7,"owner":"ada","commit":"abc","created_at":"2026-01-01T10:00:00Z","#,
        r#""expires_at":"2026-01-01T14:00:00Z","closed_at":null,"handle":"Cart.sum","#,
        r#""long_name":"Cart.sum(self)","first":{"path":"a.py","key":"Cart.total(self)","body":42},"#,
        r#""latest":{"path":"b.py","key":"Cart.sum(self)","body":null},"prefix":"","root":"/repo"}]}"#,
    );

    fn decode_store() -> ClaimStore {
        serde_json::from_str(CLAIMS_FILE).unwrap()
    }

    #[test]
    fn claims_file_keeps_its_stored_form() {
        let store = decode_store();
        assert_eq!(store.claims[0].first.to_identity().body_hash, Some(42));
        assert_eq!(serde_json::to_string(&store).unwrap(), CLAIMS_FILE);
    }

    #[test]
    fn claim_ends_when_it_expires_or_is_closed() {
        let mut store = decode_store();
        let expiry_time = "2026-01-01T14:00:00Z";
        assert_eq!(store.claims[0].get_end_time("2026-01-01T13:59:59Z"), None);
        assert_eq!(store.claims[0].get_end_time(expiry_time).unwrap(), expiry_time);
        store.current_time = "2026-01-01T11:00:00Z".into();
        store.close_claims(&[7]);
        assert_eq!(store.claims[0].get_end_time(expiry_time), Some(&store.current_time));
    }

    #[test]
    fn claim_matches_its_first_and_latest_names() {
        let claim = decode_store().claims.remove(0);
        assert!(claim.matches_name("a.py", "total"));
        assert!(claim.matches_name("b.py", "Cart.sum( self )"));
        assert!(!claim.matches_name("b.py", "total"));
    }
}
