//! Tests the commands of the daily workflow, mostly on the sample project.

mod advice;
mod brief;
mod churn;
mod claims;
mod explain;
mod help;
mod queue;
mod report;
mod scoped_tests;
mod trend;
mod watch;
