//! Detectors that work on tokens: duplicates and dead code.

pub mod dead_code;
pub mod duplicates;
pub mod extra_gates;
pub mod fingerprints;
pub mod source_reader;
pub mod tokenized_file;
