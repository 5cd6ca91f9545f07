//! Maps the typed results of use cases to JSON structs, strings and exit codes.
//!
//! This crate calls no use case and does no I/O. The front ends decide where its output goes.

pub mod comment;
mod derived;
pub mod escape;
pub mod exit_code;
pub mod format;
pub mod json;
mod markdown;
pub mod next_step;
#[cfg(test)]
mod test_support;
pub mod text;
