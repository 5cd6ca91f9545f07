//! Read-only analyses that several use cases share: views of stored runs, commit history and churn,
//! ranking, advice, and the detectors of duplicates and dead code. It runs no command.

pub mod advice;
pub mod churn;
pub mod digest;
pub mod history;
pub mod query;
pub mod ranking;
pub mod review;
