//! Support for report parsers: the input stream, field parsing, and constructors for the
//! [`coverage`](crate::coverage) model.

mod fields;
mod input;
mod model;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub use crate::bindings::lane::crapgate::plugin::coverage_output::emit;
pub use fields::{Hits, hash_key, parse_line_number, parse_small_number, split_at_first};
pub use input::Input;
#[cfg(all(test, feature = "json"))]
pub(crate) use input::create_chunked_input;
#[cfg(not(target_family = "wasm"))]
pub use native::{emit, take_emitted};

use crate::coverage::FileCoverage;

/// Collects the consecutive items of a report that have the same path, and emits them as one file.
#[derive(Default)]
pub struct FileBatch {
    current: Option<FileCoverage>,
}

impl FileBatch {
    /// A report can repeat a file for every test binary. Emitting at this size bounds memory use.
    const MAX_STATEMENTS: usize = 1 << 16;

    /// Returns the coverage record for `path`. First emits the current record if it has another
    /// path or is full.
    pub fn select_file(&mut self, path: &str) -> &mut FileCoverage {
        if let Some(file) = &self.current
            && (file.path != path || file.statements.len() >= Self::MAX_STATEMENTS)
        {
            emit(file);
            self.current = None;
        }
        self.current.get_or_insert_with(|| FileCoverage::new(path.into()))
    }

    /// Emits the last record.
    pub fn finish(self) {
        if let Some(file) = &self.current {
            emit(file);
        }
    }
}

/// Detects a report whose lines list fewer branch outcomes than its totals declare.
#[derive(Default)]
pub struct BranchCount {
    /// The number of outcomes according to the report's totals.
    pub declared: u64,
    /// The number of outcomes on the report's lines.
    pub listed: u64,
}

impl BranchCount {
    /// Returns a warning if `listed` is less than `declared`.
    pub fn warning(&self) -> Option<String> {
        let Self { declared, listed } = self;
        (listed < declared).then(|| {
            format!("the report's lines list only {listed} of the {declared} branches that were measured; use a JSON or lcov report, which lists all of them")
        })
    }
}
