//! Findings for code-review tools. [`annotation`] is the common model, and each format has a
//! module.
//!
//! Every renderer takes a `path_prefix`: the path from the repository root to the project root,
//! with a trailing `/` unless it is empty. The tools resolve paths from the repository root.

pub mod annotation;
pub mod github;
pub mod gitlab;
mod rules;
pub mod sarif;
