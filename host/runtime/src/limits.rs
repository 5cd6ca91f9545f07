//! The resource limits of one plugin instance.

/// A component that embeds an interpreter instantiates dozens of small core modules.
pub(crate) const MAX_CORE_INSTANCES: u32 = 256;
pub(crate) const MAX_MEMORIES: u32 = 4;
pub(crate) const MAX_TABLES: u32 = 16;
pub(crate) const MAX_TABLE_ELEMENTS: usize = 1 << 20;
pub(crate) const MAX_RESOURCE_HANDLES: usize = 1024;

/// The lower bound of [`Limits::compute_max_result_bytes`].
const BASE_MAX_RESULT_BYTES: usize = 128 << 20;
const TIMEOUT_SECONDS_PER_INPUT_MB: f64 = 2.0;

/// The limits that the user can configure.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The limit on the total size of an instance's linear memories.
    pub max_memory_bytes: u64,
    /// The timeout of a call with no input. Each megabyte of input adds two seconds.
    pub base_timeout_seconds: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_memory_bytes: 1 << 30, base_timeout_seconds: 10 }
    }
}

impl Limits {
    /// The limit on the host memory that one call's result may allocate. It grows with
    /// `max_memory_bytes`.
    pub(crate) fn compute_max_result_bytes(self) -> usize {
        usize::try_from(self.max_memory_bytes / 8).unwrap_or(usize::MAX).max(BASE_MAX_RESULT_BYTES)
    }

    pub(crate) fn compute_timeout_seconds(self, input_bytes: u64) -> f64 {
        self.base_timeout_seconds as f64 + TIMEOUT_SECONDS_PER_INPUT_MB * input_bytes as f64 / 1e6
    }
}
