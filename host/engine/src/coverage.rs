//! Runs lanes, and joins their reports with the analyzed functions.

pub mod lanes;
pub mod measurement;
pub mod reports;
