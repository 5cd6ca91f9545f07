//! The use cases that rank and explain existing debt.

mod advice;
pub mod brief;
pub mod claims;
pub mod explain;
pub mod next_item;
mod queue;
pub mod report;
pub mod test_scoped;
pub mod trend;
pub mod watch;
pub mod worklist;
