//! The use cases that every front end calls. Each returns a typed result and prints nothing.

pub mod gate;
pub mod measure;
pub mod plugin;
pub mod review;
pub mod triage;
