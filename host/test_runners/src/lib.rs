//! Every fact about a test runner, behind one trait.
//!
//! [`TestRunner`] lists the facts, and `runners` has one module for each runner and the registry,
//! [`RUNNERS`]. Code that several runners share is in `ecosystems`. The public modules answer one
//! question each by asking the registered runners, and name none of them.

pub mod advice;
pub mod checkout_copy;
pub mod conventions;
mod copy_environment;
mod ecosystems;
pub mod lane_template;
pub mod output_markers;
pub mod package_directory;
pub mod preflight;
mod runners;
pub mod shell;
#[cfg(test)]
mod test_package;
mod test_runner;
pub mod test_selection;

pub use copy_environment::CopyEnvironment;
pub use runners::RUNNERS;
pub use test_runner::{DataFile, TestRunner};
