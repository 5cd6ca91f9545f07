//! Runs a user's shell command with timeouts, logs its output, and kills every process that it
//! started.

mod interrupt;
mod job;
mod log;
mod process_tree;
mod shell;
mod termination;

pub use interrupt::InterruptGuard;
pub use job::{Job, run_attached, run_job};
pub use log::CommandLog;
pub use termination::Termination;
