//! Caches each verdict under a key that covers the mutant, its file's content and the tests.

use std::time::Duration;

use crapgate_engine::change::source_set::SourceSet;
use crapgate_engine::checkout::listing::{Checkout, CheckoutFile, FileRole};
use crapgate_project::error::Result;
use crapgate_project::plugins::VERSION;
use crapgate_project::project::Project;
use crapgate_store::Store;
use serde::{Deserialize, Serialize};

use crate::mutant::Mutant;
use crate::request::MutationRequest;
use crate::targets::Targets;
use crate::verdict::MutantVerdict;

/// The store encodes the fields by position, so they must keep their order.
#[derive(Serialize, Deserialize)]
struct CacheEntry {
    verdict: MutantVerdict,
    /// The digest of all files. `None` until the unmutated suite has passed after the mutant.
    checkout_digest: Option<[u8; 32]>,
}

/// Mutants are identified by their index in [`Targets::mutants`].
pub struct VerdictCache<'a> {
    store: &'a Store,
    /// The digest of the tests, the config, and every other input that is not a scored source.
    tests_digest: blake3::Hash,
    /// The digest of all files except lane outputs.
    checkout_digest: [u8; 32],
    is_gate: bool,
    is_reuse_disabled: bool,
    suite_duration_key: String,
}

impl<'a> VerdictCache<'a> {
    pub fn new(
        project: &Project,
        store: &'a Store,
        source_set: &SourceSet,
        checkout: &Checkout,
        request: &MutationRequest,
    ) -> Self {
        let settings = &project.config.settings;
        let command_digest = blake3::hash(settings.mutation_command.as_bytes());
        let mut tests_hasher = blake3::Hasher::new();
        tests_hasher.update(
            format!("{VERSION} {command_digest} {}", settings.mutation_timeout_seconds).as_bytes(),
        );
        let mut checkout_hasher = blake3::Hasher::new();
        for file in checkout.files.iter().filter(|file| file.role != FileRole::Output) {
            hash_file(&mut checkout_hasher, file);
            if !file.is_test
                && let Some(file_index) = source_set.find_file_index(&file.path)
            {
                let functions = &source_set.files[file_index].analysis.functions;
                for test in functions.iter().filter(|function| function.is_test) {
                    tests_hasher.update(&test.fingerprint.to_le_bytes());
                }
            } else if file.role != FileRole::Unrelated {
                hash_file(&mut tests_hasher, file);
            }
        }
        Self {
            store,
            tests_digest: tests_hasher.finalize(),
            checkout_digest: checkout_hasher.finalize().into(),
            is_gate: request.is_gate,
            is_reuse_disabled: request.runs_all,
            suite_duration_key: format!("mutation-pace/1/{command_digest}"),
        }
    }

    /// Returns one element for each mutant: its cached verdict, if that can be reused.
    pub fn load_verdicts(&self, targets: &Targets) -> Result<Vec<Option<MutantVerdict>>> {
        let keys: Vec<String> =
            (0..targets.mutants.len()).map(|index| self.build_key(targets, index)).collect();
        let entries = self.store.get_cache_entries::<Option<CacheEntry>>(&keys)?;
        let verdicts = entries.into_iter().map(|entry| {
            entry.flatten().filter(|entry| self.can_reuse(entry)).map(|entry| entry.verdict)
        });
        Ok(verdicts.collect())
    }

    /// An edit to another source can change a verdict, so a gate requires an identical checkout. So
    /// does `Unloaded`, since the edited source can import the mutant's file.
    fn can_reuse(&self, entry: &CacheEntry) -> bool {
        if self.is_reuse_disabled {
            return false;
        }
        let requires_same_checkout = self.is_gate || entry.verdict == MutantVerdict::Unloaded;
        !requires_same_checkout || entry.checkout_digest == Some(self.checkout_digest)
    }

    pub fn save_confirmed(&self, targets: &Targets, verdicts: &[(usize, MutantVerdict)]) {
        let checkout_digest = Some(self.checkout_digest);
        let entries = verdicts
            .iter()
            .map(|&(index, verdict)| (index, Some(CacheEntry { verdict, checkout_digest })));
        self.write_entries(targets, entries);
    }

    /// Saves a verdict that a gate does not reuse.
    pub fn save_unconfirmed(&self, targets: &Targets, index: usize, verdict: MutantVerdict) {
        self.write_entries(targets, [(index, Some(CacheEntry { verdict, checkout_digest: None }))]);
    }

    pub fn remove_verdicts(&self, targets: &Targets, indices: &[usize]) {
        self.write_entries(targets, indices.iter().map(|&index| (index, None)));
    }

    /// Returns the longest recorded duration of `mutation_command`, or zero if there is none.
    pub fn load_suite_duration(&self) -> Result<Duration> {
        Ok(self.store.get_cache_entry(&self.suite_duration_key)?.unwrap_or_default())
    }

    pub fn save_suite_duration(&self, duration: Duration) {
        self.store.put_cache_entries([(&self.suite_duration_key, duration)]);
    }

    fn write_entries(
        &self,
        targets: &Targets,
        entries: impl IntoIterator<Item = (usize, Option<CacheEntry>)>,
    ) {
        self.store.put_cache_entries(
            entries.into_iter().map(|(index, entry)| (self.build_key(targets, index), entry)),
        );
    }

    fn build_key(&self, targets: &Targets, index: usize) -> String {
        let Mutant { path, span, replacement, file_index, .. } = &targets.mutants[index];
        let file_digest = targets.files[*file_index].digest;
        let input = format!("{} {file_digest} {span:?} {replacement:?} {path}", self.tests_digest);
        format!("mutant/2/{:.40}", blake3::hash(input.as_bytes()).to_hex())
    }
}

fn hash_file(hasher: &mut blake3::Hasher, file: &CheckoutFile) {
    hasher.update(file.path.as_bytes()).update(&[0]).update(file.digest.as_bytes());
}
