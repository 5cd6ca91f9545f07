//! Copies of the checkout, in which tests can run without touching the work tree.
//!
//! [`listing`] reads the checkout's files, [`pool`] locks a directory for copies, [`plan`] decides
//! what a copy contains, [`copy`] synchronizes one with the plan, and [`environment`] keeps a test
//! command inside it.
//!
//! A *repository path* is relative to the top directory of the checkout, which can be above the
//! project root.

pub mod copy;
pub mod environment;
pub mod listing;
pub mod plan;
pub mod pool;
