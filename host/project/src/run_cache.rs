//! Keeps the decoded files of a run, so that a server's next request does not load them again.

use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crapgate_core::score::ScoredFile;

use crate::error::Result;

pub type RunFiles = Arc<Vec<ScoredFile>>;

#[derive(Clone, Copy, PartialEq)]
pub struct RunKey {
    pub run_id: i64,
    /// Distinguishes two runs with the same id, after the store was recreated.
    pub started_at: SystemTime,
    /// Whether the files have the config's current ceilings, or those that the run stored.
    pub uses_current_ceilings: bool,
}

/// Stores the last run loaded for each value of `uses_current_ceilings`.
#[derive(Default)]
pub struct RunFileCache(Mutex<Vec<(RunKey, RunFiles)>>);

impl RunFileCache {
    pub fn get_or_load(
        &self,
        key: RunKey,
        load: impl FnOnce() -> Result<Vec<ScoredFile>>,
    ) -> Result<RunFiles> {
        let mut entries = self.0.lock().expect("no panic while locked");
        if let Some((_, files)) = entries.iter().find(|(cached_key, _)| *cached_key == key) {
            return Ok(files.clone());
        }
        let files = Arc::new(load()?);
        entries.retain(|(cached_key, _)| {
            cached_key.uses_current_ceilings != key.uses_current_ceilings
        });
        entries.push((key, files.clone()));
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    fn create_key(run_id: i64, uses_current_ceilings: bool) -> RunKey {
        RunKey { run_id, started_at: SystemTime::UNIX_EPOCH, uses_current_ceilings }
    }

    /// A failed load leaves the cache unchanged.
    fn is_cached(cache: &RunFileCache, key: RunKey) -> bool {
        cache.get_or_load(key, || Err(Error::state("not cached"))).is_ok()
    }

    #[test]
    fn run_evicts_only_entry_with_same_ceiling_mode() {
        let cache = RunFileCache::default();
        let keys = [create_key(1, true), create_key(1, false), create_key(2, true)];
        for key in keys {
            cache.get_or_load(key, || Ok(Vec::new())).unwrap();
        }
        assert_eq!(keys.map(|key| is_cached(&cache, key)), [false, true, true]);
    }

    #[test]
    fn reused_run_id_is_cache_miss() {
        let cache = RunFileCache::default();
        let key = create_key(1, true);
        cache.get_or_load(key, || Ok(Vec::new())).unwrap();
        assert!(!is_cached(&cache, RunKey { started_at: SystemTime::now(), ..key }));
    }
}
