//! The use cases that describe a change to its reviewer. None of them runs a test.

mod change;
pub mod coupling;
pub mod deadcode;
pub mod duplication;
pub mod signals;
