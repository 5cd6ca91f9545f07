//! Parses coverage reports, resolves their paths to scored files, and computes the coverage of each
//! function.

mod collect;
mod file;
mod file_system;
mod reader;
mod resolved;

pub use file::{read_test_results, read_tests_by_line};
pub use file_system::{CommitFileSystem, LocalFileSystem, ReportFileSystem};
pub use reader::{ReportHints, ReportReader};
pub use resolved::{ReportSummary, ResolvedCoverage, apply_coverage};
