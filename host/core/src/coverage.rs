//! The content of coverage reports, independent of their format.

mod merge;
mod model;

pub use merge::CoverageMerger;
pub use model::{
    BranchOutcome, ColumnUnit, FileCoverage, FunctionRecord, PathKind, ReportMetadata,
    ReportPosition, StatementRecord, Tally,
};
