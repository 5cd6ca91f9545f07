//! Computes the fingerprints of each file's functions, and caches them by the file's content.

use std::sync::Mutex;

use crapgate_core::duplicates::{FunctionFingerprints, compute_fingerprints};
use crapgate_project::error::{OrUnavailable, Result};
use crapgate_project::observer::Progress;
use crapgate_project::plugins::VERSION;
use crapgate_project::util::fs::compute_content_digest;
use crapgate_store::ContentDigest;
use rayon::prelude::*;

use super::source_reader::SourceReader;

const FILES_PER_TASK: usize = 32;

type FileFingerprints = Vec<FunctionFingerprints>;

impl SourceReader<'_> {
    /// Does not use the fingerprint cache.
    pub(super) fn compute_file_fingerprints(
        &self,
        path: &str,
        bytes: Vec<u8>,
    ) -> OrUnavailable<FileFingerprints> {
        let file = self.tokenize(path, bytes)?;
        Ok(compute_fingerprints(&file.text, &file.analysis, &file.words.tokens))
    }

    /// Calls `map_file` in parallel with the index and the fingerprints of each of `files`, and returns
    /// the results in order. A file is not read if its digest is given and is in the cache.
    pub(super) fn map_fingerprints<T: Send>(
        &self,
        files: &[(&str, Option<ContentDigest>)],
        map_file: impl Fn(usize, OrUnavailable<FileFingerprints>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let new_entries = Mutex::new(Vec::new());
        let map_chunk = |(chunk_index, chunk): (usize, &[(&str, Option<ContentDigest>)])| {
            let mut results = Vec::with_capacity(chunk.len());
            for (offset, cached) in self.load_cached_fingerprints(chunk)?.into_iter().enumerate() {
                let fingerprints = match cached {
                    Some(fingerprints) => Ok(fingerprints),
                    None => self.read_fingerprints(chunk[offset].0, &new_entries),
                };
                self.observer.report_progress(Progress::FileDone);
                results.push(map_file(chunk_index * FILES_PER_TASK + offset, fingerprints));
            }
            Ok(results)
        };
        self.observer.report_progress(Progress::Analyzing { files: files.len() });
        let chunks: Result<Vec<_>> = self
            .project
            .plugins
            .run_in_pool(|| files.par_chunks(FILES_PER_TASK).enumerate().map(map_chunk).collect());
        self.observer.report_progress(Progress::Done);
        let new_entries = new_entries.into_inner().expect("no panic while locked");
        if let Some(store) = self.store
            && !new_entries.is_empty()
        {
            store.put_cache_entries(new_entries);
        }
        Ok(chunks?.into_iter().flatten().collect())
    }

    /// Returns one element for each of `files`, which is `None` if it has no digest or is not cached.
    fn load_cached_fingerprints(
        &self,
        files: &[(&str, Option<ContentDigest>)],
    ) -> Result<Vec<Option<FileFingerprints>>> {
        let mut cached = vec![None; files.len()];
        let Some(store) = self.store else { return Ok(cached) };
        let (indices, keys): (Vec<usize>, Vec<String>) = files
            .iter()
            .enumerate()
            .filter_map(|(index, &(path, digest))| {
                Some((index, self.build_cache_key(path, digest?)?))
            })
            .unzip();
        for (index, entry) in indices.into_iter().zip(store.get_cache_entries(&keys)?) {
            cached[index] = entry;
        }
        Ok(cached)
    }

    /// Reads the file at `path`. If its content is not cached, adds an entry to `new_entries`.
    fn read_fingerprints(
        &self,
        path: &str,
        new_entries: &Mutex<Vec<(String, FileFingerprints)>>,
    ) -> OrUnavailable<FileFingerprints> {
        let bytes = self.project.read_file(path).ok_or("it cannot be read")?;
        let key = self.build_cache_key(path, compute_content_digest(&bytes));
        let (Some(store), Some(key)) = (self.store, key) else {
            return self.compute_file_fingerprints(path, bytes);
        };
        if let Ok(Some(cached)) = store.get_cache_entry(&key) {
            return Ok(cached);
        }
        let fingerprints = self.compute_file_fingerprints(path, bytes)?;
        new_entries.lock().expect("no panic while locked").push((key, fingerprints.clone()));
        Ok(fingerprints)
    }

    /// Returns `None` if no plugin analyzes `path`.
    fn build_cache_key(&self, path: &str, digest: ContentDigest) -> Option<String> {
        let language_plugin = self.project.detect_language(path)?;
        let plugin_digest = hex::encode(&language_plugin.plugin.identity.digest[..8]);
        let extension = path.rsplit('.').next().unwrap_or_default();
        Some(format!("prints/{VERSION}:{}:{plugin_digest}:{extension}", hex::encode(digest)))
    }
}
