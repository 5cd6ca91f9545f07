//! crapgate's data model and rules. This crate does no I/O: it never touches files, git, processes
//! or plugins.
//!
//! One `verify` passes through these modules in order:
//!
//! 1. [`analysis`] holds the functions of a source file, and [`coverage`] the data of a report.
//! 2. [`paths`] resolves a report's paths to source files, and [`join`] assigns the report's data
//!    to functions.
//! 3. [`score`] computes each function's CRAP score.
//! 4. [`change`] traces each function to the base commit, with the rules of [`matching`].
//! 5. [`ratchet`] determines which mark applies to each function.
//! 6. [`verdict`] turns all of that into findings.

pub mod analysis;
pub mod baseline;
pub mod change;
pub mod coverage;
pub mod duplicates;
pub mod identity;
pub mod join;
pub mod lines;
pub mod matching;
pub mod names;
pub mod paths;
pub mod position;
pub mod ratchet;
pub mod renames;
pub mod review;
pub mod run;
pub mod score;
mod similarity;
pub mod syntax;
pub mod test_results;
pub mod tsv;
pub mod uncovered;
pub mod verdict;
mod versions;
