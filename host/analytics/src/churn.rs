//! Statistics of the commit history: how often each file changes, and which files change together.

mod coupling;
mod log;
mod weights;

pub use coupling::{CoupledPair, CouplingThresholds};
pub use log::{ChurnCommit, ChurnLog, is_fix_subject};
pub use weights::{ChurnIndex, FileChurn};

#[cfg(test)]
mod tests;
