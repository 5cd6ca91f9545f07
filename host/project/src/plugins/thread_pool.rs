//! The threads on which plugins are compiled and called.

use crapgate_runtime::THREAD_STACK_BYTES;

use crate::error::{Error, ErrorKind, Result};
use crate::util::env::{count_cores, get_variable};

/// A rayon pool whose threads have the stack size that plugins need.
pub(super) struct PluginThreadPool(rayon::ThreadPool);

impl PluginThreadPool {
    /// Starts one thread per core, limited by `max_workers` and `CRAPGATE_ANALYSIS_WORKERS`. For
    /// both, 0 is no limit.
    pub(super) fn new(max_workers: usize) -> Result<Self> {
        let environment_limit =
            get_variable("CRAPGATE_ANALYSIS_WORKERS").and_then(|value| value.parse().ok());
        let limits = [Some(max_workers), environment_limit].into_iter().flatten();
        let thread_count = limits.filter(|&limit| limit > 0).fold(count_cores(), usize::min);
        rayon::ThreadPoolBuilder::new()
            .num_threads(thread_count)
            .stack_size(THREAD_STACK_BYTES)
            .build()
            .map(Self)
            .map_err(|error| {
                Error::new(ErrorKind::Internal, format!("cannot start threads: {error}"))
            })
    }

    /// Runs `operation`, and any parallel iterator in it, on the pool's threads.
    pub(super) fn run<T: Send>(&self, operation: impl FnOnce() -> T + Send) -> T {
        self.0.install(operation)
    }
}
