//! Renders results as files for other programs: SARIF, CI annotations, TSV and the HTML report.
//!
//! This crate calls no use case and does no I/O. The front ends decide where its output goes.

pub mod annotations;
pub mod html;
#[cfg(test)]
#[path = "../../output/src/test_support.rs"]
mod test_support;
pub mod tsv;
