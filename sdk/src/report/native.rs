//! Replaces the host's `emit` import when a lane is built natively, for tests and fuzzing.

use std::cell::RefCell;

use crate::coverage::FileCoverage;

thread_local! {
    static EMITTED: RefCell<Vec<FileCoverage>> = const { RefCell::new(Vec::new()) };
}

/// Stores a copy of `file` for [`take_emitted`].
pub fn emit(file: &FileCoverage) {
    EMITTED.with_borrow_mut(|files| files.push(file.clone()));
}

/// Returns the files that this thread has emitted since the previous call.
pub fn take_emitted() -> Vec<FileCoverage> {
    EMITTED.take()
}
