//! Ranks the functions to work on: by risk for the worklist, and by score for the next item.

mod batches;
mod queue;
mod worklist;

pub use batches::split_into_batches;
pub use queue::{RepairQueue, SkipCounts, estimate_splits, estimate_uncovered_paths};
pub use worklist::{RankedFunction, WorklistFilter};
