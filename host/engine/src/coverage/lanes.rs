//! Produces each lane's coverage, either by running its command or by reusing its existing reports.

mod backup;
mod context;
mod digest;
mod execute;
mod fingerprint;
mod measure;
mod outputs;
mod reader;
mod record;
mod retest;
mod reuse;
mod status;

pub use measure::ReusePolicy;
pub(super) use measure::{LaneFailure, LaneResults, measure_lanes};
pub use outputs::list_report_paths;
pub use reader::{LaneReader, MeasuredLane};
pub use retest::retest_failures;
pub use status::LaneStatus;
