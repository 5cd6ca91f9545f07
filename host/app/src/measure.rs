//! The use cases that score functions, and those that manage the stored runs.

pub mod coverage;
pub mod inventory;
pub mod runs;
pub mod score;
