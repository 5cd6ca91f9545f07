//! The SDK for writing crapgate plugins in Rust.
//!
//! An [`Analyzer`] parses source text and reports its constructs to a [`count::Counter`], which
//! implements the counting rules for every language. A [`Lane`] reads a coverage report from a
//! [`report::Input`] and emits each file in the format-neutral [`coverage`] model. A
//! [`TestResults`] plugin reads a test report.

#![warn(missing_docs)]

pub mod count;
#[cfg(feature = "json")]
pub mod json;
mod plugin;
pub mod report;
mod span;
#[cfg(feature = "tree-sitter")]
pub mod syntax;
#[cfg(feature = "xml")]
pub mod xml;

#[doc(hidden)]
pub mod bindings;

pub use bindings::analyzer::crapgate::plugin::source_types as source;
pub use bindings::contexts::exports::crapgate::plugin::contexts::LineTests;
pub use bindings::identity::crapgate::plugin::identity_types as identity;
pub use bindings::lane::crapgate::plugin::coverage_types as coverage;
pub use bindings::lexicon::exports::crapgate::plugin::lexicon;
pub use bindings::mutation::exports::crapgate::plugin::mutation;
pub use bindings::outline::exports::crapgate::plugin::outline;
pub use bindings::test_results::crapgate::plugin::test_types as tests;
pub use plugin::{Analyzer, Contexts, Lane, TestResults, strings};
