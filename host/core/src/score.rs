//! The CRAP score, `ccn^2 * (1 - coverage)^3 + ccn`, for one function and in total.

mod file;
mod formula;
mod totals;

pub use file::{CoverageFlag, CoverageState, Remedy, ScoredFile, ScoredFunction};
pub use formula::{compute_crap, compute_required_coverage, exceeds_ceiling, round_to_decimals};
pub use totals::ScoreTotals;
