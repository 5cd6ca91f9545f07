//! Finds source files and analyzes them.

pub mod analyze;
mod batch;
pub mod select;
pub mod walk;
